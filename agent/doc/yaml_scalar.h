#pragma once

#include "nodeboot/doc/doc.h"

/* Turns a string that was written without quotes into the null, boolean or number that it is to
 * Kubernetes' YAML 1.1 reader. Its text stays. */
void yaml_type_plain_scalar(Doc *scalar);
