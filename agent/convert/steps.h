#pragma once

#include "nodeboot/convert/convert.h"

/* given.c: what the user set, less whatever would be different on another instance. */
Layer *given_settings(const Input *input, const Plan *plan, Findings *losses);
/* Reports what a writer has not taken. */
void given_report_rest(const Layer *given, const Target *target);

/* parts.c: `settings` among the input's other parts. */
const char *parts_assemble(const Input *input, const Target *target, const char *settings,
                           Findings *losses);
