#include "load_question.h"

#include <errno.h>

typedef struct {
    Arena *arena;
    void *outcome;
    bool is_done;
    int result;
    Error *error;
} Question;

static int await(Loop *loop, Question *question) {
    int result = loop_run_until(loop, &question->is_done, question->error);
    return result < 0 ? result : question->result;
}

static void on_loaded(void *object, Config *config, const Problem *problem) {
    Question *question = object;
    *(LoadOutcome *)question->outcome =
        (LoadOutcome){config, problem_copy(question->arena, problem)};
    question->is_done = true;
}

int ask_for_config(Loop *loop, Arena *arena, const LoadRequest *request, LoadOutcome *ret_outcome,
                   Error *error) {
    Question question = {arena, ret_outcome, .error = error};
    config_load(loop, arena, request, on_loaded, &question);
    return await(loop, &question);
}

static void on_look(void *object, const KubeletLook *look, const Error *error) {
    Question *question = object;
    if (look)
        *(KubeletLook *)question->outcome = *look;
    else
        *question->error = *error;
    question->result = look ? 0 : -EIO;
    question->is_done = true;
}

int ask_for_look(Loop *loop, Arena *arena, const Config *base, unsigned pid, KubeletLook *ret_look,
                 Error *error) {
    Question question = {arena, ret_look, .error = error};
    if (!base->facts.for_mode.has_units) {
        *ret_look = kubelet_look_below_root(arena, base);
        return 0;
    }
    kubelet_look(loop, arena, base, pid, on_look, &question);
    return await(loop, &question);
}

static void on_prepared(void *object, const JoinOutcome *outcome) {
    Question *question = object;
    JoinOutcome *kept = question->outcome;
    *kept = *outcome;
    kept->problem = problem_copy(question->arena, outcome->problem);
    question->is_done = true;
}

int ask_for_join(Loop *loop, Arena *arena, const JoinRequest *request, JoinOutcome *ret_outcome,
                 Error *error) {
    Question question = {arena, ret_outcome, .error = error};
    join_prepare(loop, arena, request, on_prepared, &question);
    return await(loop, &question);
}

static void on_time(void *question) {
    ((Question *)question)->is_done = true;
}

int pause_for(Loop *loop, uint64_t usec, Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    Question question = {.error = error};
    timer_start(timer_new(loop, arena, on_time, &question), usec);
    return await(loop, &question);
}
