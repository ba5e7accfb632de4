/* EC2 as a cloud: recognising it, and fetching its user data and facts. */

#include <glob.h>

#include "aws.h"
#include "nodeboot/base/address.h"
#include "nodeboot/base/clock.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"

#define LIFECYCLE_PATH "meta-data/autoscaling/target-lifecycle-state"

enum { USER_DATA, IDENTITY, MAC, HOSTNAME, IPV4, LIFECYCLE, IPV6S, VPC_CIDRS, ITEMS };
/* The items from here on are of one interface, and their paths hold its MAC address. */
enum { INTERFACE = IPV6S };

typedef struct {
    CloudFetch *fetch;
    Metadata *imds;
    const char *guessed_mac;
    MetadataItem items[ITEMS];
} Progress;

/* EKS admits a node under EC2's private DNS name only. The metadata service gives the DHCP domain
 * instead, so its name is only taken where it has one of the shapes that EC2 itself makes. */
static const char *usual_name(Arena *arena, const Facts *facts, const char *name) {
    const char *domain = text_equal(facts->region, "us-east-1")
                             ? "ec2.internal"
                             : arena_printf(arena, "%s.compute.internal", facts->region);
    const char *by_address =
        facts->ipv4
            ? arena_printf(arena, "ip-%s.%s", text_replace(arena, facts->ipv4, ".", "-"), domain)
            : NULL;
    bool is_usual = text_equal(name, by_address) ||
                    text_equal(name, arena_printf(arena, "%s.%s", facts->instance_id, domain));
    return is_usual ? name : NULL;
}

static void on_interface(void *object) {
    Progress *progress = object;
    CloudFetch *fetch = progress->fetch;
    Doc *cidrs = doc_new(fetch->results, DOC_LIST, (Origin){0});
    Strings lines = text_split(fetch->results, progress->items[VPC_CIDRS].value.data, "\n");
    VECTOR_EACH (line, &lines) {
        if (network_parse(*line, &(Network){0}))
            doc_append(cidrs, doc_new_string(fetch->results, *line, cidrs->origin));
    }
    fetch->facts->vpc_cidrs = cidrs;
    fetch->facts->ipv6 =
        cloud_address(fetch->results, metadata_line(fetch->job.arena, &progress->items[IPV6S]));
    job_succeed(&fetch->job);
}

static const char *identity_field(Arena *arena, const Doc *identity, const char *key) {
    const char *text = doc_string(doc_get(identity, key));
    return text && text_made_of(text, TEXT_ALNUM ".-") ? arena_strdup(arena, text) : NULL;
}

static void name_interface(Progress *progress, const char *mac) {
    Arena *arena = progress->fetch->job.arena;
    const char *directory = arena_printf(arena, "meta-data/network/interfaces/macs/%s", mac);
    progress->items[IPV6S].path = arena_printf(arena, "%s/ipv6s", directory);
    progress->items[VPC_CIDRS].path = arena_printf(arena, "%s/vpc-ipv4-cidr-blocks", directory);
}

static void on_instance(void *object) {
    Progress *progress = object;
    CloudFetch *fetch = progress->fetch;
    Arena *results = fetch->results;
    Facts *facts = fetch->facts;
    const Doc *identity = json_parse(fetch->job.arena, progress->items[IDENTITY].value);

    facts->instance_id = identity_field(results, identity, "instanceId");
    facts->instance_type = identity_field(results, identity, "instanceType");
    facts->account_id = identity_field(results, identity, "accountId");
    facts->region = identity_field(results, identity, "region");
    facts->zone = identity_field(results, identity, "availabilityZone");
    facts->mac = metadata_line(results, &progress->items[MAC]);
    if (!facts->instance_id || !facts->instance_type || !facts->region || !facts->zone ||
        !facts->mac) {
        job_fail(&fetch->job, PROBLEM_METADATA_UNAVAILABLE,
                 "the metadata service does not describe this instance: its identity document or "
                 "MAC address is missing");
        return;
    }
    if (!timestamp_parse(doc_text_at(identity, "pendingTime"), &facts->launched_usec))
        facts->launched_usec = 0;
    facts->lifecycle = metadata_line(results, &progress->items[LIFECYCLE]);
    facts->ipv4 =
        cloud_address(fetch->results, metadata_line(fetch->job.arena, &progress->items[IPV4]));
    const char *hostname = metadata_line(results, &progress->items[HOSTNAME]);
    facts->hostname = usual_name(results, facts, hostname);
    Bytes user_data = progress->items[USER_DATA].value;
    fetch->user_data = (Bytes){bytes_text(results, user_data), user_data.size};

    if (text_equal(facts->mac, progress->guessed_mac)) {
        on_interface(progress);
        return;
    }
    name_interface(progress, facts->mac);
    metadata_get(progress->imds, progress->items + INTERFACE, ITEMS - INTERFACE, on_interface,
                 progress);
}

/* At boot the first Ethernet device is nearly always the primary one, which saves a round trip. */
static const char *guess_mac(const CloudFetch *fetch) {
    glob_t found;
    const char *pattern =
        disk_path(fetch->job.arena, fetch->root, "/sys/class/net/e*[0-9]/address");
    const char *mac = glob(pattern, 0, NULL, &found) == 0
                          ? disk_read_text(fetch->job.arena, "", found.gl_pathv[0])
                          : NULL;
    globfree(&found);
    return mac && text_made_of(mac, TEXT_ALNUM ":") ? mac : NULL;
}

static void fetch_instance(CloudFetch *fetch) {
    Progress *progress = ARENA_NEW(fetch->job.arena, Progress);
    *progress =
        (Progress){fetch, imds_new(&fetch->job, fetch->endpoint, fetch->session), guess_mac(fetch),
                   .items = {[USER_DATA] = {"user-data"},
                             [IDENTITY] = {"dynamic/instance-identity/document"},
                             [MAC] = {"meta-data/mac"},
                             [HOSTNAME] = {"meta-data/local-hostname"},
                             [IPV4] = {"meta-data/local-ipv4"},
                             [LIFECYCLE] = {LIFECYCLE_PATH}}};
    if (progress->guessed_mac)
        name_interface(progress, progress->guessed_mac);
    metadata_get(progress->imds, progress->items, progress->guessed_mac ? ITEMS : INTERFACE,
                 on_instance, progress);
}

typedef struct {
    CloudFetch *fetch;
    VECTOR(MetadataItem) items;
} ItemSearch;

static void on_items(void *object) {
    const ItemSearch *search = object;
    CloudFetch *fetch = search->fetch;
    if (!fetch->facts->metadata)
        fetch->facts->metadata = doc_new_map(fetch->results);
    VECTOR_EACH (item, &search->items) {
        const char *value = bytes_text(fetch->results, item->value);
        bool is_text = item->found && bytes_utf8_prefix(item->value) == item->value.size;
        doc_set_string(fetch->facts->metadata,
                       arena_strdup(fetch->results, text_after(item->path, "meta-data/")),
                       is_text ? value : NULL);
    }
    job_succeed(&fetch->job);
}

static void fetch_items(CloudFetch *fetch, const Strings *paths) {
    ItemSearch *search = ARENA_NEW(fetch->job.arena, ItemSearch);
    search->fetch = fetch;
    VECTOR_EACH (path, paths)
        VECTOR_PUSH(fetch->job.arena, &search->items,
                    {arena_printf(fetch->job.arena, "meta-data/%s", *path)});
    metadata_get(imds_new(&fetch->job, fetch->endpoint, fetch->session), search->items.items,
                 search->items.count, on_items, search);
}

static void on_lifecycle(void *object) {
    const ItemSearch *search = object;
    search->fetch->facts->lifecycle = metadata_line(search->fetch->results, search->items.items);
    job_succeed(&search->fetch->job);
}

static void fetch_lifecycle(CloudFetch *fetch) {
    ItemSearch *search = ARENA_NEW(fetch->job.arena, ItemSearch);
    search->fetch = fetch;
    VECTOR_PUSH(fetch->job.arena, &search->items, {LIFECYCLE_PATH});
    metadata_get(imds_new(&fetch->job, fetch->endpoint, fetch->session), search->items.items, 1,
                 on_lifecycle, search);
}

const Cloud cloud_aws = {
    .name = "aws",
    .alias = "ec2",
    .endpoint_variable = "AWS_EC2_METADATA_SERVICE_ENDPOINT",
    .signs = SIGNS({DMI "sys_vendor", "Amazon EC2"}, {"/sys/hypervisor/uuid", "ec2*"}),
    .instance_id_path = DMI "board_asset_tag",
    .fetch = fetch_instance,
    .fetch_items = fetch_items,
    .fetch_lifecycle = fetch_lifecycle,
    .ask_for_notices = aws_ask_for_notices,
};
