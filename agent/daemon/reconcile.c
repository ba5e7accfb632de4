/* Keeps our files as they are declared, once the scripts have ended. */

#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "nodeboot/base/clock.h"
#include "nodeboot/base/log.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/host/watch.h"
#include "state.h"

/* An editor's save is several steps, and the file is missing between two of them. */
#define SETTLE_USEC (200 * USEC_PER_MSEC)
#define TRUCE_USEC (600 * USEC_PER_SEC)
enum { UNDOS_BEFORE_A_TRUCE = 3 };

typedef struct {
    const char *path;
    const char *state; /* NULL while nothing has happened to it */
    char kept_as[512];
    bool keeps_edits;
    unsigned undos, recent_undos;
    uint64_t since_usec, last_undo_usec;
    uint64_t changed_usec; /* of the version that was last seen */
} Tracked;

struct Reconciler {
    Daemon *daemon;
    VECTOR(Tracked) files; /* only those that have ever differed */
    Arena *watches;
    Timer *check;
    uint64_t noticed_usec; /* the first event since the last check, or 0 */
    unsigned failures;
};

static Tracked *find(Reconciler *reconciler, const char *path, bool adds) {
    VECTOR_EACH (file, &reconciler->files) {
        if (text_equal(file->path, path))
            return file;
    }
    if (!adds)
        return NULL;
    VECTOR_PUSH(reconciler->daemon->arena, &reconciler->files,
                {arena_strdup(reconciler->daemon->arena, path)});
    return &reconciler->files.items[reconciler->files.count - 1];
}

static void note_undone(Tracked *tracked, const char *kept_as) {
    uint64_t now = now_monotonic_usec();
    tracked->state = kept_as ? "undone" : "restored";
    tracked->since_usec = now_realtime_usec();
    tracked->recent_undos =
        now > tracked->last_undo_usec + TRUCE_USEC ? 1 : tracked->recent_undos + 1;
    tracked->last_undo_usec = now;
    tracked->undos++;
    if (!kept_as) {
        log_warning("%s was missing, and is written again", tracked->path);
        return;
    }
    snprintf(tracked->kept_as, sizeof(tracked->kept_as), "%s", kept_as);
    log_warning("a change to %s is undone, and that version kept as %s; " HOW_TO_MAKE_AN_EDIT_LAST,
                tracked->path, kept_as);
}

static uint64_t changed_usec(Arena *arena, const char *root, const char *path) {
    struct stat info;
    return lstat(disk_path(arena, root, path), &info) < 0
               ? 0
               : (uint64_t)info.st_ctim.tv_sec * USEC_PER_SEC +
                     (uint64_t)info.st_ctim.tv_nsec / 1000;
}

static int undo(Reconciler *reconciler, Tracked *tracked, const File *file, Bytes theirs,
                Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    Daemon *daemon = reconciler->daemon;
    const char *root = daemon->options.root;
    FileSet set = {0};
    if (theirs.data)
        VECTOR_PUSH(arena, &set.files, drift_copy(arena, root, file->path, theirs));
    VECTOR_PUSH(arena, &set.files, *file);
    int result = disk_write(root, &set, error);
    if (result < 0)
        return result;
    note_undone(tracked, theirs.data ? set.files.items[0].path : NULL);

    uint64_t from_usec = MIN(tracked->changed_usec ? tracked->changed_usec : UINT64_MAX,
                             reconciler->noticed_usec - SETTLE_USEC);
    if (daemon->manages_units && !(theirs.data && render_means_the_same(arena, file, theirs)))
        supervisor_undo_effect(daemon->supervisor, file->actions, from_usec);
    return 0;
}

static void set_state(Tracked *tracked, const char *state) {
    if (!text_equal(tracked->state, state))
        tracked->since_usec = now_realtime_usec();
    tracked->state = state;
}

static bool is_contested(const Tracked *tracked) {
    return text_equal(tracked->state, "contested");
}

static int check_file(Reconciler *reconciler, const File *file, Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    const char *root = reconciler->daemon->options.root;
    bool is_intact = disk_has(root, file);
    Tracked *tracked = find(reconciler, file->path, !is_intact);
    if (is_intact && tracked && (text_equal(tracked->state, "kept") || is_contested(tracked)))
        set_state(tracked, tracked->undos ? "undone" : NULL);
    if (is_intact)
        return 0;

    Bytes theirs = drift_read(arena, root, file->path);
    uint64_t changed = changed_usec(arena, root, file->path);
    /* A truce lasts until the file has been left alone for a while. */
    if (is_contested(tracked) && changed != tracked->changed_usec)
        tracked->last_undo_usec = now_monotonic_usec();
    tracked->changed_usec = changed;
    tracked->keeps_edits = file->keeps_edits;

    if (file->keeps_edits && theirs.data) {
        if (!text_equal(tracked->state, "kept"))
            log_info("%s has been changed, and stays so, since its mode is " MODE_ENSURE_EXISTS,
                     file->path);
        set_state(tracked, "kept");
    } else if (tracked->recent_undos >= UNDOS_BEFORE_A_TRUCE &&
               now_monotonic_usec() < tracked->last_undo_usec + TRUCE_USEC) {
        set_state(tracked, "contested");
    } else {
        return undo(reconciler, tracked, file, theirs, error);
    }
    return 0;
}

static void on_event(void *object) {
    Reconciler *reconciler = object;
    if (reconciler->noticed_usec)
        return;
    reconciler->noticed_usec = now_realtime_usec();
    timer_start(reconciler->check, SETTLE_USEC);
}

static void stop_watching(void *object) {
    Reconciler *reconciler = object;
    reconciler->watches = arena_free(reconciler->watches);
}

/* Anew each time, since a directory may have been replaced, or mounted over. */
static int watch_again(Reconciler *reconciler, Error *error) {
    const Daemon *daemon = reconciler->daemon;
    Arena *arena = arena_new();
    Strings paths = {0};
    VECTOR_EACH (file, &daemon->config->record.files)
        VECTOR_PUSH(arena, &paths, arena_strdup(arena, file->path));
    int result = watch_files(loop_event(daemon->loop), arena, daemon->options.root, &paths,
                             on_event, reconciler, error);
    stop_watching(reconciler);
    reconciler->watches = arena;
    return result;
}

static void report(Reconciler *reconciler, const Error *failure) {
    SCOPED_ARENA Arena *arena = arena_new();
    Problem problem = {PROBLEM_WRITE_FAILED, failure ? failure->message : NULL};
    VECTOR_EACH (file, &reconciler->files) {
        if (!problem.evidence && is_contested(file))
            problem = (Problem){PROBLEM_FILE_CONTESTED,
                                arena_printf(arena,
                                             "something keeps changing %s; after undoing that %d "
                                             "times, nodeboot leaves it alone",
                                             file->path, UNDOS_BEFORE_A_TRUCE)};
    }
    problems_set(&reconciler->daemon->problems, CONCERN_DRIFT, problem.evidence ? &problem : NULL);
    reconciler->failures = failure ? reconciler->failures + 1 : 0;
    if (problem.evidence)
        timer_start(reconciler->check,
                    failure ? backoff_usec(reconciler->failures, USEC_PER_SEC, 30 * USEC_PER_SEC)
                            : TRUCE_USEC);
}

static void check(void *object) {
    Reconciler *reconciler = object;
    const Config *config = reconciler->daemon->config;
    Error error;
    if (!reconciler->noticed_usec)
        reconciler->noticed_usec = now_realtime_usec();
    bool has_failed = watch_again(reconciler, &error) < 0;
    unsigned undos = 0;
    /* The record lists the plan's files in the plan's order. */
    for (size_t i = 0; i < config->record.files.count; i++) {
        File file = config->plan->files.files.items[i];
        file.content = written_content(&config->record.files.items[i]);
        bool was_missing = !disk_exists(reconciler->daemon->options.root, file.path);
        has_failed |= check_file(reconciler, &file, &error) < 0;
        undos += was_missing && disk_exists(reconciler->daemon->options.root, file.path);
    }
    reconciler->noticed_usec = 0;
    report(reconciler, has_failed ? &error : NULL);
    if (undos) /* Their directories may be new. */
        on_event(reconciler);
    daemon_changed(reconciler->daemon);
}

void reconciler_look(Reconciler *reconciler) {
    const Config *config = reconciler->daemon->config;
    if (!config->record.takes_edits && !config->plan->awaits_input) {
        on_event(reconciler);
        return;
    }
    stop_watching(reconciler);
    timer_stop(reconciler->check);
    reconciler->noticed_usec = 0;
}

void reconciler_start(Reconciler *reconciler, const UndoneEdits *undone) {
    VECTOR_EACH (file, &reconciler->files) {
        bool is_still_ours = record_find(&reconciler->daemon->config->record, file->path);
        file->recent_undos = 0;
        if (!is_still_ours || is_contested(file))
            file->state = is_still_ours ? "undone" : NULL;
    }
    VECTOR_EACH (edit, undone)
        note_undone(find(reconciler, edit->path, true), edit->kept_as);
    report(reconciler, NULL);
    reconciler_look(reconciler);
}

void reconciler_describe(const Reconciler *reconciler, Doc *drift) {
    VECTOR_EACH (file, &reconciler->files) {
        if (!file->state)
            continue;
        Doc *item = doc_ensure(drift, file->path, DOC_MAP);
        doc_set_string(item, "state", file->state);
        doc_set_string(item, "mode", file->keeps_edits ? MODE_ENSURE_EXISTS : MODE_RECONCILE);
        doc_set_string(item, "since", timestamp_format(drift->arena, file->since_usec));
        doc_set_int(item, "undone", file->undos);
        doc_set_string(item, "keptAs", *file->kept_as ? file->kept_as : NULL);
    }
}

Reconciler *reconciler_new(Daemon *daemon) {
    Reconciler *reconciler = ARENA_NEW(daemon->arena, Reconciler);
    *reconciler =
        (Reconciler){daemon, .check = timer_new(daemon->loop, daemon->arena, check, reconciler)};
    arena_defer(daemon->arena, stop_watching, reconciler);
    return reconciler;
}
