/* The part that serves the metrics over TCP. */
#pragma once

#include "routes.h"

typedef struct MetricsPort MetricsPort;

MetricsPort *metrics_port_new(Loop *loop, Arena *arena, Backend backend, Callback *changed,
                              void *owner);
/* `listen` is the setting's text, or "" to close the port. */
void metrics_port_update(MetricsPort *port, const char *listen);
ProblemSlot metrics_port_report(const MetricsPort *port);
