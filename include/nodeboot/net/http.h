/* HTTP requests on the event loop. Redirects are never followed. */
#pragma once

#include "nodeboot/base/text.h"
#include "nodeboot/net/loop.h"

typedef struct {
    const char *method; /* GET if NULL */
    const char *url;
    Strings headers;
    const char *body;
    size_t body_size; /* if it is not text */
    uint64_t timeout_usec, connect_timeout_usec;

    /* NULL takes these from our environment. An empty proxy is none. */
    const char *proxy, *no_proxy;
    const char *unix_socket;
    bool is_http2;
    bool checks_resolver;         /* if a name is not found, for `lacks_network`. It may add 3 s. */
    const char *ca_file, *ca_pem; /* in place of the system's trust store */
    const char *client_certificate; /* a PEM file that also holds the key */
    const char *client_pem;         /* the same, as text */
    bool skips_verification;        /* of the server. Such a request must carry no secret. */
    bool keeps_connection;          /* for the next request with the same server and TLS settings */

    /* For a stream: gets each line of a 200 reply, and returns true to end the request there. It
     * must not start or cancel a request. */
    bool (*on_line)(void *owner, Bytes line);
} HttpRequest;

typedef enum {
    FAULT_NONE,
    FAULT_NAME,
    FAULT_PROXY,
    FAULT_PROXY_CREDENTIALS,
    FAULT_REFUSED,
    FAULT_BLOCKED, /* no route, or no answer to the attempt to connect */
    FAULT_CERTIFICATE_AUTHORITY,
    FAULT_CERTIFICATE_NAME,
    FAULT_CERTIFICATE_DATES,
    FAULT_SILENT, /* connected, and then timed out */
    FAULT_OTHER,
} HttpFault;

typedef struct {
    const char *failure; /* why there is no reply, or NULL */
    int status;
    Bytes body; /* cut off a little past LIMIT_EXPANDED_BYTES */
    Bytes headers;
    /* With a failure. */
    HttpFault fault;
    const char *address; /* that was last tried, or "" */
    /* This machine has no route to that address, or no name server replies. */
    bool lacks_network;
} HttpReply;

/* The reply lives in the request's arena. */
typedef void HttpDone(void *owner, const HttpReply *reply);

/* `done` is called once, later, unless `arena` is freed first. */
void http_start(Loop *loop, Arena *arena, const HttpRequest *request, HttpDone *done, void *owner);

/* NULL if the reply has no such header. */
const char *http_header(Arena *arena, const HttpReply *reply, const char *name);
/* Since 1970, or 0 if `date` is NULL or no date as HTTP writes them. */
uint64_t http_date_usec(const char *date);
/* How long the reply's Retry-After asks to wait, or 0 if it has none that can be read. */
uint64_t http_retry_after_usec(Arena *arena, const HttpReply *reply);
/* The failure, or "HTTP 503". */
const char *http_describe(Arena *arena, const HttpReply *reply);
