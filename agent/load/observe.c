#include "nodeboot/load/observe.h"

#include <limits.h>
#include <unistd.h>

#include "nodeboot/disk/disk.h"
#include "nodeboot/host/owners.h"
#include "nodeboot/host/systemd.h"
#include "steps.h"

typedef struct {
    Arena *arena;
    const Config *base;
    unsigned pid;
    LookDone *done;
    void *owner;
    UnitCommand command;
    Error error;
} Looking;

const char *own_host_name(Arena *arena) {
    char name[HOST_NAME_MAX + 1] = {0};
    return gethostname(name, sizeof(name) - 1) == 0 ? arena_strdup(arena, name) : NULL;
}

static KubeletLook read_files(Arena *arena, const Config *base, Config *config, Doc *snapshot) {
    KubeletLook look = {.snapshot = snapshot,
                        .paths =
                            files_collect(config->arena, base->root, snapshot, snapshot_wanted)};
    config_hold(config->arena, base);
    config->machine = base->machine;
    config->facts = base->facts;
    /* With no flag for it, kubelet takes the host's name, whatever the cloud calls the machine. */
    if (!*base->root)
        config->facts.hostname = own_host_name(config->arena);

    const char *main_file = NULL;
    config->plan = plan_observe(config->arena, snapshot, VIEW_RUNNING, &config->facts,
                                &base->plan->mode, &main_file);
    if (config->plan) {
        look.config = config;
        look.set_up_usec = disk_changed_usec(disk_path(arena, base->root, main_file));
    }
    return look;
}

KubeletLook kubelet_look_below_root(Arena *arena, const Config *base) {
    Config *config = config_new(arena, base->root);
    return read_files(arena, base, config, snapshot_of_eks_unit(config->arena));
}

static void set_copies(Doc *snapshot, const char *key, const Strings *texts) {
    Doc *list = doc_ensure(snapshot, key, DOC_LIST);
    VECTOR_EACH (text, texts)
        doc_append(list,
                   doc_new_string(list->arena, arena_strdup(list->arena, *text), list->origin));
}

static void on_command(void *object, int result, const Error *error) {
    Looking *looking = object;
    if (result < 0) {
        looking->done(looking->owner, NULL, error);
        return;
    }
    Config *config = config_new(looking->arena, looking->base->root);
    Doc *snapshot = doc_new_map(config->arena);
    Strings arguments = process_arguments(looking->arena, looking->pid);
    set_copies(snapshot, "command", &looking->command.words);
    set_copies(snapshot, "environment", &looking->command.environment);
    set_copies(snapshot, "environmentFiles", &looking->command.environment_files);
    set_copies(snapshot, "arguments", &arguments);
    KubeletLook *look = ARENA_NEW(looking->arena, KubeletLook);
    *look = read_files(looking->arena, looking->base, config, snapshot);
    looking->done(looking->owner, look, NULL);
}

static void report_failure(void *object) {
    const Looking *looking = object;
    Error error = looking->error;
    looking->done(looking->owner, NULL, &error);
}

void kubelet_look(Loop *loop, Arena *arena, const Config *base, unsigned pid, LookDone *done,
                  void *owner) {
    Looking *looking = ARENA_NEW(arena, Looking);
    *looking = (Looking){.arena = arena, .base = base, .pid = pid, .done = done, .owner = owner};
    config_hold(arena, base);
    Systemd *systemd = NULL;
    if (systemd_connect(loop_event(loop), arena, &systemd, &looking->error) < 0)
        timer_start(timer_new(loop, arena, report_failure, looking), 0);
    else
        systemd_read_command(systemd_batch(systemd, arena, on_command, looking),
                             unit_names[UNIT_KUBELET], &looking->command);
}
