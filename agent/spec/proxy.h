/* The check of a proxy's URL. */
#pragma once

#include "nodeboot/spec/spec.h"

/* Warns of a password that is not percent-encoded. `variables` is a map of names, or NULL. */
void proxy_check(Spec *spec, const Doc *variables);
