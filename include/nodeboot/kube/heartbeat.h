/* Whether the kubelet that runs now is in touch with the API server. The Node's Ready condition
 * does not tell, since it outlives a kubelet by most of a minute. */
#pragma once

#include "nodeboot/doc/doc.h"

/* One moment, by the wall clock and by the monotonic clock. */
typedef struct {
    uint64_t realtime_usec, monotonic_usec;
} Moment;

/* Start one for each run of kubelet, as `Heartbeat heartbeat = {started}`. */
typedef struct {
    Moment started; /* all zeros if it is not known, and then any heartbeat counts */
    bool has_looked, is_fresh;
    uint64_t last_usec; /* the time that the last look showed */
} Heartbeat;

/* Takes one look. `lease` is NULL if the node has none yet. Once true, it stays true. */
bool heartbeat_is_fresh(Heartbeat *heartbeat, const Doc *node, const Doc *lease, Moment now);
