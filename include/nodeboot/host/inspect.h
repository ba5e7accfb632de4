/* What an image that is being baked still lacks, and what it should not hold. */
#pragma once

#include "nodeboot/base/text.h"

typedef struct {
    const char *name;
    bool is_essential, is_skipped;
    const char *finding, *advice; /* both NULL if the check passes */
} ImageCheck;

typedef VECTOR(ImageCheck) ImageChecks;

/* With an empty `root` it runs kubelet and containerd for their versions, and waits for them.
 * Nothing below any other root is run. */
ImageChecks image_inspect(Arena *arena, const char *root);
