#include "seed.h"

#include "nodeboot/base/limits.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/yaml.h"

bool seed_is_from(const char *root, const char *source) {
    SCOPED_ARENA Arena *arena = arena_new();
    return text_equal(disk_read_text(arena, root, SEED_COPY "/source"), source);
}

const Doc *seed_read(CloudFetch *fetch, const char *directory) {
    Arena *arena = fetch->job.arena;
    const char *path = arena_printf(arena, "%s/meta-data", directory);
    Findings findings = {arena};
    Bytes text = {0};
    Error error;
    if (disk_read(fetch->results, fetch->root, arena_printf(arena, "%s/user-data", directory),
                  LIMIT_INPUT_BYTES, &fetch->user_data, &error) < 0 ||
        disk_read(arena, fetch->root, path, LIMIT_INPUT_BYTES, &text, &error) < 0) {
        job_fail(&fetch->job, PROBLEM_INPUT_UNREADABLE, "%s", error.message);
        return NULL;
    }
    const Doc *metadata = yaml_read(&findings, source_new(arena, path, text));
    const Finding *flaw = findings_first_error(&findings);
    if (!flaw)
        return metadata;
    job_fail(&fetch->job, PROBLEM_INPUT_UNREADABLE, "%s: %s", origin_describe(arena, flaw->origin),
             flaw->public_message);
    return NULL;
}

void seed_fetch_later(CloudFetch *fetch, Callback *read) {
    timer_start(timer_new(fetch->job.loop, fetch->job.arena, read, fetch), 0);
}
