/* From the FILEs of a command line to resources. */
#pragma once

#include "nodeboot/base/error.h"
#include "nodeboot/offline/machines.h"

/* From --partial and --merged-by. Prints its failure. */
ExitStatus files_read_options(const Invocation *invocation, DocumentOptions *ret_options);
/* "<stdin>" for "-". */
const char *files_name(const char *path);
/* Keeps only the resources that --resource names, if it is given. */
int files_read(Arena *arena, const Invocation *invocation, const char *path,
               DocumentOptions options, Document **ret_document, Error *error);

bool files_is_directory(const char *path);
/* The regular files below a directory, sorted, less those in hidden directories, Markdown and
 * templates. A directory that cannot be listed is in the result itself, so that reading it reports
 * that. */
Strings files_below(Arena *arena, const char *directory);

/* Adds the error for a run that has found no user data. */
void files_report_none(const Invocation *invocation, Findings *findings, const char *name);
/* To the error for a missing cluster in user data that was read as whole, adds the way out. */
void files_suggest_partial(const Resource *resource, const Findings *findings);

/* For the commands that want a node for each resource, on one machine. */
typedef struct {
    const Resource *resource;
    const ExampleMachine *machine;
} Node;

typedef VECTOR(Node) Nodes;

/* Prints its failures, and the findings about the file and its resources. Leaves out those that
 * cannot be checked, and fails if none is left. */
ExitStatus files_read_nodes(const MachineOptions *options, const char *path, Nodes *ret_nodes);
/* Plans one, and prints its findings. */
const Plan *files_plan_node(Arena *arena, const Node *node, ScriptState scripts);
