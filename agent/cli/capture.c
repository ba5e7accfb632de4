#include "capture.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "nodeboot/disk/disk.h"

#define OUTPUT_MAX_BYTES (64 * MIB)

int capture_output(Arena *arena, const char *const *words, bool takes_errors, Bytes *ret_output,
                   Error *error) {
    int ends[2], status = 0;
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_set(error, errno, "cannot run %s", *words);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (takes_errors)
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    pid_t pid;
    int failure = posix_spawnp(&pid, *words, &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    int result = failure ? -failure : disk_read_fd(arena, ends[0], OUTPUT_MAX_BYTES, ret_output);
    close(ends[0]);
    if (!failure && waitpid(pid, &status, 0) < 0)
        result = -errno;
    if (result < 0)
        return error_set(error, result, "cannot run %s", *words);
    return WIFEXITED(status) ? WEXITSTATUS(status)
                             : error_set(error, EINTR, "%s was killed", *words);
}
