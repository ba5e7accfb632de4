#pragma once

#include "nodeboot/doc/doc.h"
#include "nodeboot/userdata/userdata.h"

/* Whether a file of this name in a directory such as /etc/eks/nodeadm.d is to be read. */
bool node_config_is_drop_in(const char *name);

/* Lays the NodeConfigs among `parts` over `merged`, which may be NULL, as `nodeadm config dump`
 * shows them. Other parts are skipped. */
Doc *node_config_merge(Findings *findings, Doc *merged, const Parts *parts);
