#include "aws.h"

/* With the longest pause, this keeps a boot within a second of the service's return. */
#define CONNECT_TIMEOUT_USEC (750 * USEC_PER_MSEC)
#define REQUEST_TIMEOUT_USEC (5 * USEC_PER_SEC)
/* Long enough to ride out throttling, or a network that is just coming up. */
#define PATIENCE_USEC (4 * USEC_PER_SEC)

typedef struct {
    Imds *imds;
    const char *url;
} Address;

typedef struct {
    Imds *imds;
    ImdsItem *item;
    bool is_settled;
} Request;

/* Works in rounds: get a token if there is none, ask for all that is unsettled, and wait for every
 * reply. What failed is asked for again after a pause. */
struct Imds {
    CloudJob *job;
    VECTOR(Address) addresses;
    const char *url, *token;
    size_t tokens_awaited;

    VECTOR(Request) requests;
    size_t replies_awaited;
    Callback *done;
    void *owner;

    Timer *pause;
    unsigned failures;
    uint64_t give_up_usec;
    const char *failure;
    bool failure_is_final;
};

static void start_round(void *object);

static void note_failure(Imds *imds, const char *url, const HttpReply *reply) {
    Arena *arena = imds->job->arena;
    /* Of the two addresses, one that answered says more, and IPv4 more than IPv6. */
    if (!imds->failure || !reply->failure || !strchr(url, '['))
        imds->failure = arena_printf(arena, "the metadata service at %s does not serve us: %s", url,
                                     http_describe(arena, reply));
    imds->failure_is_final |= reply->status == 400 || reply->status == 403;
}

static void end_failed_round(Imds *imds) {
    if (imds->failure_is_final ||
        (++imds->failures > 1 && now_monotonic_usec() > imds->give_up_usec))
        cloud_fail(imds->job, PROBLEM_METADATA_UNAVAILABLE, "%s", imds->failure);
    else
        timer_start(imds->pause,
                    backoff_usec(imds->failures, 10 * USEC_PER_MSEC, 200 * USEC_PER_MSEC));
}

static HttpRequest request_for(const Imds *imds, const char *url, const char *path,
                               const char *header) {
    Arena *arena = imds->job->arena;
    HttpRequest request = {.url = arena_printf(arena, "%s/latest/%s", url, path),
                           .proxy = "",
                           .timeout_usec = REQUEST_TIMEOUT_USEC,
                           .connect_timeout_usec = CONNECT_TIMEOUT_USEC};
    VECTOR_PUSH(arena, &request.headers, header);
    return request;
}

static void on_item(void *object, const HttpReply *reply) {
    Request *request = object;
    Imds *imds = request->imds;

    request->is_settled = reply->status == 200 || reply->status == 404;
    if (request->is_settled)
        *request->item = (ImdsItem){request->item->path, reply->status == 200,
                                    reply->status == 200 ? reply->body : bytes_of("")};
    else
        note_failure(imds, imds->url, reply);
    if (reply->status == 401)
        imds->token = NULL;

    if (--imds->replies_awaited)
        return;
    if (imds->failure)
        end_failed_round(imds);
    else
        imds->done(imds->owner);
}

static void on_token(void *object, const HttpReply *reply) {
    const Address *address = object;
    Imds *imds = address->imds;
    if (!imds->tokens_awaited || (imds->url && imds->url != address->url))
        return; /* The other address won. */

    const char *token = bytes_text(imds->job->arena, bytes_trim(reply->body));
    if (reply->status == 200 && *token && text_is_plain(token)) {
        imds->url = address->url;
        imds->token = token;
        imds->tokens_awaited = 0;
        start_round(imds);
        return;
    }
    note_failure(imds, address->url, reply);
    if (!--imds->tokens_awaited)
        end_failed_round(imds);
}

static void ask_for_token(Imds *imds) {
    VECTOR_EACH (address, &imds->addresses) {
        if (imds->url && imds->url != address->url)
            continue;
        HttpRequest request = request_for(imds, address->url, "api/token",
                                          "X-aws-ec2-metadata-token-ttl-seconds: 300");
        request.method = "PUT";
        request.body = "";
        imds->tokens_awaited++;
        http_start(imds->job->loop, imds->job->arena, &request, on_token, address);
    }
}

static void start_round(void *object) {
    Imds *imds = object;
    imds->failure = NULL;
    imds->failure_is_final = false;
    if (!imds->addresses.count) {
        cloud_fail(imds->job, PROBLEM_METADATA_UNAVAILABLE, "AWS_EC2_METADATA_DISABLED is set");
        return;
    }
    if (!imds->token) {
        ask_for_token(imds);
        return;
    }
    const char *header =
        arena_printf(imds->job->arena, "X-aws-ec2-metadata-token: %s", imds->token);
    VECTOR_EACH (each, &imds->requests) {
        if (each->is_settled)
            continue;
        HttpRequest request = request_for(imds, imds->url, each->item->path, header);
        imds->replies_awaited++;
        http_start(imds->job->loop, imds->job->arena, &request, on_item, each);
    }
}

Imds *imds_new(CloudJob *job) {
    Imds *imds = ARENA_NEW(job->arena, Imds);
    *imds = (Imds){job, .pause = timer_new(job->loop, job->arena, start_round, imds)};
    if (cloud_variable_is(NULL, "AWS_EC2_METADATA_DISABLED", "true"))
        return imds;

    if (job->endpoint) {
        VECTOR_PUSH(job->arena, &imds->addresses,
                    {imds, text_without_suffix(job->arena, job->endpoint, "/")});
        return imds;
    }
    /* An instance may have either address, so without a mode both are asked at once. */
    if (!cloud_variable_is(NULL, "AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE", "IPv6"))
        VECTOR_PUSH(job->arena, &imds->addresses, {imds, "http://169.254.169.254"});
    if (!cloud_variable_is(NULL, "AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE", "IPv4"))
        VECTOR_PUSH(job->arena, &imds->addresses, {imds, "http://[fd00:ec2::254]"});
    return imds;
}

void imds_get(Imds *imds, ImdsItem *items, size_t count, Callback *done, void *owner) {
    imds->requests.count = 0;
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(imds->job->arena, &imds->requests, {imds, &items[i]});
    imds->done = done;
    imds->owner = owner;
    imds->failures = 0;
    imds->give_up_usec = now_monotonic_usec() + PATIENCE_USEC;
    timer_start(imds->pause, 0);
}

const char *imds_line(Arena *arena, const ImdsItem *item) {
    Bytes rest = bytes_trim(item->value), line;
    const char *text = bytes_take_line(&rest, &line) ? bytes_text(arena, bytes_trim(line)) : NULL;
    return text && text_is_plain(text) ? text : NULL;
}
