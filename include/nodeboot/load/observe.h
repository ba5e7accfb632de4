/* A look at a kubelet that another program has set up. Looking changes nothing. */
#pragma once

#include "nodeboot/load/load.h"
#include "nodeboot/plan/observed.h"

typedef struct {
    /* Its spec is that kubelet's. NULL while kubelet is not set up. */
    const Config *config;
    const Doc *snapshot;  /* in that config */
    uint64_t set_up_usec; /* when its main file was written, since 1970 */
    Strings paths;        /* whose change calls for another look */
} KubeletLook;

/* `look` is NULL after an error. It lives in the arena, which holds its config. */
typedef void LookDone(void *owner, const KubeletLook *look, const Error *error);

/* Asks systemd for kubelet's command. `base` is the config that says to observe, and `pid` is that
 * of kubelet's main process, or 0. Calls `done` later, unless `arena` is freed first. */
void kubelet_look(Loop *loop, Arena *arena, const Config *base, unsigned pid, LookDone *done,
                  void *owner);
/* Without systemd, kubelet's unit is taken to be nodeadm's. */
KubeletLook kubelet_look_below_root(Arena *arena, const Config *base);
