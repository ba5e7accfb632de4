/* The reporter decides when to send. It keeps no queue: a channel is told the latest news, if that
 * differs from what it was last told. News is the codes of the problems and whether the node is
 * Ready. With no problem it is "ready" or "waiting", and a node on its way up has none.
 *
 * A channel that was never told anything counts as told "ready", so a healthy node sends nothing.
 * What each was told is saved, so that a problem's end is sent even after a reboot. */

#include "reporter.h"

#include <stdio.h>

#include "nodeboot/base/encoding.h"
#include "nodeboot/base/log.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/report/document.h"
#include "nodeboot/report/pace.h"
#include "nodeboot/report/problem.h"

#define PATH_REPORTED STATE_DIRECTORY "/reported.json"
#define NEWS_READY "ready"
#define NEWS_WAITING "waiting"
/* An attempt that failed may have arrived all the same. */
#define NEWS_UNKNOWN "unknown"

enum { SAVED_VERSION = 1, DIGEST_SIZE = 33 };

typedef struct {
    Reporter *reporter;
    const Channel *channel;
    char settings[DIGEST_SIZE], told[DIGEST_SIZE], sending[DIGEST_SIZE];
    Pace pace;
    Timer *next;
    Delivery delivery; /* its arena is NULL between attempts */
} Sender;

struct Reporter {
    Loop *loop;
    Callback *changed;
    void *owner;
    ReporterReport report;
    Sender senders[CHANNEL_COUNT];
    const Config *config, *kubelets;

    char news[DIGEST_SIZE]; /* empty if there is none */
    uint64_t news_usec;     /* by the wall clock */
    char last_labels[512];  /* of the last problems */
    Arena *arena;           /* of the document */
    const Doc *document;
};

static void set_digest(char digest[DIGEST_SIZE], const char *text) {
    SCOPED_ARENA Arena *arena = arena_new();
    snprintf(digest, DIGEST_SIZE, "%.*s", DIGEST_SIZE - 1,
             digest_hex(arena, "sha256", bytes_of(text)));
}

static void restore(Reporter *reporter) {
    SCOPED_ARENA Arena *arena = arena_new();
    const char *text = disk_read_text(arena, reporter->config->root, PATH_REPORTED),
               *id = reporter->config->facts.instance_id;
    const Doc *saved = text ? json_parse(arena, bytes_of(text)) : NULL;
    const char *saved_id = doc_string(doc_get(saved, "instanceId"));
    if (id && saved_id && !text_equal(id, saved_id))
        return;
    ARRAY_EACH (sender, reporter->senders) {
        const char *told = doc_string(doc_get(doc_get(saved, "told"), sender->channel->name));
        snprintf(sender->told, DIGEST_SIZE, "%s", told ? told : NEWS_READY);
    }
}

/* A full disk is one of the things to report, so a failure here stops nothing. */
static void set_told(Sender *sender, const char *news) {
    SCOPED_ARENA Arena *arena = arena_new();
    const Reporter *reporter = sender->reporter;
    if (text_equal(sender->told, news))
        return;
    snprintf(sender->told, DIGEST_SIZE, "%s", news);
    Doc *saved = doc_new_map(arena);
    doc_set_int(saved, "version", SAVED_VERSION);
    doc_set_string(saved, "instanceId", reporter->config->facts.instance_id);
    ARRAY_EACH (each, reporter->senders)
        doc_set_string(doc_ensure(saved, "told", DOC_MAP), each->channel->name, each->told);
    Error error;
    if (disk_write_file(
            reporter->config->root,
            (File){PATH_REPORTED, bytes_of(json_write(arena, saved, JSON_INDENTED)), MODE_PUBLIC},
            &error) < 0)
        log_debug("%s", error.message);
}

static ChannelReport *report_of(const Sender *sender) {
    return &sender->reporter->report.channels[sender - sender->reporter->senders];
}

static void show(Sender *sender, ChannelState state, const char *reason) {
    Reporter *reporter = sender->reporter;
    ChannelReport *shown = report_of(sender);
    char cut[sizeof(shown->reason)];
    snprintf(cut, sizeof(cut), "%s", reason);
    if (shown->state == state && text_equal(shown->reason, cut))
        return;
    if (state == REPORTS_FAILING && shown->state != state)
        log_warning("cannot report by %s: %s; trying again", sender->channel->name, reason);
    shown->state = state;
    memcpy(shown->reason, cut, sizeof(cut));
    reporter->changed(reporter->owner);
}

static const Doc *setting_of(const Sender *sender) {
    return doc_get(spec_get(&sender->reporter->config->plan->spec, SETTING_REPORT),
                   sender->channel->name);
}

static bool has_news(const Sender *sender) {
    const char *news = sender->reporter->news;
    return *news && !text_equal(news, sender->told) &&
           !(text_equal(news, NEWS_WAITING) && text_equal(sender->told, NEWS_READY));
}

static void schedule(Sender *sender) {
    SCOPED_ARENA Arena *arena = arena_new();
    const Reporter *reporter = sender->reporter;
    const Channel *channel = sender->channel;
    if (sender->delivery.job.arena)
        return;
    bool is_on = channel->is_on(setting_of(sender)), is_due = is_on && has_news(sender);
    const char *obstacle =
        is_due && channel->find_obstacle
            ? channel->find_obstacle(&(Delivery){
                  {.arena = arena}, reporter->config, reporter->kubelets, reporter->document})
            : NULL;
    if (!is_due || obstacle) {
        pace_cancel(&sender->pace);
        timer_stop(sender->next);
        show(sender,
             obstacle ? REPORTS_BLOCKED
             : is_on  ? REPORTS_IDLE
                      : REPORTS_OFF,
             obstacle ? obstacle : "");
        return;
    }
    bool is_recovery = !doc_count(doc_get(reporter->document, "problems"));
    timer_start(sender->next, pace_next_usec(&sender->pace, is_recovery, now_monotonic_usec()));
    if (report_of(sender)->state != REPORTS_FAILING)
        show(sender, REPORTS_SENDING, "");
}

static void end_attempt(Sender *sender) {
    sender->delivery.job.arena = arena_free(sender->delivery.job.arena);
}

static void on_sent(void *object, const Problem *problem) {
    Sender *sender = object;
    Arena *arena = sender->delivery.job.arena;
    pace_end_attempt(&sender->pace, !problem, sender->delivery.retry_after_usec,
                     now_monotonic_usec());
    if (problem) {
        show(sender, REPORTS_FAILING,
             redact_message(arena, text_shorten(arena, problem->evidence, 200)));
    } else {
        set_told(sender, sender->sending);
        report_of(sender)->sent++;
        show(sender, REPORTS_IDLE, "");
    }
    end_attempt(sender);
    schedule(sender);
}

static void start_attempt(void *object) {
    Sender *sender = object;
    const Reporter *reporter = sender->reporter;
    Arena *arena = arena_new();
    config_hold(arena, reporter->config);
    sender->delivery = (Delivery){
        {.loop = reporter->loop, .arena = arena, .done = on_sent, .owner = sender},
        reporter->config,
        reporter->kubelets,
        json_parse(arena, bytes_of(json_write(arena, reporter->document, JSON_ONE_LINE)))};
    memcpy(sender->sending, reporter->news, DIGEST_SIZE);
    set_told(sender, NEWS_UNKNOWN);
    pace_begin_attempt(&sender->pace, now_monotonic_usec());
    sender->channel->send(&sender->delivery);
}

static void take_news(Reporter *reporter, const ReporterInput *input, const Doc *problems) {
    Arena *arena = reporter->arena;
    Strings labels = {0};
    char news[DIGEST_SIZE];
    DOC_EACH (problem, problems)
        VECTOR_PUSH(arena, &labels, problem_label_of(arena, problem->value));
    snprintf(news, sizeof(news), "%s",
             input->is_ready     ? NEWS_READY
             : input->is_waiting ? NEWS_WAITING
                                 : "");
    if (labels.count) {
        snprintf(reporter->last_labels, sizeof(reporter->last_labels), "%s",
                 strings_join(arena, &labels, " "));
        set_digest(news, arena_printf(arena, "%d %s", input->is_ready, reporter->last_labels));
    }
    if (!text_equal(news, reporter->news))
        reporter->news_usec = now_realtime_usec();
    memcpy(reporter->news, news, sizeof(news));
}

/* New settings may name another receiver, which has not heard of a problem that is active. */
static void take_settings(Sender *sender) {
    SCOPED_ARENA Arena *arena = arena_new();
    const Doc *setting = setting_of(sender);
    char digest[DIGEST_SIZE] = "none";
    if (setting)
        set_digest(digest, json_write(arena, setting, JSON_ONE_LINE));
    if (*sender->settings && !text_equal(digest, sender->settings)) {
        end_attempt(sender);
        pace_forget_failures(&sender->pace);
        if (!text_equal(sender->told, NEWS_READY))
            set_told(sender, NEWS_UNKNOWN);
    }
    memcpy(sender->settings, digest, sizeof(digest));
}

void reporter_update(Reporter *reporter, const ReporterInput *input) {
    bool is_first = !reporter->config;
    bool is_new_config = config_replace(&reporter->config, input->config);
    config_replace(&reporter->kubelets, input->kubelets);
    if (is_first)
        restore(reporter);

    arena_free(reporter->arena);
    reporter->arena = arena_new();
    Doc *problems = problem_slots_describe(reporter->arena, input->problems, input->problem_count,
                                           AUDIENCE_ROOT);
    take_news(reporter, input, problems);
    reporter->document = NULL;
    ARRAY_EACH (sender, reporter->senders) {
        if (is_new_config)
            take_settings(sender);
        /* An attempt that is under way may fail, or find that the news has changed. */
        if (!reporter->document && (has_news(sender) || sender->delivery.job.arena))
            reporter->document = report_document(
                reporter->arena, &(ReportContent){.config = input->config,
                                                  .kubelets = input->kubelets,
                                                  .realtime_usec = reporter->news_usec,
                                                  .phase = input->phase,
                                                  .is_ready = input->is_ready,
                                                  .problems = problems,
                                                  .last_labels = reporter->last_labels});
        schedule(sender);
    }
}

const ReporterReport *reporter_report(const Reporter *reporter) {
    return &reporter->report;
}

static void release(void *object) {
    Reporter *reporter = object;
    ARRAY_EACH (sender, reporter->senders)
        end_attempt(sender);
    arena_free(reporter->arena);
    config_replace(&reporter->config, NULL);
    config_replace(&reporter->kubelets, NULL);
}

Reporter *reporter_new(Loop *loop, Arena *arena, Callback *changed, void *owner) {
    Reporter *reporter = ARENA_NEW(arena, Reporter);
    *reporter = (Reporter){.loop = loop, .changed = changed, .owner = owner};
    for (size_t i = 0; i < CHANNEL_COUNT; i++)
        reporter->senders[i] =
            (Sender){reporter, channels[i], .told = NEWS_READY,
                     .next = timer_new(loop, arena, start_attempt, &reporter->senders[i])};
    arena_defer(arena, release, reporter);
    return reporter;
}
