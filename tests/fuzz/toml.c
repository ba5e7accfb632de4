#include "nodeboot/doc/toml.h"

#include "support.h"

void fuzz(Arena *arena, Bytes input) {
    Findings findings = {arena};
    toml_read(&findings, source_new(arena, "input", input), TOML_FORGIVE_REOPENED);
    const Doc *doc = toml_read(&findings, source_new(arena, "input", input), TOML_STRICT);
    require(doc || findings_errors(&findings), "a refusal has a reason");
    if (doc)
        require(toml_read(&findings, source_new(arena, "output", bytes_of(toml_write(arena, doc))),
                          TOML_STRICT),
                "what we write can be read");
}
