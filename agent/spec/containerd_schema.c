/* Which schema of its config a containerd reads, and what each schema has. */

#include "containerd_config.h"

enum { NEWEST_KNOWN_SCHEMA = 4 };

bool containerd_is_at_least(const Spec *spec, unsigned major, unsigned minor) {
    const char *version = spec->facts->containerd_version;
    unsigned own_major, own_minor;
    return !version || !version_parse(version, &own_major, &own_minor) || own_major > major ||
           (own_major == major && own_minor >= minor);
}

const Schema *containerd_schema(int64_t version) {
    static const Schema joined = {CRI_V2, CRI_V2, "sandbox_image", "containerd."};
    static const Schema split = {CRI_IMAGES, CRI_RUNTIME, "pinned_images.sandbox", ""};
    return version < 3 ? &joined : &split;
}

Doc *containerd_plugin(const Doc *config, const char *name) {
    return doc_get(doc_get(config, "plugins"), name);
}

/* ConfigVersion in containerd's version/version.go. Releases after 2.3 may read more. */
static int64_t newest_readable(const Spec *spec) {
    if (containerd_is_at_least(spec, 2, 4))
        return INT64_MAX;
    return containerd_is_at_least(spec, 2, 3) ? 4 : containerd_is_at_least(spec, 2, 0) ? 3 : 2;
}

/* The keys of the streaming server have stayed in the old table (ServerConfig in containerd). */
static bool has_moved_keys(const Doc *old_table) {
    DOC_EACH (entry, old_table) {
        if (!entry->key ||
            (!strstr(entry->key, "stream") && !text_equal(entry->key, "disable_tcp_service")))
            return true;
    }
    return false;
}

/* The tables that the user wrote decide, as under nodeadm. containerd reads every older schema. */
int64_t containerd_choose_version(Spec *spec, Doc *given) {
    const Doc *version = doc_take(given, "version"), *old_table = containerd_plugin(given, CRI_V2),
              *new_table = containerd_plugin(given, CRI_IMAGES);
    new_table = new_table ? new_table : containerd_plugin(given, CRI_RUNTIME);
    int64_t wanted = doc_int(version, 0), newest = newest_readable(spec);

    if (new_table && newest < 3) {
        findings_error(spec->findings, CODE_CONTAINERD_VERSION, new_table->origin,
                       "this table belongs to containerd 2, but the machine has containerd %s",
                       spec->facts->containerd_version);
        findings_help(spec->findings, "move its keys under [plugins.\"" CRI_V2 "\"]");
    }
    if (new_table && (doc_get(old_table, "containerd") || doc_get(old_table, "registry") ||
                      doc_get(old_table, "sandbox_image")))
        findings_warn(
            spec->findings, CODE_CONTAINERD_CONFIG, old_table->origin,
            "containerd ignores most keys of this older table once its newer tables are used");

    bool is_old = !new_table && (wanted < 3 ? old_table || wanted == 2 : has_moved_keys(old_table));
    int64_t chosen = is_old ? 2 : wanted < 3 ? 3 : wanted;
    chosen = chosen < newest ? chosen : newest;
    if (version && wanted != chosen && (!new_table || newest >= 3))
        findings_warn(spec->findings, CODE_CONTAINERD_VERSION, version->origin,
                      "this containerd and these tables need version = %d; using that",
                      (int)chosen);
    else if (version && chosen > NEWEST_KNOWN_SCHEMA)
        findings_note(spec->findings, CODE_CONTAINERD_VERSION, version->origin,
                      "nodeboot knows containerd's config up to version %d; this is passed on",
                      NEWEST_KNOWN_SCHEMA);
    return chosen;
}

/* containerd's serviceMigrate moves these into plugins, but only for older schemas. */
static void warn_of_moved_servers(Spec *spec, const Doc *config) {
    for (const char *const *key = STRINGS("grpc", "ttrpc", "metrics", "debug.address"); *key;
         key++) {
        const Doc *value = doc_at(config, *key);
        if (!value)
            continue;
        findings_warn(spec->findings, CODE_CONTAINERD_VERSION, value->origin,
                      "from version = 4 on, containerd ignores '%s' at the top level", *key);
        findings_help(spec->findings,
                      "move it to [plugins.\"io.containerd.server.v1.%.*s\"], or write version = 3",
                      (int)strcspn(*key, "."), *key);
    }
}

void containerd_check_version(Spec *spec, const Doc *config) {
    const Doc *version = doc_get(config, "version");
    int64_t newest = newest_readable(spec);
    if (doc_int(version, 0) > newest) {
        findings_error(spec->findings, CODE_CONTAINERD_VERSION, version->origin,
                       "containerd %s exits on a config of version %s",
                       spec->facts->containerd_version, version->text);
        findings_help(spec->findings, "write this file for version = %d", (int)newest);
    } else if (doc_int(version, 0) >= 4) {
        warn_of_moved_servers(spec, config);
    }
    DOC_EACH (plugin, newest < 4 ? doc_get(config, "plugins") : NULL) {
        if (!plugin->key || !text_after(plugin->key, "io.containerd.server.v1."))
            continue;
        findings_warn(spec->findings, CODE_CONTAINERD_VERSION, plugin->origin,
                      "this table belongs to containerd 2.3, so containerd %s ignores it",
                      spec->facts->containerd_version);
        findings_help(spec->findings, "move its keys to [grpc], [ttrpc], [metrics] or [debug]");
    }
}
