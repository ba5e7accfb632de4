#pragma once

#include "nodeboot/plan/plan.h"

/* From all the inputs, as they have been read. */
Mode mode_choose(const Reading *reading, bool was_called);
