/* The files that the user data's scripts need. */
#pragma once

#include "nodeboot/load/config.h"

/* Gives scripts the files that they edit before they call bootstrap.sh, less any that the node has
 * already. A failure is only logged, since most scripts need none, and one that does will fail by
 * itself. */
void script_files_seed(bool has_rendered_files);
/* Writes the scripts for nodeboot-scripts.service. */
MUST_CHECK int script_files_write(const Config *config, Error *error);
