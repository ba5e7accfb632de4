#pragma once

#include "nodeboot/doc/doc.h"
#include "nodeboot/userdata/userdata.h"

/* Lays the NodeConfigs among `parts` over `merged`, which may be NULL, as `nodeadm config dump`
 * shows them. Other parts are skipped. */
Doc *node_config_merge(Findings *findings, Doc *merged, const Parts *parts);
