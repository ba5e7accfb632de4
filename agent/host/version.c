/* Asking a program for its version, without blocking the loop. */

#include <errno.h>

#include "image_files.h"
#include "nodeboot/host/child.h"
#include "nodeboot/host/image.h"

/* A new cloud disk can take this long to fetch kubelet's first blocks. */
#define VERSION_TIMEOUT_USEC (60 * USEC_PER_SEC)

typedef struct {
    Arena *arena;
    const char *program;
    VersionDone *done;
    void *owner;
} Question;

static void on_output(void *object, Bytes output, bool has_timed_out) {
    const Question *question = object;
    Error error;
    error_set(&error, has_timed_out ? ETIMEDOUT : EBADMSG, "'%s --version' printed no version",
              question->program);
    question->done(question->owner, image_find_version(question->arena, output.data), &error);
}

int image_ask_version(struct sd_event *event, Arena *arena, const char *program, VersionDone *done,
                      void *owner, Error *error) {
    const char *path = image_program_path(&(Image){arena, ""}, program);
    if (!path)
        return error_set(error, ENOENT, "cannot find %s", program);

    Question *question = ARENA_NEW(arena, Question);
    *question = (Question){arena, program, done, owner};
    ChildCommand command = {strings_of(arena, STRINGS(path, "--version")),
                            .timeout_usec = VERSION_TIMEOUT_USEC};
    int result = child_start(event, arena, &command, on_output, question);
    return result < 0 ? error_set(error, result, "cannot run %s", path) : 0;
}
