#include "channels.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"

static bool is_on(const Doc *setting) {
    return *doc_text_at(setting, "url");
}

static void send_report(Delivery *delivery) {
    Arena *arena = delivery->job.arena;
    const Config *config = delivery->config;
    const Doc *setting = doc_get(spec_get(&config->plan->spec, SETTING_REPORT), "webhook");
    const char *header = doc_text_at(setting, "header"), *ca_file = doc_text_at(setting, "caFile");
    HttpRequest request = {
        "POST",
        doc_text_at(setting, "url"),
        strings_of(arena, STRINGS("Content-Type: application/json", *header ? header : NULL)),
        json_write(arena, delivery->report, JSON_ONE_LINE),
        .timeout_usec = REPORT_TIMEOUT_USEC,
        .ca_file = *ca_file ? disk_path(arena, config->root, ca_file) : NULL};
    Route route = config_route(config, arena);
    route_apply(&route, &request);
    http_start(delivery->job.loop, arena, &request, delivery_end, delivery);
}

const Channel channel_webhook = {"webhook", is_on, NULL, send_report};
