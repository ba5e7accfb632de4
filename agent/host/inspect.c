#include "nodeboot/host/inspect.h"

#include <sys/stat.h>
#include <unistd.h>

#include "nodeboot/disk/disk.h"
#include "nodeboot/host/image.h"

/* A link counts even if it leads nowhere: below a root, an absolute one seems to. */
static bool has_path(Arena *arena, const char *root, const char *path) {
    struct stat info;
    return lstat(disk_path(arena, root, path), &info) == 0;
}

static bool lacks_path(Arena *arena, const char *root, const char *path) {
    return !has_path(arena, root, path);
}

static bool has_program(Arena *arena, const char *root, const char *name) {
    return image_find_program(arena, root, name);
}

static bool is_ours(Arena *arena, const char *root, const char *path) {
    const char *text = disk_read_text(arena, root, path);
    return text && strstr(text, "nodeboot internal");
}

static bool is_off(Arena *arena, const char *root, const char *unit) {
    char target[16] = {0};
    const char *path = arena_printf(arena, "/etc/systemd/system/%s", unit);
    return (readlink(disk_path(arena, root, path), target, sizeof(target) - 1) > 0 &&
            text_equal(target, "/dev/null")) ||
           !has_path(arena, root,
                     arena_printf(arena, "/etc/systemd/system/multi-user.target.wants/%s", unit));
}

static const struct {
    const char *name;    /* public, in --json */
    const char *finding; /* if it does not hold */
    bool (*holds)(Arena *arena, const char *root, const char *what);
    const char *what;
    bool is_essential;
    const char *advice;
} checks[] = {
    {"kubelet", "kubelet is not installed", has_program, "kubelet", true,
     "install it in /usr/bin or /usr/local/bin"},
    {"containerd", "containerd is not installed", has_program, "containerd", true,
     "install it in /usr/bin or /usr/local/bin"},
    {"runc", "runc is not installed", has_program, "runc", true,
     "install it; containerd starts containers with it"},
    {"iptables", "iptables is not installed", has_program, "iptables", false,
     "install it; kubelet and most CNIs use it"},
    {"nodeboot is enabled", "nodeboot.service is not enabled", has_path,
     "/etc/systemd/system/multi-user.target.wants/nodeboot.service", true,
     "run 'nodeboot-switch on'"},
    {"bootstrap.sh is nodeboot's", "/etc/eks/bootstrap.sh is missing, or is not nodeboot's",
     is_ours, "/etc/eks/bootstrap.sh", true, "run 'nodeboot-switch on'"},
    {"nodeadm-config is off", "nodeadm-config.service is still enabled", is_off,
     "nodeadm-config.service", true, "run 'nodeboot-switch on'"},
    {"nodeadm-run is off", "nodeadm-run.service is still enabled", is_off, "nodeadm-run.service",
     true, "run 'nodeboot-switch on'"},
    {"pause image", "the pause image is not baked in", has_path, "/etc/eks/pause.tar", false,
     "each node pulls one; import it as localhost/kubernetes/pause:latest, and keep the archive as "
     "/etc/eks/pause.tar"},
    {"kubelet's version file", "kubelet's version file is missing", has_path,
     "/etc/eks/kubelet-version.txt", false,
     "each boot runs kubelet to ask; save its version in /etc/eks/kubelet-version.txt"},
    {"mkfs.xfs", "mkfs.xfs is not installed", has_program, "mkfs.xfs", false,
     "install xfsprogs, if user data asks for local disks"},
    {"mdadm", "mdadm is not installed", has_program, "mdadm", false,
     "install it, if user data asks for RAID on local disks"},
    {"no state of this machine", "the image holds this machine's state record", lacks_path,
     "/var/lib/nodeboot/state.json", false,
     "remove /var/lib/nodeboot/state.json, which holds this machine's user data"},
    {"no credentials of this machine", "the image holds this machine's kubelet credentials",
     lacks_path, "/var/lib/kubelet/pki", false, "remove /var/lib/kubelet/pki"},
};

ImageChecks image_inspect(Arena *arena, const char *root) {
    ImageChecks results = {0};
    ARRAY_EACH (check, checks)
        VECTOR_PUSH(arena, &results,
                    {check->name, check->holds(arena, root, check->what), check->is_essential,
                     check->finding, check->advice});
    return results;
}
