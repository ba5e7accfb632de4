/* A report, as the webhook gets it. docs/reports.md has each key. */
#pragma once

#include "nodeboot/load/config.h"

typedef struct {
    const Config *config, *kubelets; /* as in a Delivery */
    uint64_t realtime_usec;          /* since when this has been the news */
    const char *phase;
    bool is_ready;
    Doc *problems;           /* as in the status */
    const char *last_labels; /* of the last problems, with spaces between */
} ReportContent;

/* It borrows from the content's configs and problems. */
Doc *report_document(Arena *arena, const ReportContent *content);
