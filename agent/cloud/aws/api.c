/* A signed API call, with its retries. */

#include <sys/param.h>

#include "aws.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"

enum { MAX_ATTEMPTS = 4 };
#define NETWORK_PAUSE_USEC (300 * USEC_PER_MSEC)
#define REPORT_THROTTLING_USEC (15 * USEC_PER_SEC)

typedef struct {
    AwsClient *client;
    Tries *tries;
    AwsCall request;
    AwsCredentials credentials;
    Timer *pause;
    unsigned attempts;
} Call;

/* After throttling, the pause grows with the time spent so far. However large the fleet, its last
 * node is then done soon after the account's rate limit allows, and the calls become rarer
 * meanwhile. */
static void wait_for_turn(Call *call, const char *reason) {
    uint64_t so_far_usec = now_monotonic_usec() - call->tries->since_usec;
    uint64_t pause_usec = MIN(so_far_usec / 3 + 500 * USEC_PER_MSEC, 30 * USEC_PER_SEC);
    Tries *tries = call->tries;
    tries->last_failure = arena_printf(call->client->job.arena, "%s:%s is throttled: %s",
                                       call->request.service, call->request.action, reason);
    if (tries->count == TRIES_ONE ||
        (call->attempts >= MAX_ATTEMPTS && so_far_usec > REPORT_THROTTLING_USEC))
        job_fail(&call->client->job, PROBLEM_AWS_UNAVAILABLE, "%s", tries->last_failure);
    else
        timer_start(call->pause, backoff_usec(1, pause_usec, pause_usec));
}

typedef enum { FAILURE_IS_FINAL, FAILURE_MAY_PASS, FAILURE_IS_OUTAGE } FailureKind;

static void fail(Call *call, ProblemCode code, const char *reason, FailureKind kind) {
    Tries *tries = call->tries;
    tries->was_refused = kind == FAILURE_IS_FINAL;
    tries->last_failure = arena_printf(call->client->job.arena, "%s:%s failed: %s",
                                       call->request.service, call->request.action, reason);
    if (!tries->was_refused && tries->count != TRIES_ONE &&
        (call->attempts < MAX_ATTEMPTS ||
         (kind == FAILURE_IS_OUTAGE && tries->count == TRIES_UNTIL_CANCELLED)))
        timer_start(call->pause,
                    backoff_usec(call->attempts, 200 * USEC_PER_MSEC, 2 * USEC_PER_SEC));
    else
        job_fail(&call->client->job, code, "%s", tries->last_failure);
}

/* A wrong certificate or signature takes a person, or a step of the clock, to put right. */
static bool is_outage(const HttpReply *reply) {
    return reply->status >= 500 ||
           (reply->failure && reply->fault != FAULT_PROXY_CREDENTIALS &&
            reply->fault != FAULT_CERTIFICATE_AUTHORITY && reply->fault != FAULT_CERTIFICATE_NAME &&
            reply->fault != FAULT_CERTIFICATE_DATES);
}

/* Each family of APIs has the code in another place. */
static const char *error_code(Arena *arena, const HttpReply *reply, const Doc *body) {
    const char *code = http_header(arena, reply, "x-amzn-ErrorType");
    for (const char *const *path = STRINGS("Errors.Error.Code", "Error.Code", "__type");
         *path && !code; path++)
        code = doc_string(doc_at(body, *path));
    if (code)
        text_cut(arena, strchr(code, '#') ? strchr(code, '#') + 1 : code, ':', &code);
    return code;
}

static void on_refusal(Call *call, const HttpReply *reply, const Doc *body) {
    Arena *arena = call->client->job.arena;
    /* Only the code is shown: a message about a signature quotes the request, session token and
     * all. */
    const char *code = error_code(arena, reply, body),
               *reason = code ? code : http_describe(arena, reply);

    if (reply->fault == FAULT_BLOCKED && !reply->lacks_network)
        reason = arena_printf(arena, "%s%s", route_describe_blockage(arena, reply),
                              route_lacks_proxy(&call->client->route,
                                                disk_read_text(arena, "", PATH_LOGIN_ENVIRONMENT))
                                  ? "; " ROUTE_LACKS_PROXY
                                  : "");

    if (code && text_equal(code, call->request.harmless_error))
        job_succeed(&call->client->job);
    else if (TEXT_IN(code, "UnauthorizedOperation", "AccessDenied", "AccessDeniedException"))
        fail(call, PROBLEM_AWS_DENIED,
             call->client->role
                 ? arena_printf(arena, "%s for the role %s", reason, call->client->role)
                 : reason,
             FAILURE_IS_FINAL);
    else if (reply->status == 429 ||
             TEXT_IN(code, "RequestLimitExceeded", "Throttling", "ThrottlingException"))
        wait_for_turn(call, reason);
    else if (text_equal(code, "ResourceNotFoundException") && call->request.cluster)
        fail(call, PROBLEM_CLUSTER_UNAVAILABLE,
             arena_printf(arena, "there is no cluster %s in %s", call->request.cluster,
                          call->client->region),
             FAILURE_IS_FINAL);
    else if (text_equal(code, "InvalidInstanceType"))
        fail(call, PROBLEM_AWS_UNAVAILABLE, reason, FAILURE_IS_FINAL);
    else
        fail(call, PROBLEM_AWS_UNAVAILABLE, reason,
             is_outage(reply) ? FAILURE_IS_OUTAGE : FAILURE_MAY_PASS);
}

static void on_reply(void *object, const HttpReply *reply) {
    Call *call = object;
    if (job_waits_for_network(&call->client->job, reply->lacks_network)) {
        call->attempts = 0;
        timer_start(call->pause, NETWORK_PAUSE_USEC);
        return;
    }
    const Doc *body =
        (call->request.form ? xml_parse : json_parse)(call->client->job.arena, reply->body);
    if (reply->status != 200) {
        on_refusal(call, reply, body);
        return;
    }
    const char *lacking =
        call->request.read ? call->request.read(call->request.object, body) : NULL;
    if (lacking)
        fail(call, call->request.path ? PROBLEM_CLUSTER_UNAVAILABLE : PROBLEM_AWS_UNAVAILABLE,
             lacking, FAILURE_MAY_PASS);
    else
        job_succeed(&call->client->job);
}

/* Each attempt is signed afresh. */
static void send_request(void *object) {
    Call *call = object;
    AwsClient *client = call->client;
    Arena *arena = client->job.arena;
    const AwsCall *wanted = &call->request;
    const char *base = aws_base_url(client, wanted->service),
               *host = strstr(base, "://") ? strstr(base, "://") + 3 : base;
    const char *base_path = host + strcspn(host, "/"), *path = wanted->path ? wanted->path : "/";

    AwsRequest signed_part = {wanted->service, client->region, wanted->path ? "GET" : "POST",
                              arena_copy(arena, host, (size_t)(base_path - host)),
                              arena_printf(arena, "%s%s", base_path, path)};
    if (wanted->form) {
        signed_part.content_type = "application/x-www-form-urlencoded; charset=utf-8";
        signed_part.body = arena_printf(arena, "Action=%s&%s", wanted->action, wanted->form);
    } else if (wanted->target) {
        signed_part.content_type = "application/x-amz-json-1.1";
        signed_part.body = wanted->json ? wanted->json : "{}";
        signed_part.target = arena_printf(arena, "%s.%s", wanted->target, wanted->action);
    }

    HttpRequest request = {
        signed_part.method,
        arena_printf(arena, "%s%s", base, path),
        sigv4_headers(arena, &call->credentials, &signed_part, now_realtime_usec()),
        signed_part.body,
        .timeout_usec = 10 * USEC_PER_SEC,
        .connect_timeout_usec = 4 * USEC_PER_SEC,
        .checks_resolver = client->job.network,
        .ca_file = cloud_getenv(client->environment, "AWS_CA_BUNDLE")};
    route_apply(&client->route, &request);
    call->attempts++;
    http_start(client->job.loop, arena, &request, on_reply, call);
}

void aws_call(AwsClient *client, const AwsCall *request) {
    Call *call = ARENA_NEW(client->job.arena, Call);
    *call = (Call){.client = client,
                   .tries = client->tries ? client->tries : ARENA_NEW(client->job.arena, Tries),
                   .request = *request,
                   .pause = timer_new(client->job.loop, client->job.arena, send_request, call)};
    if (!call->tries->since_usec)
        call->tries->since_usec = now_monotonic_usec();
    aws_get_credentials(client, &call->credentials, send_request, call);
}
