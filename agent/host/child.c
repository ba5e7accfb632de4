#include "nodeboot/host/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <systemd/sd-event.h>
#include <unistd.h>

enum { OUTPUT_MAX_BYTES = 256 * 1024 };

typedef struct {
    ChildDone *done;
    void *owner;
    Buffer output;
    pid_t pid;
    int fd;
    sd_event_source *reading, *deadline;
} Child;

static void end_child(void *object) {
    Child *child = object;
    child->reading = sd_event_source_disable_unref(child->reading);
    child->deadline = sd_event_source_disable_unref(child->deadline);
    if (child->pid > 0) {
        kill(child->pid, SIGKILL);
        waitpid(child->pid, NULL, 0);
    }
    if (child->fd >= 0)
        close(child->fd);
    child->pid = child->fd = -1;
}

static int finish(Child *child, bool has_timed_out) {
    end_child(child);
    child->done(child->owner, buffer_bytes(&child->output), has_timed_out);
    return 0;
}

static int on_output(UNUSED sd_event_source *source, int fd, UNUSED uint32_t events, void *object) {
    Child *child = object;
    char chunk[4096];
    ssize_t size = read(fd, chunk, sizeof(chunk));
    if (size > 0)
        buffer_add_bytes(&child->output, (Bytes){chunk, (size_t)size});
    return size <= 0 || child->output.size > OUTPUT_MAX_BYTES ? finish(child, false) : 0;
}

static int on_deadline(UNUSED sd_event_source *source, UNUSED uint64_t usec, void *child) {
    return finish(child, true);
}

static char *const *with_null(Arena *arena, const Strings *strings) {
    Strings copy = {0};
    VECTOR_EACH (each, strings)
        VECTOR_PUSH(arena, &copy, *each);
    VECTOR_PUSH(arena, &copy, NULL);
    return (char *const *)copy.items;
}

static int spawn(Child *child, const ChildCommand *command, int input_fd) {
    Arena *arena = child->output.arena;
    Bytes input = bytes_of(command->input ? command->input : "");
    int pipe_fds[2];
    if (pwrite(input_fd, input.data, input.size, 0) < 0 || pipe2(pipe_fds, O_CLOEXEC) < 0)
        return -errno;
    child->fd = pipe_fds[0];

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input_fd, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, pipe_fds[1], STDOUT_FILENO);
    if (command->hides_errors)
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    /* The daemon blocks the signals that stop a program, and a child would inherit that. */
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int result =
        posix_spawn(&child->pid, command->words.items[0], &actions, &attributes,
                    with_null(arena, &command->words), with_null(arena, &command->environment));
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(pipe_fds[1]);
    return -result;
}

int child_start(sd_event *event, Arena *arena, const ChildCommand *command, ChildDone *done,
                void *owner) {
    /* Unlike a pipe, this takes any input at once. */
    int input_fd = memfd_create("input", MFD_CLOEXEC);
    if (input_fd < 0)
        return -errno;
    Child *child = ARENA_NEW(arena, Child);
    *child = (Child){done, owner, {arena}, -1, -1};
    arena_defer(arena, end_child, child);
    int result = spawn(child, command, input_fd);
    close(input_fd);
    if (result >= 0)
        result = sd_event_add_io(event, &child->reading, child->fd, EPOLLIN, on_output, child);
    if (result >= 0)
        result = sd_event_add_time_relative(event, &child->deadline, CLOCK_MONOTONIC,
                                            command->timeout_usec, 0, on_deadline, child);
    if (result < 0)
        end_child(child);
    return result;
}
