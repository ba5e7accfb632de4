/* The defaults that EKS's three images share. */
#pragma once

#include "nodeboot/spec/spec.h"

/* Adds them to `defaults`, and returns its kubelet config. */
Doc *eks_add_defaults(const Spec *spec, Layer *defaults);
/* The same, with what Amazon Linux adds under both nodeadm and bootstrap.sh. */
Doc *eks_add_amazon_linux_defaults(const Spec *spec, Layer *defaults);
/* Lays a built-in YAML text over one of the defaults. */
void eks_add_yaml(Layer *defaults, Setting setting, const char *text);
/* Turns CDI on from the kubelet that can use it. */
void eks_add_cdi(const Spec *spec, Layer *defaults);
