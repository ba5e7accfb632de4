/* How each fact that a plan can ask for is found. A row does not have to involve a cloud. */

#include <assert.h>

#include "steps.h"

typedef struct {
    Config *config;
    const Job *job;
    Tries *tries;
} Question;

static bool is_on_ec2(const Config *config) {
    return config->machine.cloud == &cloud_aws;
}

static AwsLookup *lookup_new(const Question *question) {
    Config *config = question->config;
    AwsLookup *lookup = ARENA_NEW(question->job->arena, AwsLookup);
    *lookup = (AwsLookup){.client = config_aws_client(config, question->job),
                          .cluster = spec_text(&config->plan->spec, SETTING_CLUSTER_NAME),
                          .results = config->arena,
                          .facts = &config->record.facts};
    lookup->client->tries = question->tries;
    return lookup;
}

/* The instance may be in another region than the cluster. */
static AwsLookup *instance_lookup_new(const Question *question) {
    AwsLookup *lookup = lookup_new(question);
    lookup->client->region = question->config->facts.region;
    return lookup;
}

static void ask_for_cluster(const Question *question) {
    aws_look_up_cluster(lookup_new(question));
}

static void ask_for_service_cidr(const Question *question) {
    aws_look_up_service_cidr(lookup_new(question));
}

static void ask_for_node_name(const Question *question) {
    aws_look_up_node_name(instance_lookup_new(question));
}

static void ask_for_limits(const Question *question) {
    aws_look_up_instance_limits(instance_lookup_new(question));
}

/* On a machine with systemd, the join is a script's. */
static bool only_writes_files(const Config *config) {
    return !config->facts.for_mode.has_units && config->facts.for_mode.is_asked;
}

static void ask_for_discovery(const Question *question) {
    join_discover(question->config, question->job);
}

static void reuse_cluster(Record *record, const Record *earlier) {
    record->facts.cluster_endpoint = earlier->facts.cluster_endpoint;
    record->facts.cluster_ca = earlier->facts.cluster_ca;
    record->facts.cluster_id = earlier->facts.cluster_id;
    record->facts.cluster_kubelet_config = earlier->facts.cluster_kubelet_config;
    record->facts.cluster_image_repository = earlier->facts.cluster_image_repository;
    record->facts.cluster_service_cidr = earlier->facts.cluster_service_cidr;
}

static void reuse_service_cidr(Record *record, const Record *earlier) {
    record->facts.cluster_service_cidr = earlier->facts.cluster_service_cidr;
}

static void reuse_node_name(Record *record, const Record *earlier) {
    record->facts.hostname = earlier->facts.hostname;
    record->name_from_api = earlier->name_from_api;
}

static void reuse_limits(Record *record, const Record *earlier) {
    record->facts.cpus = earlier->facts.cpus;
    record->facts.hypervisor = earlier->facts.hypervisor;
    record->facts.max_enis = earlier->facts.max_enis;
    record->facts.ipv4_per_eni = earlier->facts.ipv4_per_eni;
}

static bool has_same_endpoint(const Record *record, const Record *earlier) {
    return text_equal(earlier->endpoint, record->endpoint);
}

static bool has_same_type(const Record *record, const Record *earlier) {
    return text_equal(earlier->facts.instance_type, record->facts.instance_type);
}

typedef struct {
    Need need;
    bool (*is_possible)(const Config *config);
    void (*ask)(const Question *question);
    void (*reuse)(Record *record, const Record *earlier);
    bool (*is_as_before)(const Record *record, const Record *earlier); /* NULL for always */
} Way;

static const Way ways[] = {
    {NEED_CLUSTER, is_on_ec2, ask_for_cluster, reuse_cluster},
    {NEED_NODE_NAME, is_on_ec2, ask_for_node_name, reuse_node_name},
    {NEED_SERVICE_CIDR, is_on_ec2, ask_for_service_cidr, reuse_service_cidr, has_same_endpoint},
    {NEED_INSTANCE_LIMITS, is_on_ec2, ask_for_limits, reuse_limits, has_same_type},
    {NEED_DISCOVERY, only_writes_files, ask_for_discovery, reuse_cluster},
};

static const Way *find_way(const Config *config, Need need) {
    ARRAY_EACH (way, ways) {
        if (way->need == need && way->is_possible(config))
            return way;
    }
    return NULL;
}

bool config_can_meet(const Config *config, Need need) {
    return find_way(config, need);
}

void need_meet(Config *config, Need need, const Job *job, Tries *tries) {
    const Way *way = find_way(config, need);
    assert(way);
    way->ask(&(Question){config, job, tries});
}

bool need_is_as_before(const Config *config, Need need, const Record *earlier) {
    const Way *way = find_way(config, need);
    assert(way);
    return !way->is_as_before || way->is_as_before(&config->record, earlier);
}

void need_reuse(Config *config, Need need, const Record *earlier) {
    if (need_is_as_before(config, need, earlier))
        find_way(config, need)->reuse(&config->record, earlier);
}
