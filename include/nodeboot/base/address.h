/* IPv4 and IPv6 addresses and networks. */
#pragma once

#include "nodeboot/base/arena.h"

typedef struct {
    bool is_ipv6;
    uint8_t bytes[16];
} Address;

typedef struct {
    Address first;
    unsigned prefix_bits;
} Network;

bool address_parse(const char *text, Address *ret_address);
bool address_is_valid(const char *text);
const char *address_format(Arena *arena, const Address *address);

/* CIDR notation. Host bits are cleared. */
bool network_parse(const char *text, Network *ret_network);
bool network_contains(const Network *network, const Address *address);
/* Whether it is in a range that the internet does not route. */
bool address_is_private(const char *text);
/* The address `index` places after the first. False if the network is too small. */
bool network_address(const Network *network, uint8_t index, Address *ret_address);

typedef struct {
    bool is_any; /* every address of the machine, of both families */
    Address address;
    uint16_t port;
} ListenAddress;

/* ":PORT", "IPV4:PORT" or "[IPV6]:PORT". */
bool listen_address_parse(const char *text, ListenAddress *ret_address);
