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
