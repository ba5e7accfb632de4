#include "nodeboot/host/image.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <systemd/sd-event.h>
#include <unistd.h>

#include "nodeboot/host/disk.h"

#define RESOLVED_UPSTREAMS "/run/systemd/resolve/resolv.conf"

/* A new cloud disk can take this long to fetch kubelet's first blocks. */
#define VERSION_TIMEOUT_USEC (60 * USEC_PER_SEC)

/* The first N.N.N in a text. */
static const char *find_version(Arena *arena, const char *text) {
    unsigned major, minor;
    for (; text && *text; text++) {
        const char *version = version_parse(text, &major, &minor) && *text != 'v' ? text : NULL;
        if (version)
            return arena_copy(arena, version, strspn(version, TEXT_DIGITS "."));
    }
    return NULL;
}

static void read_version_file(Arena *arena, const char *root, const char *path,
                              const char **version) {
    const char *found = find_version(arena, disk_read_text(arena, root, path));
    *version = found ? found : *version;
}

static Doc *credential_providers(Arena *arena, const char *root) {
    Doc *programs = doc_new(arena, DOC_LIST, (Origin){0});
    Strings names = {0};
    Error ignored; /* A folder that cannot be listed has no program that kubelet could run. */
    disk_list(arena, root, PATH_CREDENTIAL_PROVIDERS, &names, &ignored);
    VECTOR_EACH (name, &names) {
        if (access(arena_printf(arena, "%s" PATH_CREDENTIAL_PROVIDERS "/%s", root, *name), X_OK) ==
            0)
            doc_append(programs, doc_new_string(arena, *name, programs->origin));
    }
    return programs;
}

/* A pod cannot reach systemd-resolved's stub on the host's loopback. Early in a boot the file may
 * not exist yet, so a link to it counts too. */
static bool uses_resolved_stub(Arena *arena, const char *root) {
    char target[256] = {0};
    const char *text = disk_read_text(arena, root, "/etc/resolv.conf");
    if (readlink(disk_path(arena, root, "/etc/resolv.conf"), target, sizeof(target) - 1) > 0 &&
        text_ends_with(target, "stub-resolv.conf"))
        return true;
    return text && strstr(text, "nameserver 127.0.0.53");
}

void image_read_facts(Arena *arena, const char *root, Facts *facts) {
    read_version_file(arena, root, "/etc/eks/kubelet-version.txt", &facts->kubelet_version);
    read_version_file(arena, root, "/etc/eks/containerd-version.txt", &facts->containerd_version);
    facts->credential_providers = credential_providers(arena, root);
    if (disk_exists(root, "/usr/sbin/runc"))
        facts->runc = "/usr/sbin/runc";
    if (disk_exists(root, "/etc/eks/pause.tar"))
        facts->pause_image = "localhost/kubernetes/pause:latest";
    if (uses_resolved_stub(arena, root))
        facts->resolv_conf = RESOLVED_UPSTREAMS;
}

void image_read_hardware(Facts *facts) {
    facts->cpus = sysconf(_SC_NPROCESSORS_ONLN);
    facts->memory_mib = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / (long)MIB;
}

Doc *image_missing_units(Arena *arena) {
    /* Not /run/systemd/system, where our own stand-ins go. */
    static const char *const folders[] = {"/etc/systemd/system/", "/usr/local/lib/systemd/system/",
                                          "/usr/lib/systemd/system/", "/lib/systemd/system/"};
    static const char *const units[] = {"containerd.service", "kubelet.service"};
    Doc *missing = doc_new(arena, DOC_LIST, (Origin){0});
    ARRAY_EACH (unit, units) {
        bool found = false;
        ARRAY_EACH (folder, folders)
            found |= disk_exists(*folder, *unit);
        if (!found)
            doc_append(missing, doc_new_string(arena, *unit, missing->origin));
    }
    return missing;
}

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
                   find_version(question->output.arena, buffer_text(&question->output)), &error);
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
    static const char *const folders[] = {"/usr/local/sbin/", "/usr/local/bin/", "/usr/sbin/",
                                          "/usr/bin/"};
    const char *path = NULL;
    ARRAY_EACH (folder, folders)
        path = !path && disk_exists(*folder, program) ? disk_path(arena, *folder, program) : path;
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
