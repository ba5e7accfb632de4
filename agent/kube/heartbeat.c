/* kubelet writes the wall clock's time into its lease, and that clock can step, most often soon
 * after a boot. So the proof of a heartbeat is that the time changes between two looks. To save
 * waiting 10 s for that, the first look also accepts a time that no step of the clock could
 * explain. */

#include "nodeboot/kube/heartbeat.h"

#include <sys/param.h>

#include "nodeboot/base/clock.h"
#include "nodeboot/kube/api.h"

enum { DEFAULT_LEASE_SECONDS = 40 };

/* 0 if there is none. A new node has no lease for 10 s, so until then its Ready condition has to
 * do. */
static uint64_t time_of(const Doc *node, const Doc *lease) {
    uint64_t usec;
    if (lease)
        return timestamp_parse(doc_text_at(lease, "spec.renewTime"), &usec) ? usec : 0;
    /* This one counts in whole seconds, so take the end of its second. */
    return timestamp_parse(doc_text_at(kube_ready_condition(node), "lastHeartbeatTime"), &usec)
               ? usec + USEC_PER_SEC
               : 0;
}

static bool is_of_this_run(uint64_t usec, const Doc *lease, Moment started, Moment now) {
    uint64_t up_usec = now.monotonic_usec - started.monotonic_usec,
             valid_usec = (uint64_t)doc_int(doc_at(lease, "spec.leaseDurationSeconds"),
                                            DEFAULT_LEASE_SECONDS) *
                          USEC_PER_SEC;
    bool is_recent = usec <= now.realtime_usec + USEC_PER_SEC &&
                     usec + MIN(up_usec, valid_usec) > now.realtime_usec;
    /* After a step back, the last kubelet's lease can look recent. It is still older than this
     * kubelet's start, as the clock read then. */
    return is_recent && (usec > started.realtime_usec || up_usec > valid_usec);
}

bool heartbeat_is_fresh(Heartbeat *heartbeat, const Doc *node, const Doc *lease, Moment now) {
    uint64_t usec = time_of(node, lease);
    if (usec && heartbeat->has_looked)
        heartbeat->is_fresh |= usec != heartbeat->last_usec;
    else if (usec)
        heartbeat->is_fresh |= !heartbeat->started.monotonic_usec ||
                               is_of_this_run(usec, lease, heartbeat->started, now);
    heartbeat->has_looked = true;
    heartbeat->last_usec = usec;
    return heartbeat->is_fresh;
}
