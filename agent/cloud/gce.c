/* Google Compute Engine. */

#include <stdio.h>

#include "nodeboot/base/encoding.h"
#include "nodeboot/cloud/metadata.h"
#include "nodeboot/net/route.h"

enum { WAIT_SECONDS = 30 };

#define IPV4_ADDRESS "169.254.169.254"
/* For an instance with IPv6 alone. */
#define IPV6_URL "http://[fd20:ce::254]"

static Strings list_ipv6_url(Arena *arena, UNUSED const char *root) {
    return strings_of(arena, STRINGS(IPV6_URL));
}

static const MetadataService service = {"/computeMetadata/v1/", "Metadata-Flavor: Google",
                                        .proof = "Metadata-Flavor",
                                        .list_other_urls = list_ipv6_url};

enum { USER_DATA, ENCODING, ID, NAME, ZONE, TYPE, PROJECT, IPV4, IPV6 };

static const char *last_segment(Arena *arena, const MetadataItem *item) {
    const char *path = metadata_line(arena, item);
    return path ? text_base_name(path) : NULL;
}

static const char *read_instance(CloudFetch *fetch, const MetadataItem *items) {
    Arena *arena = fetch->results;
    Facts *facts = fetch->facts;
    facts->instance_id = metadata_line(arena, &items[ID]);
    facts->hostname = facts->instance_name = metadata_line(arena, &items[NAME]);
    facts->zone = last_segment(arena, &items[ZONE]);
    facts->instance_type = last_segment(arena, &items[TYPE]);
    facts->account_id = metadata_line(arena, &items[PROJECT]);
    facts->ipv4 = cloud_address(fetch->results, metadata_line(arena, &items[IPV4]));
    facts->ipv6 = cloud_address(fetch->results, metadata_line(arena, &items[IPV6]));
    if (facts->zone && strrchr(facts->zone, '-'))
        facts->region =
            arena_copy(arena, facts->zone, (size_t)(strrchr(facts->zone, '-') - facts->zone));
    if (facts->account_id && facts->zone && facts->instance_name)
        facts->provider_id = arena_printf(arena, "gce://%s/%s/%s", facts->account_id, facts->zone,
                                          facts->instance_name);

    fetch->user_data = items[USER_DATA].value;
    if (text_equal(metadata_line(arena, &items[ENCODING]), "base64") &&
        !base64_decode(fetch->job.arena, fetch->user_data, &fetch->user_data))
        return "user-data-encoding says base64, but the user data is not";
    return NULL;
}

static void fetch_instance(CloudFetch *fetch) {
    metadata_fetch(fetch, &service,
                   STRINGS("instance/attributes/user-data",
                           "instance/attributes/user-data-encoding", "instance/id", "instance/name",
                           "instance/zone", "instance/machine-type", "project/project-id",
                           "instance/network-interfaces/0/ip",
                           "instance/network-interfaces/0/ipv6s"),
                   read_instance);
}

/* A request waits for a change of one item, and each item has a tag of its own. So each has its own
 * poll, or a live migration's notice of 60 s would wait for the other request to end. */
enum { POLL_PREEMPTION, POLL_MAINTENANCE, POLL_COUNT };
_Static_assert((int)POLL_COUNT <= MAX_NOTICE_POLLS, "the daemon has no room for these polls");

/* Neither notice tells its time. A preemption leaves 30 s at most. */
static void read_notices(NoticePoll *poll, const MetadataItem *item) {
    const char *value = metadata_line(poll->job.arena, item);
    if (poll->index == POLL_PREEMPTION && text_equal(value, "TRUE"))
        VECTOR_PUSH(poll->job.arena, &poll->notices,
                    {NOTICE_SPOT, "preempted", "preempted", EFFECT_ENDS});
    if (poll->index == POLL_MAINTENANCE && value && !text_equal(value, "NONE"))
        VECTOR_PUSH(poll->job.arena, &poll->notices,
                    {NOTICE_SCHEDULED, value, value,
                     text_after(value, "MIGRATE") ? EFFECT_PAUSE : EFFECT_RETURNS});
    poll->notice_kinds = 1U << (poll->index == POLL_PREEMPTION ? NOTICE_SPOT : NOTICE_SCHEDULED);
    snprintf(poll->session->token, sizeof(poll->session->token), "%s",
             item->etag ? item->etag : "");
    poll->ask_again_usec = USEC_PER_SEC;
}

/* With the tag of its last answer, the service holds the request until that changes. */
static void ask_for_notices(NoticePoll *poll) {
    Arena *arena = poll->job.arena;
    MetadataService patient = service;
    patient.timeout_usec = (WAIT_SECONDS + 10) * USEC_PER_SEC;
    const char *path =
        poll->index == POLL_PREEMPTION ? "instance/preempted" : "instance/maintenance-event";
    if (*poll->session->token)
        path = arena_printf(arena, "%s?wait_for_change=true&timeout_sec=%d&last_etag=%s", path,
                            WAIT_SECONDS, percent_encode(arena, poll->session->token));
    metadata_poll(poll, &patient, STRINGS(path), read_notices);
}

HttpRequest gce_guest_attribute_request(Arena *arena, const char *endpoint, const char *name,
                                        const char *value) {
    const char *url = endpoint                         ? endpoint
                      : route_is_missing(IPV4_ADDRESS) ? IPV6_URL
                                                       : IPV4_ADDRESS;
    return (HttpRequest){"PUT",
                         arena_printf(arena, "%s%sinstance/guest-attributes/%s",
                                      metadata_base_url(arena, url), service.prefix, name),
                         strings_of(arena, STRINGS(service.header)), value, .proxy = ""};
}

const Cloud cloud_gce = {
    .name = "gce",
    .alias = "gcp",
    .endpoint_variable = "GCE_METADATA_HOST",
    .signs = SIGNS({DMI "product_name", "Google Compute Engine"}, {DMI "product_name", "Google"},
                   {DMI "product_serial", "GoogleCloud-*"}),
    .fetch = fetch_instance,
    .ask_for_notices = ask_for_notices,
    .notice_polls = POLL_COUNT,
};
