/* Whether all the files of a set can exist at once, and be written in good time. A clash is found
 * here, so that `check` shows it and no write has to stop halfway. */

#include <limits.h>

#include "nodeboot/base/limits.h"
#include "parts.h"

/* A file is first written under a longer name, and below --root its path is longer too. */
enum { NAME_MAX_BYTES = NAME_MAX - 25, PATH_MAX_BYTES = PATH_MAX / 2 };
/* Each directory of a path is resolved from the root, with one system call for each above it. */
enum { SYSTEM_CALL_STEPS = 200 };

/* Only a file that the user has named has an origin of its own. */
static void report_clash(const Renderer *renderer, const char *path, const char *other,
                         const char *message) {
    const Spec *spec = renderer->spec;
    const Doc *given = doc_get(spec_get(spec, SETTING_FILES), path);
    given = given ? given : doc_get(spec_get(spec, SETTING_FILES), other);
    findings_error(spec->findings, CODE_FILE_CONFLICT, given ? given->origin : spec->merged.origin,
                   "%s", message);
    findings_help(spec->findings, "rename or remove one of the two");
}

static void check_parents(const Renderer *renderer, const Doc *files, const char *path) {
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        const DocEntry *file = doc_find(files, (Bytes){path, (size_t)(slash - path)});
        if (file)
            report_clash(renderer, file->key, path,
                         arena_printf(renderer->arena,
                                      "%s is to be a file, but %s needs it as a directory",
                                      file->key, path));
    }
}

static bool check_length(const Renderer *renderer, const char *path) {
    const Spec *spec = renderer->spec;
    bool fits = bytes_of(path).size <= PATH_MAX_BYTES;
    size_t depth = 0;
    for (const char *slash = path; fits && slash; slash = strchr(slash + 1, '/')) {
        fits = strcspn(slash + 1, "/") <= NAME_MAX_BYTES;
        cost_steps(++depth * SYSTEM_CALL_STEPS);
    }
    if (fits)
        return true;
    const Doc *given = doc_get(spec_get(spec, SETTING_FILES), path);
    findings_error(spec->findings, CODE_FILE_CONFLICT, given ? given->origin : spec->merged.origin,
                   "the path '%s' is too long for a file",
                   text_shorten(renderer->arena, path, 100));
    findings_help(spec->findings, "a name takes at most %d bytes, and a whole path %d",
                  NAME_MAX_BYTES, PATH_MAX_BYTES);
    return false;
}

static bool check_sizes(const Renderer *renderer) {
    const Spec *spec = renderer->spec;
    const FileSet *set = &renderer->set;
    size_t count = set->files.count + set->directories.count, size = 0;
    VECTOR_EACH (file, &set->files)
        size += file->content.size;
    if (count > LIMIT_FILES || size > LIMIT_NODE_BYTES) {
        findings_error(
            spec->findings, CODE_TOO_LARGE, spec->merged.origin,
            "these settings make %zu files of %zu KiB in all; the limits are %d files and %zu MiB",
            count, size / 1024, LIMIT_FILES, LIMIT_NODE_BYTES / MIB);
        findings_help(spec->findings, "put large or many files in the image");
        return false;
    }
    bool fit = true;
    VECTOR_EACH (file, &set->files)
        fit &= check_length(renderer, file->path);
    VECTOR_EACH (directory, &set->directories)
        fit &= check_length(renderer, *directory);
    return fit;
}

void render_check_paths(const Renderer *renderer) {
    if (!check_sizes(renderer))
        return;
    Arena *arena = renderer->arena;
    Doc *files = doc_new_map(arena);
    VECTOR_EACH (file, &renderer->set.files) {
        if (doc_get(files, file->path))
            report_clash(renderer, file->path, file->path,
                         arena_printf(arena, "two settings would both write %s", file->path));
        doc_set_bool(files, file->path, true);
    }
    VECTOR_EACH (file, &renderer->set.files)
        check_parents(renderer, files, file->path);
    VECTOR_EACH (directory, &renderer->set.directories)
        check_parents(renderer, files,
                      arena_printf(arena, "%s/", text_without_suffix(arena, *directory, "/")));
}
