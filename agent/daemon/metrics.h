/* The status in Prometheus's text format. */
#pragma once

#include "nodeboot/doc/doc.h"

const char *metrics_write(Arena *arena, const Doc *status);
