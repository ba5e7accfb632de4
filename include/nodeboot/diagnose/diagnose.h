/* Finding the first broken link between a node's files and a node that can be used. Probes fill in
 * the observations; the rules, which are pure, then name the link. */
#pragma once

#include "nodeboot/host/health.h"
#include "nodeboot/host/units.h"
#include "nodeboot/kube/api.h"
#include "nodeboot/kube/cri.h"
#include "nodeboot/kube/heartbeat.h"

#define UNIT_STUCK_USEC (60 * USEC_PER_SEC)

/* What the caller knows about a unit. */
typedef struct {
    UnitState state;
    uint64_t up_usec;   /* of its main process */
    uint64_t busy_usec; /* for which it has been starting or stopping */
    unsigned crashes_in_a_row, crashes_after_ready;
} UnitHistory;

typedef enum { LOG_CONTAINERD, LOG_KUBELET, LOG_VPC_CNI, LOG_COUNT } Log;

typedef struct {
    /* The caller sets these. */
    Arena *arena;
    const Spec *spec;
    const char *root;
    bool has_units;         /* if not, only the cluster is probed */
    bool spares_cluster;    /* unless the CNI's pods are needed to tell a cause */
    bool has_joined;        /* the API server has called the Node Ready, with these processes */
    bool was_healthy;       /* and since then the probes have once found it so */
    const Strings *secrets; /* of the node; if NULL, no line of a log is quoted */
    UnitHistory containerd, kubelet;
    Heartbeat *heartbeat; /* kept for as long as this kubelet runs */

    HostHealth host;
    const char *containerd_config_flaw;
    const Problem *clues[LOG_COUNT];
    const char *last_words[LOG_COUNT]; /* of a program that has exited; redacted */

    CriOutcome cri;
    const Doc *cri_config;
    const char *missing_pause_image;
    bool lacks_network; /* containerd has no CNI config */
    bool kubelet_is_silent, kubelet_has_started, has_serving_certificate;

    const KubeClient *client; /* NULL if the cluster was not asked */
    const Problem *login_failure;
    HttpReply last_reply; /* the probes end at the first that is refused */
    bool resolver_replies, machine_has_proxy;
    uint64_t realtime_usec;
    int64_t clock_ahead_seconds;
    const Doc *user; /* who the API server takes the node for */
    const Doc *node, *pods;
    bool node_is_absent, lacks_heartbeat;
} Observations;

/* Runs the probes, as far as they can tell anything. `done` is called later,
 * unless the arena is freed first. */
void diagnose_observe(Loop *loop, Observations *seen, const KubeAccess *access, Callback *done,
                      void *owner);

typedef struct {
    const Problem *problem; /* NULL if no link is broken */
    /* A healthy start passes through some of them. If this is not 0, it is too early to tell. */
    uint64_t early_by_usec;
    bool is_local; /* this machine shows it, with no word from another */
} Verdict;

Verdict diagnose_judge(const Observations *seen);
/* The same, but it passes over the problems with which a Node can be Ready. */
Verdict diagnose_outage(const Observations *seen);
/* Why containerd or kubelet does not work, whatever the cluster does; or NULL. A unit that somebody
 * has stopped does not count. */
const Problem *diagnose_programs(const Observations *seen);

/* What one line of a log shows, or NULL. The line itself never becomes evidence. */
const Problem *diagnose_read_line(Arena *arena, Log log, const char *line);
