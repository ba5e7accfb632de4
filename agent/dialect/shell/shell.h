/* Following a script without running anything.
 *
 * A value is a Doc: a string if it is known, or an "unknown", which keeps why and since where. A
 * command's status is likewise yes, no or unknown. Both sides of an unknown condition are followed
 * "in doubt": whatever they assign or write becomes unknown, and the caller can refuse a command
 * that matters. So the reader never picks a branch. */
#pragma once

#include "nodeboot/doc/doc.h"
#include "syntax.h"

typedef enum { STATUS_YES, STATUS_NO, STATUS_UNKNOWN } Status;

/* How a command leaves its surroundings early. */
typedef enum { FLOW_ON, FLOW_CONTINUE, FLOW_BREAK, FLOW_RETURN, FLOW_EXIT, FLOW_COUNT } Flow;

typedef struct {
    Doc **items;
    size_t count;
} Arguments;

/* What a command has printed so far. */
typedef struct {
    Buffer text;
    const Doc *unknown;
    Origin origin; /* of the first thing printed */
} Output;

typedef struct Shell Shell;

/* The scripts of one machine. The callbacks are how a dialect learns what they do. */
typedef struct {
    Findings *findings;
    Arena *arena;
    Doc *files; /* path -> content, for the files that scripts have written */
    size_t steps, bytes;
    unsigned depth;
    bool gave_up;

    void *owner;
    /* Offered every command that is not a function. False leaves it to the shell. */
    bool (*run)(Shell *shell, Arguments arguments, Status *ret_status);
    /* Told of each command that would do something which the reader does not follow. */
    void (*skipped)(Shell *shell, Arguments arguments);
    void (*wrote)(Shell *shell, const Doc *path);
} Machine;

/* One process. */
struct Shell {
    Machine *machine;
    Arena *arena;
    Doc *variables; /* name -> value, or list of values */
    Doc *exported;  /* a set of names */
    Doc *shadowed;  /* in a function, the old values of its local variables */
    VECTOR(const Command *) functions;
    Arguments positional;
    const char *directory;
    bool exports_all;
    const Doc *foreign; /* unknown, once something unread may have set any variable */

    const Doc *input; /* NULL if it is not known */
    Output *output;

    const Doc *doubt;
    Flow flow;
    const Doc *may_have_left[FLOW_COUNT];
    const Command *command; /* the simple command being followed */
};

/* shell.c: values, variables and files. */
Shell shell_start(Machine *machine);
/* A copy for a subshell; or for a new program, which only gets the exported variables. */
Shell shell_fork(const Shell *shell, bool is_new_program);
Doc *shell_unknown(const Shell *shell, Origin origin, const char *format, ...) PRINTF_LIKE(3);
static inline bool is_unknown(const Doc *value) {
    return doc_is(value, DOC_NULL);
}
/* Why the current command may not run at all, or NULL. */
const Doc *shell_doubt(const Shell *shell);
/* Counts work against the limits. False, after one error, once they are exceeded. */
bool shell_spend(const Shell *shell, Origin origin, size_t steps, size_t bytes);
void shell_set(Shell *shell, const char *name, const Doc *value);
void shell_export(Shell *shell, const char *name);
/* The value that a program would find in its environment, or NULL. */
Doc *shell_getenv(const Shell *shell, const char *name);
void shell_print(Shell *shell, const Doc *value);
void shell_print_text(Shell *shell, const char *text);
Doc *output_value(const Output *output);
const char *shell_path(const Shell *shell, const char *path);
Doc *shell_read_file(const Shell *shell, const Doc *path);
void shell_write_file(Shell *shell, const Doc *path, const Doc *content, bool append);
Arguments arguments_from(Arguments arguments, size_t first);
/* NULL if there is no such argument, or it is unknown. */
const char *argument_text(Arguments arguments, size_t index);

/* expand.c */
Arguments shell_expand_words(Shell *shell, const Words *words);
/* One value, with no splitting. As a pattern, quoted text is escaped for fnmatch. */
Doc *shell_expand_word(Shell *shell, const Word *word, bool as_pattern);

/* control.c */
Status shell_follow(Shell *shell, const Command *command);
/* Parses and follows a text in this shell. */
Status shell_follow_source(Shell *shell, const Source *source);
Status shell_follow_text(Shell *shell, const Doc *text, const char *label);

/* simple.c */
Status shell_follow_simple(Shell *shell, const Command *command);
Status shell_run(Shell *shell, Arguments arguments);
void shell_assign(Shell *shell, const Assignment *assignment);

typedef Status Program(Shell *shell, Arguments arguments);

typedef struct {
    const char *name;
    Program *run;
} ProgramRow;

/* Each file of programs offers its own, or NULL. */
Program *shell_find_builtin(const char *name);
Program *shell_find_launcher(const char *name);
Program *shell_find_filter(const char *name);
Program *program_find(const ProgramRow *rows, size_t count, const char *name);
/* A program that the reader does not follow: its output and status are unknown. */
Program shell_skip;
/* conditions.c */
Program shell_test;
Status shell_follow_test(Shell *shell, const Command *command);
