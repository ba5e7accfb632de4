/* One request, as http.c and fault.c share it. */
#pragma once

#include <curl/curl.h>
#include <netinet/in.h>

#include "nodeboot/net/http.h"

typedef struct {
    Loop *loop;
    Arena *arena;
    CURL *easy;
    struct curl_slist *header_list;
    HttpRequest request;
    HttpDone *done;
    void *owner;
    Buffer body, headers;
    bool ended_by_us;
    char error[CURL_ERROR_SIZE];
    char address[INET6_ADDRSTRLEN], port[8]; /* that were last tried */
    HttpReply reply;
    bool resolver_has_replied;
} Call;

/* libcurl only tells the address of a connection that was made. */
void fault_watch(Call *call);
HttpReply fault_describe(Call *call, CURLcode result);
/* The host of the request's URL. */
const char *fault_host(const Call *call);
