/* Showing what convert/diff.h has found. */
#pragma once

#include <stdio.h>

#include "nodeboot/doc/doc.h"

#define DIFFERENCES_TOO_LARGE "the settings are too many or too long to compare"

/* `a` and `b` are the names of the sides. */
void print_differences(FILE *stream, const Doc *differences, const char *a, const char *b);
size_t differences_of_defaults(const Doc *differences);
