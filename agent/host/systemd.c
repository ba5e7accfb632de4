#include "nodeboot/host/systemd.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <systemd/sd-bus.h>

#define DESTINATION "org.freedesktop.systemd1"
#define MANAGER_PATH "/org/freedesktop/systemd1"
#define MANAGER DESTINATION ".Manager"

/* Calls block the loop, so they get far less time than the watchdog allows. */
#define CALL_TIMEOUT_USEC (5 * USEC_PER_SEC)
#define RELOAD_TIMEOUT_USEC (90 * USEC_PER_SEC)

struct Systemd {
    sd_bus *bus;
    SystemdChanged *changed;
    void *owner;
    int reload_result;
};

static int on_signal(UNUSED sd_bus_message *message, void *object, UNUSED sd_bus_error *error) {
    const Systemd *systemd = object;
    systemd->changed(systemd->owner);
    return 0;
}

static void release(void *systemd) {
    sd_bus_close_unref(((Systemd *)systemd)->bus);
}

int systemd_connect(sd_event *event, Arena *arena, SystemdChanged *changed, void *owner,
                    Systemd **ret_systemd, Error *error) {
    Systemd *systemd = ARENA_NEW(arena, Systemd);
    *systemd = (Systemd){.changed = changed, .owner = owner};
    arena_defer(arena, release, systemd);

    int result = sd_bus_new(&systemd->bus);
    if (result >= 0)
        result = sd_bus_set_address(systemd->bus, "unix:path=/run/systemd/private");
    if (result >= 0)
        result = sd_bus_set_method_call_timeout(systemd->bus, CALL_TIMEOUT_USEC);
    if (result >= 0)
        result = sd_bus_start(systemd->bus);
    if (result >= 0)
        result = sd_bus_attach_event(systemd->bus, event, SD_EVENT_PRIORITY_NORMAL);
    if (result >= 0)
        result = sd_bus_match_signal(systemd->bus, NULL, NULL, NULL, "org.freedesktop.DBus.Local",
                                     "Disconnected", on_signal, systemd);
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

/* A private connection gets signals without subscribing. A job's end changes the unit's Job. */
int systemd_watch(Systemd *systemd, const char *unit, Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    int result = sd_bus_match_signal(systemd->bus, NULL, NULL, unit_path(arena, unit),
                                     "org.freedesktop.DBus.Properties", "PropertiesChanged",
                                     on_signal, systemd);
    return result < 0 ? error_set(error, result, "cannot watch %s", unit) : 0;
}

bool systemd_is_connected(const Systemd *systemd) {
    return sd_bus_is_open(systemd->bus) > 0;
}

static int on_reloaded(sd_bus_message *reply, void *object, sd_bus_error *error) {
    ((Systemd *)object)->reload_result = -sd_bus_message_get_errno(reply);
    return on_signal(reply, object, error);
}

int systemd_start_reload(Systemd *systemd, Error *error) {
    CLEANUP(sd_bus_message_unrefp) sd_bus_message *call = NULL;
    int result = sd_bus_message_new_method_call(systemd->bus, &call, DESTINATION, MANAGER_PATH,
                                                MANAGER, "Reload");
    if (result >= 0)
        result =
            sd_bus_call_async(systemd->bus, NULL, call, on_reloaded, systemd, RELOAD_TIMEOUT_USEC);
    systemd->reload_result = result < 0 ? result : 1;
    return systemd_poll_reload(systemd, error);
}

int systemd_poll_reload(Systemd *systemd, Error *error) {
    int result = systemd->reload_result;
    return result < 0 ? error_set(error, result, "cannot reload systemd") : result;
}

int systemd_queue(Systemd *systemd, const char *method, const char *unit, Error *error) {
    CLEANUP(sd_bus_error_free) sd_bus_error failure = SD_BUS_ERROR_NULL;
    int result = sd_bus_call_method(systemd->bus, DESTINATION, MANAGER_PATH, MANAGER, method,
                                    &failure, NULL, "ss", unit, "replace");
    if (result >= 0)
        return 0;
    snprintf(error->message, sizeof(error->message), "systemd refused %s for %s: %s", method, unit,
             failure.message ? failure.message : strerror(-result));
    return result;
}

static int read_text(sd_bus_message *reply, char *field, size_t size) {
    const char *text;
    int result = sd_bus_message_read(reply, "v", "s", &text);
    if (result >= 0)
        snprintf(field, size, "%s", text);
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
    if (strcmp(name, "Job") != 0)
        return sd_bus_message_skip(reply, "v");

    uint32_t job = 0;
    int result = sd_bus_message_read(reply, "v", "(uo)", &job, NULL);
    state->has_job = job;
    return result;
}

/* One call for all of them, so that they are of one moment. */
int systemd_read_unit(Systemd *systemd, const char *unit, UnitState *ret_state, Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    CLEANUP(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
    UnitState state = {0};

    int result =
        sd_bus_call_method(systemd->bus, DESTINATION, unit_path(arena, unit),
                           "org.freedesktop.DBus.Properties", "GetAll", NULL, &reply, "s", "");
    if (result >= 0)
        result = sd_bus_message_enter_container(reply, 'a', "{sv}");
    while (result >= 0 && (result = sd_bus_message_enter_container(reply, 'e', "sv")) > 0) {
        const char *name;
        result = sd_bus_message_read(reply, "s", &name);
        if (result >= 0)
            result = read_property(reply, name, &state);
        if (result >= 0)
            result = sd_bus_message_exit_container(reply);
    }
    if (result < 0)
        return error_set(error, result, "cannot read the state of %s", unit);
    *ret_state = state;
    return 0;
}

int systemd_is_active(Systemd *systemd, const char *unit, Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    char *state = NULL;
    int result = sd_bus_get_property_string(systemd->bus, DESTINATION, unit_path(arena, unit),
                                            DESTINATION ".Unit", "ActiveState", NULL, &state);
    bool is_active = text_equal(state, "active");
    free(state);
    return result < 0 ? error_set(error, result, "cannot read the state of %s", unit) : is_active;
}

bool unit_is_running(const UnitState *state) {
    return text_equal(state->active, "active") && !state->has_job;
}

bool unit_is_down(const UnitState *state) {
    return text_equal(state->sub, "auto-restart") ||
           (text_in(state->active, STRINGS("failed", "inactive")) && !state->has_job);
}

bool systemd_is_shutting_down(Systemd *systemd) {
    char *state = NULL;
    sd_bus_get_property_string(systemd->bus, DESTINATION, MANAGER_PATH, MANAGER, "SystemState",
                               NULL, &state);
    bool is_stopping = text_equal(state, "stopping");
    free(state);
    return is_stopping;
}

static void add_environment(Systemd *systemd, Arena *arena, const char *path, const char *interface,
                            Strings *variables) {
    char **items = NULL;
    sd_bus_get_property_strv(systemd->bus, DESTINATION, path, interface, "Environment", NULL,
                             &items);
    for (char **item = items; item && *item; item++) {
        VECTOR_PUSH(arena, variables, arena_strdup(arena, *item));
        free(*item);
    }
    free(items);
}

Strings systemd_read_environment(Systemd *systemd, Arena *arena, const char *unit) {
    Strings variables = {0};
    add_environment(systemd, arena, MANAGER_PATH, MANAGER, &variables);
    add_environment(systemd, arena, unit_path(arena, unit), DESTINATION ".Service", &variables);
    return variables;
}
