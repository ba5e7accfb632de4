#include <stdlib.h>
#include <sys/stat.h>

#include "nodeboot/base/log.h"
#include "nodeboot/daemon/daemon.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/offline/machines.h"
#include "nodeboot/offline/offline.h"

static bool is_pipe(const char *path) {
    struct stat info;
    return text_equal(path, "-") ||
           (stat(path, &info) == 0 && !S_ISREG(info.st_mode) && !S_ISDIR(info.st_mode));
}

static ExitStatus run(const Invocation *invocation) {
    Arena *arena = invocation->arena;
    const char *const *given = invocation->options;
    LoadOptions options = load_options_new(arena, offline_root(arena, given[OPTION_ROOT]));
    options.config_path = given[OPTION_CONFIG];
    options.user_data_path = given[OPTION_USER_DATA];
    Input piped;
    Error error;

    if (given[OPTION_DEBUG] || text_equal(getenv("NODEBOOT_LOG_LEVEL"), "debug"))
        log_enable_debug();
    ExitStatus status = machines_read_facts(invocation, &options.facts);
    if (status != EXIT_GOOD)
        return status;
    /* A pipe can only be read once, and waiting for it later would block the daemon. */
    if (options.user_data_path && is_pipe(options.user_data_path)) {
        if ((status = offline_read(arena, options.user_data_path, &piped)) != EXIT_GOOD)
            return status;
        options.user_data_path = piped.name;
        options.user_data = &piped.data;
    }
    if (disk_make_root(options.root, &error) < 0 ||
        daemon_run(&options, given[OPTION_SOCKET], &error) < 0)
        return fail_cannot(error.message);
    return EXIT_GOOD;
}

const Command command_run = {
    "run",
    "",
    "the daemon, as systemd starts it",
    "Fetches the user data, writes the node's files, starts containerd and kubelet, and answers "
    "on\n"
    "the socket. SIGHUP reloads. With --root, or without systemd, it only writes the files, and "
    "the\n"
    "socket is below the root too.",
    TAKES(OPTION_ROOT) | TAKES(OPTION_CONFIG) | TAKES(OPTION_USER_DATA) | TAKES(OPTION_FACTS) |
        TAKES(OPTION_SOCKET) | TAKES(OPTION_DEBUG),
    .run = run,
};
