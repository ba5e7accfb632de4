/* The parsers of one value: max-pods expressions, times, quantities, addresses and versions. */

#include "nodeboot/base/address.h"
#include "nodeboot/base/clock.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/spec/capacity.h"
#include "spec/kubelet_notation.h"
#include "support.h"

void fuzz(Arena *arena, Bytes input) {
    const char *text = input.data;
    int64_t pods;
    if (!capacity_evaluate(&(Capacity){3, 10, 29}, text, &pods))
        require(pods >= 1 && pods <= INT32_MAX, "a result is a number of pods");

    Network network;
    if (network_parse(text, &network))
        require(network_contains(&network, &network.first), "a network holds its first address");
    duration_parse(text, &(double){0});
    quantity_parse(text, &(double){0});
    quantity_is_integer(text);
    cpu_set_parse(text, &(int64_t){0});
    sysctl_pattern_is_valid(text);
    timestamp_parse(text, &(uint64_t){0});
    version_parse(text, &(unsigned){0}, &(unsigned){0});
    require(text_is_plain(redact_message(arena, text)), "a message is one line of text");
}
