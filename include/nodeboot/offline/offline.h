/* What the commands that read a FILE share. They touch no network. */
#pragma once

#include "nodeboot/base/error.h"
#include "nodeboot/offline/command.h"
#include "nodeboot/plan/plan.h"

/* As disk_read_stream, but `path` may be "-" for standard input. */
int offline_read_bytes(Arena *arena, const char *path, size_t max_bytes, Bytes *ret_content,
                       Error *error);

/* These print their failures. `path` may be "-" here too. */
ExitStatus offline_read(Arena *arena, const char *path, Input *ret_input);
/* The checked content of --facts, or NULL without that option. */
ExitStatus offline_read_facts(const Invocation *invocation, const Doc **ret_facts);
/* From the options, the image below `root` (which may be NULL), or else an example. */
ExitStatus offline_facts(const Invocation *invocation, const char *root, Facts *ret_facts,
                         const char **ret_description);

/* {file, ok, dialect, cluster, findings} */
Doc *offline_report(Arena *arena, const Input *input, const Plan *plan, bool ok);
/* The value of --root with no slash at its end, so that "/" gives "", as does NULL. */
const char *offline_root(Arena *arena, const char *path);
