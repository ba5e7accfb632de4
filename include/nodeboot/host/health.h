/* What about the running machine can stop kubelet. Each text is NULL if there is nothing to say. */
#pragma once

#include "nodeboot/base/text.h"

typedef struct {
    const char *full_disk; /* a directory of kubelet's or containerd's */
    const char *swap_device;
    const char *wrong_sysctl; /* as a sentence */
    const char *missing_controller;
    const char *memory_pressure; /* as a sentence */
    bool has_cgroup_v1;
} HostHealth;

HostHealth host_read_health(Arena *arena);

/* Calls `on_line` for the last lines that one run of a unit has logged, newest first, until it
 * returns true. */
void journal_read_back(const char *invocation, bool (*on_line)(void *owner, const char *line),
                       void *owner);
/* The same for a file, if it has been written to in the last minutes. */
void log_file_read_back(const char *path, bool (*on_line)(void *owner, const char *line),
                        void *owner);
