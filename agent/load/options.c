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
