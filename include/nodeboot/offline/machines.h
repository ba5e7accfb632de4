/* The machines that user data is read for, when there is no real one. */
#pragma once

#include "nodeboot/documents/documents.h"
#include "nodeboot/offline/command.h"

typedef struct {
    Facts facts;
    bool lacks_hardware; /* its type was named, and the table does not say what that has */
} ExampleMachine;

typedef VECTOR(ExampleMachine) Machines;

/* The checked content of --facts, or NULL without that option. Prints its failures. */
ExitStatus machines_read_facts(const Invocation *invocation, const Doc **ret_facts);

typedef struct {
    const Invocation *invocation;
    Facts base; /* an example, under the image's facts, under --facts */
    const Doc *given;
    bool takes_lists;
} MachineOptions;

/* `root` is an image, or NULL. Prints its failures. */
ExitStatus machines_read_options(const Invocation *invocation, const char *root, bool takes_lists,
                                 MachineOptions *ret_options);
/* Each combination of the types and versions that the options name, or else that `resource` does.
 * That may be NULL. There is at least one. */
Machines machines_for(Arena *arena, const MachineOptions *options, const Resource *resource);

/* Warns if its hardware is not known. */
void machine_report_unknown(const ExampleMachine *machine, Findings *findings, Origin origin);
/* "an example m5.large with 2 CPUs" */
const char *machine_describe_hardware(Arena *arena, const ExampleMachine *machine);
/* The same, with the versions of kubelet and containerd. */
const char *machine_describe(Arena *arena, const ExampleMachine *machine);
Doc *machine_to_doc(Arena *arena, const ExampleMachine *machine);
