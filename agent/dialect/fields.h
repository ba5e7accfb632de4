/* Reading a document by a table of its fields. A key that no row takes is reported. */
#pragma once

#include "nodeboot/doc/expect.h"
#include "nodeboot/spec/layer.h"

typedef struct Field Field;

/* Gets a value that has passed the row's checks. `what` is its name for findings. */
typedef void FieldReader(Layer *layer, const Field *field, Doc *value, const char *what);

struct Field {
    /* Keys joined by dots. `*` matches any one key, such as the name of a pod. */
    const char *path;
    Expect *expect; /* NULL takes anything */
    FieldReader *read;
    Setting setting;
    /* Where in the setting, if not the whole of it. `*` stands for the key that `*` matched. */
    const char *target;
    const char *const *choices;
};

typedef struct {
    const Field *fields;
    size_t count;
    /* May give the help for an unknown key, or NULL. */
    const char *(*advise)(Arena *arena, const char *key);
} FieldTable;

void fields_read(Layer *layer, const FieldTable *table, const Doc *doc);
/* Checks and reads one value. */
FieldReader field_read;

/* Stores the value. An empty string or list at the top of a setting leaves it as it was. */
FieldReader field_set;
/* Warns that the field is not applied. */
FieldReader field_not_applied;
/* For a field that has no meaning to a node. */
FieldReader field_skip;

/* For a map that no table describes: warns of a key that is not one of `names`. */
bool key_is_known(Findings *findings, const DocEntry *entry, const char *const *names,
                  const char *what);

extern const FieldTable nodeadm_fields, bottlerocket_fields;
