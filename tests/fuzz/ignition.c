/* Ignition's configs and data URLs. Input that is not JSON is taken for kubelet's unit. */

#include "nodeboot/doc/json.h"
#include "support.h"

void fuzz(Arena *arena, Bytes input) {
    if (*input.data == '{' || bytes_utf8_prefix(input) < input.size) {
        fuzz_plan(arena, input);
        return;
    }
    const char *unit =
        json_write(arena, doc_new_string(arena, input.data, (Origin){0}), JSON_ONE_LINE);
    fuzz_plan(arena, bytes_of(arena_printf(
                         arena,
                         "{\"ignition\": {\"version\": \"3.4.0\"}, \"systemd\": {\"units\": "
                         "[{\"name\": \"kubelet.service\", \"contents\": %s}]}}",
                         unit)));
}
