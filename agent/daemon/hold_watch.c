/* Notices when the cause of a hold may have gone, so that the loader can load again. A file is
 * watched by inotify. A warm pool has to be polled, and an instance can stay in one for weeks, so
 * the poll asks for one item of metadata and does nothing else. */

#include "hold_watch.h"

#include "nodeboot/disk/disk.h"
#include "nodeboot/host/watch.h"
#include "nodeboot/spec/kubeadm.h"

#define POLL_USEC (5 * USEC_PER_SEC)
/* For a copy that is under way to end. */
#define DELIVERY_USEC (200 * USEC_PER_MSEC)

typedef struct {
    Loop *loop;
    const Config *config;
    HoldMayHaveEnded *changed;
    void *owner;
    Timer *timer;
    const char *path; /* of the file, with the root */
    uint64_t useless_usec;
    CloudSession session;
    CloudFetch fetch;
    Facts facts;
} HoldWatch;

static void end_fetch(void *object) {
    HoldWatch *watch = object;
    watch->fetch.job.arena = arena_free(watch->fetch.job.arena);
}

/* An item that is absent says nothing: Auto Scaling always gives its instances one. */
static void on_lifecycle(void *object, const Problem *problem) {
    HoldWatch *watch = object;
    const char *lifecycle = watch->facts.lifecycle;
    if (problem || (lifecycle && !text_equal(lifecycle, watch->config->record.facts.lifecycle)))
        watch->changed(watch->owner, lifecycle);
    end_fetch(watch);
    timer_start(watch->timer, POLL_USEC);
}

static void poll_lifecycle(void *object) {
    HoldWatch *watch = object;
    Arena *arena = arena_new();
    watch->facts = (Facts){0};
    watch->fetch = (CloudFetch){
        .job = {.loop = watch->loop, .arena = arena, .done = on_lifecycle, .owner = watch},
        .endpoint = watch->config->machine.metadata_endpoint,
        .session = &watch->session,
        .results = arena,
        .facts = &watch->facts};
    watch->config->machine.cloud->fetch_lifecycle(&watch->fetch);
}

static void look_for_file(void *object) {
    const HoldWatch *watch = object;
    /* A file that was there at the load, and was of no use, only counts once it has changed. */
    uint64_t changed_usec = disk_changed_usec(watch->path);
    if (changed_usec && changed_usec != watch->useless_usec)
        watch->changed(watch->owner, NULL);
    else
        timer_start(watch->timer, POLL_USEC);
}

static void on_file_event(void *watch) {
    timer_start(((HoldWatch *)watch)->timer, DELIVERY_USEC);
}

void hold_watch(Loop *loop, Arena *arena, const Config *config, HoldMayHaveEnded *changed,
                void *owner) {
    HoldWatch *watch = ARENA_NEW(arena, HoldWatch);
    *watch = (HoldWatch){.loop = loop, .config = config, .changed = changed, .owner = owner};
    config_hold(arena, config);
    arena_defer(arena, end_fetch, watch);

    /* A script that was to call bootstrap.sh may run kubeadm instead. */
    const char *awaited = config->plan->hold == HOLD_FOR_CALL ? PATH_KUBEADM_BOOTSTRAP_KUBECONFIG
                                                              : config->plan->awaited_file;
    if (awaited) {
        Strings paths = strings_of(arena, STRINGS(awaited));
        watch->path = disk_path(arena, config->root, awaited);
        watch->useless_usec = config->awaited_user_data ? config->awaited_changed_usec : 0;
        /* The timer also finds the file, and one in a directory that is made later. */
        Error ignored;
        watch->timer = timer_new(loop, arena, look_for_file, watch);
        watch_files(loop_event(loop), arena, config->root, &paths, on_file_event, watch, &ignored);
        on_file_event(watch);
    } else if (config->plan->hold == HOLD_IN_WARM_POOL && config->asks_cloud &&
               config->machine.cloud->fetch_lifecycle) {
        watch->timer = timer_new(loop, arena, poll_lifecycle, watch);
        timer_start(watch->timer, POLL_USEC);
    }
}
