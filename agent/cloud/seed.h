/* User data that is in files on the machine. */
#pragma once

#include "nodeboot/cloud/cloud.h"

/* Whether SEED_COPY is from this source, such as "cidata". */
bool seed_is_from(const char *root, const char *source);
/* Reads `user-data` of a directory into the fetch, and gives its `meta-data`, which is YAML or
 * JSON. NULL after the job has failed. */
const Doc *seed_read(CloudFetch *fetch, const char *directory);
/* Calls `read` with the fetch later, since a job must not end before its start has returned. */
void seed_fetch_later(CloudFetch *fetch, Callback *read);

/* Sets the user data, or else the awaited file, and gives cloud-init's instance data or NULL. */
const Doc *cloud_init_read_copy(CloudFetch *fetch);
