/* The program that is installed as bin/nodeboot. A boot reads it from a cold disk, and it stays in
 * memory as root, so it lacks the commands that only people and pipelines run. */

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "commands.h"
#include "nodeboot/cli/cli.h"
#include "nodeboot/load/load.h"

#define WHOLE_PROGRAM "libexec/nodeboot/nodeboot"

static ExitStatus start_whole_program(char **argv) {
    SCOPED_ARENA Arena *arena = arena_new();
    const char *own = load_own_path(arena);
    if (!own)
        return fail_cannot("cannot find the path of this program; run it by its full path");
    const char *path =
        arena_printf(arena, "%s/../" WHOLE_PROGRAM, dirname(arena_strdup(arena, own)));
    if (setenv(ENV_INSTALLED_AS, own, true) == 0)
        execv(path, argv);
    return fail_cannot(arena_printf(
        arena, "cannot run %s, which has this command: %s; install nodeboot's package again", path,
        strerror(errno)));
}

int cli_boot_main(int argc, char **argv) {
    static const Command *const commands[] = {&command_run, &command_token, &command_internal,
                                              NULL};
    /* Only the whole program takes this from its parent. */
    unsetenv(ENV_INSTALLED_AS);
    for (const Command *const *command = commands; argc > 1 && *command; command++) {
        if (text_equal((*command)->name, argv[1]))
            return command_line_run(commands, argc, argv);
    }
    return (int)start_whole_program(argv);
}
