/* Doing the job of the stub of Cluster API's provider for AWS, on a machine with no cloud-init. */
#pragma once

#include "nodeboot/load/config.h"

/* Writes the real user data to PATH_SECRET_USER_DATA, deletes the secrets, and ends the job. */
void secret_fetch(const Config *config, const Job *job);
