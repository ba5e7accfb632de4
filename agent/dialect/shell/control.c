/* Lists, conditions and loops. */

#include "nodeboot/base/budget.h"
#include "shell.h"

enum { MAX_EXACT_ROUNDS = 1000 };

static void follow_condition(Shell *shell, const Command *command) {
    Condition outer = shell->condition;
    shell->condition = CONDITION_PLAIN;
    shell_follow(shell, command);
    shell->condition = outer;
}

static void follow_list(Shell *shell, const Command *list) {
    Command *const *children = list->children.items;
    const Value *outer_trust = shell->trust;
    /* It collects the ways on which a run of && or of || is cut short. */
    Fork many = fork_begin_many(shell);
    for (size_t i = 0; i < list->children.count; i++, cost_steps(1)) {
        __auto_type joined = children[i]->joined;
        __auto_type next = i + 1 < list->children.count ? children[i + 1]->joined : JOINED_ALWAYS;
        if (joined != JOINED_ALWAYS) {
            bool is_routine = joined == JOINED_BY_AND &&
                              status_expectation(shell->state.status) == EXPECT_ROUTINE;
            Fork fork = fork_on_status(shell, joined != JOINED_BY_AND);
            fork_collect(shell, &many, &fork);
            if (is_routine && fork.why) {
                shell->trust = fork.why;
                shell->doubt = fork.outer_doubt;
            }
        }
        (next == JOINED_ALWAYS ? shell_follow : follow_condition)(shell, children[i]);
        if (joined != JOINED_ALWAYS && next != joined) {
            fork_end(shell, &many);
            many = fork_begin_many(shell);
            shell->trust = outer_trust;
        }
    }
}

static void follow_if(Shell *shell, const Command *command) {
    Command *const *children = command->children.items;
    Fork many = fork_begin_many(shell);
    size_t i = 0;
    for (; i + 1 < command->children.count; i += 2) {
        follow_condition(shell, children[i]);
        Fork fork = fork_on_status(shell, true);
        shell_follow(shell, children[i + 1]);
        fork_collect(shell, &many, &fork);
    }
    if (i < command->children.count)
        shell_follow(shell, children[i]);
    else
        shell_set_status(shell, 0);
    fork_end(shell, &many);
}

/* In `case a"${X/b/c}"`, bash 5.2 keeps a hidden character if the quoted part is empty. */
static const Value *case_subject(Shell *shell, const Word *word) {
    const Value *subject = shell_expand_word(shell, word);
    bool has_unquoted = false, has_replacement = false;
    VECTOR_EACH (piece, &word->pieces) {
        has_unquoted |= !piece->quoted;
        has_replacement |= piece->quoted && piece->operation && *piece->operation == '/';
    }
    return has_unquoted && has_replacement ? shell_unknown(shell, "how bash joins this word", NULL)
                                           : subject;
}

static void follow_case(Shell *shell, const Command *command) {
    const Value *subject = case_subject(shell, command->words.items[0]);
    Fork many = fork_begin_many(shell);
    VECTOR_EACH (branch, &command->children) {
        Fork matched = fork_begin_many(shell);
        VECTOR_EACH (word, &(*branch)->patterns) {
            if (!shell->state.is_reached)
                break;
            const Value *pattern = shell_expand_pattern(shell, *word, GLOB_SPECIAL);
            Status status = shell->state.status;
            shell_match(shell, subject, pattern);
            Fork fork = fork_on_status(shell, true);
            shell->state.status = fork.other.status = status;
            fork_collect(shell, &matched, &fork);
        }
        Fork rest = {shell->state, matched.why};
        shell->state = matched.other;
        if (!(*branch)->children.count)
            shell_set_status(shell, 0);
        shell_follow(shell, *branch);
        if ((*branch)->falls_through && shell->state.is_reached)
            shell_lose_at(shell, "a branch of 'case' that goes on with the next", NULL);
        fork_collect(shell, &many, &rest);
    }
    shell_set_status(shell, 0);
    fork_end(shell, &many);
}

void shell_test_number(Shell *shell, const Value *number) {
    if (is_unknown(number))
        shell_expect(shell, EXPECT_NOTHING, number);
    else
        shell_set_status(shell, text_equal(number->text, "0"));
}

static void follow_arithmetic(Shell *shell, const Command *command) {
    shell_note_if_posix(shell, "((");
    shell_test_number(shell, shell_calculate(shell, command->words.items[0]));
}

typedef struct {
    const Command *command;
    Arguments items;
    const Value *any_item; /* stands for each of them, if their number is unknown */
    size_t round;
} Loop;

/* Sets the status to whether there is another round. */
static void test_loop(Shell *shell, const Loop *loop) {
    const Command *command = loop->command;
    if (command->kind == COMMAND_WHILE) {
        follow_condition(shell, command->children.items[0]);
    } else if (loop->any_item) {
        shell_expect(shell, EXPECT_NOTHING, loop->any_item);
    } else if (command->name) {
        shell->state.status = (Status){loop->round >= loop->items.count};
    } else {
        shell_calculate(shell, command->words.items[loop->round ? 2 : 0]);
        if (bytes_trim(command->words.items[1]->written).size)
            shell_test_number(shell, shell_calculate(shell, command->words.items[1]));
        else
            shell_set_status(shell, 0);
    }
}

static void follow_round(Shell *shell, const Loop *loop) {
    const Command *command = loop->command;
    Status before = shell->state.status;
    Catch catch = catch_begin(shell, FLOW_CONTINUE);
    test_loop(shell, loop);

    Fork fork = fork_on_status(shell, command->is_until);
    shell->state.status = loop->round ? before : (Status){0};
    shell_leave(shell, FLOW_BREAK);
    shell->state = fork.other;
    if (command->kind == COMMAND_FOR)
        shell->state.status = before;
    if (command->name && shell->state.is_reached)
        variable_set(shell, command->name,
                     loop->any_item ? loop->any_item : loop->items.items[loop->round]);
    shell_follow(shell, command->children.items[command->children.count - 1]);
    catch_end(shell, &catch);
}

/* For `$(find /DIRECTORY TEST... | sort)`, the shape that all its words have; else NULL. Cluster
 * API's templates run the scripts of a directory so, and a path is no function or builtin. */
static const char *shape_of_found_paths(Arena *arena, const Words *words) {
    const char *text = words->count == 1 ? bytes_text(arena, words->items[0]->written) : "";
    if (!text_after(text, "$(find /") || !text_ends_with(text, ")"))
        return NULL;
    text = text_without_suffix(arena, text_without_suffix(arena, text, ")"), " | sort");
    Strings arguments = text_split(arena, text + strlen("$(find"), " ");
    bool is_plain = text_made_of(arguments.items[0], TEXT_ALNUM "/._-") && arguments.count % 2;
    for (size_t i = 1; is_plain && i < arguments.count; i += 2)
        is_plain = TEXT_IN(arguments.items[i], "-name", "-type", "-maxdepth", "-mindepth") &&
                   text_made_of(arguments.items[i + 1], TEXT_ALNUM "*._-'\"");
    return is_plain ? arena_printf(arena, "%s*", arguments.items[0]) : NULL;
}

static const Value *any_item(Shell *shell, const Command *command, Arguments items) {
    const Value *words = arguments_unknown(items, items.count, MAY_BE_WORDS), *any = words;
    for (size_t i = 0; words && i < items.count; i++)
        any = value_merge(shell->arena, any, items.items[i], words);
    const char *shape = any ? shape_of_found_paths(shell->arena, &command->words) : NULL;
    return any ? value_because(shell->arena, any, shape ? shape : any->text, 0) : NULL;
}

/* Rounds are followed exactly while it is sure that they happen. After that, the state at the start
 * of a round is merged with that at its end, until another round would change nothing. */
static void follow_loop(Shell *shell, const Command *command) {
    Loop loop = {command};
    if (command->name) {
        loop.items = shell_expand_words(shell, &command->words);
        loop.any_item = any_item(shell, command, loop.items);
    }
    bool follows_failure = shell->state.follows_failure;
    Catch catch = catch_begin(shell, FLOW_BREAK);
    shell->loop_depth++;
    for (; shell->state.is_reached; loop.round++) {
        State before = shell->state;
        follow_round(shell, &loop);
        bool is_sure = shell_doubt(shell) == shell->doubt && loop.round < MAX_EXACT_ROUNDS &&
                       !shell->state.lost;
        if (!loop.round || is_sure || (command->name && !loop.any_item) || !shell->state.is_reached)
            continue;
        shell->state = state_merge(shell->arena, &before, &shell->state, shell_doubt(shell));
        shell->state.is_reached = !state_is_unchanged(&before, &shell->state);
    }
    shell->loop_depth--;
    catch_end(shell, &catch);
    /* `while program` can only end by a failure, which is then nothing unusual. */
    shell->state.follows_failure = follows_failure;
}

static void define_function(Shell *shell, const Command *command) {
    if (shell->is_posix && !is_variable_name(command->name))
        shell_lose_at(shell, "a function named %s", command->name);
    shell_put(shell, TABLE_FUNCTIONS, command->name,
              value_code(shell->arena, command->children.items[0]));
    shell_set_status(shell, 0);
}

static void follow_test(Shell *shell, const Command *command) {
    shell_note_if_posix(shell, "[[");
    bool was_testing = shell->is_testing;
    shell->is_testing = true;
    shell->before_test = shell->state.status;
    follow_condition(shell, command->children.items[0]);
    shell->is_testing = was_testing;
}

static const struct {
    void (*follow)(Shell *shell, const Command *command);
    bool can_fail; /* its own status counts for errexit */
} kinds[] = {
    [COMMAND_SIMPLE] = {shell_follow_simple, true},
    [COMMAND_LIST] = {follow_list},
    [COMMAND_PIPELINE] = {shell_follow_pipeline, true},
    [COMMAND_SUBSHELL] = {shell_follow_subshell, true},
    [COMMAND_IF] = {follow_if},
    [COMMAND_WHILE] = {follow_loop},
    [COMMAND_FOR] = {follow_loop},
    [COMMAND_CASE] = {follow_case},
    [COMMAND_FUNCTION] = {define_function},
    [COMMAND_TEST] = {follow_test, true},
    [COMMAND_COMPARISON] = {shell_compare},
    [COMMAND_ARITHMETIC] = {follow_arithmetic, true},
    [COMMAND_BACKGROUND] = {shell_follow_background},
};

/* A simple command expands its words before its redirections, so it applies them itself. */
static void follow_redirected(Shell *shell, const Command *command) {
    if (command->kind == COMMAND_SIMPLE || !command->redirections.count) {
        kinds[command->kind].follow(shell, command);
        return;
    }
    Redirected redirected = shell_redirect(shell, command);
    Fork fork = shell_fork_on_opening(shell, &redirected);
    kinds[command->kind].follow(shell, command);
    fork_end(shell, &fork);
    shell->at = command->origin;
    shell_end_redirection(shell, &redirected);
}

static void follow_negated(Shell *shell, const Command *command) {
    Condition outer = shell->condition;
    if (outer != CONDITION_PLAIN)
        shell->condition = shell_option(shell, "errexit") ? CONDITION_PLAIN : CONDITION_UNCLEAR;
    follow_redirected(shell, command);
    shell->condition = outer;
    shell_negate_status(shell);
}

void shell_follow(Shell *shell, const Command *command) {
    Machine *machine = shell->machine;
    if (machine->depth >= MAX_SHELL_DEPTH && !machine->gave_up) {
        findings_error(machine->findings, CODE_TOO_LARGE, command->origin,
                       "the scripts call each other more than %d levels deep", LIMIT_NESTING);
        machine->gave_up = true;
    }
    shell->state.is_reached &= !machine->gave_up;
    if (!shell->state.is_reached)
        return;

    Origin outer = machine->at;
    machine->at = command->origin.source == machine->script ? command->origin : outer;
    shell->at = command->origin;
    budget_at(machine->at);
    cost_steps(50);
    machine->depth++;
    (command->negated ? follow_negated : follow_redirected)(shell, command);
    shell->at = command->origin;
    if (kinds[command->kind].can_fail && !command->negated)
        shell_check_status(shell);
    machine->depth--;
    machine->at = outer;
}

void shell_follow_source(Shell *shell, const Source *source) {
    Machine *machine = shell->machine;
    if (!shell->state.is_reached)
        return;
    cost_steps(2 * source->text.size);
    /* A script that has nothing to do with the join is cloud-init's business. */
    bool matters = strstr(source->text.data, "bootstrap.sh");
    const Command *script =
        shell_parse(machine->findings, source, matters ? SEVERITY_ERROR : SEVERITY_WARNING);
    machine->gave_up |= !script && matters;
    if (!script) {
        /* bash would run what comes before the mistake. */
        shell->at = (Origin){source, 1};
        shell_lose_at(shell, "a script that cannot be read", NULL);
        file_disturb_mentioned(shell, source->text.data, shell->state.lost);
    } else if (script->children.count) {
        VECTOR_EACH (name, script->assigned)
            doc_set_bool(machine->quiet_names, *name, true);
        shell_follow(shell, script);
    } else {
        shell_set_status(shell, 0);
    }
}

const Source *shell_source_of(const Shell *shell, const Value *text, const char *label) {
    const char *written = value_text(shell->arena, text);
    /* The user has no lines of a file of the image, but has the command that edited it. */
    return shell->machine->hooks->shipped_text(shell->arena, label)
               ? source_made_at(shell->arena, text->origin, written)
               : source_embed(shell->arena, text->origin, label, written);
}

void shell_follow_text(Shell *shell, const Value *text, const char *label) {
    if (is_unknown(text)) {
        file_disturb_mentioned(shell, value_text(shell->arena, text), text);
        shell_lose(shell, text);
    } else {
        shell_follow_source(shell, shell_source_of(shell, text, label));
    }
}
