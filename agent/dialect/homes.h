#pragma once

#include "nodeboot/spec/spec.h"

extern const Home nodeadm_home, bottlerocket_home, al2_home;

/* kubelet's own default, which the homes fall back on. */
enum { DEFAULT_MAX_PODS = 110 };
