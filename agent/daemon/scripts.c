/* Watches the user data's scripts until they have ended. cloud-init runs them if its last stage is
 * part of this boot. Otherwise a unit of ours does. */

#include <stdio.h>

#include "nodeboot/base/limits.h"
#include "nodeboot/base/log.h"
#include "nodeboot/dialect/call.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"
#include "state.h"

#define PATH_SEEDED "/run/nodeboot/seeded"

int scripts_seed(Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    /* Only once in a boot: after that the file may hold a script's edits. */
    if (disk_exists("", PATH_SEEDED))
        return 0;
    File files[] = {
        {PATH_AL2_KUBELET_CONFIG,
         bytes_of(json_write(arena, call_first_kubelet_config(arena), JSON_INDENTED)), MODE_PUBLIC},
        {PATH_SEEDED, bytes_of(""), MODE_PUBLIC},
    };
    return disk_write("", &(FileSet){{files, COUNT_OF(files)}}, error);
}

/* The runner keeps its "has run" mark in the directory, so each instance gets its own. */
static int write_scripts(Arena *arena, const Config *config, Error *error) {
    const char *id = config->facts.instance_id;
    const char *directory = arena_printf(arena, "/var/lib/nodeboot/scripts/%s",
                                         id && text_made_of(id, TEXT_ALNUM "-") ? id : "machine");
    FileSet set = {0};
    VECTOR_PUSH(arena, &set.directories, directory);
    VECTOR_EACH (script, &config->plan->scripts)
        VECTOR_PUSH(arena, &set.files,
                    {arena_printf(arena, "%s/part-%03zu", directory, set.files.count + 1),
                     bytes_of(*script), 0700});
    VECTOR_PUSH(arena, &set.files,
                {"/run/nodeboot/scripts-directory", bytes_of(directory), MODE_PUBLIC});
    return disk_write("", &set, error);
}

/* cloud-init exits 1 for any failure. Only its log has the script's own status. */
static bool read_cloud_init_failure(Daemon *daemon) {
    static const char marker[] = "Command: ['/var/lib/cloud/";
    SCOPED_ARENA Arena *arena = arena_new();
    Bytes log = {0};
    Error ignored;
    if (disk_read(arena, "", "/var/log/cloud-init.log", LIMIT_EXPANDED_BYTES, &log, &ignored) < 0)
        return false;

    const char *last = NULL;
    for (const char *at = log.data; (at = strstr(at, marker)); at++)
        last = at + strlen("Command: ['");
    const char *code = last ? strstr(last, "\nExit code: ") : NULL;
    if (!code)
        return false;
    code += strlen("\nExit code: ");
    if (!strspn(code, TEXT_DIGITS))
        return false;
    snprintf(daemon->script_failure, sizeof(daemon->script_failure),
             "the script %.*s exited with status %.*s", (int)strcspn(last, "'\n"), last,
             (int)strspn(code, TEXT_DIGITS), code);
    return true;
}

int scripts_read_state(Daemon *daemon, Systemd *systemd, Error *error) {
    for (const char *const *unit = STRINGS(UNIT_CLOUD_FINAL, UNIT_SCRIPTS); *unit; unit++) {
        UnitState state;
        int result = systemd_read_unit(systemd, *unit, &state, error);
        if (result < 0 || state.has_job)
            return result < 0 ? result : 0;
        daemon->scripts_have_ended = text_in(state.active, STRINGS("active", "failed"));
        if (text_equal(state.active, "failed") &&
            !(text_equal(*unit, UNIT_CLOUD_FINAL) && read_cloud_init_failure(daemon)))
            snprintf(daemon->script_failure, sizeof(daemon->script_failure),
                     "%s, which runs the scripts, exited with status %d", *unit, state.exit_status);
        if (daemon->scripts_have_ended)
            return 0;
    }
    return 1;
}

static void conclude(Daemon *daemon) {
    log_info("the scripts have ended");
    /* With no cluster named, the next reading reports the failure as the cause of that. */
    if (*daemon->script_failure && !daemon->config->plan->awaits_call)
        problems_set(&daemon->problems, CONCERN_SCRIPTS,
                     &(Problem){PROBLEM_SCRIPT_FAILED, daemon->script_failure});
    configurer_start(daemon->configurer);
}

int scripts_watch(Daemon *daemon, Systemd *systemd, Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    if (daemon->scripts_have_ended || !daemon->config->scripts_are_to_run)
        return 0;
    int result = scripts_read_state(daemon, systemd, error);
    if (daemon->scripts_have_ended)
        conclude(daemon);
    if (result <= 0)
        return result;

    log_info("cloud-init is not part of this boot, so " UNIT_SCRIPTS " runs the scripts");
    result = write_scripts(arena, daemon->config, error);
    return result < 0 ? result : systemd_queue(systemd, "StartUnit", UNIT_SCRIPTS, error);
}
