#include "nodeboot/net/route.h"

#include "nodeboot/base/address.h"

void route_apply(const Route *route, HttpRequest *request) {
    request->ca_pem = request->ca_file ? NULL : route->trusted_pem;
    request->proxy = text_after(request->url, "http://") ? route->http_proxy : route->https_proxy;
    request->no_proxy = route->no_proxy;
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
