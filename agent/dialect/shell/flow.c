/* Statuses, branches and early exits. */

#include "shell.h"

void shell_set_status(Shell *shell, int code) {
    shell->state.status = (Status){code};
    if (shell->state.lost)
        shell_expect(shell, EXPECT_NOTHING, shell->state.lost);
}

void shell_expect(Shell *shell, Expectation expected, const Value *why) {
    const Value *lost = shell->state.lost;
    shell->state.status =
        (Status){STATUS_UNKNOWN, lost ? EXPECT_NOTHING : expected, lost ? lost : why};
}

void shell_negate_status(Shell *shell) {
    Status status = shell->state.status;
    if (status.code != STATUS_UNKNOWN)
        shell_set_status(shell, !status.code);
    else if (status.expected != EXPECT_NOTHING)
        shell_expect(shell, status.expected == EXPECT_FAILURE ? EXPECT_SUCCESS : EXPECT_FAILURE,
                     status.why);
}

const Value *shell_doubt(const Shell *shell) {
    if (shell->state.lost || shell->doubt)
        return shell->state.lost ? shell->state.lost : shell->doubt;
    for (Flow flow = 0; flow < FLOW_FAILURE; flow++) {
        if (shell->left[flow].state.is_reached && shell->left[flow].why)
            return shell->left[flow].why;
    }
    return NULL;
}

void shell_lose(Shell *shell, const Value *why) {
    if (shell->state.lost)
        return;
    shell->state.lost = value_because(shell->arena, why, "*", 0);
    shell_set_status(shell, 0);
    shell_print(shell, shell->state.lost);
}

void shell_lose_at(Shell *shell, const char *construct, const char *subject) {
    shell_lose(shell, shell_unknown(shell, construct, subject));
}

void shell_note_if_posix(Shell *shell, const char *construct) {
    if (!shell->is_posix || shell->machine->has_noted_posix)
        return;
    shell->machine->has_noted_posix = true;
    findings_note(shell->machine->findings, CODE_SCRIPT_HEADER, shell->at,
                  "sh runs this, and is read as bash; where sh is dash, as on Debian and Ubuntu, "
                  "%s does not work the same",
                  construct);
    findings_help(shell->machine->findings, "run it with bash");
}

bool shell_option(Shell *shell, const char *name) {
    const Value *value = shell_get(shell, TABLE_SETTINGS, name);
    if (is_unknown(value))
        shell_lose(shell, value);
    return value;
}

Fork fork_begin(Shell *shell, const Value *why) {
    Fork fork = {shell->state, why, shell->doubt};
    shell->doubt = why ? why : shell->doubt;
    return fork;
}

Fork fork_on_status(Shell *shell, bool succeeded) {
    Status status = shell->state.status;
    bool is_open = status.code == STATUS_UNKNOWN && shell->state.is_reached;
    Fork fork = fork_begin(shell, is_open ? status.why : NULL);
    State *success = succeeded ? &shell->state : &fork.other,
          *failure = succeeded ? &fork.other : &shell->state;
    if (!is_open) {
        (status.code ? success : failure)->is_reached = false;
        return fork;
    }
    success->status = (Status){0};
    success->follows_failure |= status.expected == EXPECT_FAILURE;
    failure->status.code = STATUS_FAILED;
    failure->follows_failure |= status.expected >= EXPECT_SUCCESS;
    return fork;
}

Fork fork_begin_many(Shell *shell) {
    return (Fork){.outer_doubt = shell->doubt};
}

void fork_collect(Shell *shell, Fork *many, const Fork *fork) {
    many->why = fork->why ? fork->why : many->why;
    many->other = state_merge(shell->arena, &many->other, &shell->state, many->why);
    shell->state = fork->other;
}

void fork_end(Shell *shell, const Fork *fork) {
    shell->state = state_merge(shell->arena, &shell->state, &fork->other, fork->why);
    shell->doubt = fork->outer_doubt;
}

void shell_leave(Shell *shell, Flow flow) {
    State *state = &shell->state;
    if (!state->is_reached)
        return;
    if (flow == FLOW_EXIT && state->follows_failure && state->status.code && !state->lost)
        flow = FLOW_FAILURE;
    Departure *left = &shell->left[flow];
    if (!left->why)
        left->why = shell_doubt(shell) ? shell_doubt(shell) : shell->trust;
    if (flow != FLOW_FAILURE || !shell->ignores_failure)
        left->state = state_merge(shell->arena, &left->state, state, left->why);
    /* A lost process may have a function of this name, so it may go on as well. */
    state->is_reached = state->lost;
}

void shell_exit(Shell *shell, const char *reason, const char *subject) {
    if (shell->state.is_reached && !shell_doubt(shell) && !shell->trust)
        shell->stop = shell_unknown(shell, reason, subject);
    shell_leave(shell, FLOW_EXIT);
}

Catch catch_begin(Shell *shell, Flow flow) {
    Catch catch = {flow, shell->left[flow], shell->doubt};
    shell->doubt = shell_doubt(shell);
    shell->left[flow] = (Departure){0};
    return catch;
}

void catch_end(Shell *shell, const Catch *catch) {
    Departure *left = &shell->left[catch->flow];
    shell->state = state_merge(shell->arena, &shell->state, &left->state, left->why);
    *left = catch->outer;
    shell->doubt = catch->outer_doubt;
}

/* A trap is always in doubt, since the reader does not follow which functions inherit it. */
void shell_run_trap(Shell *shell, const char *name) {
    const Value *trap = shell_get(shell, TABLE_SETTINGS, name);
    if (!trap || !shell->state.is_reached)
        return;
    Status status = shell->state.status;
    Fork fork = fork_begin(shell, value_unknown(shell->arena, trap->origin, "a trap", NULL));
    shell_put(shell, TABLE_SETTINGS, name, NULL);
    shell_follow_text(shell, trap, "trap");
    shell_put(shell, TABLE_SETTINGS, name, trap);
    if (!shell->state.lost)
        shell->state.status = status;
    fork_end(shell, &fork);
}

void shell_check_status(Shell *shell) {
    if (!shell->state.is_reached || !shell->state.status.code || shell->state.lost ||
        shell->condition == CONDITION_PLAIN)
        return;
    bool exits = shell_option(shell, "errexit");
    if (!exits && !shell_get(shell, TABLE_SETTINGS, "ERR"))
        return;

    Fork failed = fork_on_status(shell, false);
    shell_run_trap(shell, "ERR");
    if (exits && shell->condition == CONDITION_UNCLEAR) {
        Fork unclear = fork_begin(shell, shell_unknown(shell, "'set -e' within a condition", NULL));
        shell_leave(shell, FLOW_EXIT);
        fork_end(shell, &unclear);
    } else if (exits) {
        shell_exit(shell, "this command fails, and 'set -e' is on", NULL);
    }
    fork_end(shell, &failed);
}
