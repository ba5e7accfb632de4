#include <limits.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "nodeboot/load/load.h"

LoadOptions load_options_new(Arena *arena, const char *root) {
    LoadOptions options = {root, .manages_units = !*root && sd_booted() > 0};
    /* Read now: after an upgrade the link names a deleted file. Below a root it is not our path. */
    char path[PATH_MAX] = {0};
    if (!*root && readlink("/proc/self/exe", path, sizeof(path) - 1) > 0)
        options.executable = arena_strdup(arena, path);
    return options;
}

bool load_needs_seed(const LoadOptions *options) {
    SCOPED_ARENA Arena *arena = arena_new();
    Machine machine;
    if (!options->manages_units || options->user_data_path ||
        machine_identify(&(Sources){arena, options->root}, options->config_path, &machine))
        return false;
    return machine.cloud ? machine.cloud->may_have_seed && !machine.metadata_endpoint
                         : machine.is_detected;
}
