/* Whether all the files of a set can exist at once. A clash is found here, so that `check` shows it
 * and no write has to stop halfway. */

#include "parts.h"

/* Only a file that the user has named has an origin of its own. */
static void report_clash(const Renderer *renderer, const char *path, const char *other,
                         const char *message) {
    const Spec *spec = renderer->spec;
    const Doc *given = doc_get(spec_get(spec, SETTING_FILES), path);
    given = given ? given : doc_get(spec_get(spec, SETTING_FILES), other);
    findings_error(spec->findings, given ? given->origin : spec->merged.origin, "%s", message);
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

void render_check_paths(const Renderer *renderer) {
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
