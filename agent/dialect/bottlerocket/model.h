/* The rules of Bottlerocket's own settings model, where they are narrower than kubelet's. */
#pragma once

#include "nodeboot/base/findings.h"
#include "nodeboot/doc/doc.h"

/* Warns of each key and value in `settings` over which Bottlerocket would refuse all of them. A
 * number that has to be a string becomes one. */
void bottlerocket_model_check(Findings *findings, Doc *settings);
