/* What the files about an observed kubelet share. */
#pragma once

#include "nodeboot/dialect/observed.h"

typedef struct {
    Arena *arena;
    GivenFiles files;
    Layer *layer;
    Auth auth;
} Observer;

/* NULL if there is no such file, or it does not parse. JSON is YAML too. */
Doc *observer_read_yaml(Observer *observer, const char *path);
/* credentials.c: the cluster, and how kubelet proves itself to it. */
void observer_read_credentials(Observer *observer);
