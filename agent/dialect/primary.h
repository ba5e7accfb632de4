#pragma once

#include "nodeboot/spec/capacity.h"
#include "nodeboot/spec/spec.h"

extern const Dialect nodeadm_dialect, bottlerocket_dialect, al2_dialect, ignition_dialect,
    kubeadm_dialect;

/* `given` is the setting SETTING_PAUSE_PARTS, and may be NULL. */
const char *al2_pause_image(Arena *arena, const char *region, const Doc *given);
