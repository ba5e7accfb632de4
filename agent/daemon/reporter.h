/* The part that sends the node's problems, and their end, through each channel that is on. */
#pragma once

#include "nodeboot/report/channel.h"
#include "problems.h"

typedef struct {
    const Config *config;   /* with the settings */
    const Config *kubelets; /* NULL also where nodeboot starts and watches no kubelet */
    const ProblemSlot *const *problems;
    size_t problem_count;
    const char *phase;
    bool is_ready, is_waiting;
} ReporterInput;

/* Public: docs/socket.md describes each. */
typedef enum {
    REPORTS_OFF,
    REPORTS_IDLE,
    REPORTS_SENDING,
    REPORTS_FAILING,
    REPORTS_BLOCKED,
    REPORTS_STATE_COUNT
} ChannelState;

typedef struct {
    ChannelState state;
    char reason[256]; /* why it is failing or blocked */
    unsigned sent;
} ChannelReport;

typedef struct {
    ChannelReport channels[CHANNEL_COUNT];
} ReporterReport;

typedef struct Reporter Reporter;

Reporter *reporter_new(Loop *loop, Arena *arena, Callback *changed, void *owner);
void reporter_update(Reporter *reporter, const ReporterInput *input);
const ReporterReport *reporter_report(const Reporter *reporter);
