#include "nodeboot/daemon/daemon.h"
#include "nodeboot/disk/disk.h"
#include "offline.h"

static ExitStatus run(const Invocation *invocation) {
    const char *const *given = invocation->options;
    DaemonOptions options = {offline_root(invocation->arena, given[OPTION_ROOT]),
                             given[OPTION_SOCKET], given[OPTION_CONFIG], given[OPTION_USER_DATA]};
    Input piped;
    Error error;

    ExitStatus status = offline_read_facts(invocation, &options.facts);
    if (status != EXIT_GOOD)
        return status;
    if (text_equal(options.user_data_path, "-")) {
        if ((status = offline_read(invocation->arena, "-", &piped)) != EXIT_GOOD)
            return status;
        options.user_data_path = piped.name;
        options.user_data = &piped.data;
    }
    if (disk_make_root(options.root, &error) < 0 || daemon_run(&options, &error) < 0)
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
        TAKES(OPTION_SOCKET),
    .run = run,
};
