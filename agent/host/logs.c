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

static void read_matching(const char *const *matches,
                          bool (*on_line)(void *owner, const char *line), void *owner) {
    SCOPED_ARENA Arena *arena = arena_new();
    CLEANUP(sd_journal_closep) sd_journal *journal = NULL;
    if (sd_journal_open(&journal, SD_JOURNAL_LOCAL_ONLY | SD_JOURNAL_SYSTEM) < 0)
        return;
    for (; *matches; matches++) {
        if (sd_journal_add_match(journal, *matches, 0) < 0)
            return;
    }
    if (sd_journal_seek_tail(journal) < 0)
        return;
    for (int count = 0; count < MAX_LINES && sd_journal_previous(journal) > 0; count++) {
        const void *field;
        size_t size;
        if (sd_journal_get_data(journal, "MESSAGE", &field, &size) >= 0 &&
            on_line(owner, arena_copy(arena, field, size) + strlen("MESSAGE=")))
            return;
    }
}

void journal_read_back(const char *invocation, bool (*on_line)(void *owner, const char *line),
                       void *owner) {
    SCOPED_ARENA Arena *arena = arena_new();
    read_matching(STRINGS(arena_printf(arena, "_SYSTEMD_INVOCATION_ID=%s", invocation)), on_line,
                  owner);
}

void journal_read_unit_back(const char *unit, bool (*on_line)(void *owner, const char *line),
                            void *owner) {
    SCOPED_ARENA Arena *arena = arena_new();
    sd_id128_t boot;
    if (sd_id128_get_boot(&boot) >= 0)
        read_matching(STRINGS(arena_printf(arena, "_SYSTEMD_UNIT=%s", unit),
                              arena_printf(arena, "_BOOT_ID=" SD_ID128_FORMAT_STR,
                                           SD_ID128_FORMAT_VAL(boot))),
                      on_line, owner);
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
