/* The ways in which a node's status reaches an operator. A new one is a row in channels.c.
 *
 * A report is the webhook's document, which docs/reports.md describes. Other channels take from it
 * what they have room for. When to send is the daemon's business. */
#pragma once

#include "nodeboot/load/config.h"

/* One attempt to send one report. */
typedef struct {
    Job job; /* its problem's code means nothing */
    const Config *config;
    const Config *kubelets; /* the one whose spec is kubelet's, or NULL */
    const Doc *report;
    uint64_t retry_after_usec; /* that the receiver has asked for */
} Delivery;

typedef struct {
    const char *name; /* in the status, and its key below `report` in the settings */
    bool (*is_on)(const Doc *setting);
    /* Why an attempt could not work now, or NULL. The delivery has only an arena of its job. */
    const char *(*find_obstacle)(const Delivery *delivery);
    /* Tries once, and ends the job, perhaps before it returns. */
    void (*send)(Delivery *delivery);
} Channel;

enum { CHANNEL_COUNT = 4 };
extern const Channel *const channels[CHANNEL_COUNT];
