/* Before a config is put in place, the image has to have the units and programs of its mode. */
#pragma once

#include "nodeboot/load/config.h"
#include "unit_start.h"

/* True if a switch has begun, or was under way already; `helper` then reports its end. */
bool image_switch_if_needed(UnitStart *helper, const Config *config);

/* Tells the compatibility wrapper for kubeadm what 'mode' is set to. */
void mode_publish(const Mode *mode);
