#pragma once

#include "nodeboot/spec/spec.h"

extern const Home nodeadm_home, bottlerocket_home, al2_home, ignition_home;

/* kubelet's own default, which the homes fall back on. */
enum { DEFAULT_MAX_PODS = 110 };

/* `given` is the setting SETTING_PAUSE_PARTS, and may be NULL. */
const char *al2_pause_image(Arena *arena, const char *region, const Doc *given);
