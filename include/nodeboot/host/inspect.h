/* What an image that is being baked still lacks. */
#pragma once

#include "nodeboot/base/text.h"

typedef struct {
    const char *name;
    bool is_there, is_essential;
    const char *finding, *advice; /* for when it is not there */
} ImageCheck;

typedef VECTOR(ImageCheck) ImageChecks;

ImageChecks image_inspect(Arena *arena, const char *root);
