#include "nodeboot/daemon/sources.h"

#include <errno.h>

#include "nodeboot/base/limits.h"
#include "nodeboot/host/disk.h"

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

static int add_folder(Arena *arena, const char *root, const char *folder, InputKind kind,
                      Inputs *inputs, Error *error) {
    Strings names = {0};
    int result = disk_list(arena, root, folder, &names, error);
    VECTOR_EACH (name, &names) {
        if (result >= 0 &&
            (kind == INPUT_DROP_IN ? is_yaml_or_json(arena, *name) : !is_leftover(*name)))
            result = sources_add_file(arena, root, arena_printf(arena, "%s/%s", folder, *name),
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
    return add_folder(arena, root, arena_printf(arena, "%s.d", path), INPUT_AGENT_SETTINGS, inputs,
                      error);
}

int sources_add_layers(Arena *arena, const char *root, Inputs *inputs, Error *error) {
    int result = add_folder(arena, root, "/etc/nodeboot/node.d", INPUT_IMAGE, inputs, error);
    return result < 0 ? result
                      : add_folder(arena, root, "/etc/eks/nodeadm.d", INPUT_DROP_IN, inputs, error);
}
