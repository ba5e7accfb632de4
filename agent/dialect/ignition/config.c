/* Specs 2 and 3, folded into one list of files and one of units. */

#include "ignition.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/doc/merge.h"

/* What only Ignition itself can do, before the system starts. */
static const char *const never_applied[] = {
    "storage.disks",
    "storage.raid",
    "storage.filesystems",
    "storage.luks",
    "storage.directories",
    "storage.links",
    "kernelArguments.shouldExist",
    "kernelArguments.shouldNotExist",
    "networkd.units",
    "passwd.groups",
    "ignition.proxy",
    "ignition.security.tls.certificateAuthorities",
};

static bool has_source(const Doc *resource) {
    return *doc_text_at(resource, "source");
}

static void leave_out(Ignition *ignition, const char *what) {
    if (ignition->left_out.count < LIMIT_PARTS && !strings_contain(&ignition->left_out, what))
        VECTOR_PUSH(ignition->arena, &ignition->left_out, what);
}

static bool is_root(const Doc *owner) {
    return !doc_int(doc_get(owner, "id"), 0) && TEXT_IN(doc_text_at(owner, "name"), "", "root");
}

static void fold_file(Ignition *ignition, const Doc *entry, bool is_spec_2) {
    const char *path = doc_text_at(entry, "path");
    if (is_spec_2 && !TEXT_IN(doc_text_at(entry, "filesystem"), "", "root")) {
        leave_out(ignition, arena_printf(ignition->arena, "%s on another file system", path));
        return;
    }
    Doc *file = doc_ensure(ignition->files, path, DOC_MAP), *contents = doc_get(entry, "contents"),
        *appended = doc_get(entry, "append");
    if (has_source(contents) && !doc_bool(appended, false))
        doc_set(file, "contents",
                doc_merge(ignition->arena, is_spec_2 ? NULL : doc_get(file, "contents"), contents));
    else if (has_source(contents))
        doc_append(doc_ensure(file, "appended", DOC_LIST), contents);
    /* In spec 2, a later entry is a later write. */
    if (is_spec_2 && !doc_bool(appended, false))
        doc_take(file, "appended");
    DOC_EACH (resource, appended)
        doc_append(doc_ensure(file, "appended", DOC_LIST), resource->value);

    if (doc_is(doc_get(entry, "mode"), DOC_INT))
        doc_set(file, "mode", doc_get(entry, "mode"));
    else if (doc_is_set(doc_get(entry, "mode")))
        findings_warn(ignition->reading->findings, CODE_WRONG_TYPE, doc_get(entry, "mode")->origin,
                      "a file's mode is a whole number, such as 493 for 0755; this one is ignored");
    if (!is_root(doc_get(entry, "user")) || !is_root(doc_get(entry, "group")))
        doc_set_bool(file, "hasOwner", true);
}

static void fold_unit(Ignition *ignition, const Doc *entry) {
    Doc *unit = doc_ensure(ignition->units, doc_text_at(entry, "name"), DOC_MAP);
    if (*doc_text_at(entry, "contents"))
        doc_set(unit, "contents", doc_get(entry, "contents"));
    if (doc_is(doc_get(entry, "mask"), DOC_BOOL))
        doc_set(unit, "mask", doc_get(entry, "mask"));
    DOC_EACH (drop_in, doc_get(entry, "dropins")) {
        if (*doc_text_at(drop_in->value, "contents"))
            doc_set(doc_ensure(unit, "dropins", DOC_MAP), doc_text_at(drop_in->value, "name"),
                    doc_get(drop_in->value, "contents"));
    }
}

static void fold_user(Ignition *ignition, const Doc *user) {
    DOC_EACH (entry, user) {
        if (text_equal(entry->key, "sshAuthorizedKeys")) {
            Strings keys = doc_strings(ignition->arena, entry->value);
            VECTOR_EACH (key, &keys)
                VECTOR_PUSH(ignition->arena, &ignition->ssh_keys, *key);
        } else if (entry->key && !text_equal(entry->key, "name")) {
            leave_out(ignition, arena_printf(ignition->arena, "passwd.users[].%s", entry->key));
        }
    }
}

static bool check_version(Ignition *ignition, const Doc *config, unsigned *ret_major) {
    const char *version = doc_text_at(config, "ignition.version");
    unsigned minor;
    if (version_parse(version, ret_major, &minor) &&
        ((*ret_major == 2 && minor <= 3) || (*ret_major == 3 && minor <= 6)))
        return true;
    findings_error(ignition->reading->findings, CODE_IGNITION_CONFIG, ignition->origin,
                   "ignition.version is '%s'; nodeboot reads 2.0 to 2.3, and 3.0 to 3.6", version);
    return false;
}

static bool fold(Ignition *ignition, const Source *source, unsigned depth, unsigned *count);

static bool fold_reference(Ignition *ignition, const Doc *resource, unsigned depth,
                           unsigned *count) {
    Bytes text = {0};
    if (depth < LIMIT_ENVELOPES && ++*count <= LIMIT_PARTS)
        return resource_read(ignition, resource, "a config that this refers to", &text) &&
               fold(ignition,
                    source_new(ignition->arena,
                               arena_printf(ignition->arena, "%s (a config within)",
                                            ignition->origin.source->name),
                               text),
                    depth + 1, count);
    findings_error(ignition->reading->findings, CODE_TOO_LARGE, ignition->origin,
                   "configs refer to more than %d others, or more than %d levels deep", LIMIT_PARTS,
                   LIMIT_ENVELOPES);
    return false;
}

static bool fold(Ignition *ignition, const Source *source, unsigned depth, unsigned *count) {
    const Doc *config = json_read(ignition->reading->findings, source);
    unsigned major;
    if (!config || !check_version(ignition, config, &major))
        return false;
    if (has_source(doc_at(config, "ignition.config.replace")))
        return fold_reference(ignition, doc_at(config, "ignition.config.replace"), depth, count);

    DOC_EACH (section, config) {
        if (section->key && !TEXT_IN(section->key, "ignition", "storage", "systemd", "passwd",
                                     "networkd", "kernelArguments"))
            findings_warn(ignition->reading->findings, CODE_UNKNOWN_SETTING, ignition->origin,
                          "unknown section '%s'; it is ignored", section->key);
    }
    DOC_EACH (file, doc_at(config, "storage.files"))
        fold_file(ignition, file->value, major == 2);
    DOC_EACH (unit, doc_at(config, "systemd.units"))
        fold_unit(ignition, unit->value);
    DOC_EACH (user, doc_at(config, "passwd.users"))
        fold_user(ignition, user->value);
    ARRAY_EACH (path, never_applied) {
        if (doc_count(doc_at(config, *path)))
            leave_out(ignition, *path);
    }
    DOC_EACH (reference,
              doc_at(config, major == 2 ? "ignition.config.append" : "ignition.config.merge")) {
        if (!fold_reference(ignition, reference->value, depth, count))
            return false;
    }
    return true;
}

bool ignition_fold(Ignition *ignition, const Source *source) {
    return fold(ignition, source, 0, &(unsigned){0});
}

const Source *ignition_take_file(Ignition *ignition, const char *path) {
    const Doc *file = doc_take(ignition->files, path), *contents = doc_get(file, "contents");
    Buffer out = {ignition->arena};
    Bytes piece = bytes_of("");
    if (!file || (contents && !resource_read(ignition, contents, path, &piece)))
        return NULL;
    buffer_add_bytes(&out, piece);
    DOC_EACH (resource, doc_get(file, "appended")) {
        if (!resource_read(ignition, resource->value, path, &piece))
            return NULL;
        buffer_add_bytes(&out, piece);
    }
    return source_new(ignition->arena,
                      arena_printf(ignition->arena, "%s (%s)", ignition->origin.source->name, path),
                      buffer_bytes(&out));
}
