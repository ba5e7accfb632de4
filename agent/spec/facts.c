#include "nodeboot/spec/facts.h"

#include <stdlib.h>

#include "nodeboot/base/address.h"
#include "nodeboot/base/suggest.h"
#include "nodeboot/doc/expect.h"
#include "nodeboot/doc/yaml.h"
#include "nodeboot/spec/kubelet_tables.h"

static Doc *expect_address(Findings *findings, Doc *value, const char *what) {
    value = expect_line(findings, value, what);
    if (!value || address_is_valid(value->text))
        return value;
    findings_error(findings, CODE_INVALID_VALUE, value->origin, "%s is not an IP address: '%s'",
                   what, value->text);
    return NULL;
}

static Doc *expect_version(Findings *findings, Doc *value, const char *what) {
    unsigned major, minor;
    value = expect_line(findings, value, what);
    if (!value || version_parse(value->text, &major, &minor))
        return value;
    findings_error(findings, CODE_INVALID_VALUE, value->origin,
                   "%s is not a version such as 1.34.1: '%s'", what, value->text);
    return NULL;
}

static Doc *expect_count(Findings *findings, Doc *value, const char *what) {
    value = expect_int(findings, value, what);
    if (!value || (value->integer >= 0 && value->integer <= INT32_MAX))
        return value;
    findings_error(findings, CODE_INVALID_VALUE, value->origin, "%s is out of range", what);
    return NULL;
}

static Doc *expect_string_map(Findings *findings, Doc *value, const char *what) {
    return expect_each(findings, expect_map(findings, value, what), what, expect_string);
}

typedef struct {
    const char *key;
    enum { AS_TEXT, AS_NUMBER, AS_DOC } storage;
    Expect *expect;
    size_t offset;
} Fact;

static const Fact fact_table[] = {
    {"cloud", AS_TEXT, expect_line, offsetof(Facts, cloud)},
    {"metadataEndpoint", AS_TEXT, expect_line, offsetof(Facts, metadata_endpoint)},
    {"instanceId", AS_TEXT, expect_line, offsetof(Facts, instance_id)},
    {"instanceType", AS_TEXT, expect_line, offsetof(Facts, instance_type)},
    {"accountId", AS_TEXT, expect_line, offsetof(Facts, account_id)},
    {"region", AS_TEXT, expect_line, offsetof(Facts, region)},
    {"zone", AS_TEXT, expect_line, offsetof(Facts, zone)},
    {"instanceName", AS_TEXT, expect_line, offsetof(Facts, instance_name)},
    {"providerId", AS_TEXT, expect_line, offsetof(Facts, provider_id)},
    {"hostname", AS_TEXT, expect_line, offsetof(Facts, hostname)},
    {"mac", AS_TEXT, expect_line, offsetof(Facts, mac)},
    {"ipv4", AS_TEXT, expect_address, offsetof(Facts, ipv4)},
    {"ipv6", AS_TEXT, expect_address, offsetof(Facts, ipv6)},
    {"vpcCidrs", AS_DOC, expect_words, offsetof(Facts, vpc_cidrs)},
    {"hypervisor", AS_TEXT, expect_line, offsetof(Facts, hypervisor)},
    {"lifecycle", AS_TEXT, expect_line, offsetof(Facts, lifecycle)},
    {"maxEnis", AS_NUMBER, expect_count, offsetof(Facts, max_enis)},
    {"ipv4PerEni", AS_NUMBER, expect_count, offsetof(Facts, ipv4_per_eni)},
    {"cluster.endpoint", AS_TEXT, expect_line, offsetof(Facts, cluster_endpoint)},
    {"cluster.certificateAuthority", AS_TEXT, expect_base64, offsetof(Facts, cluster_ca)},
    {"cluster.serviceCidr", AS_TEXT, expect_line, offsetof(Facts, cluster_service_cidr)},
    {"cluster.id", AS_TEXT, expect_line, offsetof(Facts, cluster_id)},
    {"cluster.kubeletConfig", AS_DOC, expect_map, offsetof(Facts, cluster_kubelet_config)},
    {"cluster.imageRepository", AS_TEXT, expect_line, offsetof(Facts, cluster_image_repository)},
    {"metadata", AS_DOC, expect_string_map, offsetof(Facts, metadata)},
    {"cpus", AS_NUMBER, expect_count, offsetof(Facts, cpus)},
    {"memoryMiB", AS_NUMBER, expect_count, offsetof(Facts, memory_mib)},
    {"kubeletVersion", AS_TEXT, expect_version, offsetof(Facts, kubelet_version)},
    {"containerdVersion", AS_TEXT, expect_version, offsetof(Facts, containerd_version)},
    {"image.nodeboot", AS_TEXT, expect_line, offsetof(Facts, executable)},
    {"image.runc", AS_TEXT, expect_line, offsetof(Facts, runc)},
    {"nvidiaGpus", AS_NUMBER, expect_count, offsetof(Facts, nvidia_gpus)},
    {"image.nvidiaRuntime", AS_TEXT, expect_line, offsetof(Facts, nvidia_runtime)},
    {"image.bpfMount", AS_TEXT, expect_line, offsetof(Facts, bpf_mount)},
    {"image.ignitionResult", AS_TEXT, expect_line, offsetof(Facts, ignition_result)},
    {"image.pauseImage", AS_TEXT, expect_line, offsetof(Facts, pause_image)},
    {"image.resolvConf", AS_TEXT, expect_line, offsetof(Facts, resolv_conf)},
    {"image.credentialProviders", AS_DOC, expect_words, offsetof(Facts, credential_providers)},
    {"image.missingUnits", AS_DOC, expect_words, offsetof(Facts, missing_units)},
};

static void store(const Fact *fact, Doc *value, Facts *facts) {
    void *field = (char *)facts + fact->offset;
    if (fact->storage == AS_TEXT)
        *(const char **)field = doc_string(value);
    else if (fact->storage == AS_NUMBER)
        *(int64_t *)field = doc_int(value, 0);
    else
        *(Doc **)field = value;
}

static void read_entries(Findings *findings, const Doc *map, const char *prefix, Facts *facts) {
    DOC_EACH (entry, map) {
        const char *key = arena_printf(findings->arena, "%s%s", prefix, entry->key);
        Suggestion suggestion = {key};
        const Fact *found = NULL;
        ARRAY_EACH (fact, fact_table) {
            suggestion_offer(&suggestion, fact->key);
            found = text_equal(key, fact->key) ? fact : found;
        }
        if (found) {
            store(found,
                  doc_is_set(entry->value) ? found->expect(findings, entry->value, key) : NULL,
                  facts);
        } else if (TEXT_IN(key, "cluster", "image")) {
            if (doc_is_set(entry->value))
                read_entries(findings, expect_map(findings, entry->value, key),
                             arena_printf(findings->arena, "%s.", key), facts);
        } else {
            findings_warn(findings, CODE_UNKNOWN_SETTING, entry->origin,
                          "unknown fact '%s'; it is ignored", key);
            findings_suggest(findings, suggestion.nearest);
        }
    }
}

void facts_read(Findings *findings, const Doc *doc, Facts *facts) {
    read_entries(findings, expect_map(findings, doc_copy(findings->arena, doc), "the facts"), "",
                 facts);
}

Doc *facts_to_doc(Arena *arena, const Facts *facts) {
    Doc *doc = doc_new_map(arena);
    ARRAY_EACH (fact, fact_table) {
        const void *field = (const char *)facts + fact->offset;
        Doc *value = NULL;
        if (fact->storage == AS_TEXT && *(const char *const *)field)
            value = doc_new_string(arena, *(const char *const *)field, doc->origin);
        else if (fact->storage == AS_NUMBER && *(const int64_t *)field)
            value = doc_new_int(arena, *(const int64_t *)field, doc->origin);
        else if (fact->storage == AS_DOC)
            value = doc_copy(arena, *(Doc *const *)field);
        if (value)
            doc_set_at(doc, fact->key, value);
    }
    return doc;
}

Facts facts_example(Arena *arena) {
    return (Facts){
        .cloud = "aws",
        .instance_id = "i-0123456789abcdef0",
        .instance_type = "m5.large",
        .account_id = "111122223333",
        .region = "us-west-2",
        .zone = "us-west-2a",
        .hostname = "ip-192-0-2-10.us-west-2.compute.internal",
        .mac = "02:00:00:00:00:01",
        .ipv4 = "192.0.2.10",
        .ipv6 = "2001:db8::10",
        .metadata = yaml_built_in(arena, "example facts",
                                  "{ami-id: ami-0123456789abcdef0, instance-life-cycle: on-demand, "
                                  "placement/availability-zone-id: usw2-az1}"),
        .cpus = 2,
        .kubelet_version = arena_printf(arena, "1.%u.0", kubelet_newest_minor()),
        .containerd_version = "2.1.0",
    };
}

bool metadata_may_be_kept(const char *item) {
    return !strstr(item, "credentials") && !strstr(item, "..") &&
           text_made_of(item, TEXT_ALNUM "/:._-+=,@");
}

void needs_add_metadata(Arena *arena, Needs *needs, const Facts *facts, const char *item) {
    /* Each costs the node a request. */
    enum { MAX_ITEMS = 32 };
    if (needs->metadata.count + doc_count(facts->metadata) < MAX_ITEMS &&
        !strings_contain(&needs->metadata, item))
        VECTOR_PUSH(arena, &needs->metadata, item);
}

bool facts_on_aws(const Facts *facts) {
    return text_equal(facts->cloud, "aws");
}

bool version_parse(const char *version, unsigned *ret_major, unsigned *ret_minor) {
    version += *version == 'v';
    size_t major_digits = strspn(version, TEXT_DIGITS);
    if (!major_digits || version[major_digits] != '.' ||
        !strspn(version + major_digits + 1, TEXT_DIGITS))
        return false;
    *ret_major = (unsigned)strtoul(version, NULL, 10);
    *ret_minor = (unsigned)strtoul(version + major_digits + 1, NULL, 10);
    return true;
}
