#include "image_files.h"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include "nodeboot/disk/disk.h"

/* In the order of systemd.unit(5), less those in /run, which a boot empties. */
static const char *const unit_directories[] = {
    "/etc/systemd/system.control",   "/etc/systemd/system",     "/etc/systemd/system.attached",
    "/usr/local/lib/systemd/system", "/usr/lib/systemd/system", "/lib/systemd/system"};

static const char *resolve(const Image *image, const char *path) {
    return disk_resolve(image->arena, image->root, path);
}

/* All zero if there is no such file. */
static struct stat target_of(const Image *image, const char *path) {
    struct stat info;
    path = resolve(image, path);
    return path && lstat(disk_path(image->arena, image->root, path), &info) == 0 ? info
                                                                                 : (struct stat){0};
}

static mode_t entry_mode(const Image *image, const char *path) {
    struct stat info;
    const char *directory = resolve(image, disk_directory_of(image->arena, path));
    if (!directory)
        return 0;
    path = arena_printf(image->arena, "%s%s/%s", image->root, directory, text_base_name(path));
    return lstat(path, &info) == 0 ? info.st_mode : 0;
}

bool image_has_entry(const Image *image, const char *path) {
    return entry_mode(image, path) != 0;
}

bool image_has_link(const Image *image, const char *path) {
    return S_ISLNK(entry_mode(image, path));
}

const char *image_text(const Image *image, const char *path) {
    path = resolve(image, path);
    return path ? disk_read_text(image->arena, image->root, path) : NULL;
}

Strings image_list(const Image *image, const char *directory, const char *pattern) {
    Arena *arena = image->arena;
    Strings paths = {0};
    const char *resolved = resolve(image, directory);
    DIR *stream = resolved ? opendir(disk_path(arena, image->root, resolved)) : NULL;
    if (!stream)
        return paths;
    for (const struct dirent *entry; (entry = readdir(stream));) {
        if (fnmatch(pattern, entry->d_name, FNM_PERIOD) == 0)
            VECTOR_PUSH(arena, &paths, arena_printf(arena, "%s/%s", directory, entry->d_name));
    }
    closedir(stream);
    strings_sort(&paths);
    return paths;
}

const char *image_file_fault(const Image *image, const char *path) {
    struct stat info = target_of(image, path);
    if (!info.st_mode)
        return image_has_entry(image, path) ? "is a broken link" : "is missing";
    if (!S_ISREG(info.st_mode))
        return "is not a regular file";
    return info.st_size ? NULL : "is empty";
}

/* Root can run a file that has any of these bits. */
static bool is_executable(const Image *image, const char *path) {
    mode_t mode = target_of(image, path).st_mode;
    return S_ISREG(mode) && (mode & (S_IXUSR | S_IXGRP | S_IXOTH));
}

const char *image_program_fault(const Image *image, const char *path) {
    const char *fault = image_file_fault(image, path);
    return fault || is_executable(image, path) ? fault : "is not executable";
}

/* Like systemd's find_executable(), this goes on past an entry that cannot be executed. */
const char *image_program_path(const Image *image, const char *name) {
    static const char *const directories[] = {"/usr/local/sbin/", "/usr/local/bin/", "/usr/sbin/",
                                              "/usr/bin/"};
    const char *first = NULL;
    ARRAY_EACH (directory, directories) {
        const char *path = arena_printf(image->arena, "%s%s", *directory, name);
        if (is_executable(image, path))
            return path;
        if (!first && image_has_entry(image, path))
            first = path;
    }
    return first;
}

const char *image_unit_path(const Image *image, const char *name) {
    ARRAY_EACH (directory, unit_directories) {
        const char *path = arena_printf(image->arena, "%s/%s", *directory, name);
        if (image_has_entry(image, path))
            return path;
    }
    return NULL;
}

/* An empty file masks as well as a link to /dev/null does: systemd.unit(5). */
bool image_is_masked(const Image *image, const char *path) {
    struct stat info = target_of(image, path);
    return text_equal(resolve(image, path), "/dev/null") ||
           (S_ISREG(info.st_mode) && !info.st_size);
}

static bool file_wants(const Image *image, const char *path, const char *unit) {
    Arena *arena = image->arena;
    const char *text = image_text(image, path);
    if (!text || !strstr(text, unit))
        return false;
    Strings lines = text_split(arena, text_replace(arena, text, "\\\n", " "), "\n");
    VECTOR_EACH (line, &lines) {
        Strings words = text_split(arena, *line, "= \t");
        if (strings_contain(&words, unit) &&
            TEXT_IN(words.items[0], "Wants", "Requires", "BindsTo", "Upholds"))
            return true;
    }
    return false;
}

/* `path` is an entry of a unit directory: a unit, its drop-ins, or its directory of links. */
static const char *wanted_through(const Image *image, const char *path, const char *unit) {
    const char *suffix = strrchr(text_base_name(path), '.');
    if (TEXT_IN(suffix, ".wants", ".requires", ".upholds")) {
        /* A link to /dev/null turns off the link of that name in later directories. */
        const char *link =
            image_unit_path(image, arena_printf(image->arena, "%s/%s", text_base_name(path), unit));
        return link && !text_equal(resolve(image, link), "/dev/null") ? link : NULL;
    }
    Strings files = image_list(image, path, "*.conf");
    VECTOR_PUSH(image->arena, &files, path);
    VECTOR_EACH (file, &files) {
        if (file_wants(image, *file, unit))
            return *file;
    }
    return NULL;
}

const char *image_unit_wanted_by(const Image *image, const char *unit) {
    ARRAY_EACH (directory, unit_directories) {
        Strings paths = image_list(image, *directory, "*.*");
        VECTOR_EACH (path, &paths) {
            /* nodeadm-run requires nodeadm-config, which only matters if it is started itself. */
            const char *found = text_equal(text_base_name(*path), "nodeadm-run.service")
                                    ? NULL
                                    : wanted_through(image, *path, unit);
            if (found)
                return found;
        }
    }
    return NULL;
}
