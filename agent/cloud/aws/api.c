/* The three API calls, for the facts that the metadata service does not have. */

#include "aws.h"
#include "nodeboot/base/encoding.h"
#include "nodeboot/doc/json.h"

enum { MAX_ATTEMPTS = 4 };

typedef struct {
    Need need;
    ProblemCode when_lacking;
    const char *service, *action;
    const char *parameter; /* of an EC2 call, whose value is the fact at `argument` */
    size_t argument;
    /* Takes the facts out of a reply. Returns NULL, or what the reply lacks so far. */
    const char *(*read)(CloudJob *job, const Doc *reply, Need need);
} Operation;

typedef struct {
    CloudJob *job;
    const Operation *operation;
    AwsCredentials credentials;
    Timer *pause;
    unsigned attempts;
} Call;

static const char *result_text(const CloudJob *job, const Doc *doc, const char *path) {
    const char *text = doc_string(doc_at(doc, path));
    return text && *text && text_is_plain(text) ? arena_strdup(job->results, text) : NULL;
}

static const Doc *first_item(const Doc *doc, const char *path) {
    const Doc *list = doc_at(doc, path);
    return doc_is(list, DOC_LIST) && list->count ? list->first->value : NULL;
}

static int64_t number_at(const Doc *doc, const char *path) {
    const char *text = doc_string(doc_at(doc, path));
    int64_t number;
    return text && text_to_int(text, &number) && number >= 0 && number <= INT32_MAX ? number : 0;
}

static const char *read_instance(CloudJob *job, const Doc *reply, UNUSED Need need) {
    const char *name = result_text(
        job, first_item(first_item(reply, "reservationSet"), "instancesSet"), "privateDnsName");
    job->facts->hostname = name;
    return name ? NULL : "the instance has no private DNS name yet";
}

static const char *read_instance_type(CloudJob *job, const Doc *reply, UNUSED Need need) {
    const Doc *network = doc_get(first_item(reply, "instanceTypeSet"), "networkInfo");
    DOC_EACH (card, doc_get(network, "networkCards")) {
        if (number_at(card->value, "networkCardIndex") ==
            number_at(network, "defaultNetworkCardIndex"))
            job->facts->max_enis = number_at(card->value, "maximumNetworkInterfaces");
    }
    job->facts->ipv4_per_eni = number_at(network, "ipv4AddressesPerInterface");
    return job->facts->max_enis && job->facts->ipv4_per_eni ? NULL
                                                            : "the reply has no network limits";
}

static const char *read_cluster(CloudJob *job, const Doc *reply, Need need) {
    const Doc *cluster = doc_get(reply, "cluster");
    const char *status = result_text(job, cluster, "status");
    const char *endpoint = result_text(job, cluster, "endpoint"),
               *ca = result_text(job, cluster, "certificateAuthority.data");
    const char *cidr = result_text(job, cluster, "kubernetesNetworkConfig.serviceIpv6Cidr");
    cidr = cidr ? cidr : result_text(job, cluster, "kubernetesNetworkConfig.serviceIpv4Cidr");
    Bytes decoded;

    /* A cluster that is UPDATING takes nodes like any other. */
    if (need == NEED_CLUSTER &&
        (!endpoint || !ca || !base64_decode(job->arena, bytes_of(ca), &decoded) ||
         text_in(status, STRINGS("DELETING", "FAILED"))))
        return arena_printf(job->arena, "the cluster %s is %s", job->cluster,
                            status ? status : "not described");
    job->facts->cluster_service_cidr = cidr;
    if (need == NEED_CLUSTER) {
        job->facts->cluster_endpoint = endpoint;
        job->facts->cluster_ca = ca;
        job->facts->cluster_id = doc_count(doc_at(cluster, "outpostConfig.outpostArns"))
                                     ? result_text(job, cluster, "id")
                                     : NULL;
    }
    return NULL;
}

static const Operation operations[] = {
    {NEED_CLUSTER, PROBLEM_CLUSTER_UNAVAILABLE, "eks", "DescribeCluster", .read = read_cluster},
    {NEED_SERVICE_CIDR, PROBLEM_CLUSTER_UNAVAILABLE, "eks", "DescribeCluster",
     .read = read_cluster},
    {NEED_NODE_NAME, PROBLEM_AWS_UNAVAILABLE, "ec2", "DescribeInstances", "InstanceId.1",
     offsetof(Facts, instance_id), read_instance},
    {NEED_INSTANCE_LIMITS, PROBLEM_AWS_UNAVAILABLE, "ec2", "DescribeInstanceTypes",
     "InstanceType.1", offsetof(Facts, instance_type), read_instance_type},
};

static void fail(Call *call, ProblemCode code, const char *reason, bool may_pass) {
    if (may_pass && call->attempts < MAX_ATTEMPTS)
        timer_start(call->pause,
                    backoff_usec(call->attempts, 200 * USEC_PER_MSEC, 2 * USEC_PER_SEC));
    else
        cloud_fail(call->job, code, "%s:%s failed: %s", call->operation->service,
                   call->operation->action, reason);
}

static void on_refusal(Call *call, const HttpReply *reply, const Doc *body) {
    Arena *arena = call->job->arena;
    const char *code = doc_string(doc_at(body, "Errors.Error.Code")),
               *type = http_header(arena, reply, "x-amzn-ErrorType");
    if (type)
        text_cut(arena, type, ':', &code);
    /* Only the code is shown: a message about a signature quotes the request, session token and
     * all. */
    const char *reason = code ? code : http_describe(arena, reply);

    if (text_in(code, STRINGS("UnauthorizedOperation", "AccessDenied", "AccessDeniedException")))
        fail(call, PROBLEM_AWS_DENIED, reason, false);
    else if (text_equal(code, "ResourceNotFoundException"))
        fail(call, PROBLEM_CLUSTER_UNAVAILABLE,
             arena_printf(arena, "there is no cluster %s in %s", call->job->cluster,
                          call->job->region),
             false);
    else
        fail(call, PROBLEM_AWS_UNAVAILABLE, reason, !text_equal(code, "InvalidInstanceType"));
}

static void on_reply(void *object, const HttpReply *reply) {
    Call *call = object;
    CloudJob *job = call->job;
    const Operation *operation = call->operation;
    const Doc *body = (operation->parameter ? aws_xml_parse : json_parse)(job->arena, reply->body);
    if (reply->status != 200) {
        on_refusal(call, reply, body);
        return;
    }
    const char *lacking = operation->read(job, body, operation->need);
    if (lacking)
        fail(call, operation->when_lacking, lacking, true);
    else
        cloud_succeed(job);
}

/* Each attempt is signed afresh. */
static void send_request(void *object) {
    Call *call = object;
    CloudJob *job = call->job;
    Arena *arena = job->arena;
    const Operation *operation = call->operation;
    const char *base = aws_base_url(job, operation->service),
               *host = strstr(base, "://") ? strstr(base, "://") + 3 : base;
    const char *base_path = host + strcspn(host, "/"), *path = "/";

    AwsRequest signed_part = {operation->service, job->region, "GET",
                              arena_copy(arena, host, (size_t)(base_path - host))};
    if (operation->parameter) {
        const char *value = *(const char *const *)((const char *)job->facts + operation->argument);
        signed_part.method = "POST";
        signed_part.content_type = "application/x-www-form-urlencoded; charset=utf-8";
        signed_part.body =
            arena_printf(arena, "Action=%s&Version=2016-11-15&%s=%s", operation->action,
                         operation->parameter, percent_encode(arena, value ? value : ""));
    } else {
        path = arena_printf(arena, "/clusters/%s", percent_encode(arena, job->cluster));
    }
    signed_part.path = arena_printf(arena, "%s%s", base_path, path);

    HttpRequest request = {
        signed_part.method,
        arena_printf(arena, "%s%s", base, path),
        sigv4_headers(arena, &call->credentials, &signed_part, now_realtime_usec()),
        signed_part.body,
        .timeout_usec = 10 * USEC_PER_SEC,
        .connect_timeout_usec = 4 * USEC_PER_SEC,
        .ca_file = cloud_getenv(job->environment, "AWS_CA_BUNDLE")};
    cloud_use_proxy(job->environment, &request);
    call->attempts++;
    http_start(job->loop, arena, &request, on_reply, call);
}

void aws_look_up(CloudJob *job, Need need) {
    Call *call = ARENA_NEW(job->arena, Call);
    *call = (Call){job, operations, .pause = timer_new(job->loop, job->arena, send_request, call)};
    while (call->operation->need != need)
        call->operation++;
    aws_get_credentials(job, &call->credentials, send_request, call);
}
