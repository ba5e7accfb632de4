/* cloud-init's copy of the user data, for a source that only cloud-init can read. It makes that
 * copy in its network stage, which waits for nodeboot, so a fetch must not wait for it in turn. */

#include "nodeboot/base/limits.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"
#include "seed.h"

#define PATH_INSTANCE_DATA "/run/cloud-init/instance-data-sensitive.json"

bool cloud_init_is_in_boot(const char *root) {
    return disk_exists(root, "/run/cloud-init/enabled") || disk_exists(root, PATH_INSTANCE_DATA) ||
           disk_exists(root,
                       "/run/systemd/generator.early/multi-user.target.wants/cloud-init.target") ||
           disk_exists(root, "/etc/systemd/system/multi-user.target.wants/cloud-init.target");
}

/* The link /var/lib/cloud/instance may still be that of the machine that the disk comes from. */
const Doc *cloud_init_read_copy(CloudFetch *fetch) {
    Arena *arena = fetch->job.arena;
    Bytes text = {0};
    Error ignored;
    uint64_t data_usec = disk_changed_usec(disk_path(arena, fetch->root, PATH_INSTANCE_DATA));
    disk_read(arena, fetch->root, PATH_INSTANCE_DATA, LIMIT_EXPANDED_BYTES, &text, &ignored);
    const Doc *data = text.size ? json_parse(arena, text) : NULL;
    const char *id = cloud_fact(arena, data, "v1.instance_id");
    const char *path =
        id ? arena_printf(fetch->results, "/var/lib/cloud/instances/%s/user-data.txt",
                          text_replace(arena, id, "/", "_"))
           : PATH_INSTANCE_DATA;
    if (id && disk_read(fetch->results, fetch->root, path, LIMIT_INPUT_BYTES, &fetch->user_data,
                        &ignored) >= 0)
        return data;
    fetch->awaited_file = path;
    fetch->useless_file_usec = id ? 0 : data_usec;
    return NULL;
}

static void read_copy(void *object) {
    CloudFetch *fetch = object;
    const Doc *data = cloud_init_read_copy(fetch), *metadata = doc_at(data, "ds.meta_data");
    Facts *facts = fetch->facts;
    facts->instance_id = cloud_fact(fetch->results, data, "v1.instance_id");
    facts->hostname = cloud_fact(fetch->results, data, "v1.local_hostname");
    facts->metadata =
        cloud_metadata_items(fetch->results, metadata ? metadata : doc_at(data, "ds.meta-data"));
    job_succeed(&fetch->job);
}

static void fetch_copy(CloudFetch *fetch) {
    seed_fetch_later(fetch, read_copy);
}

const Cloud cloud_by_cloud_init = {.name = "cloud-init",
                                   .signs = (const CloudSign[]){{NULL}},
                                   .may_have_seed = true,
                                   .fetch = fetch_copy};
