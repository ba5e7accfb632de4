#include "nodeboot/base/address.h"

#include <arpa/inet.h>

#include "nodeboot/base/text.h"

static unsigned bit_count(const Address *address) {
    return address->is_ipv6 ? 128 : 32;
}

static Address masked(Address address, unsigned prefix_bits) {
    for (unsigned bit = prefix_bits; bit < bit_count(&address); bit++)
        address.bytes[bit / 8] &= (uint8_t) ~(0x80U >> bit % 8);
    return address;
}

bool address_parse(const char *text, Address *ret_address) {
    Address address = {.is_ipv6 = strchr(text, ':')};
    if (inet_pton(address.is_ipv6 ? AF_INET6 : AF_INET, text, address.bytes) != 1)
        return false;
    *ret_address = address;
    return true;
}

bool address_is_valid(const char *text) {
    return address_parse(text, &(Address){0});
}

const char *address_format(Arena *arena, const Address *address) {
    return inet_ntop(address->is_ipv6 ? AF_INET6 : AF_INET, address->bytes,
                     arena_alloc(arena, INET6_ADDRSTRLEN), INET6_ADDRSTRLEN);
}

bool network_parse(const char *text, Network *ret_network) {
    SCOPED_ARENA Arena *arena = arena_new();
    const char *head, *prefix = text_cut(arena, text, '/', &head);
    Address address;
    int64_t bits;

    if (!prefix || !address_parse(head, &address) || !text_to_int(prefix, &bits) || bits < 0 ||
        bits > bit_count(&address))
        return false;
    *ret_network = (Network){masked(address, (unsigned)bits), (unsigned)bits};
    return true;
}

bool network_contains(const Network *network, const Address *address) {
    Address first = masked(*address, network->prefix_bits);
    return first.is_ipv6 == network->first.is_ipv6 &&
           memcmp(first.bytes, network->first.bytes, sizeof(first.bytes)) == 0;
}

bool network_address(const Network *network, uint8_t index, Address *ret_address) {
    unsigned host_bits = bit_count(&network->first) - network->prefix_bits;
    if (host_bits < 8 && index >> host_bits)
        return false;
    *ret_address = network->first;
    ret_address->bytes[bit_count(ret_address) / 8 - 1] |= index;
    return true;
}

bool address_is_private(const char *text) {
    static const char *const ranges[] = {"10.0.0.0/8",     "100.64.0.0/10", "127.0.0.0/8",
                                         "169.254.0.0/16", "172.16.0.0/12", "192.168.0.0/16",
                                         "fc00::/7"};
    Address address;
    Network network;
    ARRAY_EACH (range, ranges) {
        if (address_parse(text, &address) && network_parse(*range, &network) &&
            network_contains(&network, &address))
            return true;
    }
    return false;
}

bool listen_address_parse(const char *text, ListenAddress *ret_address) {
    SCOPED_ARENA Arena *arena = arena_new();
    const char *colon = strrchr(text, ':');
    int64_t port;
    if (!colon || strlen(colon) > sizeof("65535") || !text_made_of(colon + 1, TEXT_DIGITS) ||
        !text_to_int(colon + 1, &port) || port > UINT16_MAX)
        return false;
    size_t size = (size_t)(colon - text), brackets = size >= 2 && *text == '[' && colon[-1] == ']';
    ListenAddress found = {.is_any = !size, .port = (uint16_t)port};
    if (size &&
        (!address_parse(arena_copy(arena, text + brackets, size - 2 * brackets), &found.address) ||
         found.address.is_ipv6 != (brackets != 0)))
        return false;
    *ret_address = found;
    return true;
}
