/* A cloud's word that it is going to interrupt the instance. */
#pragma once

#include "nodeboot/base/text.h"

typedef enum { NOTICE_SPOT, NOTICE_REBALANCE, NOTICE_SCHEDULED, NOTICE_KIND_COUNT } NoticeKind;
extern const char *const notice_kind_names[NOTICE_KIND_COUNT];
#define ALL_NOTICE_KINDS ((1U << NOTICE_KIND_COUNT) - 1)

typedef struct {
    NoticeKind kind;
    const char *id;     /* the same for as long as the notice is active */
    const char *reason; /* in the cloud's words */
    enum {
        EFFECT_PAUSE,   /* of seconds, which is not worth acting on */
        EFFECT_RETURNS, /* a reboot, or only a risk */
        EFFECT_ENDS,    /* the instance is stopped or terminated */
    } effect;
    uint64_t deadline_usec; /* since 1970; 0 if there is none */
} Notice;
typedef VECTOR(Notice) Notices;
