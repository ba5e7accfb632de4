/* The timeline is saved in /run, so that a daemon which is started again does not take its own
 * start for the boot's. */

#include "timeline.h"

#include <stdlib.h>

#include "nodeboot/base/log.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/net/loop.h"

#define PATH_STEPS "/run/nodeboot/timeline.json"
#define PATH_SPANS "/run/nodeboot/boot-steps.json"

int64_t timeline_msec_of(uint64_t realtime_usec) {
    return now_since_boot_msec() - ((int64_t)now_realtime_usec() - (int64_t)realtime_usec) / 1000;
}

static Doc *restore(Arena *arena, const char *path) {
    const char *text = disk_read_text(arena, "", path);
    Doc *saved = text ? json_parse(arena, bytes_of(text)) : NULL;
    return doc_is(saved, DOC_MAP) ? saved : NULL;
}

Timeline timeline_new(Arena *arena, bool restores) {
    Doc *steps = restores ? restore(arena, PATH_STEPS) : NULL,
        *spans = steps ? restore(arena, PATH_SPANS) : NULL;
    return (Timeline){steps ? steps : doc_new_map(arena), spans ? spans : doc_new_map(arena), steps,
                      doc_count(steps), doc_count(spans)};
}

bool timeline_reach(Timeline *timeline, const char *step) {
    if (doc_get(timeline->steps, step))
        return false;
    doc_set_int(timeline->steps, step, now_since_boot_msec());
    return true;
}

bool timeline_has_ended(const Timeline *timeline, const char *span) {
    return doc_get(timeline->spans, span);
}

void timeline_add_span(Timeline *timeline, const char *name, int64_t start_msec, int64_t end_msec) {
    if (timeline_has_ended(timeline, name) || end_msec < start_msec)
        return;
    Doc *span = doc_ensure(timeline->spans, arena_strdup(timeline->spans->arena, name), DOC_MAP);
    doc_set_int(span, "startMs", start_msec);
    doc_set_int(span, "endMs", end_msec);
}

static void save(const char *path, const Doc *map, size_t *saved_count) {
    if (*saved_count == map->count)
        return;
    SCOPED_ARENA Arena *arena = arena_new();
    File file = {path, bytes_of(json_write(arena, map, JSON_ONE_LINE)), MODE_PUBLIC};
    Error error;
    *saved_count = map->count;
    if (disk_write_file("", file, &error) < 0)
        log_warning("%s", error.message);
}

void timeline_save(Timeline *timeline) {
    save(PATH_STEPS, timeline->steps, &timeline->saved_steps);
    save(PATH_SPANS, timeline->spans, &timeline->saved_spans);
}

Doc *timeline_describe_steps(Arena *arena, const Timeline *timeline) {
    Doc *list = doc_new(arena, DOC_LIST, (Origin){0});
    DOC_EACH (step, timeline->steps) {
        Doc *item = doc_new_map(arena);
        doc_set_string(item, "step", step->key);
        doc_set_int(item, "sinceBootMs", doc_int(step->value, 0));
        doc_append(list, item);
    }
    return list;
}

/* What the node waited for until it reached the step. */
static const char *wait_before(const char *step) {
    static const struct {
        const char *step, *wait;
    } waits[] = {{"fetched", "metadata"}, {"configured", "files"}, {"registered", "registration"}};
    ARRAY_EACH (row, waits) {
        if (text_equal(step, row->step))
            return row->wait;
    }
    return step;
}

typedef struct {
    const char *name;
    int64_t start, end;
    size_t position; /* keeps the order of those that start together */
} Interval;

static int compare_starts(const void *first, const void *second) {
    const Interval *a = first, *b = second;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                                : (a->position > b->position) - (a->position < b->position);
}

Doc *timeline_describe_spans(Arena *arena, const Timeline *timeline) {
    VECTOR(Interval) all = {0};
    DOC_EACH (span, timeline->spans)
        VECTOR_PUSH(arena, &all,
                    {span->key, doc_int(doc_get(span->value, "startMs"), 0),
                     doc_int(doc_get(span->value, "endMs"), 0), all.count});
    const Doc *cni_end = doc_at(timeline->spans, "cni.endMs");
    DOC_EACH (step, timeline->steps) {
        /* The wait for the CNI is the first part of that for Ready. */
        bool follows_cni = cni_end && text_equal(step->key, "ready");
        if (step->previous)
            VECTOR_PUSH(arena, &all,
                        {wait_before(step->key),
                         doc_int(follows_cni ? cni_end : step->previous->value, 0),
                         doc_int(step->value, 0), all.count});
    }
    if (all.count)
        qsort(all.items, all.count, sizeof(Interval), compare_starts);

    Doc *list = doc_new(arena, DOC_LIST, (Origin){0});
    VECTOR_EACH (interval, &all) {
        Doc *item = doc_new_map(arena);
        doc_set_string(item, "step", interval->name);
        doc_set_int(item, "startMs", interval->start);
        doc_set_int(item, "endMs", interval->end);
        doc_append(list, item);
    }
    return list;
}
