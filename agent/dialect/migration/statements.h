/* A script as its outermost statements, each of whole lines, with the comments before it. */
#pragma once

#include "../shell/syntax.h"
#include "verdict.h"

/* One command with something to report, once it is known whether its statement is kept. */
typedef struct {
    Outcome outcome;
    Origin origin;
    unsigned last_line;
    bool is_inside_cut; /* a command around it is left out */
    bool is_unreached;  /* it has no step, in a function that may never be called */
} Notice;

typedef struct {
    const char *text; /* with `:` in the place of each command that is left out */
    Origin origin;
    Strings defines; /* variables and functions */
    VECTOR(Notice) notices;

    bool has_work, has_call, has_cut, prints, calls_function;
    bool is_function; /* it is nothing but a definition of one */
    bool has_function, exports, exits;
    bool changes_shell; /* in a way that any later command may depend on */
    bool ends_script;   /* with `exec bootstrap.sh` */
    bool runs_once;     /* a later part cannot repeat it for its definitions */
    bool is_kept;
} Statement;

typedef struct {
    const char *head; /* the lines that say what kind of script this is */
    VECTOR(Statement) list;
} Statements;

/* statements.c. `text` is the part's, or that of its `item`. False if it is no shell script that
 * can be read. */
bool statements_read(Migration *migration, const Source *part, Origin item, const Source *text,
                     Statements *ret_statements);

/* shell_state.c: neither looks at the commands or words inside what it is given. */
void statement_note_command(Arena *arena, Statement *statement, const Command *command);
void statement_note_piece(Arena *arena, Statement *statement, const Piece *piece);

/* as_written.c: a list, as a step would have it, with null for a word that has an expansion. */
Doc *words_as_written(Arena *arena, const Command *command);
/* "" if there is none, and NULL if it is computed. */
const char *program_of(const Doc *words);
/* For a simple command. `is_function` says whether it calls one of the script's functions. */
void judge_as_written(const Migration *migration, const Command *command, bool is_function,
                      Outcome *outcome);
/* A test of a file leaves no step, but its answer may differ on the target. */
void judge_file_tests(const Migration *migration, const Doc *words, bool is_in_loop,
                      Outcome *outcome);
