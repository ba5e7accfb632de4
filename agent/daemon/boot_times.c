#include "boot_times.h"

#include <sys/param.h>

#include "nodeboot/base/log.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/host/systemd.h"

/* systemd answers one call at a time, so this waits for a lull and does not delay a start. */
#define LULL_USEC (500 * USEC_PER_MSEC)
#define CNI_DIRECTORY "/etc/cni/net.d"

static const struct {
    const char *span, *unit;
} stages[] = {
    {"cloud-init-local", "cloud-init-local.service"},
    {"cloud-init-network", "cloud-init.service"},
    {"cloud-init-network", "cloud-init-network.service"}, /* its name from 24.3 on */
    {"cloud-config", "cloud-config.service"},
    {"cloud-final", "cloud-final.service"},
};

/* In microseconds of the monotonic clock, but for the first; 0 if it has not happened. */
typedef struct {
    uint64_t kernel, initrd, userspace, before_network, online;
    struct {
        uint64_t begun, active, inactive;
    } stages[COUNT_OF(stages)];
} Timestamps;

struct BootTimes {
    Loop *loop;
    Callback *changed;
    void *owner;
    size_t progress;
    Timer *lull;
    Arena *question;
    Timestamps coming, known;
    bool has_looked_for_cni;
};

static void end_question(void *object) {
    BootTimes *times = object;
    times->question = arena_free(times->question);
}

static void on_answer(void *object, int result, const Error *error) {
    BootTimes *times = object;
    if (result < 0)
        log_debug("the timeline lacks systemd's times: %s", error->message);
    else
        times->known = times->coming;
    end_question(times);
    times->changed(times->owner);
}

static void ask(void *object) {
    BootTimes *times = object;
    Timestamps *coming = &times->coming;
    Systemd *systemd;
    Error error;
    end_question(times);
    times->question = arena_new();
    int result = systemd_connect(loop_event(times->loop), times->question, &systemd, &error);
    if (result < 0) {
        on_answer(times, result, &error);
        return;
    }
    SystemdBatch *batch = systemd_batch(systemd, times->question, on_answer, times);
    systemd_read_time(batch, NULL, "KernelTimestamp", &coming->kernel);
    systemd_read_time(batch, NULL, "InitRDTimestampMonotonic", &coming->initrd);
    systemd_read_time(batch, NULL, "UserspaceTimestampMonotonic", &coming->userspace);
    systemd_read_time(batch, "network-pre.target", "ActiveEnterTimestampMonotonic",
                      &coming->before_network);
    systemd_read_time(batch, "network-online.target", "ActiveEnterTimestampMonotonic",
                      &coming->online);
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        const char *unit = stages[i].unit;
        systemd_read_time(batch, unit, "InactiveExitTimestampMonotonic", &coming->stages[i].begun);
        systemd_read_time(batch, unit, "ActiveEnterTimestampMonotonic", &coming->stages[i].active);
        systemd_read_time(batch, unit, "InactiveEnterTimestampMonotonic",
                          &coming->stages[i].inactive);
    }
}

void boot_times_update(BootTimes *times, size_t progress) {
    if (progress != times->progress)
        timer_start(times->lull, LULL_USEC);
    times->progress = progress;
}

static void add(Timeline *timeline, const char *span, uint64_t start_usec, uint64_t end_usec) {
    if (end_usec)
        timeline_add_span(timeline, span, (int64_t)(start_usec / USEC_PER_MSEC),
                          (int64_t)(end_usec / USEC_PER_MSEC));
}

/* A CNI's pod writes its config when it is up. One that the image has was no wait. */
static void add_cni(BootTimes *times, Timeline *timeline) {
    const Doc *registered = doc_get(timeline->steps, "registered"),
              *ready = doc_get(timeline->steps, "ready");
    if (!registered || !ready || times->has_looked_for_cni)
        return;
    times->has_looked_for_cni = true;
    SCOPED_ARENA Arena *arena = arena_new();
    Strings names = {0};
    int64_t first_msec = INT64_MAX;
    if (disk_list(arena, "", CNI_DIRECTORY, &names, &(Error){0}) < 0)
        return;
    VECTOR_EACH (name, &names) {
        int64_t msec =
            timeline_msec_of(disk_changed_usec(arena_printf(arena, CNI_DIRECTORY "/%s", *name)));
        if (TEXT_IN(strrchr(*name, '.'), ".conf", ".conflist", ".json"))
            first_msec = MIN(first_msec, msec);
    }
    if (first_msec <= doc_int(ready, 0))
        timeline_add_span(timeline, "cni", doc_int(registered, 0), first_msec);
}

void boot_times_add_to(BootTimes *times, Timeline *timeline) {
    const Timestamps *known = &times->known;
    if (!known->userspace)
        return;
    /* In a container, systemd has no time for the kernel, which is the host's. */
    if (known->kernel)
        add(timeline, "kernel", 0, known->initrd ? known->initrd : known->userspace);
    if (known->initrd)
        add(timeline, "initrd", known->initrd, known->userspace);
    add(timeline, "systemd", known->userspace,
        (uint64_t)doc_int(doc_get(timeline->steps, "started"), 0) * USEC_PER_MSEC);
    add(timeline, "network", MAX(known->userspace, known->before_network), known->online);
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        uint64_t begun = known->stages[i].begun, active = known->stages[i].active;
        if (begun)
            add(timeline, stages[i].span, begun,
                active >= begun ? active : known->stages[i].inactive);
    }
    add_cni(times, timeline);
}

BootTimes *boot_times_new(Loop *loop, Arena *arena, Callback *changed, void *owner) {
    BootTimes *times = ARENA_NEW(arena, BootTimes);
    *times = (BootTimes){loop, changed, owner, .lull = timer_new(loop, arena, ask, times)};
    arena_defer(arena, end_question, times);
    return times;
}
