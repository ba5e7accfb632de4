/* Every call is asynchronous. sd-bus only starts a call's own timeout once the connection's
 * handshake is over, and a frozen systemd never ends that handshake. So each batch has a timer of
 * its own. The same timer delivers the batch's result, which keeps callers out of sd-bus's
 * callbacks. */

#include "nodeboot/host/systemd.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <systemd/sd-bus.h>

#define DESTINATION "org.freedesktop.systemd1"
#define MANAGER_PATH "/org/freedesktop/systemd1"
#define MANAGER DESTINATION ".Manager"
#define PROPERTIES "org.freedesktop.DBus.Properties"

/* Someone else's daemon-reload holds up every call, and takes seconds on a node with many pods. */
#define CALL_TIMEOUT_USEC (20 * USEC_PER_SEC)
#define RELOAD_TIMEOUT_USEC (90 * USEC_PER_SEC)

typedef struct {
    Systemd *systemd;
    Unit unit;
} Watched;

struct Systemd {
    sd_event *event;
    sd_bus *bus;
    SystemdChanged *changed;
    SystemdLost *lost;
    void *owner;
    Watched watched[UNIT_COUNT];
};

struct SystemdBatch {
    sd_bus *bus;
    Arena *arena;
    SystemdDone *done;
    void *owner;
    sd_event_source *timer;
    unsigned unanswered;
    int result;
    Error error;
};

typedef struct Call Call;
struct Call {
    SystemdBatch *batch;
    const char *action; /* for a message: "cannot ACTION" */
    int (*read)(const Call *call, sd_bus_message *reply);
    void *result;
    sd_bus_slot *slot;
};

static void release_bus(void *systemd) {
    sd_bus_close_unref(((Systemd *)systemd)->bus);
}

int systemd_connect(sd_event *event, Arena *arena, Systemd **ret_systemd, Error *error) {
    Systemd *systemd = ARENA_NEW(arena, Systemd);
    systemd->event = event;
    arena_defer(arena, release_bus, systemd);

    int result = sd_bus_new(&systemd->bus);
    if (result >= 0)
        result = sd_bus_set_address(systemd->bus, "unix:path=/run/systemd/private");
    if (result >= 0)
        result = sd_bus_set_method_call_timeout(systemd->bus, 2 * RELOAD_TIMEOUT_USEC);
    if (result >= 0)
        result = sd_bus_start(systemd->bus);
    if (result >= 0)
        result = sd_bus_attach_event(systemd->bus, event, SD_EVENT_PRIORITY_NORMAL);
    if (result < 0)
        return error_set(error, result, "cannot connect to systemd");
    *ret_systemd = systemd;
    return 0;
}

static char *unit_path(Arena *arena, const char *unit) {
    char *encoded = NULL;
    sd_bus_path_encode(MANAGER_PATH "/unit", unit, &encoded);
    char *path = arena_strdup(arena, must_allocate(encoded));
    free(encoded);
    return path;
}

static int on_changed(UNUSED sd_bus_message *message, void *object, UNUSED sd_bus_error *error) {
    const Watched *watched = object;
    watched->systemd->changed(watched->systemd->owner, watched->unit);
    return 0;
}

static int on_lost(UNUSED sd_bus_message *message, void *object, UNUSED sd_bus_error *error) {
    const Systemd *systemd = object;
    systemd->lost(systemd->owner);
    return 0;
}

/* A private connection gets signals without subscribing. A job's end changes the unit's Job. */
int systemd_watch(Systemd *systemd, SystemdChanged *changed, SystemdLost *lost, void *owner,
                  Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    systemd->changed = changed;
    systemd->lost = lost;
    systemd->owner = owner;
    int result = sd_bus_match_signal(systemd->bus, NULL, NULL, NULL, "org.freedesktop.DBus.Local",
                                     "Disconnected", on_lost, systemd);
    for (Unit unit = 0; unit < UNIT_COUNT && result >= 0; unit++) {
        systemd->watched[unit] = (Watched){systemd, unit};
        result = sd_bus_match_signal(systemd->bus, NULL, NULL, unit_path(arena, unit_names[unit]),
                                     PROPERTIES, "PropertiesChanged", on_changed,
                                     &systemd->watched[unit]);
        /* No signal says that a unit has been disabled, but a daemon-reload follows that. */
        if (result >= 0 && text_ends_with(unit_names[unit], ".mount"))
            result = sd_bus_match_signal(systemd->bus, NULL, NULL, MANAGER_PATH, MANAGER,
                                         "Reloading", on_changed, &systemd->watched[unit]);
    }
    return result < 0 ? error_set(error, result, "cannot watch systemd's units") : 0;
}

static int on_batch_timer(UNUSED sd_event_source *source, UNUSED uint64_t usec, void *object) {
    const SystemdBatch *batch = object;
    Error error = batch->error;
    int result = batch->result;
    if (!result && batch->unanswered)
        result = error_set(&error, ETIMEDOUT, "systemd does not answer");
    batch->done(batch->owner, result, &error);
    return 0;
}

static void release_timer(void *timer) {
    sd_event_source_disable_unref(timer);
}

SystemdBatch *systemd_batch(Systemd *systemd, Arena *arena, SystemdDone *done, void *owner) {
    SystemdBatch *batch = ARENA_NEW(arena, SystemdBatch);
    *batch = (SystemdBatch){.bus = systemd->bus, .arena = arena, .done = done, .owner = owner};
    sd_event_add_time_relative(systemd->event, &batch->timer, CLOCK_MONOTONIC, CALL_TIMEOUT_USEC, 1,
                               on_batch_timer, batch);
    arena_defer(arena, release_timer, must_allocate(batch->timer));
    return batch;
}

static void end_call(const Call *call, int result, const char *reason) {
    SystemdBatch *batch = call->batch;
    if (result < 0 && !batch->result) {
        batch->result = result;
        snprintf(batch->error.message, sizeof(batch->error.message), "cannot %s: %s", call->action,
                 reason ? reason : strerror(-result));
    }
    if (!--batch->unanswered || batch->result)
        sd_event_source_set_time(batch->timer, 0);
}

static int on_reply(sd_bus_message *reply, void *object, UNUSED sd_bus_error *error) {
    const Call *call = object;
    const sd_bus_error *refusal = sd_bus_message_get_error(reply);
    /* sd-bus makes up this error when the connection ends, and gives it the errno of a timeout. */
    if (sd_bus_error_has_name(refusal, SD_BUS_ERROR_NO_REPLY))
        end_call(call, -ECONNRESET, NULL);
    else if (refusal)
        end_call(call, -sd_bus_error_get_errno(refusal), refusal->message);
    else
        end_call(call, call->read ? call->read(call, reply) : 0, NULL);
    return 0;
}

static void release_call(void *call) {
    sd_bus_slot_unref(((Call *)call)->slot);
}

/* The arguments are up to two strings. */
static void send_call(Call pattern, const char *path, const char *interface, const char *method,
                      const char *first, const char *second) {
    SystemdBatch *batch = pattern.batch;
    Call *call = ARENA_NEW(batch->arena, Call);
    *call = pattern;
    arena_defer(batch->arena, release_call, call);
    batch->unanswered++;
    int result = sd_bus_call_method_async(batch->bus, &call->slot, DESTINATION, path, interface,
                                          method, on_reply, call,
                                          second  ? "ss"
                                          : first ? "s"
                                                  : "",
                                          first, second);
    if (result < 0)
        end_call(call, result, NULL);
}

void systemd_reload(SystemdBatch *batch) {
    sd_event_source_set_time_relative(batch->timer, RELOAD_TIMEOUT_USEC);
    send_call((Call){batch, "reload systemd"}, MANAGER_PATH, MANAGER, "Reload", NULL, NULL);
}

void systemd_queue(SystemdBatch *batch, const char *method, const char *unit) {
    send_call((Call){batch, arena_printf(batch->arena, "call %s for %s", method, unit)},
              MANAGER_PATH, MANAGER, method, unit, "replace");
}

static int read_text(sd_bus_message *reply, char *field, size_t size) {
    const char *text;
    int result = sd_bus_message_read(reply, "v", "s", &text);
    if (result >= 0)
        snprintf(field, size, "%s", text);
    return result;
}

static int read_is(sd_bus_message *reply, const char *wanted, bool *ret_is) {
    char text[24] = "";
    int result = read_text(reply, text, sizeof(text));
    *ret_is = text_equal(text, wanted);
    return result;
}

static int read_flag(sd_bus_message *reply, bool *ret_flag) {
    int flag = 0;
    int result = sd_bus_message_read(reply, "v", "b", &flag);
    *ret_flag = flag;
    return result;
}

static int read_id(sd_bus_message *reply, char field[SD_ID128_STRING_MAX]) {
    const void *bytes = NULL;
    size_t size = 0;
    int result = sd_bus_message_enter_container(reply, 'v', "ay");
    if (result >= 0)
        result = sd_bus_message_read_array(reply, 'y', &bytes, &size);
    if (result >= 0 && size == sizeof(sd_id128_t)) {
        sd_id128_t id;
        memcpy(&id, bytes, size);
        sd_id128_to_string(id, field);
    }
    return result < 0 ? result : sd_bus_message_exit_container(reply);
}

static int read_property(sd_bus_message *reply, const char *name, UnitState *state) {
    if (strcmp(name, "ActiveState") == 0)
        return read_text(reply, state->active, sizeof(state->active));
    if (strcmp(name, "SubState") == 0)
        return read_text(reply, state->sub, sizeof(state->sub));
    if (strcmp(name, "Result") == 0)
        return read_text(reply, state->result, sizeof(state->result));
    if (strcmp(name, "MainPID") == 0)
        return sd_bus_message_read(reply, "v", "u", &state->pid);
    if (strcmp(name, "ExecMainStatus") == 0)
        return sd_bus_message_read(reply, "v", "i", &state->exit_status);
    if (strcmp(name, "ExecMainStartTimestamp") == 0)
        return sd_bus_message_read(reply, "v", "t", &state->started_usec);
    if (strcmp(name, "ExecMainStartTimestampMonotonic") == 0)
        return sd_bus_message_read(reply, "v", "t", &state->started_monotonic_usec);
    if (strcmp(name, "NRestarts") == 0)
        return sd_bus_message_read(reply, "v", "u", &state->restarts);
    if (strcmp(name, "InvocationID") == 0)
        return read_id(reply, state->invocation);
    if (strcmp(name, "UnitFileState") == 0)
        return read_is(reply, "enabled", &state->is_enabled);
    if (strcmp(name, "NeedDaemonReload") == 0)
        return read_flag(reply, &state->needs_reload);
    if (strcmp(name, "Job") != 0)
        return sd_bus_message_skip(reply, "v");

    uint32_t job = 0;
    int result = sd_bus_message_read(reply, "v", "(uo)", &job, NULL);
    state->has_job = job;
    return result;
}

static int read_unit(const Call *call, sd_bus_message *reply) {
    UnitState *state = call->result;
    *state = (UnitState){0};
    int result = sd_bus_message_enter_container(reply, 'a', "{sv}");
    while (result >= 0 && (result = sd_bus_message_enter_container(reply, 'e', "sv")) > 0) {
        const char *name;
        result = sd_bus_message_read(reply, "s", &name);
        if (result >= 0)
            result = read_property(reply, name, state);
        if (result >= 0)
            result = sd_bus_message_exit_container(reply);
    }
    return result;
}

/* One call for all of its properties, so that they are of one moment. */
void systemd_read_unit(SystemdBatch *batch, const char *unit, UnitState *ret_state) {
    send_call((Call){batch, arena_printf(batch->arena, "read the state of %s", unit),
                     .read = read_unit, .result = ret_state},
              unit_path(batch->arena, unit), PROPERTIES, "GetAll", "", NULL);
}

static int read_is_stopping(const Call *call, sd_bus_message *reply) {
    return read_is(reply, "stopping", call->result);
}

void systemd_read_is_stopping(SystemdBatch *batch, bool *ret_is_stopping) {
    send_call((Call){batch, "read the system's state", .read = read_is_stopping,
                     .result = ret_is_stopping},
              MANAGER_PATH, PROPERTIES, "Get", MANAGER, "SystemState");
}

static int read_time(const Call *call, sd_bus_message *reply) {
    return sd_bus_message_read(reply, "v", "t", call->result);
}

void systemd_read_time(SystemdBatch *batch, const char *unit, const char *property,
                       uint64_t *ret_usec) {
    send_call((Call){batch, "read a timestamp", .read = read_time, .result = ret_usec},
              unit ? unit_path(batch->arena, unit) : MANAGER_PATH, PROPERTIES, "Get",
              unit ? DESTINATION ".Unit" : MANAGER, property);
}

static int read_strings(const Call *call, sd_bus_message *reply) {
    Arena *arena = call->batch->arena;
    const char *text;
    int result = sd_bus_message_enter_container(reply, 'a', "s");
    while (result >= 0 && (result = sd_bus_message_read(reply, "s", &text)) > 0)
        VECTOR_PUSH(arena, (Strings *)call->result, arena_strdup(arena, text));
    return result;
}

static int read_variables(const Call *call, sd_bus_message *reply) {
    int result = sd_bus_message_enter_container(reply, 'v', "as");
    return result < 0 ? result : read_strings(call, reply);
}

void systemd_read_environment(SystemdBatch *batch, const char *unit, Strings *ret_variables) {
    Call call = {batch, "read the environment", .read = read_variables, .result = ret_variables};
    send_call(call, MANAGER_PATH, PROPERTIES, "Get", MANAGER, "Environment");
    send_call(call, unit_path(batch->arena, unit), PROPERTIES, "Get", DESTINATION ".Service",
              "Environment");
}

#define EXEC_COMMAND "sasbttttuii"

/* The first command's program is skipped, and its words are taken. */
static int read_command(const Call *call, sd_bus_message *reply) {
    int result = sd_bus_message_enter_container(reply, 'v', "a(" EXEC_COMMAND ")");
    if (result > 0)
        result = sd_bus_message_enter_container(reply, 'a', "(" EXEC_COMMAND ")");
    if (result > 0)
        result = sd_bus_message_enter_container(reply, 'r', EXEC_COMMAND);
    if (result > 0)
        result = sd_bus_message_skip(reply, "s");
    return result > 0 ? read_strings(call, reply) : result;
}

static int read_environment_files(const Call *call, sd_bus_message *reply) {
    Arena *arena = call->batch->arena;
    const char *path;
    int result = sd_bus_message_enter_container(reply, 'v', "a(sb)");
    if (result >= 0)
        result = sd_bus_message_enter_container(reply, 'a', "(sb)");
    while (result >= 0 && (result = sd_bus_message_read(reply, "(sb)", &path, NULL)) > 0)
        VECTOR_PUSH(arena, (Strings *)call->result, arena_strdup(arena, path));
    return result;
}

void systemd_read_command(SystemdBatch *batch, const char *unit, UnitCommand *ret_command) {
    const char *path = unit_path(batch->arena, unit),
               *action = arena_printf(batch->arena, "read the command of %s", unit);
    systemd_read_environment(batch, unit, &ret_command->environment);
    send_call((Call){batch, action, .read = read_command, .result = &ret_command->words}, path,
              PROPERTIES, "Get", DESTINATION ".Service", "ExecStart");
    send_call((Call){batch, action, .read = read_environment_files,
                     .result = &ret_command->environment_files},
              path, PROPERTIES, "Get", DESTINATION ".Service", "EnvironmentFiles");
}
