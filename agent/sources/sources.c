#include "nodeboot/sources/sources.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "nodeboot/base/encoding.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/dialect/node_config.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"

#define DEFAULT_CONFIG_PATH "/etc/nodeboot/nodeboot.yaml"

#define DOCUMENT_EXTENSIONS STRINGS("yaml", "yml", "json", "toml", "sh", "ign", "mime")

static int add_input(Sources *sources, Input input, Error *error) {
    size_t size = input.data.size;
    VECTOR_EACH (earlier, &sources->inputs)
        size += earlier->data.size;
    if (size > LIMIT_NODE_BYTES || sources->inputs.count >= LIMIT_FILES)
        return error_set(error, EFBIG,
                         "cannot read %s, since the inputs would exceed %zu MiB or %d files",
                         input.name, LIMIT_NODE_BYTES / MIB, LIMIT_FILES);
    input.name = arena_strdup(sources->arena, input.name);
    input.data.data = bytes_text(sources->arena, input.data);
    VECTOR_PUSH(sources->arena, &sources->inputs, input);
    return 0;
}

static int add_file(Sources *sources, const char *root, const char *path, InputKind kind,
                    Error *error) {
    SCOPED_ARENA Arena *scratch = arena_new();
    Bytes data;
    int result = disk_read(scratch, root, path, LIMIT_INPUT_BYTES, &data, error);
    return result < 0 ? result : add_input(sources, (Input){kind, path, data}, error);
}

int sources_add_given(Sources *sources, const char *path, InputKind kind, Error *error) {
    if (!sources->may_block)
        return add_file(sources, "", path, kind, error);
    SCOPED_ARENA Arena *scratch = arena_new();
    Bytes data;
    int result = disk_read_stream(scratch, path, LIMIT_INPUT_BYTES, &data, error);
    return result < 0 ? result : add_input(sources, (Input){kind, path, data}, error);
}

/* A link that leads nowhere counts as there. What it was to supply must not go missing silently. */
static bool is_there(Arena *arena, const char *root, const char *path) {
    struct stat info;
    return lstat(disk_path(arena, root, path), &info) == 0 || errno != ENOENT;
}

/* What editors, package managers and people leave beside a file. A layer can have any name, so this
 * lists what is not one: a known suffix, or any suffix after a document's own, as in a.yaml.2024.
 */
static bool is_leftover(Arena *arena, const char *name) {
    if (strchr(".#", *name) || strchr("~#", name[strlen(name) - 1]))
        return true;
    Strings pieces = text_split(arena, text_lower(arena, name), ".");
    const char *last = pieces.count > 1 ? pieces.items[pieces.count - 1] : "";
    if (text_in(last, DOCUMENT_EXTENSIONS) || TEXT_IN(last, "gz", "b64", "base64", "txt"))
        return false;
    for (size_t i = 1; i < pieces.count; i++) {
        const char *stem = arena_copy(arena, pieces.items[i], strspn(pieces.items[i], TEXT_LOWER));
        if (text_in(stem, DOCUMENT_EXTENSIONS))
            return true;
    }
    return text_after(last, "dpkg-") || text_after(last, "rpm") || text_after(last, "ucf-") ||
           TEXT_IN(last, "bak", "backup", "old", "orig", "rej", "save", "swp", "tmp", "disabled");
}

static int add_directory(Sources *sources, const char *root, const char *directory, InputKind kind,
                         Error *error) {
    Arena *arena = sources->arena;
    Strings names = {0};
    if (access(disk_path(arena, root, directory), F_OK) < 0 && errno == ENOENT &&
        is_there(arena, root, directory))
        return error_set(error, ENOENT, "cannot list %s%s", root, directory);
    int result = disk_list(arena, root, directory, &names, error);
    bool is_nodeadms = kind == INPUT_DROP_IN || kind == INPUT_NODEADM_INIT;
    VECTOR_EACH (name, &names) {
        const char *path = arena_printf(arena, "%s/%s", directory, *name);
        if (is_nodeadms ? !node_config_is_drop_in(*name) : is_leftover(arena, *name))
            VECTOR_PUSH(arena, &sources->skipped, path);
        else if (result >= 0)
            result = add_file(sources, root, path, kind, error);
    }
    return result;
}

int sources_add_directory(Sources *sources, const char *directory, InputKind kind, Error *error) {
    return add_directory(sources, sources->root, directory, kind, error);
}

int sources_add_settings(Sources *sources, const char *config_path, Error *error) {
    const char *path = config_path ? config_path : DEFAULT_CONFIG_PATH,
               *root = config_path ? "" : sources->root;
    int result = 0;
    if (config_path)
        result = sources_add_given(sources, path, INPUT_AGENT_SETTINGS, error);
    else if (is_there(sources->arena, root, path))
        result = add_file(sources, root, path, INPUT_AGENT_SETTINGS, error);
    return result < 0 ? result
                      : add_directory(sources, root, arena_printf(sources->arena, "%s.d", path),
                                      INPUT_AGENT_SETTINGS, error);
}

int sources_add_layers(Sources *sources, Error *error) {
    int result = sources_add_directory(sources, "/etc/nodeboot/node.d", INPUT_IMAGE, error);
    return result < 0 ? result
                      : sources_add_directory(sources, "/etc/eks/nodeadm.d", INPUT_DROP_IN, error);
}

int sources_add_awaited(Sources *sources, const Plan *plan, Error *error) {
    if (!plan->awaited_file || !disk_exists(sources->root, plan->awaited_file))
        return 0;
    int result = add_file(sources, sources->root, plan->awaited_file, INPUT_DELIVERED, error);
    return result < 0 ? result : 1;
}

void sources_note_skipped(const Sources *sources, Findings *findings) {
    VECTOR_EACH (path, &sources->skipped) {
        const Source *source =
            source_new(findings->arena, redact_message(findings->arena, *path), bytes_of(""));
        findings_note(findings, CODE_SKIPPED_FILE, (Origin){source},
                      "this file is skipped, since its name is not that of a settings file");
        findings_help(findings, "to have it read, give it a name such as 50-site.yaml");
    }
}

static const char *const kind_names[INPUT_KIND_COUNT] = {
    [INPUT_AGENT_SETTINGS] = "settings",   [INPUT_IMAGE] = "image",
    [INPUT_USER_DATA] = "user-data",       [INPUT_CALL] = "call",
    [INPUT_DELIVERED] = "delivered",       [INPUT_DROP_IN] = "drop-in",
    [INPUT_NODEADM_INIT] = "nodeadm-init", [INPUT_KUBEADM_CALL] = "kubeadm-call",
};

Doc *inputs_to_doc(Arena *arena, const Inputs *inputs) {
    Doc *list = doc_new(arena, DOC_LIST, (Origin){0});
    VECTOR_EACH (input, inputs) {
        Doc *item = doc_new_map(arena);
        doc_set_string(item, "kind", kind_names[input->kind]);
        doc_set_string(item, "name", redact_message(arena, input->name));
        doc_set_string(item, "base64", base64_encode(arena, input->data));
        doc_append(list, item);
    }
    return list;
}

bool inputs_from_doc(Arena *arena, const Doc *list, Inputs *inputs) {
    DOC_EACH (item, list) {
        Input input = {0, arena_strdup(arena, doc_string(doc_get(item->value, "name")))};
        const char *content = doc_string(doc_get(item->value, "base64"));
        while (input.kind < INPUT_KIND_COUNT &&
               !text_equal(kind_names[input.kind], doc_string(doc_get(item->value, "kind"))))
            input.kind++;
        if (input.kind == INPUT_KIND_COUNT || !input.name || !content ||
            !base64_decode(arena, bytes_of(content), &input.data))
            return false;
        VECTOR_PUSH(arena, inputs, input);
    }
    return doc_is(list, DOC_LIST);
}

const char *inputs_digest(Arena *arena, const Inputs *inputs) {
    SCOPED_ARENA Arena *scratch = arena_new();
    return digest_hex(arena, "sha256",
                      bytes_of(json_write(scratch, inputs_to_doc(scratch, inputs), JSON_ONE_LINE)));
}
