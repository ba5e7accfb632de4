/* The result of `check` for programs. Each of these is made of the document that --json prints. */
#pragma once

#include "nodeboot/doc/doc.h"

typedef const char *Formatter(Arena *arena, const Doc *result);
Formatter format_json, format_github, format_sarif;
