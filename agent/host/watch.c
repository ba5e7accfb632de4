#include "nodeboot/host/watch.h"

#include <errno.h>
#include <systemd/sd-event.h>

#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/doc.h"

#define ENTRY_EVENTS (IN_MOVED_FROM | IN_MOVED_TO | IN_DELETE | IN_CREATE)
#define CONTENT_EVENTS (IN_CLOSE_WRITE | IN_ATTRIB)

/* The entries of one directory that are, or lead to, a watched file. */
typedef struct {
    const Doc *names;
    void (*changed)(void *owner);
    void *owner;
} Directory;

static int on_event(UNUSED sd_event_source *source, const struct inotify_event *event,
                    void *object) {
    const Directory *directory = object;
    /* An overflow and an unmount have no name. */
    if (event->len ? doc_get(directory->names, event->name) != NULL : !(event->mask & IN_ATTRIB))
        directory->changed(directory->owner);
    return 0;
}

static void release(void *source) {
    sd_event_source_disable_unref(source);
}

/* directory -> name -> whether that is one of the files, and not a directory above one */
static Doc *directories_of(Arena *arena, const Strings *paths) {
    Doc *directories = doc_new_map(arena);
    VECTOR_EACH (path, paths) {
        for (const char *slash = *path; slash; slash = strchr(slash + 1, '/')) {
            Doc *names = doc_ensure(directories,
                                    arena_copy(arena, *path, (size_t)(slash + 1 - *path)), DOC_MAP);
            doc_set_bool(names, arena_copy(arena, slash + 1, strcspn(slash + 1, "/")),
                         !strchr(slash + 1, '/'));
        }
    }
    return directories;
}

int watch_files(sd_event *event, Arena *arena, const char *root, const Strings *paths,
                void (*changed)(void *owner), void *owner, Error *error) {
    DOC_EACH (entry, directories_of(arena, paths)) {
        uint32_t events = ENTRY_EVENTS;
        DOC_EACH (name, entry->value)
            events |= name->value->boolean ? CONTENT_EVENTS : 0;
        Directory *directory = ARENA_NEW(arena, Directory);
        *directory = (Directory){entry->value, changed, owner};
        sd_event_source *source = NULL;
        int result = sd_event_add_inotify(event, &source, disk_path(arena, root, entry->key),
                                          events, on_event, directory);
        if (result < 0 && result != -ENOENT && result != -ENOTDIR)
            return error_set(error, result, "cannot watch %s", entry->key);
        arena_defer(arena, release, source);
    }
    return 0;
}

int watch_opening(sd_event *event, Arena *arena, const char *path, void (*opened)(void *owner),
                  void *owner, Error *error) {
    Directory *file = ARENA_NEW(arena, Directory);
    *file = (Directory){NULL, opened, owner};
    sd_event_source *source = NULL;
    int result = sd_event_add_inotify(event, &source, path, IN_OPEN, on_event, file);
    if (result < 0)
        return error_set(error, result, "cannot watch %s", path);
    arena_defer(arena, release, source);
    return 0;
}
