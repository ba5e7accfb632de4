/* Each check is a row. Its function gives what is wrong, or NULL. */

#include "nodeboot/host/inspect.h"

#include "image_programs.h"
#include "nodeboot/host/image.h"
#include "nodeboot/host/owners.h"

#define SWITCH_ON "run 'nodeboot-switch on'"
#define REINSTALL "unmask it with systemctl, or install nodeboot again"
#define UNMASK "unmask it with systemctl, or remove that file"
#define CLEAN "end the bake with 'provision.sh --clean', or "

static const char *say(const Image *image, const char *subject, const char *fault) {
    return fault ? arena_printf(image->arena, "%s %s", subject, fault) : NULL;
}

static const char *check_file(const Image *image, const char *path) {
    return say(image, path, image_file_fault(image, path));
}

static const char *check_program(const Image *image, const char *name) {
    const char *path = image_program_path(image, name);
    if (!path)
        return say(image, name, "is not installed");
    if (image_processors_differ(image, path, image_program_path(image, "nodeboot")))
        return say(image, path, "is built for another processor than nodeboot");
    return say(image, path, image_program_fault(image, path));
}

static bool is_ours(const Image *image, const char *path) {
    const char *text = image_text(image, path);
    return text && strstr(text, "nodeboot internal");
}

static const char *check_wrapper(const Image *image, const char *path) {
    if (!is_ours(image, path))
        return say(image, path, "is missing, or is not nodeboot's");
    return say(image, path, image_program_fault(image, path));
}

/* User data calls it by its path, and by its name. */
static const char *check_nodeadm(const Image *image, const char *path) {
    const char *finding = check_wrapper(image, path);
    if (finding)
        return finding;
    path = image_program_path(image, "nodeadm");
    return is_ours(image, path) ? NULL
                                : say(image, path, "is not nodeboot's, and comes first in PATH");
}

/* For a unit that the image need not have. */
static const char *check_unmasked(const Image *image, const char *name) {
    const char *path = image_unit_path(image, name);
    if (path && image_is_masked(image, path))
        return arena_printf(image->arena, "%s is masked by %s", name, path);
    return path ? check_file(image, path) : NULL;
}

static const char *check_unit(const Image *image, const char *name) {
    return image_unit_path(image, name) ? check_unmasked(image, name)
                                        : say(image, name, "is not installed");
}

static const char *check_enabled(const Image *image, const char *unit) {
    const char *link =
        image_unit_path(image, arena_printf(image->arena, "multi-user.target.wants/%s", unit));
    const char *finding = check_unit(image, unit);
    /* systemd ignores an entry there that is not a link: process_deps() in load-dropin.c. */
    if (!finding && (!link || !image_has_link(image, link) || image_is_masked(image, link)))
        return say(image, unit, "is not enabled");
    return finding;
}

static const char *check_drop_in(const Image *image, const char *unit) {
    const char *name = arena_printf(image->arena, "%s.d/90-nodeboot.conf", unit);
    const char *finding = check_unit(image, name);
    if (finding)
        return finding;
    /* A file of the same name in /etc replaces ours. Both of ours have this line. */
    const char *path = image_unit_path(image, name), *text = image_text(image, path);
    return text && strstr(text, "\nSlice=") ? NULL : say(image, path, "is not nodeboot's");
}

static const char *check_off(const Image *image, const char *unit) {
    const char *path = image_unit_path(image, unit);
    if (path && (image_is_masked(image, path) || is_ours(image, path)))
        return NULL;
    const char *cause = image_unit_wanted_by(image, unit);
    return cause ? arena_printf(image->arena, "%s is still enabled, by %s", unit, cause) : NULL;
}

static const char *check_version(const Image *image, const char *program) {
    const char *path = arena_printf(image->arena, "/etc/eks/%s-version.txt", program);
    if (!image_has_entry(image, path))
        return NULL;
    const char *version = image_find_version(image->arena, image_text(image, path));
    if (!version)
        return say(image, path, "holds no version");
    if (image_program_may_be(image, program, version))
        return NULL;
    return arena_printf(image->arena, "%s is stale: it says %s, and %s has another version", path,
                        version, program);
}

static const char *check_absent(const Image *image, const char *pattern) {
    const char *name = text_base_name(pattern);
    Strings found =
        image_list(image, arena_copy(image->arena, pattern, (size_t)(name - pattern - 1)), name);
    return found.count ? say(image, "the image holds this machine's", found.items[0]) : NULL;
}

/* systemd takes D-Bus's ID if its own is not set: machine-id(5). */
static const char *check_machine_id(const Image *image, const char *own_path) {
    for (const char *const *path = STRINGS(own_path, "/var/lib/dbus/machine-id"); *path; path++) {
        const char *text = image_text(image, *path);
        if (text && *text && !text_equal(text, "uninitialized"))
            return say(image, *path, "holds a machine ID, which every node would share");
    }
    return NULL;
}

static bool has_key(const Image *image, const char *path) {
    const char *text = image_text(image, path);
    Strings lines = text_split(image->arena, text ? text : "", "\n");
    VECTOR_EACH (line, &lines) {
        if (**line != '#')
            return true;
    }
    return false;
}

static const char *check_authorized_keys(const Image *image, const char *pattern) {
    Arena *arena = image->arena;
    Strings homes = image_list(image, "/home", "*"), found = {0};
    VECTOR_PUSH(arena, &homes, "/root");
    VECTOR_EACH (home, &homes) {
        Strings files = image_list(image, arena_printf(arena, "%s/.ssh", *home), pattern);
        VECTOR_EACH (file, &files) {
            if (has_key(image, *file))
                VECTOR_PUSH(arena, &found, *file);
        }
    }
    return found.count ? say(image, "an SSH key can log in to every node, through",
                             strings_join(arena, &found, ", "))
                       : NULL;
}

static const struct {
    const char *name; /* public, in --json */
    const char *(*find)(const Image *image, const char *what);
    const char *what;
    bool is_essential;
    const char *advice;
} checks[] = {
    {"kubelet", check_program, "kubelet", true, "install it in /usr/bin or /usr/local/bin"},
    {"containerd", check_program, "containerd", true, "install it in /usr/bin or /usr/local/bin"},
    {"runc", check_program, "runc", true, "install it; containerd starts containers with it"},
    {"iptables", check_program, "iptables", false, "install it; kubelet and most CNIs use it"},
    {"nodeboot", check_program, "nodeboot", true, "install its package"},
    {"nodeboot-helper", check_program, "nodeboot-helper", true, "install nodeboot again"},
    {"nodeboot is enabled", check_enabled, "nodeboot.service", true,
     "install it, unmask it if it is masked, and " SWITCH_ON},
    {"nodeboot.socket", check_unit, "nodeboot.socket", true, REINSTALL},
    {"nodeboot-host.service", check_unit, "nodeboot-host.service", true, REINSTALL},
    {"nodeboot-scripts.service", check_unit, "nodeboot-scripts.service", true, REINSTALL},
    {"nodeboot-interfaces.service", check_unit, "nodeboot-interfaces.service", true, REINSTALL},
    {"nodeboot-switch@.service", check_unit, "nodeboot-switch@.service", true, REINSTALL},
    {"nodeboot-seed.service", check_unit, "nodeboot-seed.service", false, REINSTALL},
    {"nodeboot-leave.service", check_unit, "nodeboot-leave.service", false, REINSTALL},
    {"nodeboot-power-off.service", check_unit, "nodeboot-power-off.service", false, REINSTALL},
    {"kubelet is not masked", check_unmasked, "kubelet.service", true, UNMASK},
    {"containerd is not masked", check_unmasked, "containerd.service", true, UNMASK},
    {"runtime.slice is not masked", check_unmasked, "runtime.slice", true, UNMASK},
    {"kubelet's drop-in", check_drop_in, "kubelet.service", true,
     "remove any file that hides it, or install nodeboot again; then " SWITCH_ON},
    {"containerd's drop-in", check_drop_in, "containerd.service", true,
     "remove any file that hides it, or install nodeboot again; then " SWITCH_ON},
    {"bootstrap.sh is nodeboot's", check_wrapper, "/etc/eks/bootstrap.sh", true, SWITCH_ON},
    {"nodeadm is nodeboot's", check_nodeadm, "/usr/bin/nodeadm", true,
     SWITCH_ON ", and remove any other nodeadm"},
    {"max-pods-calculator.sh is nodeboot's", check_wrapper, "/etc/eks/max-pods-calculator.sh",
     false, SWITCH_ON},
    {"nodeadm-config is off", check_off, "nodeadm-config.service", true, SWITCH_ON},
    {"nodeadm-run is off", check_off, "nodeadm-run.service", true, SWITCH_ON},
    {"pause image", check_file, "/etc/eks/pause.tar", false,
     "each node pulls a pause image; import one as localhost/kubernetes/pause:latest, and keep the "
     "archive as /etc/eks/pause.tar"},
    {"kubelet's version file", check_file, "/etc/eks/kubelet-version.txt", false,
     "each boot runs kubelet to ask; save its version in /etc/eks/kubelet-version.txt"},
    {"kubelet's version file is current", check_version, "kubelet", false,
     "nodeboot picks kubelet's flags by this file; save the output of 'kubelet --version' in it"},
    {"containerd's version file is current", check_version, "containerd", false,
     "nodeboot picks the config's schema by this file; save the output of 'containerd --version' "
     "in it"},
    {"mkfs.xfs", check_program, "mkfs.xfs", false,
     "install xfsprogs, if user data asks for local disks"},
    {"mdadm", check_program, "mdadm", false,
     "install it, if user data asks for RAID on local disks"},
    {"no state of this machine", check_absent, "/var/lib/nodeboot/state.json*", false,
     CLEAN "remove that state record, which holds user data"},
    {"no credentials of this machine", check_absent, "/var/lib/kubelet/pki*", false,
     CLEAN "remove those kubelet credentials"},
    {"no kubeadm join", check_absent, "/etc/kubernetes/kubelet.conf", false, "run 'kubeadm reset'"},
    {"no cloud-init state", check_absent, "/var/lib/cloud/instances/*", false,
     CLEAN "remove that directory, which holds user data"},
    {"no machine ID", check_machine_id, "/etc/machine-id", false, CLEAN "empty that file"},
    {"no SSH host keys", check_absent, "/etc/ssh/ssh_host_*_key", false,
     CLEAN "remove the host keys if each boot makes its own"},
    {"no authorized SSH keys", check_authorized_keys, "authorized_keys*", false,
     CLEAN "remove the builder's key"},
};

/* An image that is switched to observing has another program's units and commands on purpose. */
static bool is_for_managing(const char *(*find)(const Image *image, const char *what)) {
    return find == check_drop_in || find == check_wrapper || find == check_nodeadm ||
           find == check_off;
}

ImageChecks image_inspect(Arena *arena, const char *root) {
    const Image image = {arena, root};
    bool observes = TEXT_IN(image_text(&image, PATH_SWITCHED_TO), "observe", "kubeadm");
    ImageChecks results = {0};
    ARRAY_EACH (check, checks) {
        bool is_skipped = observes && is_for_managing(check->find);
        const char *finding = is_skipped ? NULL : check->find(&image, check->what);
        VECTOR_PUSH(arena, &results,
                    {.name = check->name,
                     .is_essential = check->is_essential,
                     .is_skipped = is_skipped,
                     .finding = finding,
                     .advice = finding ? check->advice : NULL});
    }
    return results;
}
