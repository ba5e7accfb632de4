#include "nodeboot/cloud/metadata.h"

#include <stdio.h>
#include <sys/param.h>

/* With the longest pause, this keeps a boot within a second of the service's return. */
#define CONNECT_TIMEOUT_USEC (750 * USEC_PER_MSEC)
#define LONGEST_PAUSE_USEC (200 * USEC_PER_MSEC)
#define REQUEST_TIMEOUT_USEC (5 * USEC_PER_SEC)
/* Long enough to ride out throttling, or a link that has only just got its route. */
#define PATIENCE_USEC (4 * USEC_PER_SEC)
/* A Retry-After over the first is reported as a failure. No more than the second is obeyed. */
#define QUIET_RETRY_AFTER_USEC (10 * USEC_PER_SEC)
#define LONGEST_RETRY_AFTER_USEC (120 * USEC_PER_SEC)

/* A service limits the whole machine, so every job shares this. By the monotonic clock. */
static uint64_t next_turn_usec;

typedef struct {
    Metadata *metadata;
    const char *url;
} Address;

typedef struct {
    Metadata *metadata;
    MetadataItem *item;
    bool is_settled;
} Request;

/* Works in rounds: get a token if one is needed, ask for all that is unsettled, and wait for every
 * reply. What failed is asked for again after a pause. */
struct Metadata {
    const Job *job;
    MetadataService service;
    VECTOR(Address) addresses;
    const char *root; /* NULL unless the service's other URLs are used */
    CloudSession *session;
    size_t tokens_awaited;

    VECTOR(Request) requests;
    size_t replies_awaited;
    Callback *done;
    void *owner;

    Timer *pause;
    unsigned failures;
    uint64_t give_up_usec;
    bool first_address_lacks_network;

    /* Of this round. */
    const char *failure;
    bool is_last_round, failure_is_final, has_reply, was_refused, has_lost_route;
};

static void start_round(void *object);

static const char *chosen_url(const Metadata *metadata) {
    return metadata->addresses.items[metadata->session->address].url;
}

static void note_failure(Metadata *metadata, const char *url, const HttpReply *reply,
                         const char *why) {
    Arena *arena = metadata->job->arena;
    /* If both addresses fail, report the one that answered, or else the IPv4 one. */
    if (!metadata->failure || !reply->failure || !strchr(url, '['))
        metadata->failure = arena_printf(arena, "the metadata service at %s %s: %s", url,
                                         reply->failure ? "is unreachable" : "gives an error",
                                         why ? why : http_describe(arena, reply));
    uint64_t wait_usec = MIN(http_retry_after_usec(arena, reply), LONGEST_RETRY_AFTER_USEC);
    next_turn_usec = MAX(next_turn_usec, now_monotonic_usec() + wait_usec);
    metadata->failure_is_final |=
        reply->status == 400 || reply->status == 403 || wait_usec > QUIET_RETRY_AFTER_USEC;
    metadata->has_reply |= reply->status != 0;
    metadata->was_refused |= reply->fault == FAULT_REFUSED;
    if (url == metadata->addresses.items[0].url)
        metadata->first_address_lacks_network = reply->lacks_network;
    metadata->has_lost_route |= reply->lacks_network;
}

static void list_other_urls(Metadata *metadata) {
    Strings urls = metadata->service.list_other_urls(metadata->job->arena, metadata->root);
    metadata->addresses.count = 1;
    VECTOR_EACH (url, &urls)
        VECTOR_PUSH(metadata->job->arena, &metadata->addresses, {metadata, *url});
}

/* The job only gives up at the first address, so each has had its turn. Links come up and are
 * renamed during a boot, so they are listed anew each time round. */
static void try_next_address(Metadata *metadata) {
    size_t *address = &metadata->session->address;
    if (*address)
        metadata->is_last_round = false;
    else
        list_other_urls(metadata);
    *address = (*address + 1) % metadata->addresses.count;
}

/* Only the first address tells whether the network is there. The others are IPv6, for which many
 * machines never have a route, and others have one long before DHCP answers. */
static void end_failed_round(Metadata *metadata) {
    /* The network that comes next may have the other address. */
    if (metadata->has_lost_route && metadata->session->has_address) {
        metadata->session->has_address = metadata->is_last_round = false;
        *metadata->session->token = '\0';
    }
    if (job_waits_for_network(metadata->job, metadata->first_address_lacks_network &&
                                                 !metadata->has_reply && !metadata->was_refused)) {
        metadata->give_up_usec = now_monotonic_usec() + PATIENCE_USEC;
        metadata->is_last_round = false;
    }
    if (metadata->root && !metadata->has_reply)
        try_next_address(metadata);
    metadata->failures++;
    if (metadata->failure_is_final || metadata->is_last_round)
        job_fail(metadata->job, PROBLEM_METADATA_UNAVAILABLE, "%s", metadata->failure);
    else
        timer_start(metadata->pause,
                    backoff_usec(metadata->failures, 10 * USEC_PER_MSEC, LONGEST_PAUSE_USEC));
}

static HttpRequest request_for(const Metadata *metadata, const char *url, const char *path,
                               const char *header) {
    Arena *arena = metadata->job->arena;
    HttpRequest request = {
        .url = arena_printf(arena, "%s%s%s", url, metadata->service.prefix, path),
        .proxy = "",
        .checks_resolver = metadata->job->network,
        .timeout_usec =
            metadata->service.timeout_usec ? metadata->service.timeout_usec : REQUEST_TIMEOUT_USEC,
        .connect_timeout_usec = CONNECT_TIMEOUT_USEC};
    if (header)
        VECTOR_PUSH(arena, &request.headers, header);
    return request;
}

static void on_item(void *object, const HttpReply *reply) {
    Request *request = object;
    Metadata *metadata = request->metadata;
    Arena *arena = metadata->job->arena;
    const char *proof = metadata->service.proof;
    bool is_answer = reply->status == 200 || reply->status == 204 ||
                     (reply->status == 404 && !metadata->service.retries_not_found);
    request->is_settled = is_answer && (!proof || http_header(arena, reply, proof));
    if (request->is_settled)
        *request->item = (MetadataItem){request->item->path, reply->status == 200,
                                        reply->status == 200 ? reply->body : bytes_of(""),
                                        http_header(arena, reply, "ETag")};
    else
        note_failure(metadata, chosen_url(metadata), reply,
                     is_answer ? arena_printf(arena, "its reply has no %s header", proof) : NULL);
    if (reply->status == 401)
        *metadata->session->token = '\0';

    if (--metadata->replies_awaited)
        return;
    if (metadata->failure) {
        end_failed_round(metadata);
        return;
    }
    job_waits_for_network(metadata->job, false);
    metadata->done(metadata->owner);
}

static void on_token(void *object, const HttpReply *reply) {
    const Address *address = object;
    Metadata *metadata = address->metadata;
    CloudSession *session = metadata->session;
    if (!metadata->tokens_awaited || (session->has_address && chosen_url(metadata) != address->url))
        return; /* The other address won. */

    const char *token = bytes_text(metadata->job->arena, bytes_trim(reply->body));
    if (reply->status == 200 && *token && text_is_plain(token) &&
        strlen(token) < sizeof(session->token)) {
        session->address = (size_t)(address - metadata->addresses.items);
        session->has_address = true;
        snprintf(session->token, sizeof(session->token), "%s", token);
        metadata->tokens_awaited = 0;
        start_round(metadata);
        return;
    }
    note_failure(metadata, address->url, reply, NULL);
    if (!--metadata->tokens_awaited)
        end_failed_round(metadata);
}

static void ask_for_token(Metadata *metadata) {
    VECTOR_EACH (address, &metadata->addresses) {
        if (metadata->session->has_address && chosen_url(metadata) != address->url)
            continue;
        HttpRequest request = request_for(metadata, address->url, metadata->service.token_path,
                                          metadata->service.token_request_header);
        request.method = "PUT";
        request.body = "";
        metadata->tokens_awaited++;
        http_start(metadata->job->loop, metadata->job->arena, &request, on_token, address);
    }
}

static void start_round(void *object) {
    Metadata *metadata = object;
    const MetadataService *service = &metadata->service;
    uint64_t now = now_monotonic_usec();
    if (now < next_turn_usec) {
        timer_start(metadata->pause, next_turn_usec - now);
        return;
    }
    next_turn_usec = now + service->spacing_usec;
    metadata->failure = NULL;
    metadata->failure_is_final = metadata->has_reply = metadata->was_refused =
        metadata->has_lost_route = false;
    /* A round that began in time is not the last: the network may have gone and come during it. */
    metadata->is_last_round = metadata->failures && now > metadata->give_up_usec;
    if (!metadata->addresses.count) {
        job_fail(metadata->job, PROBLEM_METADATA_UNAVAILABLE, "AWS_EC2_METADATA_DISABLED is set");
        return;
    }
    if (service->token_path && !*metadata->session->token) {
        ask_for_token(metadata);
        return;
    }
    const char *header = service->token_path
                             ? arena_printf(metadata->job->arena, "%s: %s", service->token_header,
                                            metadata->session->token)
                             : service->header;
    VECTOR_EACH (each, &metadata->requests) {
        if (each->is_settled)
            continue;
        HttpRequest request = request_for(metadata, chosen_url(metadata), each->item->path, header);
        metadata->replies_awaited++;
        http_start(metadata->job->loop, metadata->job->arena, &request, on_item, each);
    }
}

const char *metadata_base_url(Arena *arena, const char *endpoint) {
    return arena_printf(arena, "%s%s", strstr(endpoint, "://") ? "" : "http://",
                        text_without_suffix(arena, endpoint, "/"));
}

Metadata *metadata_new(const Job *job, const char *endpoint, CloudSession *session,
                       const MetadataService *service, const char *const *addresses) {
    Metadata *metadata = ARENA_NEW(job->arena, Metadata);
    *metadata = (Metadata){job, *service,
                           .session = session ? session : ARENA_NEW(job->arena, CloudSession),
                           .pause = timer_new(job->loop, job->arena, start_round, metadata)};
    for (const char *const *url = endpoint && *addresses ? STRINGS(endpoint) : addresses; *url;
         url++)
        VECTOR_PUSH(job->arena, &metadata->addresses,
                    {metadata, metadata_base_url(job->arena, *url)});
    return metadata;
}

void metadata_allow_other_urls(Metadata *metadata, const char *root) {
    metadata->root = root;
    if (metadata->session->address)
        list_other_urls(metadata);
}

void metadata_get(Metadata *metadata, MetadataItem *items, size_t count, Callback *done,
                  void *owner) {
    if (metadata->session->address >= metadata->addresses.count)
        *metadata->session = (CloudSession){0};
    metadata->requests.count = 0;
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(metadata->job->arena, &metadata->requests, {metadata, &items[i]});
    metadata->done = done;
    metadata->owner = owner;
    metadata->failures = 0;
    metadata->give_up_usec = now_monotonic_usec() + PATIENCE_USEC;
    timer_start(metadata->pause, 0);
}

const char *metadata_line(Arena *arena, const MetadataItem *item) {
    Bytes rest = bytes_trim(item->value), line;
    const char *text = bytes_take_line(&rest, &line) ? bytes_text(arena, bytes_trim(line)) : NULL;
    return text && text_is_plain(text) ? text : NULL;
}
