/* The files that the user data's scripts need. */
#pragma once

#include "nodeboot/load/config.h"

/* Gives scripts the file that they edit before they call bootstrap.sh. A failure is only logged,
 * since most scripts do not need it, and one that does will fail by itself. */
void script_files_seed(void);
/* Writes the scripts for nodeboot-scripts.service. */
MUST_CHECK int script_files_write(const Config *config, Error *error);
