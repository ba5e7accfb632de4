/* libcurl's multi interface, driven by sd-event. */

#include "nodeboot/net/http.h"

#include <strings.h>
#include <sys/param.h>

#include "call.h"
#include "loop_internal.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/net/resolver.h"

static void release_call(void *object) {
    Call *call = object;
    if (!call->easy)
        return;
    curl_multi_remove_handle(call->loop->multi, call->easy);
    curl_easy_cleanup(call->easy);
    curl_slist_free_all(call->header_list);
    call->easy = NULL;
}

static int status_of(const Call *call) {
    long status = 0;
    curl_easy_getinfo(call->easy, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

/* With myhostname after dns in nsswitch.conf, as Red Hat's family has it, glibc says "no such
 * name" even if no server has replied. */
static void on_resolver_checked(void *object) {
    Call *call = object;
    call->reply.lacks_network = !call->resolver_has_replied || !resolver_has_server();
    call->done(call->owner, &call->reply);
}

static void finish(Call *call, CURLcode result) {
    HttpReply reply = {NULL, status_of(call), buffer_bytes(&call->body),
                       buffer_bytes(&call->headers)};
    if (result != CURLE_OK && !call->ended_by_us)
        reply = fault_describe(call, result);
    release_call(call);
    call->reply = reply;
    if (call->request.checks_resolver &&
        (reply.fault == FAULT_NAME || result == CURLE_COULDNT_RESOLVE_PROXY))
        resolver_ask(call->loop, call->arena, fault_host(call), &call->resolver_has_replied,
                     on_resolver_checked, call);
    else
        call->done(call->owner, &reply);
}

static void drive(Loop *loop, curl_socket_t socket, int events) {
    int count;
    curl_multi_socket_action(loop->multi, socket, events, &count);
    for (const CURLMsg *message; (message = curl_multi_info_read(loop->multi, &count));) {
        char *call;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &call);
        finish((Call *)call, message->data.result);
    }
}

static int on_ready(UNUSED sd_event_source *source, int fd, uint32_t events, void *loop) {
    drive(loop, fd,
          (events & (EPOLLIN | EPOLLHUP) ? CURL_CSELECT_IN : 0) |
              (events & EPOLLOUT ? CURL_CSELECT_OUT : 0) |
              (events & EPOLLERR ? CURL_CSELECT_ERR : 0));
    return 0;
}

static void on_timeout(void *loop) {
    drive(loop, CURL_SOCKET_TIMEOUT, 0);
}

static int watch_socket(UNUSED CURL *easy, curl_socket_t socket, int what, void *object,
                        void *assigned) {
    Loop *loop = object;
    sd_event_source *source = assigned;
    uint32_t events = (what & CURL_POLL_IN ? EPOLLIN : 0) | (what & CURL_POLL_OUT ? EPOLLOUT : 0);

    if (what == CURL_POLL_REMOVE) {
        sd_event_source_disable_unref(source);
        return 0;
    }
    if (source)
        return sd_event_source_set_io_events(source, events) < 0 ? -1 : 0;
    if (sd_event_add_io(loop->event, &source, socket, events, on_ready, loop) < 0)
        return -1;
    curl_multi_assign(loop->multi, socket, source);
    return 0;
}

static int set_timeout(UNUSED CURLM *multi, long milliseconds, void *object) {
    const Loop *loop = object;
    if (milliseconds < 0)
        timer_stop(loop->curl_timer);
    else
        timer_start(loop->curl_timer, (uint64_t)milliseconds * USEC_PER_MSEC);
    return 0;
}

static void release_multi(void *multi) {
    curl_multi_cleanup(multi);
}

void http_attach(Loop *loop) {
    loop->curl_timer = timer_new(loop, loop->arena, on_timeout, loop);
    loop->multi = must_allocate(curl_multi_init());
    arena_defer(loop->arena, release_multi, loop->multi);
    curl_multi_setopt(loop->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(loop->multi, CURLMOPT_SOCKETDATA, loop);
    curl_multi_setopt(loop->multi, CURLMOPT_TIMERFUNCTION, set_timeout);
    curl_multi_setopt(loop->multi, CURLMOPT_TIMERDATA, loop);
}

static void deliver_lines(Call *call) {
    Bytes rest = buffer_bytes(&call->body), line;
    while (!call->ended_by_us && memchr(rest.data, '\n', rest.size) &&
           bytes_take_line(&rest, &line))
        call->ended_by_us = call->request.on_line(call->owner, line);
    memmove(call->body.data, rest.data, rest.size + 1);
    call->body.size = rest.size;
}

static size_t on_body(char *data, UNUSED size_t one, size_t size, void *object) {
    Call *call = object;
    buffer_add_bytes(&call->body, (Bytes){data, size});
    if (size && call->request.on_line && status_of(call) == 200)
        deliver_lines(call);
    call->ended_by_us |= call->body.size > LIMIT_EXPANDED_BYTES;
    return call->ended_by_us ? 0 : size;
}

static size_t on_header(char *data, UNUSED size_t one, size_t size, void *object) {
    Call *call = object;
    buffer_add_bytes(&call->headers, (Bytes){data, size});
    return call->headers.size > LIMIT_INPUT_BYTES ? 0 : size;
}

static void set_pem(CURL *easy, CURLoption option, const char *pem) {
    if (pem)
        curl_easy_setopt(easy, option,
                         (&(struct curl_blob){(void *)pem, strlen(pem), CURL_BLOB_COPY}));
}

static void set_route(CURL *easy, const HttpRequest *request) {
    curl_easy_setopt(easy, CURLOPT_URL, request->url);
    curl_easy_setopt(easy, CURLOPT_PROXY, request->unix_socket ? "" : request->proxy);
    curl_easy_setopt(easy, CURLOPT_NOPROXY, request->no_proxy);
    curl_easy_setopt(easy, CURLOPT_UNIX_SOCKET_PATH, request->unix_socket);
    curl_easy_setopt(easy, CURLOPT_SSLCERT, request->client_certificate);
    set_pem(easy, CURLOPT_SSLCERT_BLOB, request->client_pem);
    set_pem(easy, CURLOPT_SSLKEY_BLOB, request->client_pem);
    set_pem(easy, CURLOPT_CAINFO_BLOB, request->ca_pem);
    if (request->ca_file || request->ca_pem || request->skips_verification) {
        curl_easy_setopt(easy, CURLOPT_CAINFO, request->ca_file);
        curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    }
    if (request->skips_verification) {
        curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, 0L);
        curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, 0L);
    }
    /* A daemon's connection would outlive its credentials, and idle at a server of 5,000 nodes. */
    curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, (long)!request->keeps_connection);
    /* HTTP/2 would share the connection of a request that is under way, and that may close it. */
    curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, (long)request->is_http2);
    curl_easy_setopt(
        easy, CURLOPT_HTTP_VERSION,
        (long)(request->is_http2 ? CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE : CURL_HTTP_VERSION_1_1));
    curl_easy_setopt(easy, CURLOPT_DNS_CACHE_TIMEOUT, 0L);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    /* Or a request that times out on a dead resolver would hold the loop until glibc gives up. */
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
    /* Or a certificate authority that has been replaced would be trusted for another day. */
    curl_easy_setopt(easy, CURLOPT_CA_CACHE_TIMEOUT, 0L);
#endif
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)(request->timeout_usec / USEC_PER_MSEC));
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS,
                     (long)(request->connect_timeout_usec / USEC_PER_MSEC));
}

void http_start(Loop *loop, Arena *arena, const HttpRequest *request, HttpDone *done, void *owner) {
    CURL *easy = must_allocate(curl_easy_init());
    Call *call = ARENA_NEW(arena, Call);
    *call = (Call){.loop = loop,
                   .arena = arena,
                   .easy = easy,
                   .request = *request,
                   .done = done,
                   .owner = owner,
                   .body = {arena},
                   .headers = {arena}};
    arena_defer(arena, release_call, call);

    set_route(easy, request);
    fault_watch(call);
    VECTOR_EACH (header, &request->headers)
        call->header_list = must_allocate(curl_slist_append(call->header_list, *header));
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, call->header_list);
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method);
    if (request->body_size)
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE, (long)request->body_size);
    if (request->body)
        curl_easy_setopt(easy, CURLOPT_COPYPOSTFIELDS, request->body);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "nodeboot/" NODEBOOT_VERSION);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, call);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, call->error);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, call);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, call);
    must_allocate(curl_multi_add_handle(loop->multi, easy) == CURLM_OK ? easy : NULL);
}

const char *http_header(Arena *arena, const HttpReply *reply, const char *name) {
    size_t size = strlen(name);
    for (Bytes rest = reply->headers, line; bytes_take_line(&rest, &line);) {
        if (line.size > size && line.data[size] == ':' && strncasecmp(line.data, name, size) == 0)
            return bytes_text(arena, bytes_trim(bytes_from(line, size + 1)));
    }
    return NULL;
}

const char *http_describe(Arena *arena, const HttpReply *reply) {
    if (reply->lacks_network && *reply->address)
        return arena_printf(arena, "there is no route to %s", reply->address);
    return reply->failure ? reply->failure : arena_printf(arena, "HTTP %d", reply->status);
}

uint64_t http_date_usec(const char *date) {
    time_t seconds = date ? curl_getdate(date, NULL) : 0;
    return seconds > 0 ? (uint64_t)seconds * USEC_PER_SEC : 0;
}

/* RFC 9110 allows seconds or a date. Early in a boot the server's clock is better than ours. */
uint64_t http_retry_after_usec(Arena *arena, const HttpReply *reply) {
    const char *value = http_header(arena, reply, "Retry-After");
    int64_t seconds;
    if (value && text_to_int(value, &seconds))
        return seconds > 0 ? (uint64_t)MIN(seconds, INT32_MAX) * USEC_PER_SEC : 0;
    uint64_t then = http_date_usec(value), now = http_date_usec(http_header(arena, reply, "Date"));
    now = now ? now : now_realtime_usec();
    return then > now ? then - now : 0;
}
