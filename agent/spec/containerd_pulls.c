/* From 2.1 on, containerd pulls in one of two ways, and each ignores some settings.
 *
 * Its transfer service is the default. Only that runs image verifiers and unpacks in parallel, but
 * it takes all of config_path for one directory (WithHostDir in core/transfer/registry), and so
 * finds no mirror in "a:b". A local pull splits the path. Several keys turn local pulls on. */

#include "containerd_config.h"

#define IMAGE_VERIFIER "io.containerd.image-verifier.v1.bindir"
#define LOCAL_PULL "use_local_image_pull"
#define DOWNLOADS "max_concurrent_downloads"
#define CHUNK_SIZE "concurrent_layer_fetch_buffer"

enum { DEFAULT_DOWNLOADS = 3 };

/* containerd refuses to load its CRI service with both of these. */
static void settle_mirrors(Spec *spec, Doc *registry) {
    const Doc *mirrors = doc_get(registry, "mirrors"), *path = doc_get(registry, "config_path");
    if (!doc_count(mirrors) || !*doc_text_at(registry, "config_path"))
        return;
    if (!origin_is_built_in(path->origin)) {
        findings_error(spec->findings, CODE_CONTAINERD_CONFIG, mirrors->origin,
                       "containerd refuses registry.mirrors together with registry.config_path");
        return;
    }
    findings_warn(spec->findings, CODE_CONTAINERD_CONFIG, mirrors->origin,
                  "containerd refuses registry.mirrors together with the default config_path, so "
                  "/etc/containerd/certs.d is not read");
    doc_set_string(registry, "config_path", "");
}

/* The key that turns local pulls on, or NULL, as CheckLocalImagePullConfigs in containerd's
 * internal/cri/config has it. The number of downloads does too, but that key can be moved. */
static const char *key_of_local_pulls(const Doc *images, const Doc *snapshots) {
    if (!doc_bool(doc_get(snapshots, "disable_snapshot_annotations"), true))
        return "disable_snapshot_annotations";
    if (doc_bool(doc_get(snapshots, "discard_unpacked_layers"), false))
        return "discard_unpacked_layers";
    for (const char *const *key = STRINGS("registry.mirrors", "registry.configs", "registry.auths",
                                          "image_pull_with_sync_fs");
         *key; key++) {
        if (doc_count(doc_at(images, *key)) || doc_bool(doc_at(images, *key), false))
            return *key;
    }
    return NULL;
}

static Doc *ensure_plugin(Doc *config, const char *name) {
    return doc_ensure(doc_ensure(config, "plugins", DOC_MAP), name, DOC_MAP);
}

static void add_to_plugin(Doc *config, const char *name, const char *key, Doc *value) {
    if (value && !doc_get(containerd_plugin(config, name), key))
        doc_set(ensure_plugin(config, name), key, value);
}

/* What the user wrote that only the transfer service gives, or NULL. */
static const Doc *wish_for_transfer(const Spec *spec, const Doc *config, Doc *snapshots) {
    const Doc *choice = doc_get(containerd_plugin(config, CRI_IMAGES), LOCAL_PULL),
              *wish = containerd_plugin(config, IMAGE_VERIFIER),
              *discards = doc_get(snapshots, "discard_unpacked_layers");
    wish = wish || doc_bool(choice, true) ? wish : choice;
    /* Our default must not turn a verifier off, or undo the user's own choice. */
    if (wish && discards && origin_is_built_in(discards->origin))
        doc_take(snapshots, "discard_unpacked_layers");

    DOC_EACH (entry, wish ? NULL : containerd_plugin(config, TRANSFER_SERVICE)) {
        if (!text_equal(entry->key, "max_concurrent_unpacks") || containerd_is_at_least(spec, 2, 2))
            return entry->value;
    }
    return wish;
}

static void settle_config_path(Spec *spec, Doc *config, Doc *registry, const Doc *wish) {
    const Doc *path = doc_get(registry, "config_path");
    const char *first;
    if (!doc_string(path) || !text_cut(spec->arena, path->text, ':', &first))
        return;
    if (!wish) {
        add_to_plugin(config, CRI_IMAGES, LOCAL_PULL,
                      doc_new_bool(spec->arena, true, path->origin));
    } else if (origin_is_built_in(path->origin)) {
        doc_set(registry, "config_path", doc_new_string(spec->arena, first, path->origin));
    } else {
        findings_warn(spec->findings, CODE_CONTAINERD_CONFIG, path->origin,
                      "containerd's transfer service takes this config_path for one directory, so "
                      "it finds no mirror");
        findings_help(spec->findings, "give one directory, or set " LOCAL_PULL " = true");
    }
}

void containerd_settle_pulls(Spec *spec, Doc *config, const Schema *schema) {
    Doc *images = containerd_plugin(config, schema->images),
        *snapshots = *schema->snapshots ? doc_get(images, "containerd") : images;
    const Doc *portable = spec_get(spec, SETTING_CRI_IMAGES);
    settle_mirrors(spec, doc_get(images, "registry"));
    if (!containerd_is_at_least(spec, 2, 1))
        return;

    /* containerd does not carry this key over from schema 2's table. */
    add_to_plugin(config, CRI_IMAGES, CHUNK_SIZE,
                  *schema->snapshots ? doc_take(images, CHUNK_SIZE) : NULL);

    const Doc *wish = wish_for_transfer(spec, config, snapshots);
    const char *key = doc_bool(doc_get(containerd_plugin(config, CRI_IMAGES), LOCAL_PULL), false)
                          ? LOCAL_PULL
                          : key_of_local_pulls(images, snapshots);
    if (!key && wish && doc_get(portable, DOWNLOADS))
        add_to_plugin(config, TRANSFER_SERVICE, DOWNLOADS, doc_take(images, DOWNLOADS));
    if (!key && doc_int(doc_get(images, DOWNLOADS), DEFAULT_DOWNLOADS) != DEFAULT_DOWNLOADS)
        key = DOWNLOADS;

    if (!key) {
        add_to_plugin(config, TRANSFER_SERVICE, CHUNK_SIZE, doc_get(portable, CHUNK_SIZE));
        settle_config_path(spec, config, doc_get(images, "registry"), wish);
    } else if (wish) {
        findings_warn(spec->findings, CODE_CONTAINERD_CONFIG, wish->origin,
                      "this has no effect on pods' images: it needs containerd's transfer service, "
                      "which %s turns off",
                      key);
        findings_help(spec->findings, "that service needs layers kept, no SOCI, and no registry "
                                      "credentials in containerd's config");
    }
}
