/* Laying one document over another. */
#pragma once

#include "nodeboot/doc/doc.h"

/* Maps merge by key; anything else in `over` wins. Either may be NULL. `under` is changed and may
 * be the result; `over` is copied. A null stays, so that it can also delete from what is later
 * merged beneath: doc_drop_nulls finishes the job. */
Doc *doc_merge(Arena *arena, Doc *under, const Doc *over);

/* Removes every key whose value is null. */
void doc_drop_nulls(Doc *doc);

/* What doc_merge would have to lay over `from` to get `to`. NULL if they are the same. */
Doc *doc_difference(Arena *arena, const Doc *from, const Doc *to);

/* Applies one operation of a JSON patch (RFC 6902) below the top of `doc`. Returns NULL, or why it
 * cannot be applied; `doc` may then be half changed. */
const char *doc_patch(Doc *doc, const Doc *operation);
