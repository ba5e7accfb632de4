/* The links from the machine to the API server, and who the node is there. */

#include <inttypes.h>
#include <stdlib.h>

#include "nodeboot/base/clock.h"
#include "nodeboot/doc/json.h"
#include "rules.h"

#define NODE_USER "system:node:"
/* AWS takes a signature that is up to five minutes off. */
enum { SKEW_SECONDS = 300 };

const char *describe_failure(const Observations *seen) {
    const HttpReply *reply = &seen->last_reply;
    const char *message = doc_text_at(json_parse(seen->arena, reply->body), "message");
    return arena_printf(seen->arena, "%s: %s%s%s", seen->client->endpoint,
                        http_describe(seen->arena, reply), *message ? ": " : "", message);
}

const char *resolver_is_down(const Observations *seen) {
    return seen->resolver_replies ? NULL
                                  : arena_printf(seen->arena, "no name server answers for %s",
                                                 spec_endpoint_host(seen->arena, seen->spec));
}

const char *describe_blockage(const Observations *seen) {
    return arena_printf(seen->arena, "%s: %s", seen->client->endpoint,
                        route_describe_blockage(seen->arena, &seen->last_reply));
}

const char *proxy_is_unused(const Observations *seen) {
    if (!seen->machine_has_proxy)
        return NULL;
    return arena_printf(seen->arena, "%s cannot be reached directly, and " ROUTE_LACKS_PROXY,
                        seen->client->endpoint);
}

const char *describe_time(const Observations *seen) {
    /* The day alone, so that the evidence does not change with each probe. */
    return arena_printf(seen->arena, "%s; the node's date is %.10s", describe_failure(seen),
                        timestamp_format(seen->arena, seen->realtime_usec));
}

const char *api_fails(const Observations *seen) {
    int status = seen->last_reply.status;
    bool is_expected =
        !status || status / 100 == 2 || status == 401 || status == 403 || status == 404;
    return seen->last_reply.failure || !is_expected ? describe_failure(seen) : NULL;
}

/* What a 401 is called, for each kind of credentials. */
static ProblemCode refusal_of(AuthKind kind) {
    switch (kind) {
    case AUTH_EKS_TOKEN:
        return PROBLEM_ROLE_UNMAPPED;
    case AUTH_BOOTSTRAP_TOKEN:
        return PROBLEM_TOKEN_REFUSED;
    case AUTH_CLIENT_CERTIFICATE:
        return PROBLEM_CERTIFICATE_REFUSED;
    case AUTH_NONE:
    case AUTH_UNUSABLE:
        break;
    }
    return PROBLEM_API_UNKNOWN;
}

static bool is_refused_as(const Observations *seen, ProblemCode code) {
    return seen->last_reply.status == 401 && refusal_of(seen->client->auth) == code;
}

const char *clock_is_off(const Observations *seen) {
    int64_t ahead = seen->clock_ahead_seconds;
    if (!is_refused_as(seen, PROBLEM_ROLE_UNMAPPED) || imaxabs(ahead) <= SKEW_SECONDS)
        return NULL;
    return arena_printf(seen->arena, "the node's clock is %jd minutes %s the API server's",
                        (imaxabs(ahead) + 30) / 60, ahead > 0 ? "ahead of" : "behind");
}

const char *token_is_refused(const Observations *seen) {
    if (!is_refused_as(seen, PROBLEM_TOKEN_REFUSED) || !seen->client->token.text)
        return NULL;
    /* The part before the dot is its public name. An observed kubelet may have another kind. */
    if (strcspn(seen->client->token.text, ".") != 6)
        return arena_printf(seen->arena, "%s refuses kubelet's token", seen->client->endpoint);
    return arena_printf(seen->arena, "%s refuses the bootstrap token with the ID %.6s",
                        seen->client->endpoint, seen->client->token.text);
}

const char *certificate_is_refused(const Observations *seen) {
    if (!is_refused_as(seen, PROBLEM_CERTIFICATE_REFUSED))
        return NULL;
    return arena_printf(seen->arena, "%s refuses the client certificate %s", seen->client->endpoint,
                        seen->client->certificate);
}

const char *role_is_refused(const Observations *seen) {
    if (!is_refused_as(seen, PROBLEM_ROLE_UNMAPPED))
        return NULL;
    return arena_printf(seen->arena, "%s refuses a token for the cluster '%s' from %s",
                        seen->client->endpoint, seen->spec->auth.token_cluster,
                        seen->client->token.signer);
}

const char *certificate_is_pending(const Observations *seen) {
    return seen->client && seen->client->awaits_certificate
               ? "the API server takes the node's first credentials, but kubelet has not been "
                 "given a client certificate"
               : NULL;
}

const char *user_is_no_node(const Observations *seen) {
    const char *name = doc_text_at(seen->user, "username");
    Strings groups = doc_strings(seen->arena, doc_get(seen->user, "groups"));
    /* A cluster may give nodes their rights by RBAC instead. */
    if (!seen->user || seen->last_reply.status != 403 ||
        (text_after(name, NODE_USER) && strings_contain(&groups, "system:nodes")))
        return NULL;
    return arena_printf(
        seen->arena,
        "the API server takes the node for '%s' in the groups %s, not for " NODE_USER
        "%s in system:nodes",
        name, strings_join(seen->arena, &groups, ", "), seen->client->node_name);
}

const char *names_differ(const Observations *seen) {
    const char *name = text_after(doc_text_at(seen->user, "username"), NODE_USER);
    if (!name || text_equal(name, seen->client->node_name))
        return NULL;
    return arena_printf(seen->arena,
                        "kubelet asks for the name %s, but its credentials are those of %s",
                        seen->client->node_name, name);
}

const char *api_forbids(const Observations *seen) {
    return seen->last_reply.status == 403 ? describe_failure(seen) : NULL;
}
