/* The part that confirms that the API server calls the node Ready. */
#pragma once

#include "nodeboot/host/units.h"
#include "nodeboot/load/config.h"

/* In the order in which a node passes through them. */
typedef enum {
    JOIN_OFF,
    JOIN_AWAITING_CERTIFICATE,
    JOIN_WATCHING,
    JOIN_REGISTERED,
    JOIN_READY,
    JOIN_STATE_COUNT
} JoinState;

typedef struct {
    JoinState state;
    bool name_is_refused; /* since the last report */
} JoinReport;

typedef struct Joiner Joiner;

Joiner *joiner_new(Loop *loop, Arena *arena, Callback *changed, void *owner);
/* `config` is NULL unless both programs run, and the join is to be confirmed. */
void joiner_update(Joiner *joiner, const Config *config, const UnitState units[UNIT_COUNT]);
JoinReport joiner_take_report(Joiner *joiner);
