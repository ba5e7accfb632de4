#pragma once

#include <curl/curl.h>
#include <systemd/sd-event.h>

#include "nodeboot/net/loop.h"

struct Loop {
    Arena *arena;
    sd_event *event;
    CURLM *multi;
    Timer *curl_timer;
};

/* Gives the loop its share of libcurl. */
void http_attach(Loop *loop);
