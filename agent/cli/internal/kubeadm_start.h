#pragma once

#include "nodeboot/load/config.h"

/* The second half of a join: writes the plan's files, starts kubelet, and waits until that is
 * healthy and has its certificate. The first credentials are deleted, whether or not this works. */
MUST_CHECK int kubeadm_start_kubelet(Loop *loop, const Config *config, Error *error);
