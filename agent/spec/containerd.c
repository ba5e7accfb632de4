/* containerd's config and base runtime spec: the user's, laid over what a Kubernetes node needs. */

#include "nodeboot/doc/merge.h"
#include "nodeboot/doc/yaml.h"
#include "steps.h"

#define CRI_V2 "io.containerd.grpc.v1.cri"
#define CRI_IMAGES "io.containerd.cri.v1.images"
#define CRI_RUNTIME "io.containerd.cri.v1.runtime"

/* Schema 3 splits schema 2's one CRI table in two, and moves a few keys. */
typedef struct {
    int64_t version;
    const char *images, *runtime;
    const char *pause_image, *discard_layers;
} Schema;

static const Schema schema_2 = {2, CRI_V2, CRI_V2, "sandbox_image",
                                "containerd.discard_unpacked_layers"};
static const Schema schema_3 = {3, CRI_IMAGES, CRI_RUNTIME, "pinned_images.sandbox",
                                "discard_unpacked_layers"};

static const char general_defaults[] = "root: /var/lib/containerd\n"
                                       "state: /run/containerd\n"
                                       "grpc: {address: /run/containerd/containerd.sock}\n";
static const char images_defaults[] =
    "registry: {config_path: '/etc/containerd/certs.d:/etc/docker/certs.d'}";
static const char runtime_defaults[] =
    "containerd:\n"
    "  default_runtime_name: runc\n"
    "  runtimes:\n"
    "    runc: {runtime_type: io.containerd.runc.v2, options: {SystemdCgroup: true}}\n"
    "cni: {bin_dir: /opt/cni/bin, conf_dir: /etc/cni/net.d}\n";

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

/* The tables that the user wrote decide, as under nodeadm. containerd 2 reads either schema. */
static const Schema *choose_schema(Spec *spec, Doc *given) {
    unsigned major = 2, minor;
    if (spec->facts->containerd_version)
        version_parse(spec->facts->containerd_version, &major, &minor);

    const Doc *plugins = doc_get(given, "plugins"), *version = doc_take(given, "version");
    const Doc *old_table = doc_get(plugins, CRI_V2), *new_table = doc_get(plugins, CRI_IMAGES);
    new_table = new_table ? new_table : doc_get(plugins, CRI_RUNTIME);

    if (new_table && major < 2) {
        findings_error(spec->findings, new_table->origin,
                       "this table belongs to containerd 2, but the machine has containerd %s",
                       spec->facts->containerd_version);
        findings_help(spec->findings, "move its keys under [plugins.\"" CRI_V2 "\"]");
    }
    if (new_table && (doc_get(old_table, "containerd") || doc_get(old_table, "registry") ||
                      doc_get(old_table, "sandbox_image")))
        findings_warn(
            spec->findings, old_table->origin,
            "containerd ignores most keys of this older table once its newer tables are used");

    bool is_old = major < 2 || (!new_table && (old_table || doc_int(version, 0) == 2));
    const Schema *schema = is_old ? &schema_2 : &schema_3;
    if (version && doc_int(version, 0) != schema->version && (!new_table || major >= 2))
        findings_warn(spec->findings, version->origin,
                      "this containerd and these tables need version = %d; using that",
                      (int)schema->version);
    return schema;
}

static Doc *defaults_for(Spec *spec, const Schema *schema) {
    static const char name[] = "nodeboot default";
    Arena *arena = spec->arena;
    Doc *images = yaml_built_in(arena, name, images_defaults),
        *runtime = yaml_built_in(arena, name, runtime_defaults);
    Doc *runc = doc_at(runtime, "containerd.runtimes.runc");

    doc_set_at(images, schema->discard_layers, doc_new_bool(arena, true, images->origin));
    if (spec->facts->pause_image)
        doc_set_at(
            images, schema->pause_image,
            doc_new_string(arena, spec->facts->pause_image, origin_built_in(arena, "the image")));
    if (spec->facts->runc)
        doc_set_at(runc, "options.BinaryName",
                   doc_new_string(arena, spec->facts->runc, origin_built_in(arena, "the image")));
    if (spec_get(spec, SETTING_RUNTIME_SPEC))
        doc_set_string(runc, "base_runtime_spec", PATH_RUNTIME_SPEC);
    doc_merge(arena, runtime, spec_get(spec, SETTING_CRI_RUNTIME));

    Doc *config = yaml_built_in(arena, name, general_defaults),
        *plugins = doc_ensure(config, "plugins", DOC_MAP);
    doc_set_int(config, "version", schema->version);
    doc_merge(arena, doc_ensure(plugins, schema->images, DOC_MAP), images);
    doc_merge(arena, doc_ensure(plugins, schema->runtime, DOC_MAP), runtime);
    return config;
}

/* containerd refuses to load its CRI service with both of these. */
static void settle_mirrors(Spec *spec, Doc *registry) {
    const Doc *mirrors = doc_get(registry, "mirrors"), *path = doc_get(registry, "config_path");
    if (!doc_count(mirrors) || !path || !*path->text)
        return;
    if (!origin_is_built_in(path->origin)) {
        findings_error(spec->findings, mirrors->origin,
                       "containerd refuses registry.mirrors together with registry.config_path");
        return;
    }
    findings_warn(spec->findings, mirrors->origin,
                  "containerd refuses registry.mirrors together with the default config_path, so "
                  "/etc/containerd/certs.d is not read");
    doc_set_string(registry, "config_path", "");
}

void containerd_resolve(Spec *spec) {
    Doc **settings = spec->merged.settings;
    if (spec->merged.home->has_runtime_spec || settings[SETTING_RUNTIME_SPEC])
        settings[SETTING_RUNTIME_SPEC] = doc_merge(
            spec->arena, yaml_built_in(spec->arena, "nodeboot default", runtime_spec_defaults),
            settings[SETTING_RUNTIME_SPEC]);
    doc_drop_nulls(settings[SETTING_RUNTIME_SPEC]);

    const Schema *schema = choose_schema(spec, settings[SETTING_CONTAINERD_CONFIG]);
    Doc *config =
        doc_merge(spec->arena, defaults_for(spec, schema), settings[SETTING_CONTAINERD_CONFIG]);
    settle_mirrors(spec, doc_get(doc_get(doc_get(config, "plugins"), schema->images), "registry"));
    settings[SETTING_CONTAINERD_CONFIG] = config;
}
