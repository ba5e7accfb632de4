/* What an Ignition config holds besides kubelet's settings. Writing any file as root is root access
 * by another name, so only the image can allow it. */

#include "ignition.h"
#include "nodeboot/base/encoding.h"
#include "nodeboot/doc/toml.h"

enum { MAX_NAMED = 12 };

/* Those of a stock worker, whose jobs nodeboot or the image does. */
#define STOCK_UNITS                                                                                \
    STRINGS("containerd.service", "docker.service", "locksmithd.service", "wait-for-dns.service",  \
            "kubelet.path", "afterburn.service", "coreos-metadata.service")

void extras_add_file(Layer *layer, const char *path, Bytes content, int64_t mode, Origin origin) {
    Arena *arena = layer->findings->arena;
    Doc *file = doc_new(arena, DOC_MAP, origin);
    doc_set_string(file, "content", base64_encode(arena, content));
    doc_set_int(file, "mode", mode & 0777);
    doc_set(layer_ensure(layer, SETTING_FILES, DOC_MAP), path, file);
}

/* systemd has already read sysctl.d and modules-load.d when we write these files, so their lines
 * also become settings. */
static void read_kernel_file(Layer *layer, const Source *source, bool is_sysctls) {
    Arena *arena = layer->findings->arena;
    Origin origin = {source};
    for (Bytes rest = source->text, line; bytes_take_line(&rest, &line);) {
        const char *name, *value = text_cut(arena, bytes_text(arena, line), '=', &name);
        name = text_trim(arena, name);
        origin.line++;
        if (!text_made_of(name, TEXT_ALNUM "._-") || *name == '-' || !value == is_sysctls ||
            (value && !text_is_plain(text_replace(arena, value, "\t", " "))))
            continue;
        if (is_sysctls) {
            doc_set(layer_ensure(layer, SETTING_SYSCTLS, DOC_MAP), name,
                    doc_new_string(arena, text_trim(arena, value), origin));
            continue;
        }
        Doc *module = doc_new(arena, DOC_MAP, origin);
        doc_set_bool(module, "allowed", true);
        doc_set_bool(module, "autoload", true);
        doc_set(layer_ensure(layer, SETTING_MODULES, DOC_MAP), name, module);
    }
}

static bool can_be_written(const char *path, const Doc *file) {
    bool is_writable = false;
    for (const char *const *directory = STRINGS("/etc/", "/opt/", "/run/", "/srv/", "/var/");
         *directory; directory++)
        is_writable |= text_after(path, *directory) != NULL;
    /* Appending to a file of the image cannot be done twice. */
    return is_writable && doc_get(file, "contents") && !doc_get(file, "hasOwner");
}

static void apply_file(Ignition *ignition, Layer *layer, const char *path, int64_t mode) {
    const Source *source = ignition_take_file(ignition, path);
    if (source && text_equal(path, "/etc/containerd/config.toml")) {
        layer_set(layer, SETTING_CONTAINERD_CONFIG,
                  toml_read(layer->findings, source, TOML_STRICT));
    } else if (source) {
        extras_add_file(layer, path, source->text, mode, ignition->origin);
        if (text_after(path, "/etc/sysctl.d/") || text_after(path, "/etc/modules-load.d/"))
            read_kernel_file(layer, source, text_after(path, "/etc/sysctl.d/"));
    }
}

static bool report(const Ignition *ignition, Severity severity, const char *lead, Strings names) {
    size_t more = names.count > MAX_NAMED ? names.count - MAX_NAMED : 0;
    names.count -= more;
    if (names.count)
        findings_add(ignition->reading->findings, severity, CODE_NOT_APPLIED, ignition->origin,
                     "%s: %s%s", lead, strings_join(ignition->arena, &names, ", "),
                     more ? arena_printf(ignition->arena, " and %zu more", more) : "");
    return names.count;
}

static void read_files(Ignition *ignition, Layer *layer) {
    bool is_allowed = ignition->reading->allowed.ignition_files;
    DOC_EACH (file, is_allowed ? ignition->files : NULL) {
        if (can_be_written(file->key, file->value))
            apply_file(ignition, layer, file->key, doc_int(doc_get(file->value, "mode"), 0644));
    }
    if (report(ignition, SEVERITY_WARNING, "these files are not written",
               doc_keys(ignition->arena, ignition->files)))
        findings_help(layer->findings, "%s",
                      is_allowed
                          ? "nodeboot writes whole files that belong to root, in /etc, /opt, /run, "
                            "/srv and /var"
                          : "an image allows that with 'ignition.files: true' in nodeboot.yaml");
}

static void read_ssh_keys(Ignition *ignition, Layer *layer) {
    const char *user = ignition->reading->allowed.ssh_keys_for;
    if (user) {
        Doc *keys = doc_new(ignition->arena, DOC_MAP, ignition->origin);
        doc_set_string(keys, "user", user);
        doc_set_strings(keys, "keys", &ignition->ssh_keys);
        layer_set(layer, SETTING_SSH_KEYS, keys);
    } else if (ignition->ssh_keys.count) {
        findings_warn(layer->findings, CODE_NOT_APPLIED, ignition->origin,
                      "the SSH keys in passwd.users are not installed");
        findings_help(layer->findings,
                      "an image allows that with 'ignition.sshKeysFor: USER' in nodeboot.yaml");
    }
}

void extras_read(Ignition *ignition, Layer *layer) {
    Strings stock = {0}, others = {0};
    if (doc_take(ignition->units, "delete-node.service")) {
        doc_take(ignition->files, "/etc/kubernetes/delete-node");
        findings_warn(layer->findings, CODE_NOT_APPLIED, ignition->origin,
                      "delete-node.service is not installed");
        findings_help(layer->findings,
                      "'interruptions.deleteNode: true' in nodeboot's settings does its job");
    }
    read_files(ignition, layer);
    read_ssh_keys(ignition, layer);
    DOC_EACH (unit, ignition->units) {
        Strings *list =
            text_in(unit->key, STOCK_UNITS) && !doc_get(unit->value, "dropins") ? &stock : &others;
        VECTOR_PUSH(ignition->arena, list, unit->key);
    }
    report(ignition, SEVERITY_NOTE, "these units are not needed here", stock);
    report(ignition, SEVERITY_WARNING, "these units are not installed or changed", others);
    report(ignition, SEVERITY_WARNING, "these are Ignition's own work, and are not applied",
           ignition->left_out);
}
