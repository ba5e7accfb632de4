/* cloud-init's NoCloud seed, as a directory. Its endpoint is that directory. */

#include "nodeboot/base/limits.h"
#include "nodeboot/cloud/cloud.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/yaml.h"

#define SEED "/var/lib/cloud/seed/nocloud"

static const char *find_directory(const CloudFetch *fetch) {
    if (fetch->endpoint)
        return text_after(fetch->endpoint, "file://") ? text_after(fetch->endpoint, "file://")
                                                      : fetch->endpoint;
    return disk_exists(fetch->root, SEED "/user-data") ||
                   !disk_exists(fetch->root, SEED "-net/user-data")
               ? SEED
               : SEED "-net";
}

static void read_seed(void *object) {
    CloudFetch *fetch = object;
    Arena *arena = fetch->job.arena;
    const char *directory = text_without_suffix(arena, find_directory(fetch), "/"),
               *path = arena_printf(arena, "%s/meta-data", directory);
    Findings findings = {arena};
    Bytes text = {0};
    Error error;
    if (disk_read(fetch->results, fetch->root, arena_printf(arena, "%s/user-data", directory),
                  LIMIT_INPUT_BYTES, &fetch->user_data, &error) < 0 ||
        disk_read(arena, fetch->root, path, LIMIT_INPUT_BYTES, &text, &error) < 0) {
        job_fail(&fetch->job, PROBLEM_INPUT_UNREADABLE, "%s", error.message);
        return;
    }
    const Doc *machine = yaml_read(&findings, source_new(arena, path, text));
    const Finding *flaw = findings_first_error(&findings);
    if (flaw) {
        job_fail(&fetch->job, PROBLEM_INPUT_UNREADABLE, "%s: %s",
                 origin_describe(arena, flaw->origin), flaw->public_message);
    } else if (doc_is_set(doc_get(machine, "seedfrom"))) {
        job_fail(&fetch->job, PROBLEM_INPUT_UNREADABLE,
                 "%s has seedfrom, which nodeboot does not follow; name that directory as "
                 "metadataEndpoint",
                 path);
    } else {
        const char *id = cloud_fact(fetch->results, machine, "instance-id");
        fetch->facts->instance_id = id ? id : "nocloud";
        fetch->facts->hostname = cloud_fact(fetch->results, machine, "local-hostname");
        job_succeed(&fetch->job);
    }
}

static void fetch_instance(CloudFetch *fetch) {
    timer_start(timer_new(fetch->job.loop, fetch->job.arena, read_seed, fetch), 0);
}

const Cloud cloud_nocloud = {
    .name = "nocloud",
    .signs = SIGNS({SEED "/meta-data", "*"}, {SEED "-net/meta-data", "*"}),
    .fetch = fetch_instance,
};
