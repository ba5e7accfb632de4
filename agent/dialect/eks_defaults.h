/* The defaults that EKS's three images share. */
#pragma once

#include "nodeboot/spec/spec.h"

/* Adds them to `defaults`, and returns its kubelet config. */
Doc *eks_add_defaults(const Spec *spec, Layer *defaults);
/* The same, with what Amazon Linux adds under both nodeadm and bootstrap.sh. */
Doc *eks_add_amazon_linux_defaults(const Spec *spec, Layer *defaults);
/* Lays a built-in YAML text over one of the defaults. */
void eks_add_yaml(Layer *defaults, Setting setting, const char *text);
/* Turns a feature gate on, but only in a kubelet that is known to have it: kubelet exits over one
 * that has been removed. So this is only for gates that are on by default where the tables end. */
void eks_add_gate(const Spec *spec, Layer *defaults, const char *name);
/* Turns CDI on from the kubelet that can use it. */
void eks_add_cdi(const Spec *spec, Layer *defaults);
