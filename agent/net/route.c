#include "nodeboot/net/route.h"

#include <errno.h>
#include <netdb.h>
#include <unistd.h>

#include "nodeboot/base/address.h"

void route_apply(const Route *route, HttpRequest *request) {
    if (!request->ca_file && !request->ca_pem && !request->skips_verification)
        request->ca_pem = route->trusted_pem;
    request->proxy = text_after(request->url, "http://") ? route->http_proxy : route->https_proxy;
    request->no_proxy = route->no_proxy;
}

/* Connecting a datagram socket asks the routing table, and sends nothing. A request's own error
 * would not do: a router can cause the same one, and a lease that ends in the middle of a request
 * causes none. EADDRNOTAVAIL is an IPv6 route with no usable address of ours yet. */
bool route_is_missing(const char *address) {
    struct addrinfo *peer,
        hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_DGRAM};
    if (getaddrinfo(address, "80", &hints, &peer) != 0)
        return false;
    int fd = socket(peer->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool is_missing = (fd < 0 || connect(fd, peer->ai_addr, peer->ai_addrlen) < 0) &&
                      (errno == ENETUNREACH || errno == EADDRNOTAVAIL || errno == EAFNOSUPPORT);
    if (fd >= 0)
        close(fd);
    freeaddrinfo(peer);
    return is_missing;
}

const char *route_describe_blockage(Arena *arena, const HttpReply *reply) {
    return arena_printf(arena, "no connection to %s, %s", reply->address,
                        address_is_private(reply->address)
                            ? "a private address, which points to a security group or a route"
                            : "a public address, which points to a missing NAT gateway or proxy, "
                              "or to an allow-list");
}

bool route_lacks_proxy(const Route *route, const char *login_environment) {
    return !route->https_proxy && login_environment &&
           strcasestr(login_environment, "https_proxy=");
}
