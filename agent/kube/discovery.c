/* By token:  cluster-info, unverified -> check its hash and signature -> cluster-info, verified
 * By file:   the file, from a URL if need be -> cluster-info, verified, if anyone may read that
 * Then:      kubeadm-config -> kubelet-config
 *
 * Only the last two carry the token, and they go only to a server that the trusted CA vouches for.
 */

#include "nodeboot/kube/discovery.h"

#include <strings.h>

#include "nodeboot/base/clock.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/doc/yaml.h"
#include "nodeboot/kube/api.h"
#include "nodeboot/spec/kubeadm.h"

#define CLUSTER_INFO_PATH "/api/v1/namespaces/kube-public/configmaps/cluster-info"
#define CONFIG_MAPS_PATH "/api/v1/namespaces/kube-system/configmaps/"

typedef struct {
    Discovery given;
    Arena *arena;
    const char *endpoint; /* that the join names, as a URL */
    const char *asked;    /* the server of the request that is under way, for messages */
    ClusterInfo info;
    const char *own_uuid;
    bool may_take_own_node;
} Run;

static const ProblemCode fault_codes[] = {
    [FAULT_NONE] = PROBLEM_API_UNKNOWN,
    [FAULT_NAME] = PROBLEM_DNS_NAME,
    [FAULT_PROXY] = PROBLEM_PROXY_FAILED,
    [FAULT_PROXY_CREDENTIALS] = PROBLEM_PROXY_CREDENTIALS,
    [FAULT_REFUSED] = PROBLEM_API_REFUSED,
    [FAULT_BLOCKED] = PROBLEM_API_BLOCKED,
    [FAULT_CERTIFICATE_AUTHORITY] = PROBLEM_TLS_AUTHORITY,
    [FAULT_CERTIFICATE_NAME] = PROBLEM_TLS_NAME,
    [FAULT_CERTIFICATE_DATES] = PROBLEM_CLOCK_CERTIFICATE,
    [FAULT_SILENT] = PROBLEM_API_UNKNOWN,
    [FAULT_OTHER] = PROBLEM_API_UNKNOWN,
};

static void fail_by_reply(const Run *run, const HttpReply *reply) {
    Arena *arena = run->arena;
    ProblemCode code = reply->fault == FAULT_NAME && reply->lacks_network
                           ? PROBLEM_DNS_RESOLVER
                           : fault_codes[reply->fault];
    job_fail(&run->given.job, code, "%s: %s%s", run->asked,
             reply->fault == FAULT_BLOCKED ? route_describe_blockage(arena, reply)
                                           : http_describe(arena, reply),
             reply->fault == FAULT_CERTIFICATE_DATES
                 ? arena_printf(arena, "; the node's date is %.10s",
                                timestamp_format(arena, now_realtime_usec()))
                 : "");
}

static void ask(Run *run, HttpRequest request, HttpDone *done) {
    request.connect_timeout_usec = 4 * USEC_PER_SEC;
    request.timeout_usec = 6 * USEC_PER_SEC;
    request.checks_resolver = true;
    request.keeps_connection = run->given.keeps_connection && !request.skips_verification;
    route_apply(&run->given.route, &request);
    http_start(run->given.job.loop, run->arena, &request, done, run);
}

static void ask_for_cluster_info(Run *run, bool verifies, HttpDone *done) {
    run->asked = run->endpoint;
    ask(run,
        (HttpRequest){.url = arena_printf(run->arena, "%s" CLUSTER_INFO_PATH, run->endpoint),
                      .ca_pem = verifies ? kube_pem(run->arena, run->info.authority) : NULL,
                      .skips_verification = !verifies},
        done);
}

static void ask_with_credentials(Run *run, const char *path, HttpDone *done) {
    Arena *arena = run->arena;
    const Spec *spec = run->given.spec;
    const char *server = text_without_suffix(arena, run->info.server, "/"),
               *token = spec_text(spec, SETTING_BOOTSTRAP_TOKEN);
    HttpRequest request = {.url = arena_printf(arena, "%s%s", server, path),
                           .ca_pem = kube_pem(arena, run->info.authority),
                           .client_pem = kube_client_pem(arena, spec)};
    if (!request.client_pem && token)
        VECTOR_PUSH(arena, &request.headers,
                    arena_printf(arena, "Authorization: Bearer %s", token));
    run->asked =
        text_equal(server, run->endpoint)
            ? server
            : arena_printf(arena, "%s, the server that the cluster's cluster-info names", server);
    if (request.ca_pem && text_after(server, "https://"))
        ask(run, request, done);
    else
        job_fail(&run->given.job, PROBLEM_NO_CLUSTER_INFO, "the cluster's server is not https");
}

static const char *describe_credentials(const Run *run) {
    const char *token = spec_text(run->given.spec, SETTING_BOOTSTRAP_TOKEN);
    return run->given.spec->auth.kind == AUTH_CLIENT_CERTIFICATE || !token
               ? "the discovery file's credentials"
               : arena_printf(run->arena, "the bootstrap token with the ID %.6s", token);
}

/* False after the job has failed. */
static bool is_answered(const Run *run, const HttpReply *reply, const char *what) {
    const Job *job = &run->given.job;
    if (reply->status == 401)
        job_fail(job, PROBLEM_TOKEN_REFUSED, "%s refuses %s", run->info.server,
                 describe_credentials(run));
    else if (reply->status == 403)
        job_fail(job, PROBLEM_TOKEN_FORBIDDEN, "%s may not read %s", describe_credentials(run),
                 what);
    else if (reply->status != 200 && reply->status != 404)
        fail_by_reply(run, reply);
    else
        return true;
    return false;
}

/* The YAML at a key of one of kubeadm's ConfigMaps. NULL after the job has failed. */
static const Doc *read_config_map(const Run *run, const HttpReply *reply, const char *name,
                                  const char *key) {
    Arena *arena = run->given.results;
    const char *what = arena_printf(run->arena, "the ConfigMap kube-system/%s", name);
    if (!is_answered(run, reply, what))
        return NULL;
    const char *text = doc_text_at(doc_get(json_parse(run->arena, reply->body), "data"), key);
    const Doc *doc =
        yaml_read(&(Findings){arena}, source_new(arena, name, bytes_of(arena_strdup(arena, text))));
    if (doc_is(doc, DOC_MAP))
        return doc;
    job_fail(&run->given.job, PROBLEM_TOKEN_FORBIDDEN, "%s is missing, or has no %s", what, key);
    return NULL;
}

static void on_kubelet_config(void *object, const HttpReply *reply) {
    const Run *run = object;
    Facts *facts = run->given.facts;
    const Doc *config = read_config_map(run, reply, "kubelet-config", "kubelet");
    if (!config)
        return;
    facts->cluster_kubelet_config = config;
    facts->cluster_endpoint = arena_strdup(run->given.results, run->info.server);
    facts->cluster_ca = arena_strdup(run->given.results, run->info.authority);
    job_succeed(&run->given.job);
}

static void on_cluster_configuration(void *object, const HttpReply *reply) {
    Run *run = object;
    const Doc *cluster = read_config_map(run, reply, "kubeadm-config", "ClusterConfiguration");
    if (!cluster)
        return;
    const char *repository = doc_text_at(cluster, "imageRepository");
    run->given.facts->cluster_image_repository =
        text_made_of(repository, TEXT_ALNUM "./:_-") ? repository : NULL;
    ask_with_credentials(run, CONFIG_MAPS_PATH "kubelet-config", on_kubelet_config);
}

static void ask_for_configs(Run *run) {
    ask_with_credentials(run, CONFIG_MAPS_PATH "kubeadm-config", on_cluster_configuration);
}

static void on_verified_info(void *object, const HttpReply *reply) {
    Run *run = object;
    if (reply->status != 200)
        fail_by_reply(run, reply);
    else if (!text_equal(doc_text_at(json_parse(run->arena, reply->body), "data.kubeconfig"),
                         run->info.kubeconfig))
        job_fail(&run->given.job, PROBLEM_TLS_AUTHORITY,
                 "%s gives another cluster-info once its certificate is verified", run->endpoint);
    else
        ask_for_configs(run);
}

static void check_info(Run *run, const Doc *config_map) {
    const Job *job = &run->given.job;
    const Spec *spec = run->given.spec;
    const char *token = kubeadm_setting(spec, "token");
    const char *actual =
        kubeadm_pin_mismatch(run->arena, spec, bytes_of(kube_pem(run->arena, run->info.authority)));
    Signature signature = cluster_info_verify(run->arena, config_map, token);
    if (actual)
        job_fail(job, PROBLEM_WRONG_CA_HASH,
                 "the CA of %s has the hash %s, which the join does not give; %s", run->endpoint,
                 actual,
                 signature == SIGNATURE_GOOD
                     ? "the token is this cluster's, so the hash is what is wrong"
                     : "the token is not this server's either, so it may be another cluster");
    else if (signature == SIGNATURE_MISSING)
        job_fail(job, PROBLEM_TOKEN_EXPIRED,
                 "the cluster-info of %s is not signed for the token with the ID %.6s: it has "
                 "expired, was never "
                 "made, or lacks the usage signing",
                 run->endpoint, token);
    else if (signature == SIGNATURE_WRONG)
        job_fail(job, PROBLEM_WRONG_TOKEN_SECRET,
                 "%s knows a token with the ID %.6s, but its signature is by another secret",
                 run->endpoint, token);
    else if (doc_count(doc_get(spec_get(spec, SETTING_KUBEADM_JOIN), "caCertHashes")))
        ask_for_cluster_info(run, true, on_verified_info);
    else
        ask_for_configs(run);
}

static void on_unverified_info(void *object, const HttpReply *reply) {
    Run *run = object;
    const Doc *config_map = reply->status == 200 ? json_parse(run->arena, reply->body) : NULL;
    if (cluster_info_read(run->arena, config_map, &run->info))
        check_info(run, config_map);
    else if (reply->failure || reply->status >= 500 || reply->status == 429)
        fail_by_reply(run, reply);
    else
        job_fail(&run->given.job, PROBLEM_NO_CLUSTER_INFO,
                 "%s gives no usable ConfigMap kube-public/cluster-info: HTTP %d", run->endpoint,
                 reply->status);
}

/* If the cluster does not show it, the file's values stand. */
static void on_refreshed_info(void *object, const HttpReply *reply) {
    Run *run = object;
    ClusterInfo info;
    if (reply->status == 200 &&
        cluster_info_read(run->arena, json_parse(run->arena, reply->body), &info))
        run->info = info;
    if (reply->failure)
        fail_by_reply(run, reply);
    else
        ask_for_configs(run);
}

static void go_on_from_file(Run *run) {
    run->endpoint = text_without_suffix(run->arena, run->info.server, "/");
    if (doc_get(spec_get(run->given.spec, SETTING_KUBEADM_JOIN), "fileHasCredentials"))
        ask_for_configs(run);
    else
        ask_for_cluster_info(run, true, on_refreshed_info);
}

static void on_file(void *object, const HttpReply *reply) {
    Run *run = object;
    if (reply->status != 200)
        fail_by_reply(run, reply);
    else if (cluster_info_from_kubeconfig(run->arena, bytes_text(run->arena, reply->body),
                                          &run->info))
        go_on_from_file(run);
    else
        job_fail(&run->given.job, PROBLEM_NO_CLUSTER_INFO,
                 "the discovery file does not lead to an https server and its CA");
}

static Run *run_new(const Discovery *discovery) {
    Run *run = ARENA_NEW(discovery->job.arena, Run);
    *run = (Run){*discovery, discovery->job.arena};
    return run;
}

void discovery_start(const Discovery *discovery) {
    Run *run = run_new(discovery);
    const Spec *spec = discovery->spec;
    const char *file = kubeadm_setting(spec, "discoveryFile");
    if (!*file) {
        run->endpoint = arena_printf(run->arena, "https://%s", kubeadm_setting(spec, "endpoint"));
        ask_for_cluster_info(run, false, on_unverified_info);
    } else if (text_after(file, "https://")) {
        run->asked = "the discovery file's URL";
        ask(run, (HttpRequest){.url = file}, on_file);
    } else {
        run->info = (ClusterInfo){.server = kubeadm_setting(spec, "server"),
                                  .authority = kubeadm_setting(spec, "certificateAuthority")};
        go_on_from_file(run);
    }
}

static void on_node(void *object, const HttpReply *reply) {
    const Run *run = object;
    if (!is_answered(run, reply, "Nodes"))
        return;
    const Doc *node = reply->status == 200 ? json_parse(run->arena, reply->body) : NULL;
    bool is_own = run->own_uuid &&
                  !strcasecmp(doc_text_at(node, "status.nodeInfo.systemUUID"), run->own_uuid);
    if (!kube_is_ready(node) || (is_own && run->may_take_own_node))
        job_succeed(&run->given.job);
    else
        job_fail(&run->given.job, PROBLEM_NODE_NAME_TAKEN, "a Node called %s is Ready already; %s",
                 spec_text(run->given.spec, SETTING_NODE_NAME),
                 is_own ? "it is this machine's old one, which stays Ready for most of a minute"
                        : "it is another machine's");
}

void discovery_check_name(const Discovery *discovery, const char *own_uuid,
                          bool may_take_own_node) {
    Run *run = run_new(discovery);
    const Spec *spec = discovery->spec;
    run->own_uuid = own_uuid;
    run->may_take_own_node = may_take_own_node;
    run->info = (ClusterInfo){.server = spec_text(spec, SETTING_ENDPOINT),
                              .authority = spec_text(spec, SETTING_CA)};
    run->endpoint = text_without_suffix(run->arena, run->info.server, "/");
    ask_with_credentials(
        run, arena_printf(run->arena, "/api/v1/nodes/%s", spec_text(spec, SETTING_NODE_NAME)),
        on_node);
}
