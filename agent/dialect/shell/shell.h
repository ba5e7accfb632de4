/* Following a script without running anything.
 *
 * The reader knows a closed list of constructs (docs/scripts.md), and for those it does what bash
 * does. There are three ways in which it can fail to know:
 *
 * - A value is unknown, such as a program's output. So is all that is made from it.
 * - A status is unknown. Then both branches are followed, each "in doubt" and with its own copy of
 *   the state. Where they meet again, whatever differs becomes unknown.
 * - A construct is outside the list. Then the process is "lost": from there on every variable,
 *   status and output is unknown, and every command is in doubt.
 *
 * The dialect refuses a call that is in doubt or has an unknown value. */
#pragma once

#include "nodeboot/base/limits.h"
#include "state.h"

#define SYSTEM_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

typedef struct Shell Shell;

/* How a dialect learns what the scripts do. */
typedef struct {
    /* Is offered each program, and each file for `source`. `program` is an absolute path, or a bare
     * name for one of the system's. False leaves it to the shell. */
    bool (*run)(Shell *shell, const char *program, Arguments arguments, bool is_sourced);
    /* A command with an effect that the reader does not follow. */
    void (*skipped)(Shell *shell, Arguments arguments);
    /* `path` is absolute, or unknown. */
    void (*read)(Shell *shell, const Value *path);
    void (*wrote)(Shell *shell, const Value *path, const Value *text, bool appends);
    /* A file is about to be written, and no script has made its directory. */
    void (*lacks_directory)(Shell *shell, const Value *path);
    /* A file was written or removed, or may have been. */
    void (*changed)(Shell *shell, const char *path);
    /* The text of a file that was given to machine_ship. */
    const char *(*shipped_text)(Arena *arena, const char *path);
} Hooks;

typedef enum { PART_LITERAL, PART_QUOTED, PART_SPLIT, PART_BREAK, PART_NO_ITEMS } PartOfWordKind;

typedef struct {
    PartOfWordKind kind;
    const Value *value;
} PartOfWord;

typedef struct {
    const char *path;
    bool writes;
} FileAccess;

/* What the scripts of one machine share. */
typedef struct {
    Findings *findings;
    Arena *arena;
    const Hooks *hooks;
    void *owner;
    State state; /* between two scripts */
    bool gave_up, has_noted_posix;

    const Source *script; /* the text that was handed in last */
    Origin at;            /* the innermost command in that text */

    Doc *names;
    Doc *quiet_names;            /* of variables that need no warning when they are not set */
    const Table *shared_files;   /* those that may change at any time, each with why */
    VECTOR(PartOfWord) parts;    /* a stack, for the words that are being expanded */
    VECTOR(FileAccess) accesses; /* within the current pipelines */
    size_t stream_count, name_count, substitution_count;
    unsigned depth, pipeline_depth;
} Machine;

/* Where a file descriptor leads. With no stream, output is dropped and input is unknown. */
typedef struct Channel {
    const char *stream;
    bool is_input, appends;
    const Value *path;           /* NULL for a pipe */
    const Value *content;        /* of an input file, when it was opened */
    const struct Channel *outer; /* the file that was opened for writing before this one */
} Channel;

typedef struct {
    const char *name;
    const Value *outer[TABLE_LOCAL];
} Shadowed;

/* The variables of a running function, or of the assignments before a command. */
typedef struct Frame {
    const Command *function;
    VECTOR(Shadowed) shadowed;
    const Value *doubt; /* when it was entered */
    struct Frame *outer;
} Frame;

/* The ways to leave a construct early. FLOW_FAILURE is an exit after a program's failure. */
typedef enum { FLOW_CONTINUE, FLOW_BREAK, FLOW_RETURN, FLOW_EXIT, FLOW_FAILURE, FLOW_COUNT } Flow;

typedef struct {
    State state;      /* it joins the others again where the construct ends */
    const Value *why; /* NULL if it was sure to leave */
} Departure;

/* Whether errexit is switched off by an enclosing condition. Across a command substitution, and
 * for a `set -e` that comes after a `!`, that depends on bash's version. */
typedef enum { CONDITION_NONE, CONDITION_PLAIN, CONDITION_UNCLEAR } Condition;

enum { DESCRIPTOR_COUNT = 10, MAX_SHELL_DEPTH = 4 * LIMIT_NESTING };

/* One process. */
struct Shell {
    Machine *machine;
    Arena *arena;
    State state;
    Origin at; /* of the current command */

    const Value *doubt; /* of the enclosing branches; see shell_doubt */
    const Value *trust; /* a condition that is taken to hold, so that there is no doubt */
    const Value *race;  /* the process runs beside its parent */
    const Value *stop;  /* why it was sure to end early, or NULL */
    Departure left[FLOW_COUNT];
    Status before_test; /* what $? is within [[ ]] */
    Condition condition;
    bool ignores_failure;            /* FLOW_FAILURE is taken not to happen */
    bool ignores_failure_in_scripts; /* those that it starts, since nothing tests their status */
    bool is_posix, can_return, is_testing, is_redirecting;
    unsigned loop_depth;
    Frame *frame;
    const Channel *descriptors[DESCRIPTOR_COUNT], *open_files;
};

static inline const Value *shell_get(const Shell *shell, TableKind kind, const char *name) {
    return table_get(shell->machine->names, shell->state.tables[kind], name);
}
static inline void shell_put(Shell *shell, TableKind kind, const char *name, const Value *value) {
    shell->state.tables[kind] =
        table_set(shell->machine->names, shell->state.tables[kind], name, value);
}
/* Both have the origin of the current command. */
static inline const Value *shell_text(const Shell *shell, const char *text) {
    return value_of(shell->arena, text, shell->at);
}
static inline const Value *shell_unknown(const Shell *shell, const char *reason,
                                         const char *subject) {
    return value_unknown(shell->arena, shell->at, reason, subject);
}

/* flow.c: statuses, branches and early exits. */

void shell_set_status(Shell *shell, int code);
void shell_expect(Shell *shell, Expectation expected, const Value *why);
void shell_negate_status(Shell *shell);
/* Why the current command may not run at all, or NULL. */
const Value *shell_doubt(const Shell *shell);
void shell_lose(Shell *shell, const Value *why);
/* The same, for a construct that is outside the list. */
void shell_lose_at(Shell *shell, const char *construct, const char *subject);
/* For a construct that only works where sh is bash. */
void shell_note_if_posix(Shell *shell, const char *construct);
bool shell_option(Shell *shell, const char *name);

typedef struct {
    State other;
    const Value *why, *outer_doubt;
} Fork;

/* Two copies of the state, of which the shell has one. */
Fork fork_begin(Shell *shell, const Value *why);
/* The shell goes on where the last command succeeded, or where it failed. */
Fork fork_on_status(Shell *shell, bool succeeded);
/* For more than two branches: its other side collects the states of those that are done. */
Fork fork_begin_many(Shell *shell);
/* Ends the current branch, and goes on with the other side of `fork`. */
void fork_collect(Shell *shell, Fork *many, const Fork *fork);
void fork_end(Shell *shell, const Fork *fork);

typedef struct {
    Flow flow;
    Departure outer;
    const Value *outer_doubt;
} Catch;

void shell_leave(Shell *shell, Flow flow);
/* Ends the process with the current status. `reason` is for Shell.stop. */
void shell_exit(Shell *shell, const char *reason, const char *subject);
/* For a construct that `flow` leaves: the first sets aside what has left an outer one, and the
 * second takes in what has left this one. */
Catch catch_begin(Shell *shell, Flow flow);
void catch_end(Shell *shell, const Catch *catch);
/* What errexit and the ERR trap make of the last status. */
void shell_check_status(Shell *shell);
void shell_run_trap(Shell *shell, const char *name);

/* variables.c */

bool is_variable_name(const char *text);
const Value *variable_get(const Shell *shell, const char *name);
/* A text goes into the first item, if the variable is an array. */
void variable_set(Shell *shell, const char *name, const Value *value);
void variable_assign(Shell *shell, const Assignment *assignment, const Value *value);
const Value *assignment_value(Shell *shell, const Assignment *assignment);
/* The value that a program would find in its environment, or NULL. */
const Value *variable_exported(const Shell *shell, const char *name);
/* The item at `index` of a list, or of a text as a list of one. NULL if there is none. */
const Value *variable_item(const Shell *shell, const Value *value, size_t index);
/* Makes the variable local to the innermost frame. False if it was already. */
bool frame_shadow(Shell *shell, const char *name);
bool frame_has(const Frame *frame, const char *name);
void frame_end(Shell *shell, const Table *outer_locals);

/* expand.c, parameters.c and arithmetic.c */

Arguments shell_expand_words(Shell *shell, const Words *words);
/* One value, with no splitting. NULL is the empty word. */
const Value *shell_expand_word(Shell *shell, const Word *word);
/* The same, but quoted text gets a backslash before each of `special`. */
const Value *shell_expand_pattern(Shell *shell, const Word *word, const char *special);
/* These two add to Machine.parts. */
void expand_pieces(Shell *shell, const Word *word, bool is_operand);
void expand_add(Shell *shell, PartOfWordKind kind, const Value *value);
void expand_parameter(Shell *shell, const Piece *piece);
/* IFS, or NULL if it is not known. */
const char *shell_separators(const Shell *shell);
const Value *shell_calculate(Shell *shell, const Word *expression);
const Value *shell_calculate_text(Shell *shell, const char *expression);

/* patterns.c */

#define GLOB_SPECIAL "*?[]\\!^-"
bool is_ascii(const char *text);
/* Sets the status to whether `pattern` matches. */
void shell_match(Shell *shell, const Value *text, const Value *pattern);
/* For the operations #, ##, %, %%, / and //. NULL if the pattern is outside the list. */
const char *pattern_edit(Arena *arena, const char *text, const char *operation, const char *pattern,
                         const char *replacement);
/* Whether an unknown value with the text `shape` may turn out to be `text`. */
bool shape_may_be(Arena *arena, const char *shape, const char *text);

/* files.c. A `word` is a path as the script gives it, and a `path` is what file_path returns. */

/* These say what the image has. */
void machine_add_directories(Machine *machine, const char *const *paths);
void machine_ship(Machine *machine, const char *path);
const Value *file_path(const Shell *shell, const Value *word);
/* A text, an unknown value, or NULL if the file is known not to be there. */
const Value *file_content(const Shell *shell, const Value *path);
bool file_is_as_shipped(const Shell *shell, const char *path);
/* As file_content, for a command that reads it. Never NULL. */
const Value *file_read(Shell *shell, const Value *word);
/* NULL removes the file. No hook is told. */
void file_set(Shell *shell, const Value *path, const Value *content, bool appends);
void file_tell_written(Shell *shell, const Value *path, const Value *text, bool appends);
void file_write(Shell *shell, const Value *word, const Value *content, bool appends);
/* From now on the file may change at any time, and so may any below it. */
void file_share(Shell *shell, const Value *path, const Value *why);
/* A descriptor that is open for writing goes on at its own place, even in a file that has moved. */
void file_share_if_open(Shell *shell, const Value *path);
/* Makes the file unknown. For a directory, those in it, or all those below it. */
void file_disturb(Shell *shell, const Value *path, const Value *why, bool is_deep);
/* The same for each absolute path within a text. */
void file_disturb_mentioned(Shell *shell, const char *text, const Value *why);
void directory_add(Shell *shell, const char *path);
bool is_directory(const Shell *shell, const Value *path);
/* As /dev/null and the console are. */
bool is_device(const Value *path);
/* Whether a file at `path` is sure to have a directory. */
bool has_directory(const Shell *shell, const Value *path);

/* redirections.c */

typedef struct {
    const Channel *outer[DESCRIPTOR_COUNT], *outer_files;
    unsigned changed; /* a bit for each descriptor */
    size_t stream_count;
    const Value *unsure_output, *may_not_run; /* why opening a file may fail, or NULL */
} Redirected;

void shell_open_descriptors(Shell *shell);
Redirected shell_redirect(Shell *shell, const Command *command);
/* The command only runs if its files can be opened. */
Fork shell_fork_on_opening(Shell *shell, const Redirected *redirected);
void shell_end_redirection(Shell *shell, const Redirected *redirected);
/* For `exec`: the descriptors stay, and are not followed from here on. */
void shell_keep_redirection(Shell *shell, Redirected *redirected);
/* A pipe that holds `text`. Streams end in the order of a stack; see Machine.stream_count. */
const Channel *channel_new(Shell *shell, const Value *text, bool is_input);
/* Makes unknown whatever the descriptors lead to. */
void shell_disturb_channels(Shell *shell, const Value *why);
void shell_print(Shell *shell, const Value *text);
/* Takes all of standard input. */
const Value *shell_take_input(Shell *shell);
void shell_return_input(Shell *shell, const Value *rest);

/* control.c and conditions.c */

void shell_follow(Shell *shell, const Command *command);
void shell_follow_source(Shell *shell, const Source *source);
/* Loses the process if the text is unknown. */
/* For a known text. `label` is its path, or the command that is given it. */
const Source *shell_source_of(const Shell *shell, const Value *text, const char *label);
void shell_follow_text(Shell *shell, const Value *text, const char *label);
/* Sets the status to whether the number is other than 0. */
void shell_test_number(Shell *shell, const Value *number);
void shell_compare(Shell *shell, const Command *command);

/* processes.c */

void machine_init(Machine *machine);
/* The process of a script that cloud-init starts. It is sh, until shell_exec. */
Shell shell_start(Machine *machine, Origin origin);
void shell_finish(Shell *shell);
/* Gives the variables that every process starts with, and no other. */
void shell_reset_environment(Shell *shell);
/* Sets $1, $2 and so on. */
void shell_set_arguments(Shell *shell, Arguments arguments);
Shell shell_fork(Shell *shell);
/* Turns a child into a new shell, which has only the exported variables. */
void shell_exec(Shell *child, bool is_posix);
/* Gives the parent the child's status, files and output. */
void shell_wait(Shell *shell, Shell *child);
void shell_follow_subshell(Shell *shell, const Command *command);
void shell_follow_pipeline(Shell *shell, const Command *pipeline);
void shell_follow_background(Shell *shell, const Command *command);
const Value *shell_substitute(Shell *shell, const Piece *piece);
/* A new name, for a file whose real name cannot be known. */
const Value *shell_make_up_name(Shell *shell, const char *start, const char *reason);

/* simple.c */

void shell_follow_simple(Shell *shell, const Command *command);
void shell_run(Shell *shell, Arguments arguments);
/* The same, but not a function; and then not a builtin either. */
void shell_run_builtin(Shell *shell, Arguments arguments);
void shell_run_program(Shell *shell, Arguments arguments);

/* The builtins and the programs that are followed. False if this use is outside the list: after a
 * builtin the process is then lost, and a program is skipped. */
typedef bool Program(Shell *shell, Arguments arguments);

typedef struct {
    const char *name;
    Program *run;
} ProgramRow;

/* Each ends in a row of NULLs. They are in builtins.c, launchers.c, text_programs.c and
 * file_programs.c. */
extern const ProgramRow shell_builtins[], shell_launchers[], shell_text_programs[],
    shell_file_programs[];

/* Of declarations.c, read.c, conditions.c and text_programs.c. */
Program shell_unset, shell_read, shell_test, shell_run_tool, shell_echo, shell_true_or_false;
const Value *shell_join_words(Shell *shell, Arguments words);
/* As `cat` does, which includes the status. */
void shell_print_file(Shell *shell, const Value *word);
bool shell_declare(Shell *shell, Arguments arguments, const Command *command);
/* For builtins that are not followed, and set the variables that they name. */
Program shell_set_named;
/* builtins.c: takes the options of `set` or of bash itself. Returns how many arguments they are,
 * with the name; 0 if one is outside the list. Only bash has -c, and so `ret_has_command`. */
size_t shell_take_options(Shell *shell, Arguments arguments, bool *ret_has_command);
/* launchers.c: follows a program's text, by its first line. False if it is not for a shell. */
bool shell_run_script(Shell *child, const Source *source, Arguments arguments);
/* skipped.c: a program that the reader does not follow. */
void shell_skip(Shell *shell, Arguments arguments);
/* The same, where its output is unknown because `cause` is. That may be NULL. */
void shell_skip_because(Shell *shell, Arguments arguments, const Value *cause);
