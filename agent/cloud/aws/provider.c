/* EC2 as a cloud: recognising it, its user data and facts, and the token for EKS. */

#include <glob.h>
#include <sys/param.h>

#include "aws.h"
#include "nodeboot/base/address.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"

/* EKS takes a token for 15 minutes. */
#define TOKEN_LIFE_USEC (14 * (60 * USEC_PER_SEC))
#define TOKEN_LEAST_LIFE_USEC (60 * USEC_PER_SEC)

enum { USER_DATA, IDENTITY, MAC, HOSTNAME, IPV4, LIFECYCLE, IPV6S, VPC_CIDRS, ITEMS };
/* The items from here on are of one interface, and their paths hold its MAC address. */
enum { INTERFACE = IPV6S };

typedef struct {
    CloudJob *job;
    Metadata *imds;
    const char *guessed_mac;
    MetadataItem items[ITEMS];
} Fetch;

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
    Fetch *fetch = object;
    CloudJob *job = fetch->job;
    Doc *cidrs = doc_new(job->results, DOC_LIST, (Origin){0});
    Strings lines = text_split(job->results, fetch->items[VPC_CIDRS].value.data, "\n");
    VECTOR_EACH (line, &lines) {
        if (network_parse(*line, &(Network){0}))
            doc_append(cidrs, doc_new_string(job->results, *line, cidrs->origin));
    }
    job->facts->vpc_cidrs = cidrs;
    job->facts->ipv6 = cloud_address(job, metadata_line(job->arena, &fetch->items[IPV6S]));
    cloud_succeed(job);
}

static const char *identity_field(Arena *arena, const Doc *identity, const char *key) {
    const char *text = doc_string(doc_get(identity, key));
    return text && text_made_of(text, TEXT_ALNUM ".-") ? arena_strdup(arena, text) : NULL;
}

static void name_interface(Fetch *fetch, const char *mac) {
    Arena *arena = fetch->job->arena;
    const char *directory = arena_printf(arena, "meta-data/network/interfaces/macs/%s", mac);
    fetch->items[IPV6S].path = arena_printf(arena, "%s/ipv6s", directory);
    fetch->items[VPC_CIDRS].path = arena_printf(arena, "%s/vpc-ipv4-cidr-blocks", directory);
}

static void on_instance(void *object) {
    Fetch *fetch = object;
    CloudJob *job = fetch->job;
    Arena *results = job->results;
    Facts *facts = job->facts;
    const Doc *identity = json_parse(job->arena, fetch->items[IDENTITY].value);

    facts->instance_id = identity_field(results, identity, "instanceId");
    facts->instance_type = identity_field(results, identity, "instanceType");
    facts->account_id = identity_field(results, identity, "accountId");
    facts->region = identity_field(results, identity, "region");
    facts->zone = identity_field(results, identity, "availabilityZone");
    facts->mac = metadata_line(results, &fetch->items[MAC]);
    if (!facts->instance_id || !facts->instance_type || !facts->region || !facts->zone ||
        !facts->mac) {
        cloud_fail(job, PROBLEM_METADATA_UNAVAILABLE,
                   "the metadata service does not describe this instance: its identity document or "
                   "MAC address is missing");
        return;
    }
    facts->lifecycle = metadata_line(results, &fetch->items[LIFECYCLE]);
    facts->ipv4 = cloud_address(job, metadata_line(job->arena, &fetch->items[IPV4]));
    const char *hostname = metadata_line(results, &fetch->items[HOSTNAME]);
    facts->hostname = usual_name(results, facts, hostname);
    Bytes user_data = fetch->items[USER_DATA].value;
    job->user_data = (Bytes){bytes_text(results, user_data), user_data.size};

    if (text_equal(facts->mac, fetch->guessed_mac)) {
        on_interface(fetch);
        return;
    }
    name_interface(fetch, facts->mac);
    metadata_get(fetch->imds, fetch->items + INTERFACE, ITEMS - INTERFACE, on_interface, fetch);
}

/* At boot the first Ethernet device is nearly always the primary one, which saves a round trip. */
static const char *guess_mac(const CloudJob *job) {
    glob_t found;
    const char *pattern = disk_path(job->arena, job->root, "/sys/class/net/e*[0-9]/address");
    const char *mac = glob(pattern, 0, NULL, &found) == 0
                          ? disk_read_text(job->arena, "", found.gl_pathv[0])
                          : NULL;
    globfree(&found);
    return mac && text_made_of(mac, TEXT_ALNUM ":") ? mac : NULL;
}

static void fetch(CloudJob *job) {
    Fetch *state = ARENA_NEW(job->arena, Fetch);
    *state = (Fetch){job, imds_new(job), guess_mac(job),
                     .items = {[USER_DATA] = {"user-data"},
                               [IDENTITY] = {"dynamic/instance-identity/document"},
                               [MAC] = {"meta-data/mac"},
                               [HOSTNAME] = {"meta-data/local-hostname"},
                               [IPV4] = {"meta-data/local-ipv4"},
                               [LIFECYCLE] = {"meta-data/autoscaling/target-lifecycle-state"}}};
    if (state->guessed_mac)
        name_interface(state, state->guessed_mac);
    metadata_get(state->imds, state->items, state->guessed_mac ? ITEMS : INTERFACE, on_instance,
                 state);
}

typedef struct {
    CloudJob *job;
    VECTOR(MetadataItem) items;
} ItemSearch;

static void on_items(void *object) {
    const ItemSearch *search = object;
    CloudJob *job = search->job;
    if (!job->facts->metadata)
        job->facts->metadata = doc_new_map(job->results);
    VECTOR_EACH (item, &search->items) {
        const char *value = bytes_text(job->results, item->value);
        bool is_text = item->found && bytes_utf8_prefix(item->value) == item->value.size;
        doc_set_string(job->facts->metadata,
                       arena_strdup(job->results, text_after(item->path, "meta-data/")),
                       is_text ? value : NULL);
    }
    cloud_succeed(job);
}

static void look_up_metadata(CloudJob *job, const Strings *paths) {
    ItemSearch *search = ARENA_NEW(job->arena, ItemSearch);
    search->job = job;
    VECTOR_EACH (path, paths)
        VECTOR_PUSH(job->arena, &search->items, {arena_printf(job->arena, "meta-data/%s", *path)});
    metadata_get(imds_new(job), search->items.items, search->items.count, on_items, search);
}

typedef struct {
    CloudJob *job;
    AwsCredentials credentials;
} Signing;

static void on_credentials(void *object) {
    const Signing *signing = object;
    CloudJob *job = signing->job;
    uint64_t now = now_realtime_usec();
    job->token = sigv4_eks_token(job->results, &signing->credentials, job->region,
                                 aws_host(job, "sts"), job->cluster, now);

    /* A token dies with the credentials that signed it. */
    job->token_expiry_usec = now + TOKEN_LIFE_USEC;
    if (signing->credentials.expiry_usec)
        job->token_expiry_usec = MAX(MIN(job->token_expiry_usec, signing->credentials.expiry_usec),
                                     now + TOKEN_LEAST_LIFE_USEC);
    cloud_succeed(job);
}

static void sign_token(CloudJob *job) {
    Signing *signing = ARENA_NEW(job->arena, Signing);
    signing->job = job;
    aws_get_credentials(job, &signing->credentials, on_credentials, signing);
}

const Cloud cloud_aws = {
    .name = "aws",
    .alias = "ec2",
    .endpoint_variable = "AWS_EC2_METADATA_SERVICE_ENDPOINT",
    .signs = SIGNS({DMI "sys_vendor", "Amazon EC2"}, {"/sys/hypervisor/uuid", "ec2*"}),
    .instance_id_path = DMI "board_asset_tag",
    .fetch = fetch,
    .look_up = aws_look_up,
    .look_up_metadata = look_up_metadata,
    .sign_token = sign_token,
    .ask_for_notices = aws_ask_for_notices,
};
