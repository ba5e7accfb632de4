#include "nodeboot/image/facts.h"

#include <glob.h>
#include <unistd.h>

#include "nodeboot/disk/disk.h"
#include "nodeboot/spec/spec.h"

#define NVIDIA_PCI_VENDOR "0x10de"
#define RESOLVED_UPSTREAMS "/run/systemd/resolve/resolv.conf"

const char *image_find_version(Arena *arena, const char *text) {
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
    const char *found = image_find_version(arena, disk_read_text(arena, root, path));
    *version = found ? found : *version;
}

static Doc *credential_providers(Arena *arena, const char *root) {
    Doc *programs = doc_new(arena, DOC_LIST, (Origin){0});
    Strings names = {0};
    Error ignored; /* A directory that cannot be listed has no program that kubelet could run. */
    disk_list(arena, root, PATH_CREDENTIAL_PROVIDERS, &names, &ignored);
    VECTOR_EACH (name, &names) {
        if (!text_equal(*name, OWN_ECR_PROVIDER) &&
            access(arena_printf(arena, "%s" PATH_CREDENTIAL_PROVIDERS "/%s", root, *name), X_OK) ==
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

/* How many files match, and if `content` is given, hold that text. */
static int64_t count_files(Arena *arena, const char *root, const char *pattern,
                           const char *content) {
    glob_t found = {0};
    int64_t count = 0;
    glob(disk_path(arena, root, pattern), 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        count += content ? text_equal(disk_read_text(arena, "", found.gl_pathv[i]), content)
                         : access(found.gl_pathv[i], X_OK) == 0;
    globfree(&found);
    return count;
}

void image_read_versions(Arena *arena, const char *root, Facts *facts) {
    read_version_file(arena, root, "/etc/eks/kubelet-version.txt", &facts->kubelet_version);
    read_version_file(arena, root, "/etc/eks/containerd-version.txt", &facts->containerd_version);
}

void image_read_facts(Arena *arena, const char *root, Facts *facts) {
    image_read_versions(arena, root, facts);
    facts->credential_providers = credential_providers(arena, root);
    if (disk_exists(root, "/usr/sbin/runc"))
        facts->runc = "/usr/sbin/runc";
    if (disk_exists(root, "/etc/eks/pause.tar"))
        facts->pause_image = "localhost/kubernetes/pause:latest";
    if (disk_exists(root, "/usr/bin/nvidia-container-runtime"))
        facts->nvidia_runtime = "/usr/bin/nvidia-container-runtime";
    const char *command_line = disk_read_text(arena, root, "/proc/cmdline");
    if (disk_exists(root, "/etc/.ignition-result.json"))
        facts->ignition_result = "/etc/.ignition-result.json";
    else if (command_line && strstr(command_line, "ignition.platform.id="))
        facts->ignition_result = "the kernel's command line";
    facts->nvidia_gpus =
        count_files(arena, root, "/sys/bus/pci/devices/*/vendor", NVIDIA_PCI_VENDOR);
    facts->image_scripts = count_files(arena, root, "/var/lib/cloud/scripts/*/*", NULL);
    facts->boot_scripts = count_files(arena, root, "/var/lib/cloud/scripts/per-boot/*", NULL);
    if (uses_resolved_stub(arena, root))
        facts->resolv_conf = RESOLVED_UPSTREAMS;
}
