/* Which values of a document are secret. base/redact.h says what follows from the mark. */
#pragma once

#include "nodeboot/doc/doc.h"

/* Marks all that is below a key such as `password`, `header` or `environment`, and each value or
 * key that shows by its form that it holds a secret. The parsers call this. Accepts NULL. */
void doc_mark_secrets(Doc *doc);

/* Whether any value or key in it is marked. A file that is made from it must then be private. */
bool doc_has_secret(const Doc *doc);

/* A map's key, fit to be part of a setting's name in a message. */
const char *doc_key_shown(Arena *arena, const DocEntry *entry);

/* A copy with each secret hidden. With `secret`, every string in it is one. */
Doc *doc_without_secrets(Arena *arena, const Doc *value, bool secret);
