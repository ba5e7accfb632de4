/* When each step of this boot was first reached. It is saved in /run, so that a daemon which is
 * started again does not take its own start for the boot's. */

#include "timeline.h"

#include <time.h>

#include "nodeboot/base/log.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"

#define PATH_TIMELINE "/run/nodeboot/timeline.json"

Timeline timeline_new(Arena *arena, bool restores) {
    const char *text = restores ? disk_read_text(arena, "", PATH_TIMELINE) : NULL;
    Doc *saved = text ? json_parse(arena, bytes_of(text)) : NULL;
    return doc_is(saved, DOC_MAP) ? (Timeline){saved, true, saved->count}
                                  : (Timeline){doc_new_map(arena)};
}

bool timeline_reach(Timeline *timeline, const char *step) {
    if (doc_get(timeline->steps, step))
        return false;
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    doc_set_int(timeline->steps, step, now.tv_sec * 1000 + now.tv_nsec / 1000000);
    return true;
}

void timeline_save(Timeline *timeline) {
    if (timeline->saved_count == timeline->steps->count)
        return;
    SCOPED_ARENA Arena *arena = arena_new();
    File file = {PATH_TIMELINE, bytes_of(json_write(arena, timeline->steps, JSON_ONE_LINE)),
                 MODE_PUBLIC};
    Error error;
    timeline->saved_count = timeline->steps->count;
    if (disk_write_file("", file, &error) < 0)
        log_warning("%s", error.message);
}
