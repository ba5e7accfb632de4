#include "nodeboot/daemon/sources.h"

#include <errno.h>

#include "nodeboot/base/encoding.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/disk/disk.h"

#define DEFAULT_CONFIG_PATH "/etc/nodeboot/nodeboot.yaml"

int sources_add_file(Arena *arena, const char *root, const char *path, InputKind kind,
                     Inputs *inputs, Error *error) {
    Bytes data;
    int result = disk_read(arena, root, path, LIMIT_INPUT_BYTES, &data, error);
    if (result >= 0)
        VECTOR_PUSH(arena, inputs, {kind, path, data});
    return result;
}

/* What editors and package managers leave behind is not meant to be read. */
static bool is_leftover(const char *name) {
    const char *extension = strrchr(name, '.');
    return *name == '.' || text_ends_with(name, "~") ||
           (extension && (text_after(extension, ".dpkg-") || text_after(extension, ".rpm") ||
                          text_equal(extension, ".bak")));
}

static bool is_yaml_or_json(Arena *arena, const char *name) {
    return text_in(strrchr(text_lower(arena, name), '.'), STRINGS(".yaml", ".yml", ".json"));
}

int sources_add_directory(Arena *arena, const char *root, const char *directory, InputKind kind,
                          Inputs *inputs, Error *error) {
    Strings names = {0};
    int result = disk_list(arena, root, directory, &names, error);
    VECTOR_EACH (name, &names) {
        if (result >= 0 &&
            (kind >= INPUT_DROP_IN ? is_yaml_or_json(arena, *name) : !is_leftover(*name)))
            result = sources_add_file(arena, root, arena_printf(arena, "%s/%s", directory, *name),
                                      kind, inputs, error);
    }
    return result;
}

int sources_add_settings(Arena *arena, const char *root, const char *config_path, Inputs *inputs,
                         Error *error) {
    const char *path = config_path ? config_path : DEFAULT_CONFIG_PATH;
    root = config_path ? "" : root;
    int result = sources_add_file(arena, root, path, INPUT_AGENT_SETTINGS, inputs, error);
    if (result < 0 && (config_path || result != -ENOENT))
        return result;
    return sources_add_directory(arena, root, arena_printf(arena, "%s.d", path),
                                 INPUT_AGENT_SETTINGS, inputs, error);
}

int sources_add_layers(Arena *arena, const char *root, Inputs *inputs, Error *error) {
    int result =
        sources_add_directory(arena, root, "/etc/nodeboot/node.d", INPUT_IMAGE, inputs, error);
    return result < 0 ? result
                      : sources_add_directory(arena, root, "/etc/eks/nodeadm.d", INPUT_DROP_IN,
                                              inputs, error);
}

int sources_add_awaited(Arena *arena, const char *root, const Plan *plan, Inputs *inputs,
                        Error *error) {
    if (!plan->awaited_file || !disk_exists(root, plan->awaited_file))
        return 0;
    int result = sources_add_file(arena, root, plan->awaited_file, INPUT_DELIVERED, inputs, error);
    return result < 0 ? result : 1;
}

static const char *const kind_names[INPUT_KIND_COUNT] = {
    [INPUT_AGENT_SETTINGS] = "settings",   [INPUT_IMAGE] = "image",
    [INPUT_USER_DATA] = "user-data",       [INPUT_CALL] = "call",
    [INPUT_DELIVERED] = "delivered",       [INPUT_DROP_IN] = "drop-in",
    [INPUT_NODEADM_INIT] = "nodeadm-init",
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
