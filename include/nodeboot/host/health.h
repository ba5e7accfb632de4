/* What about the running machine can stop kubelet. Each text is NULL if there is nothing to say. */
#pragma once

#include "nodeboot/base/text.h"
#include "nodeboot/host/units.h"

typedef struct {
    const char *full_disk; /* a directory of kubelet's or containerd's */
    const char *swap_device;
    const char *wrong_sysctl; /* as a sentence */
    const char *missing_controller;
    const char *memory_pressure; /* as a sentence */
    bool has_cgroup_v1;
} HostHealth;

HostHealth host_read_health(Arena *arena);
/* Its `full_disk` alone, which costs next to nothing. */
const char *host_find_full_disk(void);

/* Calls `on_line` for the last lines that one run of a unit has logged, newest first, until it
 * returns true. Without a run, it takes those of all runs of this boot. */
void journal_read_back(Unit unit, const UnitState *run,
                       bool (*on_line)(void *owner, const char *line), void *owner);
/* The same for a file, if it has been written to in the last minutes. */
void log_file_read_back(const char *path, bool (*on_line)(void *owner, const char *line),
                        void *owner);

/* The line that best explains why that run of kubelet or containerd has exited, or NULL. */
const char *program_last_words(Arena *arena, Unit unit, const UnitState *run);
/* The same for the scripts of nodeboot-scripts.service, and for those of cloud-init. */
const char *own_scripts_last_words(Arena *arena);
const char *cloud_init_last_words(Arena *arena);
/* Whether the journal has the line by which that unit says that a script has failed. */
bool own_scripts_failure_is_logged(void);
