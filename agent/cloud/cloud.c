/* The table of clouds, and telling which one this is. */

#include "nodeboot/cloud/cloud.h"

#include <fnmatch.h>

#include "nodeboot/disk/disk.h"

extern const Cloud cloud_nocloud, cloud_azure, cloud_hetzner, cloud_digitalocean, cloud_openstack,
    cloud_vmware;

/* The first that matches counts. Several clouds are built on OpenStack, so that comes last. */
static const Cloud *const clouds[] = {&cloud_aws,       &cloud_nocloud, &cloud_gce,
                                      &cloud_azure,     &cloud_hetzner, &cloud_digitalocean,
                                      &cloud_openstack, &cloud_vmware,  &cloud_by_cloud_init};

static bool has_name(const Cloud *cloud, const char *name) {
    return strcasecmp(name, cloud->name) == 0 ||
           (cloud->alias && strcasecmp(name, cloud->alias) == 0);
}

static bool is_in_environment(const Cloud *cloud, UNUSED const char *root) {
    return cloud->endpoint_variable && cloud_getenv(NULL, cloud->endpoint_variable);
}

static bool is_on_command_line(const Cloud *cloud, const char *root) {
    SCOPED_ARENA Arena *arena = arena_new();
    const char *line = disk_read_text(arena, root, "/proc/cmdline");
    Strings words = text_split(arena, line ? line : "", " ;");
    VECTOR_EACH (word, &words) {
        const char *key, *value = text_cut(arena, *word, '=', &key);
        if (value && TEXT_IN(key, "ds", "ci.ds", "ci.datasource", "ignition.platform.id") &&
            has_name(cloud, value))
            return true;
    }
    return false;
}

static bool shows_signs(const Cloud *cloud, const char *root) {
    SCOPED_ARENA Arena *arena = arena_new();
    for (const CloudSign *sign = cloud->signs; sign->path; sign++) {
        const char *text = disk_read_text(arena, root, sign->path);
        if (text && fnmatch(sign->pattern, text, 0) == 0)
            return true;
    }
    return false;
}

bool cloud_identify(const char *name, const char *root, const Cloud **ret_cloud) {
    static bool (*const tests[])(const Cloud *, const char *) = {is_in_environment, shows_signs,
                                                                 is_on_command_line};
    bool detects = !name || strcasecmp(name, "auto") == 0;
    *ret_cloud = NULL;
    ARRAY_EACH (test, tests) {
        ARRAY_EACH (cloud, clouds) {
            if (!*ret_cloud && (detects ? (*test)(*cloud, root) : has_name(*cloud, name)))
                *ret_cloud = *cloud;
        }
    }
    return *ret_cloud || detects || strcasecmp(name, "none") == 0;
}

const char *cloud_names(Arena *arena) {
    Buffer names = {arena};
    ARRAY_EACH (cloud, clouds)
        buffer_printf(&names, "%s%s", names.size ? ", " : "", (*cloud)->name);
    return buffer_text(&names);
}

/* Azure's generation 1 has SMBIOS 2.3, for which Linux reads a UUID's first three fields in the
 * other byte order. See cloud-init's sources/azure/identity.py. */
static const char *swap_uuid_bytes(Arena *arena, const char *uuid) {
    if (strlen(uuid) != strlen("00112233-4455-6677-8899-aabbccddeeff"))
        return uuid;
    return arena_printf(arena, "%.2s%.2s%.2s%.2s-%.2s%.2s-%.2s%.2s%s", uuid + 6, uuid + 4, uuid + 2,
                        uuid, uuid + 11, uuid + 9, uuid + 16, uuid + 14, uuid + 18);
}

/* Linux before 4.15 writes a UUID in upper case. */
bool cloud_firmware_has_id(const Cloud *cloud, const char *root, const char *id) {
    SCOPED_ARENA Arena *arena = arena_new();
    const char *own =
        cloud->instance_id_path ? disk_read_text(arena, root, cloud->instance_id_path) : NULL;
    return id && own &&
           (strcasecmp(own, id) == 0 ||
            (cloud->may_swap_id_bytes && strcasecmp(swap_uuid_bytes(arena, own), id) == 0));
}

const char *cloud_endpoint(const Cloud *cloud, const char *configured) {
    return cloud && is_in_environment(cloud, "") ? cloud_getenv(NULL, cloud->endpoint_variable)
                                                 : configured;
}
