/* How requests leave the machine: through which proxy, and trusting which authorities. */
#pragma once

#include "nodeboot/net/http.h"

/* What is NULL is left to our own environment, and to the system's trust store. */
typedef struct {
    const char *http_proxy, *https_proxy, *no_proxy;
    const char *trusted_pem;
} Route;

/* A request that names its own certificate authority keeps it. */
void route_apply(const Route *route, HttpRequest *request);

/* Whether the kernel has no route to this numeric address. */
bool route_is_missing(const char *address);

/* For FAULT_BLOCKED: the address, and what its kind points to. */
const char *route_describe_blockage(Arena *arena, const HttpReply *reply);

#define PATH_LOGIN_ENVIRONMENT "/etc/environment"
#define ROUTE_LACKS_PROXY PATH_LOGIN_ENVIRONMENT " names a proxy that the node's settings lack"
/* Whether logins get a proxy and this route does not. It takes that file's text, or NULL. */
bool route_lacks_proxy(const Route *route, const char *login_environment);
