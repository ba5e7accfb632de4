/* When each step of this boot was first reached. */

#include <time.h>

#include "nodeboot/base/log.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"
#include "state.h"

/* So that a daemon which is started again does not take its own start for the boot's. */
#define PATH_TIMELINE "/run/nodeboot/timeline.json"

Doc *timeline_new(const Daemon *daemon) {
    const char *text =
        daemon->manages_units ? disk_read_text(daemon->arena, "", PATH_TIMELINE) : NULL;
    Doc *saved = text ? json_parse(daemon->arena, bytes_of(text)) : NULL;
    return doc_is(saved, DOC_MAP) ? saved : doc_new_map(daemon->arena);
}

void timeline_update(Daemon *daemon) {
    const struct {
        const char *name;
        bool is_reached;
    } steps[] = {
        {"started", true},
        {"fetched", daemon->has_fetched},
        {"configured", daemon->config && !daemon->config->plan->awaits_input},
        {"scripts", daemon->scripts_have_ended},
        {"containerd", unit_is_running(&daemon->units[UNIT_CONTAINERD])},
        {"kubelet", unit_is_running(&daemon->units[UNIT_KUBELET])},
        {"registered", daemon->is_registered},
        {"ready", daemon->is_confirmed},
    };
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    size_t count = daemon->timeline->count;
    ARRAY_EACH (step, steps) {
        if (step->is_reached && !doc_get(daemon->timeline, step->name))
            doc_set_int(daemon->timeline, step->name, now.tv_sec * 1000 + now.tv_nsec / 1000000);
    }
    if (!daemon->manages_units || !daemon->config || daemon->timeline->count == count)
        return;

    SCOPED_ARENA Arena *arena = arena_new();
    File file = {PATH_TIMELINE, bytes_of(json_write(arena, daemon->timeline, JSON_ONE_LINE)),
                 MODE_PUBLIC};
    Error error;
    if (disk_write("", &(FileSet){{&file, 1}}, &error) < 0)
        log_warning("%s", error.message);
}
