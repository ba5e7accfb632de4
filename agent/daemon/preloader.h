/* The part that pulls the images of images.preload before any pod asks for them. */
#pragma once

#include "nodeboot/load/config.h"
#include "timeline.h"

/* Public: docs/socket.md has each. */
typedef enum {
    PRELOAD_WAITING,
    PRELOAD_PULLING,
    PRELOAD_RETRYING,
    PRELOAD_PULLED,
    PRELOAD_PRESENT,
    PRELOAD_FAILED,
    PRELOAD_STATE_COUNT,
} PreloadState;

extern const char *const preload_state_names[PRELOAD_STATE_COUNT];

enum { PRELOAD_REASON_BYTES = 500 };

typedef struct {
    const char *image;
    bool is_after_ready;
    PreloadState state;
    unsigned failures;
    char reason[PRELOAD_REASON_BYTES + sizeof("...")]; /* of the last one */
    int64_t start_msec, end_msec;                      /* since the kernel's boot, or 0 */
} Preload;

/* It points into the part, and holds until the part is next told something. */
typedef VECTOR(const Preload *) PreloadReport;

typedef struct {
    const Config *config; /* that has the lists; or NULL */
    const Config
        *kubelets;     /* NULL until the runtime runs with the settings that kubelet will find */
    bool may_pull_all; /* those of preloadAfterReady too */
    const Timeline *timeline;
} PreloadInput;

typedef struct Preloader Preloader;

Preloader *preloader_new(Loop *loop, Arena *arena, Callback *changed, void *owner);
void preloader_update(Preloader *preloader, PreloadInput input);
PreloadReport preloader_report(const Preloader *preloader);
/* The name of its pull in the timeline. */
const char *preload_step(Arena *arena, const char *image);
