/* The OCI spec that every container starts from. */

#include "nodeboot/doc/merge.h"
#include "nodeboot/doc/yaml.h"
#include "steps.h"

static const char runtime_spec_defaults[] =
    "ociVersion: 1.1.0\n"
    "root: {path: rootfs}\n"
    "process:\n"
    "  cwd: /\n"
    "  noNewPrivileges: true\n"
    "  user: {uid: 0, gid: 0}\n"
    "  rlimits: [{type: RLIMIT_NOFILE, soft: 65536, hard: 1048576}]\n"
    "  capabilities:\n"
    "    bounding: &all [CAP_AUDIT_WRITE, CAP_CHOWN, CAP_DAC_OVERRIDE, CAP_FOWNER, CAP_FSETID,\n"
    "      CAP_KILL, CAP_MKNOD, CAP_NET_BIND_SERVICE, CAP_NET_RAW, CAP_SETFCAP, CAP_SETGID,\n"
    "      CAP_SETPCAP, CAP_SETUID, CAP_SYS_CHROOT]\n"
    "    effective: *all\n"
    "    permitted: *all\n"
    "mounts:\n"
    "- {destination: /dev, type: tmpfs, source: tmpfs,\n"
    "   options: [nosuid, strictatime, mode=755, size=65536k]}\n"
    "- {destination: /dev/mqueue, type: mqueue, source: mqueue, options: [nosuid, noexec, nodev]}\n"
    "- {destination: /dev/pts, type: devpts, source: devpts,\n"
    "   options: [nosuid, noexec, newinstance, ptmxmode=0666, mode=0620, gid=5]}\n"
    "- {destination: /proc, type: proc, source: proc, options: [nosuid, noexec, nodev]}\n"
    "- {destination: /sys, type: sysfs, source: sysfs, options: [nosuid, noexec, nodev, ro]}\n"
    "linux:\n"
    "  maskedPaths: [/proc/acpi, /proc/asound, /proc/kcore, /proc/keys, /proc/latency_stats,\n"
    "    /proc/sched_debug, /proc/scsi, /proc/timer_list, /proc/timer_stats, /sys/firmware]\n"
    "  readonlyPaths: [/proc/bus, /proc/fs, /proc/irq, /proc/sys, /proc/sysrq-trigger]\n"
    "  namespaces: [{type: ipc}, {type: mount}, {type: network}, {type: pid}, {type: uts}]\n"
    "  resources: {devices: [{allow: false, access: rwm}]}\n";

static void change_capabilities(Spec *spec, Doc *set) {
    DOC_EACH (change, spec_get(spec, SETTING_CAPABILITIES)) {
        DOC_EACH (entry, set) {
            if (text_equal(entry->value->text, change->key))
                doc_remove(set, entry);
        }
        if (change->value->boolean)
            doc_append(set, doc_new_string(spec->arena, change->key, change->origin));
    }
}

static void change_limits(Spec *spec, Doc *limits) {
    DOC_EACH (change, spec_get(spec, SETTING_RESOURCE_LIMITS)) {
        DOC_EACH (entry, limits) {
            if (text_equal(doc_string(doc_get(entry->value, "type")), change->key))
                doc_remove(limits, entry);
        }
        Doc *limit = doc_new(spec->arena, DOC_MAP, change->origin);
        doc_set_string(limit, "type", change->key);
        doc_append(limits, doc_merge(spec->arena, limit, change->value));
    }
}

void runtime_spec_resolve(Spec *spec) {
    const Doc *given = spec_get(spec, SETTING_RUNTIME_SPEC);
    if (!spec->merged.dialect->has_runtime_spec && !given &&
        !spec_get(spec, SETTING_CAPABILITIES) && !spec_get(spec, SETTING_RESOURCE_LIMITS))
        return;

    Doc *base = yaml_built_in(spec->arena, "nodeboot default", runtime_spec_defaults);
    DOC_EACH (set, doc_at(base, "process.capabilities"))
        change_capabilities(spec, set->value);
    change_limits(spec, doc_at(base, "process.rlimits"));
    base = doc_merge(spec->arena, base, given);
    doc_drop_nulls(base);
    spec->merged.settings[SETTING_RUNTIME_SPEC] = base;
}
