/* MIME, gzip, base64 and quoted-printable. */

#include <string.h>

#include "support.h"

void fuzz(Arena *arena, Bytes input) {
    Parts parts = userdata_open(&(Findings){arena}, "input", input);
    VECTOR_EACH (part, &parts)
        require(strlen(part->source->text.data) == part->source->text.size, "a part is text");
}
