/* The serial console. A cloud keeps its output after the instance is terminated, so it is the one
 * place where an operator can still read why a node did not join. Each change is one block of
 * lines. */

#include "console.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "nodeboot/base/clock.h"
#include "nodeboot/daemon/daemon.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/net/loop.h"

/* EC2 keeps the last 64 KiB, so a problem that comes and goes must not push the boot out of it. */
enum { FREE_BLOCKS = 30 };
#define QUIET_USEC (300 * USEC_PER_SEC)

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

void console_update(Console *console, const Doc *status, bool is_ending) {
    SCOPED_ARENA Arena *arena = arena_new();
    Buffer content = {arena};
    DOC_EACH (problem, doc_get(status, "problems"))
        buffer_printf(&content, "%s ", problem_label_of(arena, problem->value));
    bool is_healthy = !content.size && doc_bool(doc_get(status, "ready"), false);
    buffer_add(&content, is_healthy ? "ready" : "");

    uint64_t now = now_monotonic_usec();
    bool is_due = content.size && !text_equal(content.data, console->shown) &&
                  (console->blocks < FREE_BLOCKS || now > console->last_usec + QUIET_USEC);
    if (!console->root || (is_ending ? is_healthy : !is_due) ||
        !write_block(disk_path(arena, console->root, "/dev/console"),
                     block_of(arena, status, is_ending)))
        return;
    snprintf(console->shown, sizeof(console->shown), "%s", buffer_text(&content));
    console->blocks++;
    console->last_usec = now;
}
