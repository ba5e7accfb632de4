/* The state record. */

#include "nodeboot/load/record.h"

#include "support.h"

void fuzz(Arena *arena, Bytes input) {
    const Record *record = record_parse(arena, input);
    if (record)
        require(record_parse(arena, record_file(arena, record).content),
                "what we write can be read");
}
