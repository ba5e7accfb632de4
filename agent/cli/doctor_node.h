#pragma once

#include "nodeboot/load/load.h"

typedef struct {
    Link end;      /* the first link that was not found whole */
    Doc *problem;  /* of that link, or NULL if the link does not apply */
    bool is_early; /* a healthy start passes through this problem, and this start is young */
} DoctorReport;

/* Runs the daemon's probes once. It needs no daemon, and changes nothing. */
MUST_CHECK int doctor_check_node(Arena *arena, const LoadOptions *options, DoctorReport *ret_report,
                                 Error *error);
