/* A real call of bootstrap.sh, made by a script that is running. */
#pragma once

#include "nodeboot/dialect/dialect.h"

/* A call is a map: `arguments` (a list), `environment` (a map), `files` (path -> content, for those
 * that it names) and `kubeletConfig` (the text of AL2's config file just before it). */
void call_read(Reading *reading, const Doc *call);

/* Whether a variable of the caller's can matter to the call. The others are not kept. */
bool call_uses_variable(const char *name);

/* What AL2's kubelet config file holds until the call, for scripts to edit. */
Doc *call_first_kubelet_config(Arena *arena);
