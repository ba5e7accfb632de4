/* What the two halves of the parser share: words.c reads words, and commands.c the rest. */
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
    bool failed, in_backquotes;
    unsigned depth;
    size_t nodes;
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
/* Skips to the end of text in balanced brackets, from just after the first. */
void parse_skip_balanced(Parser *parser, char open, char close);
/* Call just after a line break. */
void parse_here_documents(Parser *parser);
/* Commands, up to whatever closes the enclosing construct. */
Command *parse_list(Parser *parser);
