/* Local disks and volumes. Their paths become words of host tasks, and are mounted on as root. */

#include "steps.h"

enum { PATH_MAX_BYTES = 200, TARGETS_MAX = 128 };

/* What packaging/libexec/local-disks moves onto an array, and the name that stops it. */
static const struct {
    const char *path, *name;
} moved_directories[] = {
    {"/var/lib/kubelet", "Kubelet"},
    {"/var/log/pods", "PodLogs"},
    {"/var/lib/containerd", "Containerd"},
    {"/var/lib/soci-snapshotter-grpc", "SOCI"},
};

/* A mount on or below these would hide files of the running system, or files that we write. */
static const char *const system_directories[] = {
    "/bin",
    "/boot",
    "/dev",
    "/etc",
    "/lib",
    "/lib64",
    "/proc",
    "/run",
    "/sbin",
    "/sys",
    "/usr",
    "/var/run",
    "/var/lib/nodeboot",
};

static bool is_at_or_below(const char *path, const char *directory) {
    const char *rest = text_after(path, directory);
    return rest && (!*rest || *rest == '/' || text_ends_with(directory, "/"));
}

const char *spec_local_disks_directory(const Spec *spec) {
    const Doc *disks = spec_get(spec, SETTING_LOCAL_DISKS);
    const char *directory = doc_text_at(disks, "folder");
    if (TEXT_IN(doc_text_at(disks, "strategy"), "", "None"))
        return NULL;
    return *directory ? directory : "/mnt/k8s-disks";
}

static void check_local_disks(Spec *spec) {
    const Doc *directory = doc_get(spec_get(spec, SETTING_LOCAL_DISKS), "folder");
    if (directory && *directory->text &&
        (*directory->text != '/' || !directory->text[1] ||
         !text_made_of(directory->text, TEXT_ALNUM "/._-")))
        findings_error(spec->findings, CODE_DISKS, directory->origin,
                       "local disks cannot be mounted at '%s'; give a plain absolute path",
                       directory->text);

    const Facts *facts = spec->facts;
    if (spec_local_disks_directory(spec) && facts->architecture && !facts->local_disks_gb)
        findings_note(
            spec->findings, CODE_NO_LOCAL_DISKS,
            doc_get(spec_get(spec, SETTING_LOCAL_DISKS), "strategy")->origin,
            "this instance type has no local NVMe disks, so everything stays on its root volume");

    Doc *unbound = doc_get(spec_get(spec, SETTING_LOCAL_DISKS), "unbound");
    DOC_EACH (name, unbound) {
        if (!TEXT_IN(name->value->text, "Containerd", "PodLogs", "SOCI")) {
            findings_warn(spec->findings, CODE_DISKS, name->origin,
                          "'%s' is not Containerd, PodLogs or SOCI; it is ignored",
                          name->value->text);
            doc_remove(unbound, name);
        }
    }
}

/* Takes a slash off the end, so that a path has one spelling. */
static bool check_path(Spec *spec, Doc *path, const char *parent, const char *what) {
    const char *text = text_without_suffix(spec->arena, path->text, "/"),
               *closed = arena_printf(spec->arena, "%s/", text);
    if (text_after(text, parent) && text_made_of(text, TEXT_ALNUM "/._:-") &&
        strlen(text) <= PATH_MAX_BYTES && !strstr(closed, "//") && !strstr(closed, "/./") &&
        !strstr(closed, "/../")) {
        *path = *doc_new_string(spec->arena, text, path->origin);
        return true;
    }
    findings_error(spec->findings, CODE_DISKS, path->origin, "'%s' cannot be a volume's %s",
                   path->text, what);
    findings_help(spec->findings,
                  "give a path below %s of letters, digits and '._:-', with no '.' or '..' in it",
                  parent);
    return false;
}

static void check_against_local_disks(Spec *spec, const Doc *target) {
    Doc *disks = spec_get(spec, SETTING_LOCAL_DISKS);
    const char *directory = spec_local_disks_directory(spec);
    Strings unbound = doc_strings(spec->arena, doc_get(disks, "unbound"));
    if (directory && is_at_or_below(target->text, directory))
        findings_error(spec->findings, CODE_DISKS, target->origin,
                       "a volume cannot be mounted at %s, since local disks are mounted in %s",
                       target->text, directory);
    if (!text_after(doc_text_at(disks, "strategy"), "RAID"))
        return;

    ARRAY_EACH (moved, moved_directories) {
        if (!is_at_or_below(target->text, moved->path) || strings_contain(&unbound, moved->name))
            continue;
        if (!text_equal(target->text, moved->path)) {
            findings_error(spec->findings, CODE_DISKS, target->origin,
                           "a volume cannot be mounted at %s, since %s moves to the local disks",
                           target->text, moved->path);
            findings_help(spec->findings, "put all of %s on the volume, or turn RAID off",
                          moved->path);
            continue;
        }
        /* nodeadm takes both settings together (its test ebs-storage-coexist). */
        findings_warn(spec->findings, CODE_DISKS, target->origin,
                      "%s goes on this volume, and so does not move to the local disks",
                      target->text);
        doc_append(doc_ensure(disks, "unbound", DOC_LIST),
                   doc_new_string(spec->arena, moved->name, target->origin));
    }
}

/* Volumes are mounted in order, so a target may lie within an earlier one, but not above it. */
static void check_target(Spec *spec, const Doc *target, const Strings *earlier) {
    ARRAY_EACH (directory, system_directories) {
        if (is_at_or_below(target->text, *directory) || is_at_or_below(*directory, target->text)) {
            findings_error(spec->findings, CODE_DISKS, target->origin,
                           "a volume at %s would hide files in %s, which the node needs",
                           target->text, *directory);
            findings_help(spec->findings, "give a data directory, such as /var/lib/containerd");
            return;
        }
    }
    VECTOR_EACH (other, earlier) {
        if (!is_at_or_below(*other, target->text))
            continue;
        if (text_equal(*other, target->text))
            findings_error(spec->findings, CODE_DISKS, target->origin,
                           "the mount target %s is given twice", target->text);
        else
            findings_error(spec->findings, CODE_DISKS, target->origin,
                           "a volume at %s would hide the one at %s; list the outer one first",
                           target->text, *other);
        return;
    }
    check_against_local_disks(spec, target);
}

static void check_volumes(Spec *spec) {
    Strings devices = {0}, targets = {0};
    DOC_EACH (volume, spec_get(spec, SETTING_VOLUMES)) {
        Doc *device = doc_get(volume->value, "device"), *own = doc_get(volume->value, "targets");
        if (targets.count + own->count > TARGETS_MAX) {
            findings_error(spec->findings, CODE_DISKS, volume->origin,
                           "volumes may have %d mount targets at most", TARGETS_MAX);
            return;
        }
        if (check_path(spec, device, "/dev/", "device") &&
            strings_contain(&devices, device->text)) {
            findings_error(spec->findings, CODE_DISKS, device->origin,
                           "the device %s is given twice", device->text);
            findings_help(spec->findings, "give it once, with a list in mountTargets");
        }
        VECTOR_PUSH(spec->arena, &devices, device->text);
        DOC_EACH (target, own) {
            if (check_path(spec, target->value, "/", "mount target"))
                check_target(spec, target->value, &targets);
            VECTOR_PUSH(spec->arena, &targets, target->value->text);
        }
    }
}

void disks_check(Spec *spec) {
    check_local_disks(spec);
    check_volumes(spec);
}
