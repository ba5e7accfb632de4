#include "systemd_question.h"

#include <stdlib.h>

#include "nodeboot/spec/facts.h"

typedef struct {
    SystemdBatch *batch;
    bool is_done;
    int result;
    Error *error;
} Question;

static void on_answer(void *object, int result, const Error *error) {
    Question *question = object;
    question->is_done = true;
    question->result = result;
    *question->error = *error;
}

static int begin(Loop *loop, Arena *arena, Question *question) {
    Systemd *systemd = NULL;
    int result = systemd_connect(loop_event(loop), arena, &systemd, question->error);
    if (result >= 0)
        question->batch = systemd_batch(systemd, arena, on_answer, question);
    return result;
}

static int await(Loop *loop, const Question *question) {
    int result = loop_run_until(loop, &question->is_done, question->error);
    return result < 0 ? result : question->result;
}

int ask_for_units(Loop *loop, const char *const *units, size_t count, UnitState *ret_states,
                  Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    Question question = {.error = error};
    int result = begin(loop, arena, &question);
    if (result < 0)
        return result;
    for (size_t i = 0; i < count; i++)
        systemd_read_unit(question.batch, units[i], &ret_states[i]);
    return await(loop, &question);
}

int take_daemons_environment(Loop *loop, Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    Question question = {.error = error};
    Strings variables = {0};
    int result = begin(loop, arena, &question);
    if (result < 0)
        return result;
    systemd_read_environment(question.batch, "nodeboot.service", &variables);
    if ((result = await(loop, &question)) < 0)
        return result;

    for (const char *const *name = PROXY_VARIABLES; *name; name++)
        unsetenv(*name);
    unsetenv("AWS_ACCESS_KEY_ID");
    VECTOR_EACH (variable, &variables) {
        const char *name, *value = text_cut(arena, *variable, '=', &name);
        setenv(name, value ? value : "", true);
    }
    return 0;
}

int restart_unit(Loop *loop, const char *unit, Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    Question question = {.error = error};
    UnitState state;
    int result = ask_for_units(loop, &unit, 1, &state, error);
    if (result < 0 || (result = begin(loop, arena, &question)) < 0)
        return result;
    if (state.needs_reload)
        systemd_reload(question.batch);
    systemd_queue(question.batch, "RestartUnit", unit);
    return await(loop, &question);
}
