/* The serial console. A cloud keeps its output after the instance is terminated, so it is the one
 * place where an operator can still read why a node did not join. Each change is one block of
 * lines. Users grep for them and cli/console_log.c reads them, so their form does not change. */

#include "console.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "nodeboot/base/clock.h"
#include "nodeboot/daemon/daemon.h"
#include "nodeboot/disk/disk.h"

/* EC2 keeps the last 64 KiB, so a problem that comes and goes must not push the boot out of it. */
enum { FREE_BLOCKS = 30 };
#define QUIET_USEC (300 * USEC_PER_SEC)

struct Console {
    const char *root;
    char shown[512]; /* names what the console last showed */
    unsigned blocks;
    uint64_t last_usec;
    /* The last block is what an operator reads, so one that has to wait is not dropped. */
    Timer *later;
    Arena *held_arena;
    const char *held_content;
    Bytes held_block;
};

static Bytes block_of(Arena *arena, const Doc *status, bool is_ending) {
    const char *name = doc_text_at(status, "node.name");
    Buffer out = {arena};
    buffer_printf(&out, "\nnodeboot: == %s is %s (%s, %s%s)\n", *name ? name : "this node",
                  doc_bool(doc_get(status, "ready"), false) ? "Ready" : "NOT READY",
                  doc_text_at(status, "phase"), timestamp_format(arena, now_realtime_usec()),
                  is_ending ? ", at shutdown" : "");
    DOC_EACH (problem, doc_get(status, "problems"))
        buffer_printf(
            &out, "nodeboot: problem:  %s\nnodeboot: evidence: %s\nnodeboot: remedy:   %s\n",
            problem_label_of(arena, problem->value), doc_text_at(problem->value, "evidence"),
            doc_text_at(problem->value, "remedy"));
    if (is_ending && !doc_count(doc_get(status, "problems")))
        buffer_printf(&out, "nodeboot: %s\n", doc_text_at(status, "summary"));
    return buffer_bytes(&out);
}

/* Opened anew each time, since getty hangs up on earlier users. It never blocks the loop. */
static bool write_block(const char *path, Bytes block) {
    int fd = open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    bool is_written = fd >= 0 && write(fd, block.data, block.size) > 0;
    if (fd >= 0)
        close(fd);
    return is_written;
}

static void drop_held(void *object) {
    Console *console = object;
    console->held_arena = arena_free(console->held_arena);
}

static void write_held(void *object) {
    Console *console = object;
    if (write_block(disk_path(console->held_arena, console->root, "/dev/console"),
                    console->held_block)) {
        snprintf(console->shown, sizeof(console->shown), "%s", console->held_content);
        console->blocks++;
        console->last_usec = now_monotonic_usec();
    }
    drop_held(console);
}

void console_update(Console *console, const Doc *status, bool is_ending) {
    if (!console->root)
        return;
    drop_held(console);
    timer_stop(console->later);
    Arena *arena = console->held_arena = arena_new();
    Buffer content = {arena};
    DOC_EACH (problem, doc_get(status, "problems"))
        buffer_printf(&content, "%s ", problem_label_of(arena, problem->value));
    buffer_add(&content, doc_bool(doc_get(status, "ready"), false) ? "ready" : "");
    console->held_content = buffer_text(&content);
    bool is_news = content.size && !text_equal(content.data, console->shown);
    if (!is_news && (!is_ending || text_equal(console->held_content, "ready"))) {
        drop_held(console);
        return;
    }

    console->held_block = block_of(arena, status, is_ending);
    uint64_t now = now_monotonic_usec(), quiet_until_usec = console->last_usec + QUIET_USEC;
    if (is_ending || console->blocks < FREE_BLOCKS || now >= quiet_until_usec)
        write_held(console);
    else
        timer_start(console->later, quiet_until_usec - now);
}

Console *console_new(Loop *loop, Arena *arena, const char *root) {
    Console *console = ARENA_NEW(arena, Console);
    *console = (Console){.root = root, .later = timer_new(loop, arena, write_held, console)};
    arena_defer(arena, drop_held, console);
    return console;
}
