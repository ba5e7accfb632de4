#pragma once

#include "nodeboot/base/findings.h"
#include "nodeboot/doc/doc.h"

/* The source's first document that is not empty; a later one gets a warning. NULL after an error.
 * Plain scalars are typed by YAML 1.1, as Kubernetes does. JSON is read too, with its lines. */
Doc *yaml_read(Findings *findings, const Source *source);
/* A list of all its documents that are not empty. NULL after an error. */
Doc *yaml_read_all(Findings *findings, const Source *source);

/* A document of our own, such as a table of defaults. `name` is the origin of its values. */
Doc *yaml_built_in(Arena *arena, const char *name, const char *text);

/* Block style. */
const char *yaml_write(Arena *arena, const Doc *doc);
