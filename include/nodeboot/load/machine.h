/* Which cloud this machine is in, and what else has to be known before there is user data. */
#pragma once

#include "nodeboot/cloud/cloud.h"
#include "nodeboot/sources/sources.h"

typedef struct {
    bool is_identified;
    bool is_detected;              /* the settings name no cloud, and do not say "none" */
    const Cloud *cloud;            /* NULL if there is none */
    const char *metadata_endpoint; /* if it is not the usual one */
    bool reads_scripts;            /* the image says `scripts: read` */
} Machine;

/* From inputs that include nodeboot's own settings. It is not identified if they name no known
 * cloud. */
Machine machine_of(Arena *arena, const char *root, const Inputs *inputs);

/* Adds nodeboot's own settings to the sources, and identifies the machine by them. If they are
 * unreadable or wrong it uses those in the state record, so it may set the machine and return a
 * problem too. A mistake that plan_make will report is no problem here. */
const Problem *machine_identify(Sources *sources, const char *config_path, Machine *ret_machine);
