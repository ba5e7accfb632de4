/* Runs a target on the files that are named, without libFuzzer. */

#include "nodeboot/base/limits.h"
#include "nodeboot/disk/disk.h"
#include "support.h"

int main(int argc, char **argv) {
    require(argc > 1, "a target has seeds");
    for (int i = 1; i < argc; i++) {
        SCOPED_ARENA Arena *arena = arena_new();
        Bytes seed = {0};
        Error error;
        require(disk_read(arena, "", argv[i], LIMIT_INPUT_BYTES, &seed, &error) == 0,
                "a seed can be read");
        LLVMFuzzerTestOneInput((const uint8_t *)seed.data, seed.size);
    }
    return 0;
}
