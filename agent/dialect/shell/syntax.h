/* bash's syntax. The parser accepts nothing that bash would reject, since bash stops at such a
 * place. An expansion that is not in the reader's list is kept as an opaque piece. */
#pragma once

#include "nodeboot/base/findings.h"

typedef struct Command Command;
typedef struct Word Word;

typedef enum {
    PIECE_TEXT,
    PIECE_VARIABLE,
    PIECE_COMMAND,    /* $(command) */
    PIECE_PROCESS,    /* <(command) or >(command); the text is "<" or ">" */
    PIECE_ARITHMETIC, /* $((operand)) */
    PIECE_ESCAPE,     /* in $'...', one whose text is not worked out */
    PIECE_OPAQUE,
} PieceKind;

typedef struct {
    PieceKind kind;
    bool quoted;
    const char *text;      /* the text, or the variable's name */
    char items;            /* '@' or '*' for all of an array */
    bool is_length;        /* ${#name} */
    bool is_indirect;      /* ${!name} */
    const char *operation; /* as in ${name:-operand} */
    Word *index, *operand;
    Word *second; /* as in ${name/operand/second} and ${name:operand:second} */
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
    bool is_argument; /* of `export` or the like */
    Word *index;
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
    COMMAND_LIST,       /* children, each with how it is joined to the one before */
    COMMAND_PIPELINE,   /* children */
    COMMAND_SUBSHELL,   /* one child */
    COMMAND_IF,         /* condition, body, condition, body..., and perhaps a last body */
    COMMAND_WHILE,      /* condition, body */
    COMMAND_FOR,        /* name, words, body; in `for ((;;))` no name, and the three expressions */
    COMMAND_CASE,       /* one word; children, each with its patterns */
    COMMAND_FUNCTION,   /* name, body */
    COMMAND_TEST,       /* [[ ]]: one child, a tree of lists and comparisons */
    COMMAND_COMPARISON, /* one to three words */
    COMMAND_ARITHMETIC, /* (( )): one word */
    COMMAND_BACKGROUND, /* one child, which is followed by & */
} CommandKind;

struct Command {
    CommandKind kind;
    enum { JOINED_ALWAYS, JOINED_BY_AND, JOINED_BY_OR } joined;
    bool negated, is_until;
    bool falls_through; /* a branch of `case` that ends in ;& or ;;& */
    Origin origin;
    Bytes written; /* without `!`, `time` and the bodies of here-documents that follow the line */
    const char *name;
    VECTOR(Assignment) assignments;
    Words words, patterns;
    VECTOR(Redirection *) redirections;
    VECTOR(Command *) children;
    Strings *assigned; /* of a whole script: the names in all its assignments */
};

/* Whether the command takes assignments as its arguments, as `export` does. */
bool is_declaration(const char *name);

/* NULL after a syntax error, which is reported with `severity`. */
Command *shell_parse(Findings *findings, const Source *source, Severity severity);
