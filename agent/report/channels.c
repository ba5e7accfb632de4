#include "channels.h"

const Channel *const channels[CHANNEL_COUNT] = {&channel_kubernetes, &channel_webhook,
                                                &channel_ec2_tag, &channel_guest_attribute};

const char *report_line(Arena *arena, const Doc *report, size_t max_bytes) {
    Buffer out = {arena};
    Strings cleared = doc_strings(arena, doc_get(report, "cleared"));
    buffer_add(&out, doc_bool(doc_get(report, "ready"), false) ? "Ready" : "NOT READY");
    DOC_EACH (entry, doc_get(report, "problems"))
        buffer_printf(&out, "%s %s: %s; remedy: %s", entry->previous ? "; also" : ":",
                      problem_label_of(arena, entry->value), doc_text_at(entry->value, "evidence"),
                      doc_text_at(entry->value, "remedy"));
    if (!doc_count(doc_get(report, "problems")))
        buffer_printf(&out, ", with no problem%s%s", cleared.count ? "; cleared: " : "",
                      strings_join(arena, &cleared, ", "));
    return text_shorten(arena, buffer_text(&out), max_bytes - strlen("..."));
}

/* The reply's body is left out, since it may repeat the request's secret. */
void delivery_end(void *object, const HttpReply *reply) {
    Delivery *delivery = object;
    Arena *arena = delivery->job.arena;
    delivery->retry_after_usec = http_retry_after_usec(arena, reply);
    if (reply->status / 100 == 2)
        job_succeed(&delivery->job);
    else
        job_fail(&delivery->job, PROBLEM_API_UNKNOWN, "%s", http_describe(arena, reply));
}
