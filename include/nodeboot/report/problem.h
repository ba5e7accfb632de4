/* A problem as the status document and reports have it. */
#pragma once

#include "nodeboot/base/problem.h"
#include "nodeboot/doc/doc.h"

/* {code, cause, link, evidence, remedy}, and the "code/cause" of such a map. */
Doc *problem_describe(Arena *arena, const Problem *problem);
const char *problem_label_of(Arena *arena, const Doc *problem);
