/* EC2's spot interruptions, rebalance recommendations and scheduled events. */

#include "aws.h"
#include "nodeboot/base/clock.h"
#include "nodeboot/doc/json.h"

/* The interval that AWS recommends for a notice that comes two minutes ahead. */
#define POLL_USEC (5 * USEC_PER_SEC)
/* The other two come minutes to weeks ahead. */
enum { ROUNDS_PER_SLOW_POLL = 6 };

enum { SPOT, REBALANCE, SCHEDULED, ITEM_COUNT };

typedef struct {
    CloudJob *job;
    MetadataItem items[ITEM_COUNT];
    size_t count;
} Poll;

static void read_spot(CloudJob *job, const Doc *action) {
    Notice notice = {NOTICE_SPOT, "spot", doc_text_at(action, "action")};
    if (!*notice.reason)
        return;
    notice.effect = text_equal(notice.reason, "hibernate") ? EFFECT_RETURNS : EFFECT_ENDS;
    timestamp_parse(doc_text_at(action, "time"), &notice.deadline_usec);
    VECTOR_PUSH(job->arena, &job->notices, notice);
}

static void read_slow_items(CloudJob *job, const Doc *rebalance, const Doc *events) {
    if (*doc_text_at(rebalance, "noticeTime"))
        VECTOR_PUSH(
            job->arena, &job->notices,
            {NOTICE_REBALANCE, "rebalance", "elevated risk of interruption", EFFECT_RETURNS});
    DOC_EACH (entry, events) {
        const char *code = doc_text_at(entry->value, "Code");
        if (text_equal(doc_text_at(entry->value, "State"), "active"))
            VECTOR_PUSH(job->arena, &job->notices,
                        {NOTICE_SCHEDULED, doc_text_at(entry->value, "EventId"), code,
                         text_in(code, STRINGS("instance-stop", "instance-retirement"))
                             ? EFFECT_ENDS
                             : EFFECT_RETURNS,
                         http_date_usec(doc_text_at(entry->value, "NotBefore"))});
    }
}

static void on_items(void *object) {
    const Poll *poll = object;
    CloudJob *job = poll->job;
    read_spot(job, json_parse(job->arena, poll->items[SPOT].value));
    job->notice_kinds = 1U << NOTICE_SPOT;
    if (poll->count == ITEM_COUNT) {
        read_slow_items(job, json_parse(job->arena, poll->items[REBALANCE].value),
                        json_parse(job->arena, poll->items[SCHEDULED].value));
        job->notice_kinds = ALL_NOTICE_KINDS;
    }
    job->session->rounds++;
    job->ask_again_usec = POLL_USEC;
    cloud_succeed(job);
}

void aws_ask_for_notices(CloudJob *job) {
    Poll *poll = ARENA_NEW(job->arena, Poll);
    *poll = (Poll){job,
                   {[SPOT] = {"meta-data/spot/instance-action"},
                    [REBALANCE] = {"meta-data/events/recommendations/rebalance"},
                    [SCHEDULED] = {"meta-data/events/maintenance/scheduled"}},
                   job->session->rounds % ROUNDS_PER_SLOW_POLL ? 1 : ITEM_COUNT};
    metadata_get(imds_new(job), poll->items, poll->count, on_items, poll);
}
