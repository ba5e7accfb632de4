/* The ends of logs. A log that cannot be read counts as empty, since the probes find most causes
 * without it. */

#include <fcntl.h>
#include <sys/stat.h>
#include <systemd/sd-journal.h>
#include <time.h>
#include <unistd.h>

#include "nodeboot/disk/disk.h"
#include "nodeboot/host/health.h"

enum { MAX_LINES = 300, TAIL_BYTES = 65536, RECENT_SECONDS = 360 };

static bool add_match(Arena *arena, sd_journal *journal, const char *name, const char *value) {
    return sd_journal_add_match(journal, arena_printf(arena, "%s=%s", name, value), 0) >= 0;
}

static const char *field_of(Arena *arena, sd_journal *journal, const char *name) {
    const void *field;
    size_t size;
    return sd_journal_get_data(journal, name, &field, &size) < 0
               ? NULL
               : arena_copy(arena, field, size) + strlen(name) + 1;
}

/* A line that journald takes after the run has ended has no invocation, so its time decides. */
static bool is_of_run(Arena *arena, sd_journal *journal, const UnitState *run) {
    const char *invocation = field_of(arena, journal, "_SYSTEMD_INVOCATION_ID");
    uint64_t usec;
    return invocation ? text_equal(invocation, run->invocation)
                      : sd_journal_get_monotonic_usec(journal, &usec, NULL) >= 0 &&
                            usec >= run->started_monotonic_usec;
}

void journal_read_back(Unit unit, const UnitState *run,
                       bool (*on_line)(void *owner, const char *line), void *owner) {
    SCOPED_ARENA Arena *arena = arena_new();
    CLEANUP(sd_journal_closep) sd_journal *journal = NULL;
    sd_id128_t boot;
    char boot_text[SD_ID128_STRING_MAX];
    if (sd_id128_get_boot(&boot) < 0 ||
        sd_journal_open(&journal, SD_JOURNAL_LOCAL_ONLY | SD_JOURNAL_SYSTEM) < 0 ||
        !add_match(arena, journal, "_SYSTEMD_UNIT", unit_names[unit]) ||
        !add_match(arena, journal, "_BOOT_ID", sd_id128_to_string(boot, boot_text)))
        return;
    /* If the unit's name is an alias, its lines have another one. */
    if (run && (sd_journal_add_disjunction(journal) < 0 ||
                !add_match(arena, journal, "_SYSTEMD_INVOCATION_ID", run->invocation)))
        return;
    if (sd_journal_seek_tail(journal) < 0)
        return;
    for (int count = 0; count < MAX_LINES && sd_journal_previous(journal) > 0; count++) {
        const char *line =
            !run || is_of_run(arena, journal, run) ? field_of(arena, journal, "MESSAGE") : NULL;
        if (line && on_line(owner, line))
            return;
    }
}

void log_file_read_back(const char *path, bool (*on_line)(void *owner, const char *line),
                        void *owner) {
    SCOPED_ARENA Arena *arena = arena_new();
    Bytes tail = bytes_of("");
    struct stat info;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK | O_NOFOLLOW);
    if (fd < 0)
        return;
    if (fstat(fd, &info) == 0 && S_ISREG(info.st_mode) &&
        info.st_mtime + RECENT_SECONDS > time(NULL) &&
        lseek(fd, info.st_size > TAIL_BYTES ? info.st_size - TAIL_BYTES : 0, SEEK_SET) >= 0)
        disk_read_fd(arena, fd, TAIL_BYTES, &tail);
    close(fd);

    Strings lines = text_split(arena, tail.data, "\n");
    while (lines.count && !on_line(owner, lines.items[--lines.count]))
        ;
}
