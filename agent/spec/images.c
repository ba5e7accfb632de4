#include "nodeboot/spec/images.h"

#include <fnmatch.h>
#include <regex.h>

enum { NAME_MAX_BYTES = 512 };

#define HOST "([A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?|\\[[0-9A-Fa-f:]+])(:[0-9]+)?"
#define PART "[a-z0-9]+(([.]|__?|-+)[a-z0-9]+)*"
#define TAG ":[A-Za-z0-9_][A-Za-z0-9_.-]*"
#define DIGEST "@sha(256|384|512):[0-9a-f]+"

bool image_name_is_valid(const char *name) {
    regex_t form;
    if (strlen(name) > NAME_MAX_BYTES ||
        regcomp(&form, "^(" HOST "/)?" PART "(/" PART ")*(" TAG ")?(" DIGEST ")?$",
                REG_EXTENDED | REG_NOSUB))
        return false;
    bool is_valid = regexec(&form, name, 0, NULL, 0) == 0;
    regfree(&form);
    return is_valid;
}

const char *image_repository(Arena *arena, const char *name) {
    const char *first;
    text_cut(arena, name, '@', &name);
    const char *tag = strchr(text_base_name(name), ':');
    name = tag ? text_without_suffix(arena, name, tag) : name;
    const char *path = text_cut(arena, name, '/', &first);
    bool has_host = path && (strpbrk(first, ".:") || text_equal(first, "localhost"));
    if (has_host && !TEXT_IN(first, "docker.io", "index.docker.io"))
        return name;
    path = has_host ? path : name;
    return arena_printf(arena, "docker.io/%s%s", strchr(path, '/') ? "" : "library/", path);
}

typedef struct {
    const char *host, *port, *path;
} Parts;

/* The host gets slashes for its dots, which keeps each of fnmatch's stars within one label. */
static Parts parts_of(Arena *arena, const char *name) {
    Parts parts;
    const char *scheme_end = strstr(name, "://");
    const char *path = text_cut(arena, scheme_end ? scheme_end + 3 : name, '/', &parts.host);
    parts.path = path ? path : "";
    parts.port = text_cut(arena, parts.host, ':', &parts.host);
    parts.host = text_replace(arena, parts.host, ".", "/");
    return parts;
}

bool image_matches(Arena *arena, const char *pattern, const char *repository) {
    Parts wanted = parts_of(arena, pattern), given = parts_of(arena, repository);
    return fnmatch(wanted.host, given.host, FNM_PATHNAME) == 0 &&
           text_equal(wanted.port, given.port) && text_after(given.path, wanted.path);
}
