/* What the commands that read a FILE share. They touch no network. */
#pragma once

#include "nodeboot/base/error.h"
#include "nodeboot/offline/command.h"
#include "nodeboot/plan/plan.h"

/* As disk_read_stream, but `path` may be "-" for standard input. */
int offline_read_bytes(Arena *arena, const char *path, size_t max_bytes, Bytes *ret_content,
                       Error *error);

/* Prints its failure. `path` may be "-" here too. */
ExitStatus offline_read(Arena *arena, const char *path, Input *ret_input);

/* {file, ok, dialect, cluster, findings} */
Doc *offline_report(Arena *arena, const Input *input, const Plan *plan, bool ok);
/* NULL if the user data names none, and so has only an example's. */
const char *offline_cluster_name(const Spec *spec);
/* The value of --root with no slash at its end, so that "/" gives "", as does NULL. */
const char *offline_root(Arena *arena, const char *path);
