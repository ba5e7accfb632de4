/* The reconciler keeps our files as they are declared, once the scripts have ended.
 *
 * inotify starts a check of all the files. A file that differs is put back, unless its mode is
 * EnsureExists. If someone changes one file again and again, the reconciler backs off from that
 * file and reports it, so that two programs do not fight for ever.
 *
 * A program reads its files when it starts, so it only needs a restart if it started while a file
 * was wrong. Those times are compared on the monotonic clock, since the wall clock can step. */

#include "reconciler.h"

#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "nodeboot/base/clock.h"
#include "nodeboot/base/log.h"
#include "nodeboot/daemon/daemon.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/host/watch.h"

/* An editor's save is several steps, and the file is missing between two of them. */
#define SETTLE_USEC (200 * USEC_PER_MSEC)
#define BACK_OFF_USEC (600 * USEC_PER_SEC)
enum { UNDOS_BEFORE_BACKING_OFF = 3 };

typedef enum { DRIFT_NONE, DRIFT_KEPT, DRIFT_UNDONE, DRIFT_RESTORED, DRIFT_CONTESTED } DriftState;

static const char *const state_names[] = {[DRIFT_KEPT] = "kept",
                                          [DRIFT_UNDONE] = "undone",
                                          [DRIFT_RESTORED] = "restored",
                                          [DRIFT_CONTESTED] = "contested"};

static const Action restart_actions[PROGRAM_COUNT] = {
    [UNIT_CONTAINERD] = ACTION_RESTART_CONTAINERD, [UNIT_KUBELET] = ACTION_RESTART_KUBELET};

typedef struct {
    const char *path;
    DriftState state;
    char kept_as[512];
    bool keeps_edits;
    unsigned undos, recent_undos;
    uint64_t since_usec, last_undo_usec;
    uint64_t changed_usec;     /* the file's own time, for the version that was last seen */
    uint64_t wrong_since_usec; /* by the monotonic clock; 0 while the file is right */
} Tracked;

struct Reconciler {
    Loop *loop;
    Arena *arena;
    Callback *changed;
    void *owner;
    ReconcilerReport report;
    Arena *report_arena;

    const Config *config;
    bool watches;
    VECTOR(Tracked) files; /* only those that have ever differed */
    Arena *watch_arena;
    Timer *check;
    uint64_t noticed_usec; /* the first event since the last check, or 0 */
    unsigned failures;
    /* When a file of each program's was last wrong. All zeros once that has been dealt with. */
    struct {
        uint64_t from_usec, until_usec;
    } wrong[PROGRAM_COUNT];
};

static Tracked *find(Reconciler *reconciler, const char *path, bool adds) {
    VECTOR_EACH (file, &reconciler->files) {
        if (text_equal(file->path, path))
            return file;
    }
    if (!adds)
        return NULL;
    VECTOR_PUSH(reconciler->arena, &reconciler->files, {arena_strdup(reconciler->arena, path)});
    return &reconciler->files.items[reconciler->files.count - 1];
}

static void set_state(Tracked *tracked, DriftState state) {
    if (tracked->state != state)
        tracked->since_usec = now_realtime_usec();
    tracked->state = state;
}

static void note_undone(Tracked *tracked, const char *kept_as) {
    uint64_t now = now_monotonic_usec();
    tracked->state = kept_as ? DRIFT_UNDONE : DRIFT_RESTORED;
    tracked->since_usec = now_realtime_usec();
    tracked->recent_undos =
        now > tracked->last_undo_usec + BACK_OFF_USEC ? 1 : tracked->recent_undos + 1;
    tracked->last_undo_usec = now;
    tracked->wrong_since_usec = 0;
    tracked->undos++;
    if (!kept_as) {
        log_warning("%s was missing, and is written again", tracked->path);
        return;
    }
    snprintf(tracked->kept_as, sizeof(tracked->kept_as), "%s", kept_as);
    log_warning("a change to %s is undone, and that version kept as %s; " HOW_TO_MAKE_AN_EDIT_LAST,
                tracked->path, kept_as);
}

/* The change may be older than its event, if the daemon was stopped or busy. The file's own time
 * tells its age, unless a step of the clock has put that time in the future. */
static void note_change(const Reconciler *reconciler, Arena *arena, Tracked *tracked) {
    struct stat info;
    uint64_t now = now_monotonic_usec(), wall_now = now_realtime_usec(), changed_usec = 0;
    if (lstat(disk_path(arena, reconciler->config->root, tracked->path), &info) == 0)
        changed_usec =
            (uint64_t)info.st_ctim.tv_sec * USEC_PER_SEC + (uint64_t)info.st_ctim.tv_nsec / 1000;
    uint64_t age_usec = changed_usec && changed_usec < wall_now ? wall_now - changed_usec : 0;
    age_usec = MAX(age_usec, now - reconciler->noticed_usec + SETTLE_USEC);
    if (!tracked->wrong_since_usec)
        tracked->wrong_since_usec = age_usec < now ? now - age_usec : 1;

    /* The back-off lasts until the file has been left alone for a while. */
    if (tracked->state == DRIFT_CONTESTED && changed_usec != tracked->changed_usec)
        tracked->last_undo_usec = now;
    tracked->changed_usec = changed_usec;
}

static void note_effect(Reconciler *reconciler, unsigned actions, uint64_t from_usec) {
    reconciler->report.actions |= actions & ACTION_RELOAD_SYSTEMD;
    for (Unit unit = 0; unit < PROGRAM_COUNT; unit++) {
        if (!(actions & restart_actions[unit]))
            continue;
        if (!reconciler->wrong[unit].from_usec || from_usec < reconciler->wrong[unit].from_usec)
            reconciler->wrong[unit].from_usec = from_usec;
        reconciler->wrong[unit].until_usec = now_monotonic_usec();
    }
}

/* A unit's state can arrive after the undo, so this runs at every update. */
static void restart_if_misled(Reconciler *reconciler, Unit unit, const UnitState *state) {
    uint64_t started_usec = state->started_monotonic_usec;
    if (!reconciler->wrong[unit].from_usec || !state->pid ||
        started_usec < reconciler->wrong[unit].from_usec)
        return;
    if (started_usec <= reconciler->wrong[unit].until_usec) {
        reconciler->report.actions |= restart_actions[unit];
        reconciler->changed(reconciler->owner);
    }
    reconciler->wrong[unit].from_usec = 0;
}

static int undo(Reconciler *reconciler, Tracked *tracked, const File *file, Bytes theirs,
                Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    const char *root = reconciler->config->root;
    FileSet set = {0};
    if (theirs.data)
        VECTOR_PUSH(arena, &set.files, drift_copy(arena, root, file->path, theirs));
    VECTOR_PUSH(arena, &set.files, *file);
    int result = disk_write(root, &set, error);
    if (result < 0)
        return result;
    if (!theirs.data || !render_means_the_same(arena, file, theirs))
        note_effect(reconciler, file->actions, tracked->wrong_since_usec);
    note_undone(tracked, theirs.data ? set.files.items[0].path : NULL);
    return !theirs.data;
}

/* Returns 1 if the file was missing, and has been written again. */
static int check_file(Reconciler *reconciler, const File *file, Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    const char *root = reconciler->config->root;
    bool is_intact = disk_has(root, file);
    Tracked *tracked = find(reconciler, file->path, !is_intact);
    if (is_intact && tracked) {
        tracked->wrong_since_usec = 0;
        if (tracked->state == DRIFT_KEPT || tracked->state == DRIFT_CONTESTED)
            set_state(tracked, tracked->undos ? DRIFT_UNDONE : DRIFT_NONE);
    }
    if (is_intact)
        return 0;

    Bytes theirs = drift_read(arena, root, file->path);
    note_change(reconciler, arena, tracked);
    tracked->keeps_edits = file->keeps_edits;
    if (file->keeps_edits && theirs.data) {
        if (tracked->state != DRIFT_KEPT)
            log_info("%s has been changed, and stays so, since its mode is " MODE_ENSURE_EXISTS,
                     file->path);
        set_state(tracked, DRIFT_KEPT);
    } else if (tracked->recent_undos >= UNDOS_BEFORE_BACKING_OFF &&
               now_monotonic_usec() < tracked->last_undo_usec + BACK_OFF_USEC) {
        set_state(tracked, DRIFT_CONTESTED);
    } else {
        return undo(reconciler, tracked, file, theirs, error);
    }
    return 0;
}

static void on_event(void *object) {
    Reconciler *reconciler = object;
    if (reconciler->noticed_usec)
        return;
    reconciler->noticed_usec = now_monotonic_usec();
    timer_start(reconciler->check, SETTLE_USEC);
}

/* Anew each time, since a directory may have been replaced, or mounted over. */
static int watch_again(Reconciler *reconciler, Error *error) {
    const Config *config = reconciler->config;
    Arena *arena = arena_new();
    Strings paths = {0};
    /* Copies, since the watch outlasts its config, which may be large. */
    VECTOR_EACH (file, &config->record.files)
        VECTOR_PUSH(arena, &paths, arena_strdup(arena, file->path));
    int result = watch_files(loop_event(reconciler->loop), arena, arena_strdup(arena, config->root),
                             &paths, on_event, reconciler, error);
    arena_free(reconciler->watch_arena);
    reconciler->watch_arena = arena;
    return result;
}

static void describe_file(Doc *drift, const Tracked *file) {
    Doc *item = doc_ensure(drift, file->path, DOC_MAP);
    doc_set_string(item, "state", state_names[file->state]);
    doc_set_string(item, "mode", file->keeps_edits ? MODE_ENSURE_EXISTS : MODE_RECONCILE);
    doc_set_string(item, "since", timestamp_format(drift->arena, file->since_usec));
    doc_set_int(item, "undone", file->undos);
    doc_set_string(item, "keptAs",
                   *file->kept_as ? arena_strdup(drift->arena, file->kept_as) : NULL);
}

static void report(Reconciler *reconciler, const Error *failure) {
    arena_free(reconciler->report_arena);
    Arena *arena = reconciler->report_arena = arena_new();
    Doc *drift = doc_new_map(arena);
    const Problem *contest = NULL;
    VECTOR_EACH (file, &reconciler->files) {
        if (file->state != DRIFT_NONE)
            describe_file(drift, file);
        if (!contest && file->state == DRIFT_CONTESTED)
            contest = problem_new(arena, PROBLEM_FILE_CONTESTED,
                                  "something keeps changing %s; after undoing that %d times, "
                                  "nodeboot leaves it alone",
                                  file->path, UNDOS_BEFORE_BACKING_OFF);
    }
    reconciler->report.drift = drift;
    problem_slot_set(&reconciler->report.contest_problem, contest);
    problem_slot_set(&reconciler->report.write_problem,
                     failure ? &(Problem){PROBLEM_WRITE_FAILED, failure->message} : NULL);
    reconciler->failures = failure ? reconciler->failures + 1 : 0;
    if (failure || contest)
        timer_start(reconciler->check,
                    failure ? backoff_usec(reconciler->failures, USEC_PER_SEC, 30 * USEC_PER_SEC)
                            : BACK_OFF_USEC);
    reconciler->changed(reconciler->owner);
}

static void check(void *object) {
    Reconciler *reconciler = object;
    const Config *config = reconciler->config;
    Error error;
    if (!reconciler->noticed_usec)
        reconciler->noticed_usec = now_monotonic_usec();
    bool has_failed = watch_again(reconciler, &error) < 0, has_restored = false;
    /* The record lists the plan's files in the plan's order. */
    for (size_t i = 0; i < config->record.files.count; i++) {
        File file = render_edited_file(config->plan->files.files.items[i],
                                       written_content(&config->record.files.items[i]));
        int result = check_file(reconciler, &file, &error);
        has_failed |= result < 0;
        has_restored |= result > 0;
    }
    reconciler->noticed_usec = 0;
    report(reconciler, has_failed ? &error : NULL);
    if (has_restored) /* Its directory may be new, and so not be watched yet. */
        on_event(reconciler);
}

void reconciler_look(Reconciler *reconciler) {
    if (reconciler->watches)
        on_event(reconciler);
}

/* Writing a config has put every file right, so the fight over any of them starts anew. */
static void take_new_config(Reconciler *reconciler, const UndoneEdits *undone) {
    VECTOR_EACH (file, &reconciler->files) {
        file->recent_undos = 0;
        file->wrong_since_usec = 0;
        if (!record_find(&reconciler->config->record, file->path))
            file->state = DRIFT_NONE;
        else if (file->state == DRIFT_CONTESTED)
            file->state = DRIFT_UNDONE;
    }
    VECTOR_EACH (edit, undone)
        note_undone(find(reconciler, edit->path, true), edit->kept_as);
    report(reconciler, NULL);
}

void reconciler_update(Reconciler *reconciler, ReconcilerInput input) {
    bool is_new_config = config_replace(&reconciler->config, input.config);
    if (is_new_config)
        take_new_config(reconciler, input.undone);
    if (is_new_config || input.watches != reconciler->watches) {
        reconciler->watches = input.watches;
        reconciler_look(reconciler);
    }
    if (!input.watches) {
        reconciler->watch_arena = arena_free(reconciler->watch_arena);
        timer_stop(reconciler->check);
        reconciler->noticed_usec = 0;
    }
    for (Unit unit = 0; unit < PROGRAM_COUNT; unit++)
        restart_if_misled(reconciler, unit, &input.units[unit]);
}

ReconcilerReport reconciler_take_report(Reconciler *reconciler) {
    ReconcilerReport result = reconciler->report;
    reconciler->report.actions = 0;
    return result;
}

static void release(void *object) {
    Reconciler *reconciler = object;
    arena_free(reconciler->watch_arena);
    arena_free(reconciler->report_arena);
    config_replace(&reconciler->config, NULL);
}

Reconciler *reconciler_new(Loop *loop, Arena *arena, Callback *changed, void *owner) {
    Reconciler *reconciler = ARENA_NEW(arena, Reconciler);
    *reconciler = (Reconciler){.loop = loop,
                               .arena = arena,
                               .changed = changed,
                               .owner = owner,
                               .report.drift = doc_new_map(arena),
                               .check = timer_new(loop, arena, check, reconciler)};
    arena_defer(arena, release, reconciler);
    return reconciler;
}
