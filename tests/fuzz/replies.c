/* What a diagnosis reads: containerd's protobuf, and lines of logs. */

#include "nodeboot/diagnose/diagnose.h"
#include "support.h"

void fuzz(Arena *arena, Bytes input) {
    cri_read_config(arena, input);
    cri_has_image(input);
    cri_lacks_network(input);
    for (Log log = 0; log < LOG_COUNT; log++) {
        const Problem *clue = diagnose_read_line(arena, log, input.data);
        require(!clue || text_is_plain(clue->evidence), "evidence is one line of text");
    }
}
