/* containerd's config: the user's, laid over what a Kubernetes node needs. */

#include "containerd_config.h"
#include "nodeboot/doc/merge.h"
#include "nodeboot/doc/yaml.h"

static const char general_defaults[] = "root: /var/lib/containerd\n"
                                       "state: /run/containerd\n";
static const char runtime_defaults[] =
    "containerd:\n"
    "  default_runtime_name: runc\n"
    "  runtimes:\n"
    "    runc: {runtime_type: io.containerd.runc.v2, options: {SystemdCgroup: true}}\n"
    "cni: {bin_dir: /opt/cni/bin, conf_dir: /etc/cni/net.d}\n";

static const char soci_defaults[] = "proxy_plugins:\n"
                                    "  soci: {type: snapshot, address: " SOCI_SOCKET
                                    ", exports: {root: /var/lib/soci-snapshotter-grpc}}\n";

static const char *pause_image(const Spec *spec) {
    const char *image = spec_text(spec, SETTING_PAUSE_IMAGE);
    return image ? image : spec->facts->pause_image;
}

static Doc *images_table(Spec *spec, const Schema *schema) {
    Arena *arena = spec->arena;
    Origin origin = origin_built_in(arena, DEFAULT_ORIGIN);
    Doc *images = doc_new(arena, DOC_MAP, origin),
        *registry = doc_ensure(images, "registry", DOC_MAP);
    /* Bottlerocket keeps layers, which a peer-to-peer mirror serves to other nodes. */
    if (pulls_as_bottlerocket(spec)) {
        doc_set_string(registry, "config_path", "/etc/containerd/certs.d");
    } else {
        doc_set_string(registry, "config_path", "/etc/containerd/certs.d:/etc/docker/certs.d");
        doc_set_at(images, arena_printf(arena, "%sdiscard_unpacked_layers", schema->snapshots),
                   doc_new_bool(arena, true, origin));
    }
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

static Doc *defaults_for(Spec *spec, int64_t version) {
    Arena *arena = spec->arena;
    const Schema *schema = containerd_schema(version);
    Doc *config = yaml_built_in(arena, DEFAULT_ORIGIN, general_defaults),
        *server = version < 4 ? doc_ensure(config, "grpc", DOC_MAP) : NULL,
        *plugins = doc_ensure(config, "plugins", DOC_MAP);
    doc_set_string(server ? server : doc_ensure(plugins, "io.containerd.server.v1.grpc", DOC_MAP),
                   "address", "/run/containerd/containerd.sock");
    doc_set_int(config, "version", version);
    doc_merge(arena, doc_ensure(plugins, schema->images, DOC_MAP), images_table(spec, schema));
    doc_merge(arena, doc_ensure(plugins, schema->runtime, DOC_MAP), runtime_table(spec));
    if (spec_is_on(spec, SETTING_SOCI))
        doc_merge(arena, config, yaml_built_in(arena, DEFAULT_ORIGIN, soci_defaults));
    if (spec_get(spec, SETTING_CONTAINERD_UNPACKS))
        doc_set(doc_ensure(plugins, TRANSFER_SERVICE, DOC_MAP), "max_concurrent_unpacks",
                spec_get(spec, SETTING_CONTAINERD_UNPACKS));
    return config;
}

static void fill_in_pause_image(Spec *spec, Doc *doc) {
    DOC_EACH (entry, doc)
        fill_in_pause_image(spec, entry->value);
    if (doc->kind == DOC_STRING && pause_image(spec))
        *doc = *doc_new_string(
            spec->arena, text_replace(spec->arena, doc->text, "SANDBOX_IMAGE", pause_image(spec)),
            doc->origin);
}

/* ValidateRuntimeConfig in containerd refuses both keys, and from schema 2 either one may win. */
static void settle_cni(Spec *spec, Doc *cni) {
    const Doc *one = doc_get(cni, "bin_dir"), *several = doc_get(cni, "bin_dirs");
    if (!*doc_text_at(cni, "bin_dir") || !doc_count(several))
        return;
    if (!containerd_is_at_least(spec, 2, 1)) {
        findings_warn(spec->findings, CODE_CONTAINERD_VERSION, several->origin,
                      "cni.bin_dirs needs containerd 2.1, so containerd %s only looks in %s",
                      spec->facts->containerd_version, one->text);
        findings_help(spec->findings, "set cni.bin_dir");
    } else if (origin_is_built_in(one->origin)) {
        doc_take(cni, "bin_dir");
    } else if (several->count == 1 && text_equal(several->first->value->text, "/opt/cni/bin")) {
        /* containerd takes this list for its default, and so for not set. */
        doc_take(cni, "bin_dirs");
    } else {
        findings_error(spec->findings, CODE_CONTAINERD_CONFIG, several->origin,
                       "containerd refuses cni.bin_dirs together with cni.bin_dir");
        findings_help(spec->findings, "put every directory in bin_dirs, and remove bin_dir");
    }
}

/* An older containerd loads its config with these keys, and ignores them. */
static void warn_of_newer_keys(Spec *spec) {
    static const struct {
        Setting setting;
        unsigned minor;
        const char *path;
    } keys[] = {
        {SETTING_CRI_IMAGES, 1, "concurrent_layer_fetch_buffer"},
        {SETTING_CRI_RUNTIME, 1, "containerd.runtimes.runc.cgroup_writable"},
        {SETTING_CONTAINERD_UNPACKS, 2, NULL},
    };
    ARRAY_EACH (key, keys) {
        const Doc *value = spec_get(spec, key->setting);
        value = key->path ? doc_at(value, key->path) : value;
        if ((doc_int(value, 0) || doc_bool(value, false)) &&
            !containerd_is_at_least(spec, 2, key->minor))
            findings_warn(spec->findings, CODE_CONTAINERD_VERSION, value->origin,
                          "%s needs containerd 2.%u, so it has no effect on containerd %s",
                          key->path ? key->path : "max_concurrent_unpacks", key->minor,
                          spec->facts->containerd_version);
    }
}

void containerd_resolve(Spec *spec) {
    Doc **settings = spec->merged.settings;
    const Doc *image = settings[SETTING_PAUSE_IMAGE];
    if (doc_string(image) && !text_made_of(image->text, TEXT_ALNUM "./:@_-"))
        findings_error(spec->findings, CODE_INVALID_VALUE, spec->merged.origin,
                       "'%s' is not a valid name for the pause image", image->text);
    soci_resolve(spec);
    warn_of_newer_keys(spec);

    Doc *config = settings[SETTING_CONTAINERD_FILE], *given = settings[SETTING_CONTAINERD_CONFIG];
    if (config)
        fill_in_pause_image(spec, config);
    else
        config = doc_merge(spec->arena, defaults_for(spec, containerd_choose_version(spec, given)),
                           given);
    settings[SETTING_CONTAINERD_CONFIG] = config;
    settings[SETTING_CONTAINERD_FILE] = NULL;

    const Schema *schema = containerd_schema(doc_int(doc_get(config, "version"), 0));
    containerd_check_version(spec, config);
    settle_cni(spec, doc_get(containerd_plugin(config, schema->runtime), "cni"));
    containerd_settle_pulls(spec, config, schema);
}
