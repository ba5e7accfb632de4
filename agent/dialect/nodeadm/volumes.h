/* spec.instance.storage.volumes, read and written. */
#pragma once

#include "../fields.h"

FieldReader read_volumes;
/* Takes the setting out of `given`, and puts it into the NodeConfig `out`. */
void write_volumes(Layer *given, Doc *out);
