/* What a jinja template means for a reading. */
#pragma once

#include "nodeboot/dialect/dialect.h"

/* Gives the script or cloud-config that the template stands for. If the template cannot be
 * rendered, reports that and gives a part with no source. */
Part jinja_part_open(Reading *reading, const Part *part, bool is_only_part);
