/* The parts of the boot as bars, on one scale and within 100 columns. */

#include <sys/param.h>

#include "client.h"
#include "nodeboot/base/clock.h"
#include "nodeboot/net/loop.h"
#include "nodeboot/offline/terminal.h"

enum { BAR_COLUMNS = 48, NAME_COLUMNS = 40 };

typedef struct {
    const char *name;
    int64_t start, end;
} Bar;

typedef VECTOR(Bar) Bars;

static const char *length_of(Arena *arena, int64_t msec) {
    return duration_format(arena, (uint64_t)MAX(msec, 0) * USEC_PER_MSEC);
}

/* The images of one registry differ at their ends. */
static const char *short_name(Arena *arena, const char *name) {
    const char *image = text_after(name, "pull ");
    if (image && strlen(name) > NAME_COLUMNS)
        name = arena_printf(arena, "pull %s", text_base_name(image));
    return strlen(name) > NAME_COLUMNS ? text_shorten(arena, name, NAME_COLUMNS - 3) : name;
}

/* When the node was first Ready. One that has not been gets a last bar, up to now. */
static int64_t end_of_boot(Arena *arena, const Doc *status, Bars *bars, bool *ret_was_ready) {
    int64_t last = 0;
    DOC_EACH (step, doc_get(status, "timeline")) {
        last = doc_int(doc_get(step->value, "sinceBootMs"), 0);
        if ((*ret_was_ready = text_equal(doc_text_at(step->value, "step"), "ready")))
            return last;
    }
    int64_t now = now_since_boot_msec(), end = MAX(last, now);
    VECTOR_PUSH(arena, bars,
                {arena_printf(arena, "still %s", doc_text_at(status, "phase")), last, end});
    return end;
}

/* The node does not wait for a pull, or for what goes on after it is Ready. */
static int64_t time_waited(const Bar *bar, int64_t end) {
    return text_after(bar->name, "pull ") || bar->end > end ? -1 : bar->end - bar->start;
}

/* The scale ends with the boot. What goes on after that is cut off, and ends in an arrow. */
static const char *draw(Arena *arena, const Bar *bar, int64_t start, int64_t end) {
    double columns_per_msec = (double)BAR_COLUMNS / (double)MAX(end - start, 1);
    int first = (int)MIN((double)(bar->start - start) * columns_per_msec, BAR_COLUMNS - 1),
        last = (int)MIN((double)(bar->end - start) * columns_per_msec, BAR_COLUMNS);
    Buffer out = {arena};
    for (int column = 0; column < MAX(last, first + 1); column++)
        buffer_add(&out, column < first ? " " : "█");
    buffer_add(&out, bar->end > end ? ">" : "");
    return buffer_text(&out);
}

void status_print_timeline(Arena *arena, const Doc *status) {
    if (!doc_get(status, "bootSteps")) {
        puts("The daemon is of an older release, which has no times to draw. Restart it.");
        return;
    }
    Bars bars = {0};
    DOC_EACH (step, doc_get(status, "bootSteps"))
        VECTOR_PUSH(arena, &bars,
                    {short_name(arena, doc_text_at(step->value, "step")),
                     doc_int(doc_get(step->value, "startMs"), 0),
                     doc_int(doc_get(step->value, "endMs"), 0)});
    bool was_ready = false;
    int64_t end = end_of_boot(arena, status, &bars, &was_ready);
    if (!bars.count)
        return;

    const Bar *longest = bars.items;
    int64_t start = bars.items[0].start;
    int width = 0;
    VECTOR_EACH (bar, &bars) {
        longest = time_waited(bar, end) > time_waited(longest, end) ? bar : longest;
        width = MAX(width, (int)strlen(bar->name));
    }
    VECTOR_EACH (bar, &bars)
        printf("%-*s %8s %s\n", width, bar->name, length_of(arena, bar->end - bar->start),
               styled(arena, stdout, bar == longest ? STYLE_YELLOW : STYLE_BLUE,
                      draw(arena, bar, start, end)));
    printf("\n%s after %s. The longest wait: %s, %s.\n", was_ready ? "Ready" : "Not Ready",
           length_of(arena, end - start), longest->name,
           length_of(arena, longest->end - longest->start));
}
