#include "nodeboot/net/resolver.h"

#include <netdb.h>
#include <stdio.h>

#include "nodeboot/net/route.h"

#define POLL_USEC (50 * USEC_PER_MSEC)
#define PATIENCE_USEC (3 * USEC_PER_SEC)

/* glibc cannot cancel a look-up that has begun, so its memory has to outlive any arena. */
static struct gaicb look_up;
static char looked_up_name[NI_MAXHOST];

typedef struct {
    bool *replied;
    Callback *done;
    void *owner;
    uint64_t deadline_usec;
    Timer *poll;
} Question;

static void poll_look_up(void *object) {
    Question *question = object;
    int result = gai_error(&look_up);
    if (result == EAI_INPROGRESS && now_monotonic_usec() < question->deadline_usec) {
        timer_start(question->poll, POLL_USEC);
        return;
    }
    *question->replied = result == 0 || result == EAI_NONAME || result == EAI_NODATA;
    question->done(question->owner);
}

void resolver_ask(Loop *loop, Arena *arena, const char *name, bool *ret_replied, Callback *done,
                  void *owner) {
    if (!look_up.ar_name || gai_error(&look_up) != EAI_INPROGRESS) {
        freeaddrinfo(look_up.ar_result);
        snprintf(looked_up_name, sizeof(looked_up_name), "%s", name);
        look_up = (struct gaicb){.ar_name = looked_up_name};
        getaddrinfo_a(GAI_NOWAIT, (struct gaicb *[]){&look_up}, 1, NULL);
    }
    Question *question = ARENA_NEW(arena, Question);
    *question = (Question){ret_replied, done, owner, now_monotonic_usec() + PATIENCE_USEC,
                           timer_new(loop, arena, poll_look_up, question)};
    timer_start(question->poll, POLL_USEC);
}

/* systemd-resolved's stub is always there, so what counts is the servers behind it. */
bool resolver_has_server(void) {
    bool has_server = false, has_stub = true;
    for (const char *const *path = STRINGS("/etc/resolv.conf", "/run/systemd/resolve/resolv.conf");
         *path && has_stub; path++) {
        FILE *file = fopen(*path, "re");
        has_stub = false;
        for (char line[256], address[64]; file && fgets(line, sizeof(line), file);) {
            if (sscanf(line, "nameserver %63s", address) != 1)
                continue;
            if (text_equal(address, "127.0.0.53"))
                has_stub = true;
            else
                has_server |= !route_is_missing(address);
        }
        if (file)
            fclose(file);
    }
    return has_server;
}
