/* One attempt has three steps: ask whether the image is there, get a login, and pull. Nothing waits
 * for a pull, and one that fails is no problem of the node's: kubelet pulls what its pods lack.
 *
 * An image is pulled once in a boot. If kubelet removes it to free the disk, it stays removed. */

#include "preloader.h"

#include <stdio.h>

#include "nodeboot/base/log.h"
#include "nodeboot/base/redact.h"
#include "registry_login.h"

/* More would only share the same bandwidth, and each runs a credential provider. */
enum { MAX_PULLS_AT_ONCE = 5, MAX_FAILURES = 8 };

const char *const preload_state_names[PRELOAD_STATE_COUNT] = {
    [PRELOAD_WAITING] = "waiting", [PRELOAD_PULLING] = "pulling", [PRELOAD_RETRYING] = "retrying",
    [PRELOAD_PULLED] = "pulled",   [PRELOAD_PRESENT] = "present", [PRELOAD_FAILED] = "failed"};

typedef struct {
    Preload report;
    Preloader *preloader;
    Arena *arena;   /* that holds this */
    Arena *attempt; /* or the pause after one; NULL if the image awaits its turn, or is done */
    const Config *kubelets;
    const char *password, *login_failure;
} Pull;

typedef VECTOR(Pull *) Pulls;

struct Preloader {
    Loop *loop;
    Callback *changed;
    void *owner;
    const Config *config, *kubelets;
    bool may_pull_all;
    Arena *arena; /* of the two lists */
    Pulls pulls;
    PreloadReport report;
};

const char *preload_step(Arena *arena, const char *image) {
    return arena_printf(arena, "pull %s", image);
}

static void enter(Pull *pull, PreloadState state) {
    pull->attempt = arena_free(pull->attempt);
    pull->report.state = state;
    pull->preloader->changed(pull->preloader->owner);
}

static void end_pause(void *object) {
    enter(object, PRELOAD_RETRYING);
}

static void note_reason(Pull *pull, const HttpReply *reply) {
    Arena *arena = pull->attempt;
    const Strings *secrets = config_secrets(pull->kubelets, arena);
    const char *said = cri_describe(arena, reply);
    if (pull->password)
        said = redact_known(arena, said, &(Strings){&pull->password, 1});
    said = secrets ? redact_output(arena, bytes_of(said), secrets) : "see containerd's log";
    if (pull->login_failure)
        said = arena_printf(arena, "%s; %s", pull->login_failure, said);
    snprintf(pull->report.reason, sizeof(pull->report.reason), "%s",
             text_shorten(arena, redact_message(arena, said), PRELOAD_REASON_BYTES));
}

static void fail(Pull *pull, const HttpReply *reply) {
    Preload *report = &pull->report;
    note_reason(pull, reply);
    /* Without a login, some registries say that a private image does not exist. */
    bool is_final = ++report->failures == MAX_FAILURES ||
                    (cri_says_not_found(pull->attempt, reply) && !pull->login_failure);
    if (is_final || report->failures == 1)
        log_warning("cannot preload %s%s: %s", report->image, is_final ? "" : " yet",
                    report->reason);
    enter(pull, is_final ? PRELOAD_FAILED : PRELOAD_RETRYING);
    if (is_final)
        return;
    pull->attempt = arena_new();
    timer_start(timer_new(pull->preloader->loop, pull->attempt, end_pause, pull),
                backoff_usec(report->failures, 2 * USEC_PER_SEC, 60 * USEC_PER_SEC));
}

static void succeed(Pull *pull, PreloadState state) {
    *pull->report.reason = '\0';
    pull->report.end_msec = now_since_boot_msec();
    enter(pull, state);
}

static void on_pulled(void *object, const HttpReply *reply) {
    Pull *pull = object;
    if (cri_outcome(pull->attempt, reply) != CRI_ANSWERED) {
        fail(pull, reply);
        return;
    }
    log_info("preloaded %s", pull->report.image);
    succeed(pull, PRELOAD_PULLED);
}

static void on_login(void *object, const RegistryLogin *login, const char *failure) {
    Pull *pull = object;
    pull->password = login->password && *login->password ? login->password : NULL;
    pull->login_failure = failure;
    cri_pull_image(pull->preloader->loop, pull->attempt,
                   spec_runtime_socket(&pull->kubelets->plan->spec), pull->report.image, login,
                   on_pulled, pull);
}

static void on_image_status(void *object, const HttpReply *reply) {
    Pull *pull = object;
    if (cri_outcome(pull->attempt, reply) != CRI_ANSWERED)
        fail(pull, reply);
    else if (cri_has_image(reply->body))
        succeed(pull, PRELOAD_PRESENT);
    else
        registry_log_in(pull->preloader->loop, pull->attempt, &pull->kubelets->plan->spec,
                        pull->report.image, on_login, pull);
}

static void begin(Pull *pull) {
    enter(pull, PRELOAD_PULLING);
    if (!pull->report.start_msec)
        pull->report.start_msec = now_since_boot_msec();
    pull->attempt = arena_new();
    pull->password = pull->login_failure = NULL;
    pull->kubelets = pull->preloader->kubelets;
    config_hold(pull->attempt, pull->kubelets);
    cri_ask_image(pull->preloader->loop, pull->attempt,
                  spec_runtime_socket(&pull->kubelets->plan->spec), pull->report.image,
                  on_image_status, pull);
}

/* The images that may wait come after the others in the list, and go alone. */
static void begin_what_may(Preloader *preloader) {
    size_t running = 0;
    VECTOR_EACH (pull, &preloader->pulls)
        running += (*pull)->report.state == PRELOAD_PULLING;
    VECTOR_EACH (each, &preloader->pulls) {
        const Preload *report = &(*each)->report;
        bool is_due = report->state == PRELOAD_WAITING ||
                      (report->state == PRELOAD_RETRYING && !(*each)->attempt);
        if (is_due && (report->is_after_ready ? preloader->may_pull_all && !running
                                              : running < MAX_PULLS_AT_ONCE)) {
            begin(*each);
            running++;
        }
    }
}

static Pull **find(const Pulls *pulls, const char *image) {
    VECTOR_EACH (pull, pulls) {
        if (*pull && text_equal((*pull)->report.image, image))
            return pull;
    }
    return NULL;
}

static Pull *pull_new(Preloader *preloader, const char *image, const Timeline *timeline) {
    Arena *arena = arena_new();
    Pull *pull = ARENA_NEW(arena, Pull);
    *pull = (Pull){{arena_strdup(arena, image)}, preloader, arena};
    if (timeline_has_ended(timeline, preload_step(arena, image)))
        pull->report.state = PRELOAD_PULLED;
    return pull;
}

static void free_pulls(const Pulls *pulls, Arena *arena) {
    VECTOR_EACH (pull, pulls) {
        if (*pull) {
            arena_free((*pull)->attempt);
            arena_free((*pull)->arena);
        }
    }
    arena_free(arena);
}

/* A pull that is under way goes on if its image is still listed. One that has failed starts anew,
 * since a reload is how an operator asks for another try. */
static void take_lists(Preloader *preloader, const Timeline *timeline) {
    const Doc *lists =
        preloader->config ? spec_get(&preloader->config->plan->spec, SETTING_IMAGES) : NULL;
    Pulls old = preloader->pulls;
    Arena *old_arena = preloader->arena, *arena = preloader->arena = lists ? arena_new() : NULL;
    preloader->pulls = (Pulls){0};
    preloader->report = (PreloadReport){0};
    for (const char *const *key = STRINGS("preload", "preloadAfterReady"); *key; key++) {
        DOC_EACH (entry, doc_get(lists, *key)) {
            const char *image = entry->value->text;
            if (find(&preloader->pulls, image))
                continue;
            Pull **known = find(&old, image), *pull;
            if (known && (*known)->report.state != PRELOAD_FAILED) {
                pull = *known;
                *known = NULL;
            } else {
                pull = pull_new(preloader, image, timeline);
            }
            pull->report.is_after_ready = !text_equal(*key, "preload");
            VECTOR_PUSH(arena, &preloader->pulls, pull);
            VECTOR_PUSH(arena, &preloader->report, &pull->report);
        }
    }
    if (old.count || preloader->pulls.count)
        preloader->changed(preloader->owner);
    free_pulls(&old, old_arena);
}

void preloader_update(Preloader *preloader, PreloadInput input) {
    if (config_replace(&preloader->config, input.config))
        take_lists(preloader, input.timeline);
    config_replace(&preloader->kubelets, input.kubelets);
    preloader->may_pull_all = input.may_pull_all;
    if (input.kubelets) {
        begin_what_may(preloader);
        return;
    }
    /* A restart of the runtime ends its pulls, which is no failure of theirs. */
    VECTOR_EACH (pull, &preloader->pulls) {
        if ((*pull)->report.state == PRELOAD_PULLING)
            enter(*pull, PRELOAD_WAITING);
    }
}

PreloadReport preloader_report(const Preloader *preloader) {
    return preloader->report;
}

static void release(void *object) {
    Preloader *preloader = object;
    free_pulls(&preloader->pulls, preloader->arena);
    config_replace(&preloader->config, NULL);
    config_replace(&preloader->kubelets, NULL);
}

Preloader *preloader_new(Loop *loop, Arena *arena, Callback *changed, void *owner) {
    Preloader *preloader = ARENA_NEW(arena, Preloader);
    *preloader = (Preloader){loop, changed, owner};
    arena_defer(arena, release, preloader);
    return preloader;
}
