/* Drift is a change that someone else has made to one of our files. Before it is undone, their
 * version is copied to /var/lib/nodeboot/undone, so that nobody's work is lost. */

#include "drift.h"

#include "nodeboot/base/limits.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/load/record.h"

enum { MAX_COPIES = 20 };

Bytes drift_read(Arena *arena, const char *root, const char *path) {
    Bytes content = {0};
    Error ignored;
    disk_read(arena, root, path, LIMIT_EXPANDED_BYTES, &content, &ignored);
    return content;
}

/* A version that is kept already is not kept twice. Beyond the limit, the last place is used again.
 */
File drift_copy(Arena *arena, const char *root, const char *path, Bytes theirs) {
    File copy = {.content = theirs, MODE_SECRET};
    for (int number = 1; number <= MAX_COPIES; number++) {
        copy.path = arena_printf(arena, STATE_DIRECTORY "/undone%s.%d", path, number);
        if (!disk_exists(root, copy.path) || disk_has(root, &copy))
            break;
    }
    return copy;
}
