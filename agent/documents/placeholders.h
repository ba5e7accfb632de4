/* What others fill in before a KubeadmConfig reaches kubeadm: clusterctl's `${NAME}`, the variables
 * of a cloud that we do not know, and Flatcar's. */
#pragma once

#include "launch.h"

typedef struct {
    Launch *launch;
    bool is_template; /* clusterctl has yet to render it, so no `${NAME}` is the shell's */
    bool has_jinja;
    const char *edits; /* the commands that may change the JoinConfiguration's file, or NULL */
    bool has_reported;
} Placeholders;

/* The scalar's text, with a default or an example for each placeholder. */
const Source *placeholders_fill(Placeholders *placeholders, const Doc *scalar);
/* Fills those with a default in each string of a JoinConfiguration, and drops the strings that have
 * others: no example would be valid for every setting. */
void placeholders_drop(Placeholders *placeholders, Doc *container);
