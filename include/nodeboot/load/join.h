/* All that comes before a kubeadm join writes its first file: reading it, discovery, and the checks
 * of the machine. That changes nothing. So the compatibility wrapper does it to join, and the
 * daemon and `doctor` do the same to say why a join, also the real kubeadm's, does not get further.
 */
#pragma once

#include "nodeboot/load/load.h"

/* A call of kubeadm (dialect/kubeadm.h) with the files that it names, and the `pid` of its process.
 * `arguments` are those after the program's name. */
Doc *join_call_new(Arena *arena, const Strings *arguments, const char *directory, unsigned pid);

/* The call in PATH_KUBEADM_CALL. */
typedef struct {
    Bytes call;      /* no data if there is none, or it has got as far as setting kubelet up */
    bool has_got_on; /* it is the second of these */
    bool is_running, is_by_wrapper;
    uint64_t started_usec; /* since 1970 */
} JoinAttempt;

MUST_CHECK int join_attempt_save(Doc *call, bool is_by_wrapper, Bytes *ret_text, Error *error);
JoinAttempt join_attempt_read(Arena *arena);
void join_attempt_forget(void);

typedef struct {
    JoinAttempt attempt;
    /* With no call, the join is read from this config's user data. Else it may be NULL. */
    const Config *base;
} JoinRequest;

typedef struct {
    const Config *config; /* with no problem and neither of the next two, its plan has the files */
    bool has_joined;      /* this machine is a node of that cluster already */
    bool is_unreadable;   /* the user data has no join that can be read */
    const Problem *problem;
} JoinOutcome;

typedef void JoinDone(void *owner, const JoinOutcome *outcome);

/* Calls `done` later, unless `arena` is freed first. */
void join_prepare(Loop *loop, Arena *arena, const JoinRequest *request, JoinDone *done,
                  void *owner);
