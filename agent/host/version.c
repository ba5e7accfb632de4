/* Asking a program for its version, without blocking the loop. */

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <systemd/sd-event.h>
#include <unistd.h>

#include "image_files.h"
#include "nodeboot/host/image.h"

/* A new cloud disk can take this long to fetch kubelet's first blocks. */
#define VERSION_TIMEOUT_USEC (60 * USEC_PER_SEC)

typedef struct {
    const char *program;
    VersionDone *done;
    void *owner;
    Buffer output;
    pid_t pid;
    int fd;
    sd_event_source *reading, *deadline;
} Question;

static void end_question(void *object) {
    Question *question = object;
    question->reading = sd_event_source_disable_unref(question->reading);
    question->deadline = sd_event_source_disable_unref(question->deadline);
    if (question->pid > 0) {
        kill(question->pid, SIGKILL);
        waitpid(question->pid, NULL, 0);
    }
    if (question->fd >= 0)
        close(question->fd);
    question->pid = question->fd = -1;
}

static int answer(Question *question, int code) {
    Error error;
    error_set(&error, code, "'%s --version' printed no version", question->program);
    end_question(question);
    question->done(question->owner,
                   image_find_version(question->output.arena, buffer_text(&question->output)),
                   &error);
    return 0;
}

static int on_output(UNUSED sd_event_source *source, int fd, UNUSED uint32_t events, void *object) {
    Question *question = object;
    char chunk[512];
    ssize_t size = read(fd, chunk, sizeof(chunk));
    if (size > 0)
        buffer_add_bytes(&question->output, (Bytes){chunk, (size_t)size});
    return size <= 0 || question->output.size > 4096 ? answer(question, EBADMSG) : 0;
}

static int on_deadline(UNUSED sd_event_source *source, UNUSED uint64_t usec, void *question) {
    return answer(question, ETIMEDOUT);
}

static int spawn(Question *question, const char *path) {
    int pipe_fds[2];
    if (pipe2(pipe_fds, O_CLOEXEC) < 0)
        return -errno;
    question->fd = pipe_fds[0];

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, pipe_fds[1], STDOUT_FILENO);
    char *arguments[] = {arena_strdup(question->output.arena, path), "--version", NULL},
         *environment[] = {NULL};
    int result = posix_spawn(&question->pid, path, &actions, NULL, arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    close(pipe_fds[1]);
    return -result;
}

int image_ask_version(sd_event *event, Arena *arena, const char *program, VersionDone *done,
                      void *owner, Error *error) {
    const char *path = image_program_path(&(Image){arena, ""}, program);
    if (!path)
        return error_set(error, ENOENT, "cannot find %s", program);

    Question *question = ARENA_NEW(arena, Question);
    *question = (Question){program, done, owner, {arena}, -1, -1};
    arena_defer(arena, end_question, question);
    int result = spawn(question, path);
    if (result >= 0)
        result =
            sd_event_add_io(event, &question->reading, question->fd, EPOLLIN, on_output, question);
    if (result >= 0)
        result = sd_event_add_time_relative(event, &question->deadline, CLOCK_MONOTONIC,
                                            VERSION_TIMEOUT_USEC, 0, on_deadline, question);
    return result < 0 ? error_set(error, result, "cannot run %s", path) : 0;
}
