/* Which step of a request failed. */

#include <errno.h>
#include <netdb.h>
#include <stdio.h>

#include "call.h"
#include "nodeboot/net/route.h"

/* OpenSSL's results of checking a certificate. libcurl checks the host name by itself. */
enum { CHAIN_NOT_JUDGED = 1, NOT_YET_VALID = 9, EXPIRED = 10 };

static curl_socket_t open_socket(void *object, UNUSED curlsocktype purpose,
                                 struct curl_sockaddr *peer) {
    Call *call = object;
    if (peer->family != AF_UNIX)
        getnameinfo(&peer->addr, peer->addrlen, call->address, sizeof(call->address), call->port,
                    sizeof(call->port), NI_NUMERICHOST | NI_NUMERICSERV);
    return socket(peer->family, peer->socktype | SOCK_CLOEXEC, peer->protocol);
}

void fault_watch(Call *call) {
    curl_easy_setopt(call->easy, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(call->easy, CURLOPT_OPENSOCKETDATA, call);
}

static long info(const Call *call, CURLINFO which) {
    long value = 0;
    curl_easy_getinfo(call->easy, which, &value);
    return value;
}

static const char *url_part(const Call *call, CURLUPart which) {
    CURLU *url = must_allocate(curl_url());
    char *part = NULL;
    curl_url_set(url, CURLUPART_URL, call->request.url, 0);
    curl_url_get(url, which, &part, CURLU_DEFAULT_PORT);
    const char *copy = arena_strdup(call->arena, part ? part : "");
    curl_free(part);
    curl_url_cleanup(url);
    return copy;
}

const char *fault_host(const Call *call) {
    return url_part(call, CURLUPART_HOST);
}

/* libcurl only says whether it used a proxy from 8.7 on. The port gives it away. */
static bool went_to_proxy(const Call *call) {
    return *call->port && !text_equal(url_part(call, CURLUPART_PORT), call->port);
}

static HttpFault certificate_fault(long verdict) {
    if (verdict == NOT_YET_VALID || verdict == EXPIRED)
        return FAULT_CERTIFICATE_DATES;
    return verdict <= CHAIN_NOT_JUDGED ? FAULT_CERTIFICATE_NAME : FAULT_CERTIFICATE_AUTHORITY;
}

static HttpFault classify(const Call *call, CURLcode result) {
    long tunnel = info(call, CURLINFO_HTTP_CONNECTCODE);
    curl_off_t connected = 0;
    curl_easy_getinfo(call->easy, CURLINFO_CONNECT_TIME_T, &connected);
    bool timed_out = result == CURLE_OPERATION_TIMEDOUT;

    if (timed_out && call->request.unix_socket)
        return FAULT_SILENT;
    if (tunnel == 407)
        return FAULT_PROXY_CREDENTIALS;
    if (result == CURLE_COULDNT_RESOLVE_PROXY || (tunnel != 200 && went_to_proxy(call)))
        return FAULT_PROXY;
    if (result == CURLE_COULDNT_RESOLVE_HOST || (timed_out && !*call->address))
        return FAULT_NAME;
    if (result == CURLE_COULDNT_CONNECT)
        return info(call, CURLINFO_OS_ERRNO) == ECONNREFUSED ? FAULT_REFUSED : FAULT_BLOCKED;
    if (timed_out)
        return connected ? FAULT_SILENT : FAULT_BLOCKED;
    if (result == CURLE_PEER_FAILED_VERIFICATION)
        return certificate_fault(info(call, CURLINFO_SSL_VERIFYRESULT));
    return FAULT_OTHER;
}

HttpReply fault_describe(Call *call, CURLcode result) {
    /* libcurl adds how long it tried, which would make each failure look like a new one. */
    char *timing = strstr(call->error, " after ");
    if (timing)
        snprintf(timing, sizeof(call->error) - (size_t)(timing - call->error), ": %s",
                 curl_easy_strerror(result));
    /* libcurl quotes a proxy's URL that it cannot read, password and all. */
    if (text_after(call->error, "Unsupported proxy"))
        snprintf(call->error, sizeof(call->error), "the proxy's URL is not valid");
    return (HttpReply){.failure = *call->error ? call->error : curl_easy_strerror(result),
                       .body = bytes_of(""),
                       .headers = bytes_of(""),
                       .fault = classify(call, result),
                       .address = call->address,
                       .lacks_network = *call->address && route_is_missing(call->address)};
}
