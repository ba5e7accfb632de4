/* Scripts, subshells, pipelines, substitutions and background jobs. */

#include "shell.h"

void machine_init(Machine *machine) {
    Arena *arena = machine->arena;
    machine->names = doc_new_map(arena);
    machine->quiet_names = doc_new_map(arena);
    Shell shell = {machine, arena, {.is_reached = true}};
    /* Images have this file with nothing in it. */
    shell_put(&shell, TABLE_FILES, "/etc/environment", shell_text(&shell, ""));
    machine->state = shell.state;
    machine_add_directories(
        machine,
        STRINGS("/bin", "/boot", "/lib", "/proc", "/sys", "/dev/shm", "/etc/profile.d",
                "/etc/sysctl.d", "/etc/systemd/system", "/home", "/mnt", "/opt", "/root", "/run",
                "/sbin", "/srv", "/tmp", "/usr/bin", "/usr/lib", "/usr/local/bin",
                "/usr/local/sbin", "/usr/sbin", "/usr/share", "/var/lib", "/var/log", "/var/tmp"));
}

void shell_reset_environment(Shell *shell) {
    shell->state.tables[TABLE_VARIABLES] = shell->state.tables[TABLE_EXPORTED] = NULL;
    shell->state.tables[TABLE_ATTRIBUTES] = NULL;
    shell_put(shell, TABLE_VARIABLES, "PATH",
              value_because(shell->arena, shell_unknown(shell, "the variable PATH", NULL),
                            SYSTEM_PATH, HAS_NAME));
    shell_put(shell, TABLE_EXPORTED, "PATH", &value_yes);
}

void shell_set_arguments(Shell *shell, Arguments arguments) {
    shell_put(shell, TABLE_SETTINGS, "arguments", list_of(shell->arena, arguments, shell->at));
}

void shell_exec(Shell *child, bool is_posix) {
    Shell old = *child;
    shell_reset_environment(child);
    child->state.tables[TABLE_LOCAL] = child->state.tables[TABLE_FUNCTIONS] = NULL;
    child->state.tables[TABLE_SETTINGS] = NULL;
    TABLE_EACH(name, old.state.tables[TABLE_EXPORTED]) {
        const Value *value = variable_exported(&old, name.name);
        if (is_unknown(name.value))
            value = value_because(child->arena, name.value, "*", MAY_BE_UNSET);
        shell_put(child, TABLE_VARIABLES, name.name, value);
        shell_put(child, TABLE_EXPORTED, name.name,
                  has_trait(value, MAY_BE_UNSET) ? value
                  : value                        ? &value_yes
                                                 : NULL);
    }
    if (shell_get(child, TABLE_EXPORTED, "IFS"))
        shell_lose_at(child, "an exported IFS", NULL);
    shell_put(child, TABLE_VARIABLES, "IFS", shell_text(child, " \t\n"));
    shell_put(child, TABLE_SETTINGS, "directory", shell_get(&old, TABLE_SETTINGS, "directory"));
    shell_set_arguments(child, (Arguments){0});
    shell_put(child, TABLE_SETTINGS, "inherit_errexit", is_posix ? &value_yes : NULL);
    shell_set_status(child, 0);
    child->ignores_failure =
        child->condition == CONDITION_NONE && child->ignores_failure_in_scripts;
    child->condition = CONDITION_NONE;
    child->is_posix = is_posix;
    child->can_return = false;
    child->frame = NULL;
}

Shell shell_start(Machine *machine, Origin origin) {
    Shell shell = {machine, machine->arena, machine->state, origin,
                   .ignores_failure_in_scripts = true};
    shell_open_descriptors(&shell);
    shell_reset_environment(&shell);
    shell_put(&shell, TABLE_SETTINGS, "directory", shell_text(&shell, "/"));
    shell_exec(&shell, true);
    return shell;
}

Shell shell_fork(Shell *shell) {
    cost_steps(50);
    Shell child = *shell;
    child.doubt = shell_doubt(shell);
    memset(child.left, 0, sizeof(child.left));
    child.state.follows_failure = child.ignores_failure = child.is_redirecting = false;
    child.ignores_failure_in_scripts &= shell->condition == CONDITION_NONE;
    child.loop_depth = 0;
    shell_put(&child, TABLE_SETTINGS, "EXIT", NULL);
    return child;
}

static void take_in_exits(Shell *shell) {
    for (Flow flow = FLOW_RETURN; flow < FLOW_COUNT; flow++) {
        Departure *left = &shell->left[flow];
        shell->state = state_merge(shell->arena, &left->state, &shell->state, left->why);
        left->state.is_reached = false;
    }
}

static void end_process(Shell *shell) {
    take_in_exits(shell);
    shell_run_trap(shell, "EXIT");
    take_in_exits(shell);
}

static void keep_files(State *state, const State *ended) {
    for (TableKind kind = TABLE_STREAMS; ended->is_reached && kind < TABLE_COUNT; kind++)
        state->tables[kind] = ended->tables[kind];
}

void shell_finish(Shell *shell) {
    end_process(shell);
    keep_files(&shell->machine->state, &shell->state);
}

void shell_wait(Shell *shell, Shell *child) {
    end_process(child);
    keep_files(&shell->state, &child->state);
    shell->state.is_reached &= child->state.is_reached;
    Status status = child->state.status;
    const Value *ignored = child->ignores_failure ? child->left[FLOW_FAILURE].why : NULL;
    if (child->state.lost || shell->state.lost)
        shell_expect(shell, EXPECT_NOTHING, child->state.lost);
    else if (ignored && status.code >= 0)
        shell_expect(shell, status_expectation(status), ignored);
    else
        shell->state.status = status;
}

/* Whether a failure of the next command is one that is taken not to happen. */
static bool ends_on_failure(Shell *shell) {
    return shell->ignores_failure && shell->condition == CONDITION_NONE &&
           shell_option(shell, "errexit");
}

void shell_follow_subshell(Shell *shell, const Command *command) {
    Shell child = shell_fork(shell);
    child.ignores_failure = ends_on_failure(shell);
    shell_follow(&child, command->children.items[0]);
    shell_wait(shell, &child);
}

/* The stages run at the same time. So if one writes a file that another reads or writes, as in
 * `jq . file | tee file`, the result depends on which is faster. */
static bool has_race(const Machine *machine, size_t first, size_t first_of_stage) {
    const FileAccess *accesses = machine->accesses.items;
    for (size_t late = first_of_stage; late < machine->accesses.count; late++) {
        for (size_t early = first; early < first_of_stage; early++, cost_steps(1)) {
            if ((accesses[early].writes || accesses[late].writes) &&
                text_equal(accesses[early].path, accesses[late].path))
                return true;
        }
    }
    return false;
}

static void spoil_pipeline(Shell *shell, size_t first) {
    Machine *machine = shell->machine;
    const Value *why =
        shell_unknown(shell, "which command of a pipeline reaches a file first", NULL);
    for (size_t i = first, count = machine->accesses.count; i < count; i++) {
        if (machine->accesses.items[i].writes)
            file_set(shell, shell_text(shell, machine->accesses.items[i].path), why, false);
    }
    shell_print(shell, why);
    shell_expect(shell, status_expectation(shell->state.status), why);
}

/* With pipefail, the status is that of the last stage that fails. */
static Status last_failure(Status earlier, Status later) {
    if (!earlier.code || (later.code && later.code != STATUS_UNKNOWN))
        return later;
    if (!later.code)
        return earlier;
    if (earlier.code != STATUS_UNKNOWN)
        return (Status){STATUS_FAILED, .why = later.why};
    return earlier.expected < later.expected ? earlier : later;
}

void shell_follow_pipeline(Shell *shell, const Command *pipeline) {
    Machine *machine = shell->machine;
    size_t stream_count = machine->stream_count, first_access = machine->accesses.count;
    bool has_pipefail = shell_option(shell, "pipefail"), is_racing = false;
    Status before = shell->state.status, status = {0};
    const Value *piped = NULL;
    machine->pipeline_depth++;

    for (size_t i = 0; i < pipeline->children.count; i++) {
        bool is_last = i + 1 == pipeline->children.count;
        size_t first_of_stage = machine->accesses.count;
        Shell child = shell_fork(shell);
        child.state.status = before;
        child.ignores_failure = ends_on_failure(shell) && (is_last || has_pipefail);
        const Channel *input = piped ? channel_new(&child, piped, true) : child.descriptors[0];
        const Channel *output =
            is_last ? child.descriptors[1] : channel_new(&child, shell_text(shell, ""), false);
        child.descriptors[0] = input;
        child.descriptors[1] = output;
        shell_follow(&child, pipeline->children.items[i]);
        shell_wait(shell, &child);

        /* A stage that writes to a pipe which is not read to its end may be killed for it. */
        const Value *rest = piped ? shell_get(shell, TABLE_STREAMS, input->stream) : NULL;
        if (!status.code && rest && piped->size && (piped->left || (is_text(rest) && rest->size)))
            status = (Status){STATUS_UNKNOWN, EXPECT_SUCCESS,
                              shell_unknown(shell, "whether a pipe is read to its end", NULL)};
        status = has_pipefail ? last_failure(status, shell->state.status) : shell->state.status;
        piped = is_last ? NULL : shell_get(shell, TABLE_STREAMS, output->stream);
        is_racing |= has_race(machine, first_access, first_of_stage);
    }
    shell->state.status = status;
    if (is_racing)
        spoil_pipeline(shell, first_access);
    machine->accesses.count = --machine->pipeline_depth ? machine->accesses.count : 0;
    machine->stream_count = stream_count;
}

/* What the job writes stays unknown from then on, so its state is not needed. */
static void follow_job(Shell *shell, const Command *command) {
    const Value *why = shell_unknown(shell, "a command that runs in the background", NULL);
    shell_disturb_channels(shell, why);
    Shell child = shell_fork(shell);
    child.race = child.trust = why;
    child.descriptors[0] = channel_new(&child, why, true);
    shell_follow(&child, command);
    end_process(&child);
    shell->machine->stream_count--;
}

void shell_follow_background(Shell *shell, const Command *command) {
    follow_job(shell, command->children.items[0]);
    shell_set_status(shell, 0);
}

const Value *shell_make_up_name(Shell *shell, const char *start, const char *reason) {
    return value_because(shell->arena, shell_unknown(shell, reason, NULL),
                         arena_printf(shell->arena, "%s.%zu", start, ++shell->machine->name_count),
                         HAS_NAME);
}

/* $(<file) stands for $(cat file). */
static Word *file_to_print(const Command *list) {
    const Command *command = list->children.count == 1 ? list->children.items[0] : NULL;
    if (!command || command->kind != COMMAND_SIMPLE || command->words.count ||
        command->assignments.count || command->redirections.count != 1 || command->negated)
        return NULL;
    const Redirection *redirection = command->redirections.items[0];
    return text_equal(redirection->operation, "<") && redirection->descriptor <= 0
               ? redirection->target
               : NULL;
}

static const Value *capture(Shell *shell, const Command *command, bool keeps_errexit) {
    Shell child = shell_fork(shell);
    const Value *empty = shell_text(shell, "");
    const Channel *output = child.descriptors[1] = channel_new(&child, empty, false);
    child.condition = shell->condition == CONDITION_NONE ? CONDITION_NONE : CONDITION_UNCLEAR;
    child.ignores_failure_in_scripts = false;
    if (!keeps_errexit)
        shell_put(&child, TABLE_SETTINGS, "errexit", NULL);

    Word *file = file_to_print(command);
    Arguments paths = file ? shell_expand_words(&child, &(Words){&file, 1, 1}) : (Arguments){0};
    if (paths.count == 1)
        shell_print_file(&child, paths.items[0]);
    else if (file || !command->children.count)
        shell_lose_at(&child, "an empty substitution", NULL);
    else
        shell_follow(&child, command);
    shell_wait(shell, &child);
    shell->machine->stream_count--;
    const Value *text = shell_get(shell, TABLE_STREAMS, output->stream);
    return text ? text : empty;
}

/* <(command) becomes a file, and >(command) a device that takes anything. */
static const Value *substitute_process(Shell *shell, const Piece *piece) {
    bool is_read = *piece->text == '<';
    const Value *name =
        shell_make_up_name(shell, is_read ? "/tmp/pipe" : "/dev/pipe", "the name of a pipe");
    if (!is_read) {
        follow_job(shell, piece->command);
        return name;
    }
    Status status = shell->state.status;
    const Value *race = shell->race;
    shell->race = shell_unknown(shell, "a command that runs in the background", NULL);
    const Value *text = capture(shell, piece->command, true);
    shell->race = race;
    shell->state.status = status;
    file_set(shell, file_path(shell, name), text, false);
    return name;
}

const Value *shell_substitute(Shell *shell, const Piece *piece) {
    Arena *arena = shell->arena;
    if (piece->kind == PIECE_PROCESS)
        return substitute_process(shell, piece);
    const Value *output = capture(shell, piece->command, shell_option(shell, "inherit_errexit"));
    shell->machine->substitution_count++;

    const char *text = value_text(arena, output);
    size_t size = output->size;
    while (size && text[size - 1] == '\n')
        size--;
    text = arena_copy(arena, text, size);
    if (!is_unknown(output))
        return value_of(arena, text, output->origin);
    Status status = shell->state.status;
    bool is_expected = status.code == STATUS_UNKNOWN && status.expected >= EXPECT_SUCCESS;
    return value_because(arena, output, text,
                         (output->traits & (HAS_NAME | HAS_KNOWN_ENTRIES)) |
                             (is_expected ? USUALLY_TEXT : 0));
}
