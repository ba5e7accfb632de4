/* What the files of the parser share: words.c, commands.c, compounds.c and comparisons.c. */
#pragma once

#include "syntax.h"

typedef struct {
    Redirection *redirection;
    const char *tag;
    bool is_literal;
    Origin origin;
} PendingHereDocument;

typedef struct {
    Findings *findings;
    Arena *arena;
    const Source *source;
    Severity severity;
    const char *at, *end;
    const char *blanks, *blanks_end; /* those that were skipped last */
    bool failed;
    unsigned depth;
    size_t nodes;
    Strings *assigned;
    VECTOR(PendingHereDocument) pending;
    /* How far lines have been counted. */
    const char *counted, *line_start;
    unsigned line;
} Parser;

/* NUL at the end of the text. */
char parser_peek(const Parser *parser);
bool parser_accept(Parser *parser, const char *token);
Origin parser_here(Parser *parser);
/* Reports the first error only, and moves to the end so that every loop stops. */
void parser_fail(Parser *parser, Origin origin, const char *message);
/* Counts a node and a level against the limits. The caller takes the level off again. */
bool parser_descend(Parser *parser);

/* NULL if no word starts here. */
Word *parse_word(Parser *parser);
/* The right side of =~, in which | and brackets need no quotes. */
Word *parse_regular_expression(Parser *parser);
/* The text up to `end`, as if in double quotes. */
Word *parse_word_until(Parser *parser, const char *end);
/* The bracket that closes an `open` one just before here, or NULL. */
const char *parser_find_closing(const Parser *parser, char open, char close);
/* At "((": where the "))" is. NULL if there is none, since two subshells start here. */
const char *parser_find_arithmetic_end(const Parser *parser);
/* Call just after a line break. */
void parse_here_documents(Parser *parser);
/* Commands, up to whatever closes the enclosing construct. */
Command *parse_list(Parser *parser);
Command *parse_command(Parser *parser);
/* Fills `command` if a keyword or a bracket starts here. */
bool parse_compound(Parser *parser, Command *command);
void parse_function_body(Parser *parser, Command *command);
/* From just after "[[". */
void parse_test(Parser *parser, Command *command);

/* Both also skip a comment. */
void parser_skip_blanks(Parser *parser);
void parser_skip_lines(Parser *parser);
bool parser_at_keyword(const Parser *parser, const char *keyword);
bool parser_accept_keyword(Parser *parser, const char *keyword);
void parser_expect_keyword(Parser *parser, const Command *command, const char *keyword);
Command *parser_new_command(Parser *parser, CommandKind kind);
void parser_add_child(Parser *parser, Command *command, Command *child);
/* False if no word starts here. */
bool parser_add_word(Parser *parser, Words *words);
