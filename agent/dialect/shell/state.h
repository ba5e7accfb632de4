/* All that a script has brought about at one place in its text, on every way that leads there.
 *
 * A state is copied by assignment, since its tables never change: setting a name makes a new table
 * that shares the rest with the old one. So merging two states only costs what differs. */
#pragma once

#include "nodeboot/doc/doc.h"
#include "value.h"

/* The order counts: those before TABLE_STREAMS end with their process. */
typedef enum {
    TABLE_VARIABLES,
    TABLE_EXPORTED,
    TABLE_ATTRIBUTES,
    TABLE_LOCAL, /* the names that the current function has declared */
    TABLE_FUNCTIONS,
    TABLE_SETTINGS, /* options, traps, the directory and the positional parameters */
    TABLE_STREAMS,  /* what was written to a pipe, or is still to be read from one */
    TABLE_FILES,
    TABLE_DIRECTORIES,
    TABLE_EXECUTABLE,
    TABLE_COUNT,
} TableKind;

enum { STATUS_UNKNOWN = -1, STATUS_FAILED = -2 /* unknown, but not 0 */ };

/* The order counts: the last two expect success. */
typedef enum {
    EXPECT_NOTHING, /* the status is the answer to a question */
    EXPECT_FAILURE,
    EXPECT_SUCCESS,
    EXPECT_ROUTINE, /* a step such as installing a package, after which && is no real condition */
} Expectation;

typedef struct {
    int code;
    Expectation expected; /* if the code is STATUS_UNKNOWN */
    const Value *why;     /* if the code is negative */
} Status;

typedef struct Table Table;

typedef struct {
    bool is_reached;
    bool follows_failure; /* only reached if a program fails that is expected to work */
    const Value *lost;    /* the construct outside the list, after which nothing is known */
    Status status;
    const Table *tables[TABLE_COUNT];
} State;

/* `names` is a map that numbers the names of all tables. */
const Value *table_get(const Doc *names, const Table *table, const char *name);
const Table *table_set(Doc *names, const Table *table, const char *name, const Value *value);

typedef struct {
    const char *name;
    const Value *value;
    size_t count;
    const Table *pending[66];
} TableWalk;

bool table_next(TableWalk *walk);
/* The body may set names; it goes on seeing the table as it was. */
#define TABLE_EACH(walk, table)                                                                    \
    for (TableWalk walk = {.count = 1, .pending = {table}}; table_next(&(walk));)

/* Where the two differ, the result is unknown because of `why`. */
State state_merge(Arena *arena, const State *first, const State *second, const Value *why);
/* Whether state_merge has left `first` as it was. */
bool state_is_unchanged(const State *first, const State *merged);
Expectation status_expectation(Status status);
