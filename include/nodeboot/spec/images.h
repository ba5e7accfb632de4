/* Names of container images, as kubelet reads them. */
#pragma once

#include "nodeboot/base/text.h"

bool image_name_is_valid(const char *name);
/* With its registry, and no tag or digest: "nginx:1" is "docker.io/library/nginx". */
const char *image_repository(Arena *arena, const char *name);
/* `pattern` is one of a credential provider's matchImages, or a key of its reply. */
bool image_matches(Arena *arena, const char *pattern, const char *repository);
