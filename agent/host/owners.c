#include "nodeboot/host/owners.h"

#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "nodeboot/base/limits.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/spec/kubeadm.h"

#define PROGRAM_DIRECTORIES "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/opt/bin:/snap/bin"

enum { WRAPPER_MAX_BYTES = 4096 };

static const char *const state_names[] = {[IMAGE_ON] = "on",
                                          [IMAGE_OBSERVE] = "observe",
                                          [IMAGE_KUBEADM] = "kubeadm",
                                          [IMAGE_CHANGING] = "changing"};

const char *image_state_name(ImageState state) {
    return state_names[state];
}

/* packaging/libexec/switch-image writes both files. */
ImageState image_state(void) {
    SCOPED_ARENA Arena *arena = arena_new();
    const char *text = disk_read_text(arena, "", PATH_SWITCHED_TO);
    if (disk_exists("", "/run/nodeboot/switch-is-pending"))
        return IMAGE_CHANGING;
    for (ImageState state = 0; state < COUNT_OF(state_names); state++) {
        if (text_equal(text, state_names[state]))
            return state;
    }
    return IMAGE_ON;
}

static bool is_real_program(Arena *arena, const char *path, bool may_be_script) {
    struct stat info;
    if (stat(path, &info) < 0 || !S_ISREG(info.st_mode) || access(path, X_OK) < 0)
        return false;
    if (info.st_size > WRAPPER_MAX_BYTES)
        return true;
    const char *text = may_be_script ? disk_read_text(arena, "", path) : NULL;
    return text && !strstr(text, "nodeboot internal");
}

static const char *find_program(Arena *arena, const char *name, bool may_be_script) {
    const char *own = getenv("PATH");
    Strings directories =
        text_split(arena, arena_printf(arena, "%s:" PROGRAM_DIRECTORIES, own ? own : ""), ":");
    VECTOR_EACH (directory, &directories) {
        const char *path = arena_printf(arena, "%s/%s", *directory, name);
        if (*path == '/' && is_real_program(arena, path, may_be_script))
            return path;
    }
    return NULL;
}

const char *kubeadm_find(Arena *arena) {
    return find_program(arena, "kubeadm", true);
}

const char *kubeadm_find_binary(Arena *arena) {
    return find_program(arena, "kubeadm", false);
}

void owners_read_facts(Arena *arena, ModeFacts *facts) {
    facts->has_units = true;
    facts->has_kubelet = find_program(arena, "kubelet", true);
    facts->has_kubeadm = kubeadm_find(arena);
    facts->has_kubeadms_files = disk_exists("", PATH_KUBEADM_KUBECONFIG) ||
                                disk_exists("", PATH_KUBEADM_BOOTSTRAP_KUBECONFIG) ||
                                disk_exists("", PATH_KUBEADM_CALL);
    facts->image = image_state();
}

Strings process_arguments(Arena *arena, unsigned pid) {
    Strings words = {0};
    Bytes line = {0};
    Error ignored;
    if (pid)
        disk_read(arena, "", arena_printf(arena, "/proc/%u/cmdline", pid), LIMIT_INPUT_BYTES, &line,
                  &ignored);
    for (size_t at = 0; at < line.size; at += strlen(line.data + at) + 1)
        VECTOR_PUSH(arena, &words, line.data + at);
    return words;
}

/* Any user can start a process of that name, and so could make the daemon send requests. A pod's
 * process has more than one PID. */
static bool is_roots_kubeadm(Arena *arena, const char *directory) {
    if (!text_equal(disk_read_text(arena, directory, "comm"), "kubeadm"))
        return false;
    const char *status = disk_read_text(arena, directory, "status"),
               *pids = status ? strstr(status, "\nNSpid:\t") : NULL;
    pids = pids ? pids + strlen("\nNSpid:\t") : NULL;
    return pids && pids[strspn(pids, TEXT_DIGITS)] == '\n' && strstr(status, "\nUid:\t0\t0\t");
}

unsigned kubeadm_find_join(void) {
    glob_t found = {0};
    unsigned pid = 0;
    glob("/proc/[1-9]*/", GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; !pid && i < found.gl_pathc; i++) {
        SCOPED_ARENA Arena *arena = arena_new();
        if (!is_roots_kubeadm(arena, found.gl_pathv[i]))
            continue;
        unsigned candidate = (unsigned)strtoul(found.gl_pathv[i] + strlen("/proc/"), NULL, 10);
        Strings words = process_arguments(arena, candidate);
        pid = strings_contain(&words, "join") ? candidate : 0;
    }
    globfree(&found);
    return pid;
}
