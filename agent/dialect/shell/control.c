/* Compound commands and redirections. */

#include <fnmatch.h>

#include "shell.h"

static Doc *doubt_of(const Shell *shell, const Command *condition) {
    return shell_unknown(shell, condition->origin, "the outcome of a condition");
}

static Status follow_in_doubt(Shell *shell, const Command *command, const Doc *doubt) {
    const Doc *outer = shell->doubt;
    shell->doubt = outer ? outer : doubt;
    Status status = shell_follow(shell, command);
    shell->doubt = outer;
    return status;
}

static Status follow_list(Shell *shell, const Command *list) {
    Status status = STATUS_YES;
    const Command *previous = list;
    VECTOR_EACH (each, &list->children) {
        const Command *command = *each;
        Status needed = command->joined == JOINED_BY_AND ? STATUS_YES : STATUS_NO;
        if (shell->flow != FLOW_ON)
            break;
        if (command->joined == JOINED_ALWAYS || status == needed) {
            status = shell_follow(shell, command);
            previous = command;
        } else if (status == STATUS_UNKNOWN) {
            /* `unknown || true` holds either way, and `unknown && false` fails either way. */
            Status second = follow_in_doubt(shell, command, doubt_of(shell, previous));
            status = second == needed ? STATUS_UNKNOWN : second;
        }
    }
    return status;
}

static Status follow_pipeline(Shell *shell, const Command *pipeline) {
    const Doc *input = shell->input;
    Status status = STATUS_YES;
    for (size_t i = 0; i < pipeline->children.count; i++) {
        Shell child = shell_fork(shell, false);
        Output output = {{shell->arena}};
        child.input = input;
        child.output = i + 1 < pipeline->children.count ? &output : shell->output;
        status = shell_follow(&child, pipeline->children.items[i]);
        input = output_value(&output);
    }
    return status;
}

static Status follow_subshell(Shell *shell, const Command *command) {
    Shell child = shell_fork(shell, false);
    return shell_follow(&child, command->children.items[0]);
}

static Status follow_if(Shell *shell, const Command *command) {
    Command **children = command->children.items;
    const Doc *doubt = NULL;
    for (size_t i = 0; i < command->children.count && shell->flow == FLOW_ON; i += 2) {
        bool is_else = i + 1 == command->children.count;
        Status holds = is_else ? STATUS_YES : follow_in_doubt(shell, children[i], doubt);
        if (holds == STATUS_NO)
            continue;
        if (holds == STATUS_UNKNOWN && !doubt)
            doubt = doubt_of(shell, children[i]);
        Status status = follow_in_doubt(shell, children[is_else ? i : i + 1], doubt);
        if (holds == STATUS_YES)
            return doubt ? STATUS_UNKNOWN : status;
    }
    return doubt ? STATUS_UNKNOWN : STATUS_YES;
}

/* One round of a loop. False if the loop is sure to end with it. */
static bool follow_round(Shell *shell, const Command *body, const Doc *doubt) {
    const Doc *outer = shell->may_have_left[FLOW_CONTINUE];
    follow_in_doubt(shell, body, doubt);
    shell->may_have_left[FLOW_CONTINUE] = outer;
    bool goes_on = shell->flow <= FLOW_CONTINUE;
    if (shell->flow <= FLOW_BREAK)
        shell->flow = FLOW_ON;
    return goes_on && !shell->machine->gave_up;
}

/* The first iteration is followed exactly. One more, whose effects become unknown, represents all
 * the others. */
static Status follow_while(Shell *shell, const Command *command) {
    const Command *condition = command->children.items[0], *body = command->children.items[1];
    const Doc *outer = shell->may_have_left[FLOW_BREAK], *doubt = doubt_of(shell, condition);

    Status holds = shell_follow(shell, condition);
    if (holds != STATUS_NO && follow_round(shell, body, holds == STATUS_UNKNOWN ? doubt : NULL) &&
        holds == STATUS_YES)
        follow_round(shell, body, doubt);
    shell->may_have_left[FLOW_BREAK] = outer;
    return STATUS_YES;
}

static Status follow_for(Shell *shell, const Command *command) {
    const Command *body = command->children.items[0];
    const Doc *outer = shell->may_have_left[FLOW_BREAK];
    Arguments items = shell_expand_words(shell, &command->words);

    if (!command->name)
        follow_round(shell, body, doubt_of(shell, command));
    for (size_t i = 0; command->name && i < items.count; i++) {
        shell_set(shell, command->name, items.items[i]);
        if (!follow_round(shell, body, is_unknown(items.items[i]) ? items.items[i] : NULL))
            break;
    }
    shell->may_have_left[FLOW_BREAK] = outer;
    return STATUS_YES;
}

static Status follow_case(Shell *shell, const Command *command) {
    const Doc *subject = shell_expand_word(shell, command->words.items[0], false);
    const Doc *doubt = is_unknown(subject) ? subject : NULL;

    VECTOR_EACH (branch, &command->children) {
        bool matches = false;
        VECTOR_EACH (word, &(*branch)->patterns) {
            const Doc *pattern = shell_expand_word(shell, *word, true);
            doubt = !doubt && is_unknown(pattern) ? pattern : doubt;
            matches |= !doubt && fnmatch(pattern->text, subject->text, 0) == 0;
        }
        if (matches)
            return shell_follow(shell, *branch);
        if (doubt)
            follow_in_doubt(shell, *branch, doubt);
    }
    return doubt ? STATUS_UNKNOWN : STATUS_YES;
}

static Status define_function(Shell *shell, const Command *command) {
    VECTOR_PUSH(shell->arena, &shell->functions, command);
    return STATUS_YES;
}

static Status follow_opaque(UNUSED Shell *shell, UNUSED const Command *command) {
    return STATUS_UNKNOWN;
}

static Status (*const followers[])(Shell *, const Command *) = {
    [COMMAND_SIMPLE] = shell_follow_simple,
    [COMMAND_LIST] = follow_list,
    [COMMAND_PIPELINE] = follow_pipeline,
    [COMMAND_SUBSHELL] = follow_subshell,
    [COMMAND_IF] = follow_if,
    [COMMAND_WHILE] = follow_while,
    [COMMAND_FOR] = follow_for,
    [COMMAND_CASE] = follow_case,
    [COMMAND_FUNCTION] = define_function,
    [COMMAND_TEST] = shell_follow_test,
    [COMMAND_OPAQUE] = follow_opaque,
};

static Status follow_redirected(Shell *shell, const Command *command) {
    const Doc *outer_input = shell->input, *file = NULL;
    Output captured = {{shell->arena}}, *outer_output = shell->output;
    bool appends = false;

    VECTOR_EACH (each, &command->redirections) {
        const char *operation = (*each)->operation;
        Doc *target = shell_expand_word(shell, (*each)->target, false);
        if (*operation == '<' && (*each)->descriptor <= 0) {
            shell->input = operation[1] == '<' ? target : shell_read_file(shell, target);
        } else if (*operation != '<' && ((*each)->descriptor == -1 || (*each)->descriptor == 1)) {
            shell->output = &captured;
            file = text_equal(operation, ">&") ? NULL : target;
            appends = text_ends_with(operation, ">>");
        }
    }
    Status status = followers[command->kind](shell, command);
    shell->input = outer_input;
    shell->output = outer_output;
    if (file)
        shell_write_file(shell, file, output_value(&captured), appends);
    return status;
}

Status shell_follow(Shell *shell, const Command *command) {
    Status status = STATUS_UNKNOWN;
    shell->machine->depth++;
    if (shell_spend(shell, command->origin, 1, 0))
        status = follow_redirected(shell, command);
    shell->machine->depth--;
    if (command->negated && status != STATUS_UNKNOWN)
        return status == STATUS_YES ? STATUS_NO : STATUS_YES;
    return status;
}

Status shell_follow_source(Shell *shell, const Source *source) {
    if (!shell_spend(shell, (Origin){source, 1}, source->text.size / 64, source->text.size))
        return STATUS_UNKNOWN;
    /* A script that has nothing to do with the join is cloud-init's business. */
    bool matters = strstr(source->text.data, "bootstrap.sh");
    const Command *script =
        shell_parse(shell->machine->findings, source, matters ? SEVERITY_ERROR : SEVERITY_WARNING);
    shell->machine->gave_up |= !script && matters;
    return script ? shell_follow(shell, script) : STATUS_UNKNOWN;
}

Status shell_follow_text(Shell *shell, const Doc *text, const char *label) {
    if (!is_unknown(text))
        return shell_follow_source(shell,
                                   source_embed(shell->arena, text->origin, label, text->text));
    shell->foreign = text;
    return STATUS_UNKNOWN;
}
