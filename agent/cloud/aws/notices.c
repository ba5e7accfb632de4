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
    NoticePoll *poll;
    MetadataItem items[ITEM_COUNT];
    size_t count;
} Round;

static void read_spot(NoticePoll *poll, const Doc *action) {
    Notice notice = {NOTICE_SPOT, "spot", doc_text_at(action, "action")};
    if (!*notice.reason)
        return;
    notice.effect = text_equal(notice.reason, "hibernate") ? EFFECT_RETURNS : EFFECT_ENDS;
    timestamp_parse(doc_text_at(action, "time"), &notice.deadline_usec);
    VECTOR_PUSH(poll->job.arena, &poll->notices, notice);
}

static void read_slow_items(NoticePoll *poll, const Doc *rebalance, const Doc *events) {
    if (*doc_text_at(rebalance, "noticeTime"))
        VECTOR_PUSH(
            poll->job.arena, &poll->notices,
            {NOTICE_REBALANCE, "rebalance", "elevated risk of interruption", EFFECT_RETURNS});
    DOC_EACH (entry, events) {
        const char *code = doc_text_at(entry->value, "Code");
        if (text_equal(doc_text_at(entry->value, "State"), "active"))
            VECTOR_PUSH(poll->job.arena, &poll->notices,
                        {NOTICE_SCHEDULED, doc_text_at(entry->value, "EventId"), code,
                         TEXT_IN(code, "instance-stop", "instance-retirement") ? EFFECT_ENDS
                                                                               : EFFECT_RETURNS,
                         http_date_usec(doc_text_at(entry->value, "NotBefore"))});
    }
}

static void on_items(void *object) {
    const Round *round = object;
    NoticePoll *poll = round->poll;
    read_spot(poll, json_parse(poll->job.arena, round->items[SPOT].value));
    poll->notice_kinds = 1U << NOTICE_SPOT;
    if (round->count == ITEM_COUNT) {
        read_slow_items(poll, json_parse(poll->job.arena, round->items[REBALANCE].value),
                        json_parse(poll->job.arena, round->items[SCHEDULED].value));
        poll->notice_kinds = ALL_NOTICE_KINDS;
    }
    poll->session->rounds++;
    poll->ask_again_usec = POLL_USEC;
    job_succeed(&poll->job);
}

void aws_ask_for_notices(NoticePoll *poll) {
    Round *round = ARENA_NEW(poll->job.arena, Round);
    *round = (Round){poll,
                     {[SPOT] = {"meta-data/spot/instance-action"},
                      [REBALANCE] = {"meta-data/events/recommendations/rebalance"},
                      [SCHEDULED] = {"meta-data/events/maintenance/scheduled"}},
                     poll->session->rounds % ROUNDS_PER_SLOW_POLL ? 1 : ITEM_COUNT};
    metadata_get(imds_new(&poll->job, poll->endpoint, poll->session), round->items, round->count,
                 on_items, round);
}
