#pragma once

#include "nodeboot/spec/spec.h"

typedef struct {
    const char *key;
    const Doc *node, *nodeboot; /* strings; one may be NULL */
    const Spec *theirs;         /* as read from the node */
    const Spec *ours;           /* as planned from the user data */
} Difference;

/* Why nodeboot differs here on purpose, or NULL. */
const char *difference_explain(const Difference *difference);
