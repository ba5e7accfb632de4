/* containerd's config: the user's, laid over what a Kubernetes node needs. */

#include "nodeboot/doc/merge.h"
#include "nodeboot/doc/yaml.h"
#include "steps.h"

#define CRI_V2 "io.containerd.grpc.v1.cri"
#define CRI_IMAGES "io.containerd.cri.v1.images"
#define CRI_RUNTIME "io.containerd.cri.v1.runtime"

#define SOCI_SOCKET "/run/soci-snapshotter-grpc/soci-snapshotter-grpc.sock"
#define DEFAULT_ORIGIN "nodeboot default"

enum { SOCI_MIN_CPUS = 4, SOCI_MIN_MEMORY_MIB = 7 * 1024 };

/* Schema 3 splits schema 2's one CRI table in two, and moves a few keys. */
typedef struct {
    int64_t version;
    const char *images, *runtime;
    const char *pause_image;
    const char *snapshots; /* where, within the images table, the keys about snapshots go */
} Schema;

static const Schema schema_2 = {2, CRI_V2, CRI_V2, "sandbox_image", "containerd."};
static const Schema schema_3 = {3, CRI_IMAGES, CRI_RUNTIME, "pinned_images.sandbox", ""};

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

static const char soci_defaults[] = "proxy_plugins:\n"
                                    "  soci: {type: snapshot, address: " SOCI_SOCKET
                                    ", exports: {root: /var/lib/soci-snapshotter-grpc}}\n";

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

static const char *pause_image(const Spec *spec) {
    const char *image = spec_text(spec, SETTING_PAUSE_IMAGE);
    return image ? image : spec->facts->pause_image;
}

static Doc *images_table(Spec *spec, const Schema *schema) {
    Arena *arena = spec->arena;
    Doc *images = yaml_built_in(arena, DEFAULT_ORIGIN, images_defaults);
    Origin origin = images->origin;
    doc_set_at(images, arena_printf(arena, "%sdiscard_unpacked_layers", schema->snapshots),
               doc_new_bool(arena, true, origin));
    if (spec_is_on(spec, SETTING_SOCI)) {
        doc_set_at(images, arena_printf(arena, "%ssnapshotter", schema->snapshots),
                   doc_new_string(arena, "soci", origin));
        doc_set_at(images, arena_printf(arena, "%sdisable_snapshot_annotations", schema->snapshots),
                   doc_new_bool(arena, false, origin));
    }
    if (pause_image(spec))
        doc_set_at(images, schema->pause_image, doc_new_string(arena, pause_image(spec), origin));
    return doc_merge(arena, images, spec_get(spec, SETTING_CRI_IMAGES));
}

static Doc *runtime_table(Spec *spec) {
    Arena *arena = spec->arena;
    const Facts *facts = spec->facts;
    const char *program = facts->nvidia_runtime ? facts->nvidia_runtime : facts->runc;
    Doc *table = doc_merge(arena, yaml_built_in(arena, DEFAULT_ORIGIN, runtime_defaults),
                           spec_get(spec, SETTING_CRI_RUNTIME));
    Doc *runtimes = doc_at(table, "containerd.runtimes"), *runtime = doc_get(runtimes, "runc");

    if (program)
        doc_set_at(runtime, "options.BinaryName",
                   doc_new_string(arena, program, origin_built_in(arena, "the image")));
    if (spec_get(spec, SETTING_RUNTIME_SPEC))
        doc_set_string(runtime, "base_runtime_spec", PATH_RUNTIME_SPEC);
    if (facts->nvidia_runtime) {
        doc_set(runtimes, "nvidia", doc_take(runtimes, "runc"));
        doc_set_string(doc_get(table, "containerd"), "default_runtime_name", "nvidia");
    }
    return table;
}

static Doc *defaults_for(Spec *spec, const Schema *schema) {
    Arena *arena = spec->arena;
    Doc *config = yaml_built_in(arena, DEFAULT_ORIGIN, general_defaults),
        *plugins = doc_ensure(config, "plugins", DOC_MAP);
    doc_set_int(config, "version", schema->version);
    doc_merge(arena, doc_ensure(plugins, schema->images, DOC_MAP), images_table(spec, schema));
    doc_merge(arena, doc_ensure(plugins, schema->runtime, DOC_MAP), runtime_table(spec));
    if (spec_is_on(spec, SETTING_SOCI))
        doc_merge(arena, config, yaml_built_in(arena, DEFAULT_ORIGIN, soci_defaults));
    if (spec_get(spec, SETTING_CONTAINERD_UNPACKS))
        doc_set(doc_ensure(plugins, "io.containerd.transfer.v1.local", DOC_MAP),
                "max_concurrent_unpacks", spec_get(spec, SETTING_CONTAINERD_UNPACKS));
    return config;
}

static void resolve_soci(Spec *spec) {
    const Facts *facts = spec->facts;
    Doc *wanted = spec_get(spec, SETTING_SOCI);
    Strings missing = doc_strings(spec->arena, facts->missing_units);
    if (!doc_bool(wanted, false))
        return;

    if (facts->cpus < SOCI_MIN_CPUS ||
        (facts->memory_mib && facts->memory_mib < SOCI_MIN_MEMORY_MIB)) {
        findings_note(spec->findings, wanted->origin,
                      "SOCI is left off: as under nodeadm, it takes %d CPUs and %d GiB",
                      SOCI_MIN_CPUS, SOCI_MIN_MEMORY_MIB / 1024);
        *wanted = *doc_new_bool(spec->arena, false, wanted->origin);
    } else if (strings_contain(&missing, "soci-snapshotter.service")) {
        findings_error(spec->findings, wanted->origin,
                       "SOCI is asked for, but the image has no soci-snapshotter.service");
    } else {
        doc_set(spec_get(spec, SETTING_KUBELET_CONFIG), "imageServiceEndpoint",
                doc_new_string(spec->arena, "unix://" SOCI_SOCKET, wanted->origin));
    }
}

static void fill_in_pause_image(Spec *spec, Doc *doc) {
    DOC_EACH (entry, doc)
        fill_in_pause_image(spec, entry->value);
    if (doc->kind == DOC_STRING && pause_image(spec))
        *doc = *doc_new_string(
            spec->arena, text_replace(spec->arena, doc->text, "SANDBOX_IMAGE", pause_image(spec)),
            doc->origin);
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
    const Doc *image = settings[SETTING_PAUSE_IMAGE];
    if (doc_string(image) && !text_made_of(image->text, TEXT_ALNUM "./:@_-"))
        findings_error(spec->findings, spec->merged.origin,
                       "'%s' is not a valid name for the pause image", image->text);
    resolve_soci(spec);
    if (settings[SETTING_CONTAINERD_FILE]) {
        fill_in_pause_image(spec, settings[SETTING_CONTAINERD_FILE]);
        settings[SETTING_CONTAINERD_CONFIG] = settings[SETTING_CONTAINERD_FILE];
        settings[SETTING_CONTAINERD_FILE] = NULL;
        return;
    }

    const Schema *schema = choose_schema(spec, settings[SETTING_CONTAINERD_CONFIG]);
    Doc *config =
        doc_merge(spec->arena, defaults_for(spec, schema), settings[SETTING_CONTAINERD_CONFIG]);
    settle_mirrors(spec, doc_get(doc_get(doc_get(config, "plugins"), schema->images), "registry"));
    settings[SETTING_CONTAINERD_CONFIG] = config;
}
