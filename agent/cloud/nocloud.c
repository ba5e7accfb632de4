/* cloud-init's NoCloud seed, as a directory. Its endpoint is that directory. */

#include "nodeboot/base/limits.h"
#include "nodeboot/cloud/cloud.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/yaml.h"

#define SEED "/var/lib/cloud/seed/nocloud"

static const char *find_directory(const CloudJob *job) {
    if (job->endpoint)
        return text_after(job->endpoint, "file://") ? text_after(job->endpoint, "file://")
                                                    : job->endpoint;
    return disk_exists(job->root, SEED "/user-data") ||
                   !disk_exists(job->root, SEED "-net/user-data")
               ? SEED
               : SEED "-net";
}

static void read_seed(void *object) {
    CloudJob *job = object;
    Arena *arena = job->arena;
    const char *directory = text_without_suffix(arena, find_directory(job), "/"),
               *path = arena_printf(arena, "%s/meta-data", directory);
    Findings findings = {arena};
    Bytes text = {0};
    Error error;
    if (disk_read(job->results, job->root, arena_printf(arena, "%s/user-data", directory),
                  LIMIT_INPUT_BYTES, &job->user_data, &error) < 0 ||
        disk_read(arena, job->root, path, LIMIT_INPUT_BYTES, &text, &error) < 0) {
        cloud_fail(job, PROBLEM_INPUT_UNREADABLE, "%s", error.message);
        return;
    }
    const Doc *machine = yaml_read(&findings, source_new(arena, path, text));
    const Finding *flaw = findings_first_error(&findings);
    if (flaw) {
        cloud_fail(job, PROBLEM_INPUT_UNREADABLE, "%s: %s", origin_describe(arena, flaw->origin),
                   flaw->message);
    } else if (doc_is_set(doc_get(machine, "seedfrom"))) {
        cloud_fail(job, PROBLEM_INPUT_UNREADABLE,
                   "%s has seedfrom, which nodeboot does not follow; name that directory as "
                   "metadataEndpoint",
                   path);
    } else {
        const char *id = cloud_fact(job, machine, "instance-id");
        job->facts->instance_id = id ? id : "nocloud";
        job->facts->hostname = cloud_fact(job, machine, "local-hostname");
        cloud_succeed(job);
    }
}

static void fetch(CloudJob *job) {
    timer_start(timer_new(job->loop, job->arena, read_seed, job), 0);
}

const Cloud cloud_nocloud = {
    .name = "nocloud",
    .signs = SIGNS({SEED "/meta-data", "*"}, {SEED "-net/meta-data", "*"}),
    .fetch = fetch,
};
