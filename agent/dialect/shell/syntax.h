/* bash, parsed far enough to follow a boot script. What the reader has no use for, such as
 * arithmetic, is only skipped, and is kept in the tree as an opaque piece. */
#pragma once

#include "nodeboot/base/findings.h"

typedef struct Command Command;
typedef struct Word Word;

typedef struct {
    enum { PIECE_TEXT, PIECE_VARIABLE, PIECE_COMMAND, PIECE_OPAQUE } kind;
    bool quoted;
    const char *text;      /* the text, or the variable's name */
    char items;            /* '@' or '*' for all of an array */
    const char *operation; /* as in ${name:-operand} */
    Word *operand;
    Command *command;
} Piece;

struct Word {
    VECTOR(Piece) pieces;
    Bytes written;
    Origin origin;
};

typedef VECTOR(Word *) Words;

typedef struct {
    const char *name;
    bool appends, is_array;
    Words values;
    Origin origin;
} Assignment;

typedef struct {
    const char *operation;
    int descriptor; /* -1 if none was written */
    Word *target;   /* for a here-document, its body */
} Redirection;

typedef enum {
    COMMAND_SIMPLE,
    COMMAND_LIST,     /* children, each with how it is joined to the one before */
    COMMAND_PIPELINE, /* children */
    COMMAND_SUBSHELL, /* one child */
    COMMAND_IF,       /* condition, body, condition, body..., and perhaps a last body */
    COMMAND_WHILE,    /* condition, body; `until` has a negated condition */
    COMMAND_FOR,      /* name, words, body */
    COMMAND_CASE,     /* one word; children, each with its patterns */
    COMMAND_FUNCTION, /* name, body */
    COMMAND_TEST,     /* the words within [[ ]] */
    COMMAND_OPAQUE,
} CommandKind;

struct Command {
    CommandKind kind;
    enum { JOINED_ALWAYS, JOINED_BY_AND, JOINED_BY_OR } joined;
    bool negated;
    Origin origin;
    const char *name;
    VECTOR(Assignment) assignments;
    Words words, patterns;
    VECTOR(Redirection *) redirections;
    VECTOR(Command *) children;
};

/* NULL after a syntax error, which is reported with `severity`. */
Command *shell_parse(Findings *findings, const Source *source, Severity severity);
