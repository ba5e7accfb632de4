/* The latest attempt to join is kept in /run. It outlasts a kubeadm that fails at once, and a
 * restart of the daemon. */

#include <unistd.h>

#include "nodeboot/base/limits.h"
#include "nodeboot/dialect/kubeadm.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/host/owners.h"
#include "nodeboot/load/join.h"
#include "nodeboot/spec/kubeadm.h"
#include "steps.h"

static Strings list_wanted(Arena *arena, const Doc *call) {
    return kubeadm_survey(arena, call).wanted;
}

Doc *join_call_new(Arena *arena, const Strings *arguments, const char *directory, unsigned pid) {
    Doc *call = doc_new_map(arena);
    doc_set_strings(call, "arguments", arguments);
    doc_set_string(call, "directory", directory);
    doc_set_int(call, "pid", pid);
    files_collect(arena, "", call, list_wanted);
    return call;
}

int join_attempt_save(Doc *call, bool is_by_wrapper, Bytes *ret_text, Error *error) {
    doc_set_bool(call, "isByWrapper", is_by_wrapper);
    *ret_text = bytes_of(json_write(call->arena, call, JSON_ONE_LINE));
    return disk_write_file("", (File){PATH_KUBEADM_CALL, *ret_text, MODE_SECRET}, error);
}

JoinAttempt join_attempt_read(Arena *arena) {
    JoinAttempt attempt = {.started_usec = disk_changed_usec(PATH_KUBEADM_CALL)};
    Error ignored;
    if (disk_read(arena, "", PATH_KUBEADM_CALL, LIMIT_NODE_BYTES, &attempt.call, &ignored) < 0)
        return (JoinAttempt){0};
    if (disk_changed_usec(PATH_KUBEADM_CONFIG) >= attempt.started_usec)
        return (JoinAttempt){.has_got_on = true};
    const Doc *call = json_parse(arena, attempt.call);
    attempt.is_by_wrapper = doc_bool(doc_get(call, "isByWrapper"), false);
    Strings words = process_arguments(arena, (unsigned)doc_int(doc_get(call, "pid"), 0));
    attempt.is_running = strings_contain(&words, "join");
    return attempt;
}

void join_attempt_forget(void) {
    unlink(PATH_KUBEADM_CALL);
}
