/* What the tools share. Each returns false for a run that is outside its list, and that includes
 * whatever depends on the locale or on the version of the real program. */
#pragma once

#include "tools.h"

typedef struct {
    ToolRun *run;
    Arena *arena; /* is freed when the run ends */
    Buffer out;

    /* From tool_read_options. */
    const char *options[128]; /* by letter: the value, "" if it takes none, NULL if not given */
    Strings expressions;      /* the values of -e, which may be repeated */
    bool has_option_after_expression;
    Strings operands;
} Tool;

/* `letters` is as for getopt. Each of `long_names` is a letter and its name, as in "n--quiet". */
bool tool_read_options(Tool *tool, const char *letters, const char *const *long_names);
/* The one file that the operands from `first` on name, or standard input. NULL if not known. */
const char *tool_input(Tool *tool, size_t first);
/* Moves the first line of `rest` to `ret_line`, less its LF. A CR stays, as in the real tools. */
bool tool_take_line(const char **rest, Bytes *ret_line);
/* Reads up to nine digits, and moves past them. */
bool tool_take_count(const char **at, size_t *ret_count);
/* Moves past spaces and tabs, and past `token` if that comes next. */
bool tool_take(const char **at, const char *token);
/* The character that a backslash and `letter` stand for, if that is among `letters`; else NUL. */
char tool_escape(char letter, const char *letters);
void tool_print_line(Tool *tool, Bytes line);

bool tool_awk(Tool *tool);
bool tool_base64(Tool *tool);
bool tool_basename(Tool *tool);
bool tool_cut(Tool *tool);
bool tool_dirname(Tool *tool);
bool tool_echo(Tool *tool);
bool tool_grep(Tool *tool);
bool tool_head(Tool *tool);
bool tool_jq(Tool *tool);
bool tool_printf(Tool *tool);
bool tool_sed(Tool *tool);
bool tool_seq(Tool *tool);
bool tool_tail(Tool *tool);
bool tool_tr(Tool *tool);
