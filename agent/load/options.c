#include <limits.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <systemd/sd-daemon.h>

#include "nodeboot/load/load.h"

const char *load_own_path(Arena *arena) {
    char path[PATH_MAX];
    const char *installed = getenv(ENV_INSTALLED_AS);
    if (installed)
        return arena_strdup(arena, installed);
    if (realpath("/proc/self/exe", path))
        return arena_strdup(arena, path);
    /* A chroot in which an image is being built may have no /proc. */
    // NOLINTNEXTLINE(performance-no-int-to-ptr): getauxval gives a pointer as a number.
    return arena_strdup(arena, realpath((const char *)getauxval(AT_EXECFN), path));
}

LoadOptions load_options_new(Arena *arena, const char *root) {
    /* Below a root, our path means nothing. */
    return (LoadOptions){root, .manages_units = !*root && sd_booted() > 0,
                         .executable = *root ? NULL : load_own_path(arena)};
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
