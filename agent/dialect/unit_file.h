/* A service's unit file or drop-in, read as systemd would read it. */
#pragma once

#include "nodeboot/doc/doc.h"

#define KUBELET_DROP_INS "/etc/systemd/system/kubelet.service.d/"

typedef struct {
    const char *key, *value;
    Origin origin; /* its first line */
} Directive;

typedef VECTOR(Directive) Directives;

/* The directives of the section [Service], in order, with continued lines joined. */
Directives unit_file_read(Arena *arena, const Source *source);
/* Splits at white space, and takes off one level of quotes and backslashes. */
Strings unit_split_words(Arena *arena, const char *text);
/* Sets the variables of an EnvironmentFile in a map, each with its line as origin. */
void unit_read_environment_file(const Source *file, Doc *variables);
