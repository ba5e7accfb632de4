/* Google Compute Engine. */

#include <stdio.h>

#include "nodeboot/base/encoding.h"
#include "nodeboot/cloud/metadata.h"

enum { WAIT_SECONDS = 30 };

static const MetadataService service = {"/computeMetadata/v1/", "Metadata-Flavor: Google",
                                        .proof = "Metadata-Flavor"};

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

/* Neither notice tells its time. A preemption leaves 30 s at most. */
static void read_notices(NoticePoll *poll, const MetadataItem *items) {
    const char *event = metadata_line(poll->job.arena, &items[1]);
    if (text_equal(metadata_line(poll->job.arena, &items[0]), "TRUE"))
        VECTOR_PUSH(poll->job.arena, &poll->notices,
                    {NOTICE_SPOT, "preempted", "preempted", EFFECT_ENDS});
    if (event && !text_equal(event, "NONE"))
        VECTOR_PUSH(poll->job.arena, &poll->notices,
                    {NOTICE_SCHEDULED, event, event,
                     text_after(event, "MIGRATE") ? EFFECT_PAUSE : EFFECT_RETURNS});
    snprintf(poll->session->token, sizeof(poll->session->token), "%s",
             items[0].etag ? items[0].etag : "");
    poll->ask_again_usec = USEC_PER_SEC;
}

/* With the tag of its last answer, the service holds the request until that changes. */
static void ask_for_notices(NoticePoll *poll) {
    MetadataService patient = service;
    patient.timeout_usec = (WAIT_SECONDS + 10) * USEC_PER_SEC;
    const char *wait =
        *poll->session->token
            ? arena_printf(poll->job.arena, "?wait_for_change=true&timeout_sec=%d&last_etag=%s",
                           WAIT_SECONDS, percent_encode(poll->job.arena, poll->session->token))
            : "";
    metadata_poll(poll, &patient,
                  STRINGS(arena_printf(poll->job.arena, "instance/preempted%s", wait),
                          "instance/maintenance-event"),
                  read_notices);
}

const Cloud cloud_gce = {
    .name = "gce",
    .alias = "gcp",
    .endpoint_variable = "GCE_METADATA_HOST",
    .signs = SIGNS({DMI "product_name", "Google Compute Engine"}, {DMI "product_name", "Google"},
                   {DMI "product_serial", "GoogleCloud-*"}),
    .fetch = fetch_instance,
    .ask_for_notices = ask_for_notices,
};
