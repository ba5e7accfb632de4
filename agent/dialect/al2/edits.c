/* Which of AL2's files a script can edit, and what comes of an edit of each. */

#include "../unit_file.h"
#include "edits_internal.h"

/* What comes of a change, if its settings are not taken. */
typedef enum {
    FATE_TAKEN,
    FATE_NOT_SHOWN,
    FATE_OVERWRITTEN,
    FATE_TOO_LATE,
    FATE_NO_CALL,
    FATE_NOT_THERE,
    FATE_NOT_READ,
    FATE_NO_FLAGS,
} Fate;

static const char *const fate_texts[] = {
    [FATE_NOT_SHOWN] = "the change counts where the script runs, but is not in this result",
    [FATE_OVERWRITTEN] = "that has no effect, since the call of bootstrap.sh replaces the file",
    [FATE_TOO_LATE] = "that has no effect after the call of bootstrap.sh",
    [FATE_NO_CALL] = "that has no effect, since no script calls bootstrap.sh",
    [FATE_NOT_THERE] = "that has no effect, and may fail, since nodeboot writes the file later",
    [FATE_NOT_READ] = "that has no effect, and may fail, since nodeboot does not have the file",
    [FATE_NO_FLAGS] = "that has no effect on kubelet's flags, since nodeboot sets ExecStart",
};

typedef struct {
    const char *path; /* the first row with a prefix of a file's path is that file's */
    Fate before_call, after_call, without_call;
    const char *help;
    ShippedText *text;
    ShippedReader *read;
} EditableFile;

#define UNIT_OF_THE_IMAGE                                                                          \
    FATE_NO_FLAGS, FATE_NO_FLAGS, FATE_NO_FLAGS, "write a drop-in in " KUBELET_DROP_INS

static const EditableFile editable_files[] = {
    {PATH_AL2_KUBELET_CONFIG, FATE_TAKEN, FATE_NOT_SHOWN, FATE_NO_CALL, NULL, kubelet_config_text,
     kubelet_config_read},
    {PATH_CONTAINERD_TEMPLATE, FATE_TAKEN, FATE_TOO_LATE, FATE_NO_CALL, NULL,
     containerd_template_text, containerd_template_read},
    {"/etc/eks/eni-max-pods.txt", FATE_TAKEN, FATE_TOO_LATE, FATE_NO_CALL, NULL,
     max_pods_table_text, max_pods_table_read},
    {PATH_AL2_PROVIDER_CONFIG, FATE_TAKEN, FATE_NOT_SHOWN, FATE_NOT_SHOWN, NULL,
     credential_providers_text, credential_providers_read},
    {PATH_KUBELET_UNIT_TEMPLATE, FATE_TAKEN, FATE_TOO_LATE, FATE_NO_CALL, NULL, kubelet_unit_text},

    {PATH_CONTAINERD_CONFIG, FATE_OVERWRITTEN, FATE_NOT_SHOWN, FATE_NOT_SHOWN,
     "edit " PATH_CONTAINERD_TEMPLATE},
    {PATH_CA, FATE_OVERWRITTEN, FATE_NOT_SHOWN, FATE_NOT_SHOWN},
    {"/var/lib/kubelet/kubeconfig", FATE_NOT_THERE, FATE_NOT_SHOWN, FATE_NOT_SHOWN,
     "edit it after the call, and restart kubelet"},
    {"/etc/eks/kubelet/", FATE_NOT_THERE, FATE_NOT_SHOWN, FATE_NOT_SHOWN,
     "pass the flags in --kubelet-extra-args"},
    {"/etc/kubernetes/kubelet/config.json", FATE_NOT_READ, FATE_NOT_READ, FATE_NOT_SHOWN,
     "after a call of bootstrap.sh, kubelet reads " PATH_AL2_KUBELET_CONFIG},
    {PATH_RUNTIME_SPEC, FATE_TAKEN, FATE_TAKEN, FATE_NOT_SHOWN},
    {"/etc/systemd/system/kubelet.service.d", FATE_TAKEN, FATE_TAKEN, FATE_TAKEN},
    {"/etc/systemd/system/kubelet.service", UNIT_OF_THE_IMAGE},
    {"/usr/lib/systemd/system/kubelet.service", UNIT_OF_THE_IMAGE},
    {"/lib/systemd/system/kubelet.service", UNIT_OF_THE_IMAGE},
    {"/etc/eks/containerd/sandbox-image.service", FATE_NOT_READ, FATE_NOT_READ, FATE_NOT_READ},
    {"/etc/eks/containerd/pull-", FATE_NOT_READ, FATE_NOT_READ, FATE_NOT_READ},
    {"/etc/eks/get-ecr-uri.sh", FATE_NOT_READ, FATE_NOT_READ, FATE_NOT_READ,
     "pass --pause-container-account, or export PAUSE_CONTAINER_IMAGE"},
    {"/etc/eks/bootstrap-gpu.sh", FATE_NOT_READ, FATE_NOT_READ, FATE_NOT_READ},
    {"/etc/docker/daemon.json", FATE_NOT_READ, FATE_NOT_READ, FATE_TAKEN,
     "pods run in containerd; this only matters if the image also has Docker"},
};

/* A copy such as NAME.bak is not the file, but what is below it or NAME.d is. */
static const EditableFile *find_file(const char *path) {
    ARRAY_EACH (file, editable_files) {
        const char *rest = text_after(path, file->path);
        if (rest && (!*rest || *rest == '/' || text_after(rest, ".d/") || strchr("/-", rest[-1])))
            return file;
    }
    return NULL;
}

const char *call_shipped_path(size_t index) {
    return index < COUNT_OF(editable_files) && editable_files[index].text
               ? editable_files[index].path
               : NULL;
}

const char *call_shipped_text(Arena *arena, const char *path) {
    const EditableFile *file = find_file(path);
    return file && file->text && text_equal(file->path, path) ? file->text(arena) : NULL;
}

Edits *edits_new(Reading *reading, bool is_real_call) {
    Edits *edits = ARENA_NEW(reading->arena, Edits);
    *edits = (Edits){.reading = reading,
                     .arena = reading->arena,
                     .findings = reading->findings,
                     .is_real_call = is_real_call};
    return edits;
}

void edits_refuse(Edits *edits, Origin origin, const char *what, const Doc *unknown) {
    Findings *findings = edits->findings;
    findings_error(findings, CODE_SCRIPT_UNKNOWN, origin,
                   "%s depends on %s (%s), which only running the script would tell", what,
                   unknown->text, origin_describe(findings->arena, unknown->origin));
    if (text_after(unknown->text, "the metadata item"))
        findings_help(
            findings,
            "a node fetches the item if it exists; elsewhere, give it under 'metadata' in --facts");
    else
        findings_help(
            findings,
            "a node runs the script, and so finds out, unless its image sets 'scripts: read'");
    edits->reading->partial = true;
}

void edits_notice(Edits *edits, const char *path, const Doc *content, Origin command) {
    if (find_file(path))
        VECTOR_PUSH(
            edits->arena, &edits->changes,
            {.path = path, .command = command, .content = content, .is_after_call = edits->layer});
}

Origin edits_last_change(const Edits *edits, const char *path, Origin otherwise) {
    for (size_t i = edits->changes.count; i--;) {
        if (text_equal(edits->changes.items[i].path, path))
            return edits->changes.items[i].command;
    }
    return otherwise;
}

const Source *edits_source(Edits *edits, const Doc *files, const char *path) {
    const Doc *content = doc_get(files, path);
    if (!content)
        return NULL;
    Origin origin = edits_last_change(edits, path, content->origin);
    if (!doc_string(content)) {
        edits_refuse(edits, origin, arena_printf(edits->arena, "what %s holds", path), content);
        return NULL;
    }
    trace_mark_setting(edits->reading->trace, path);
    return source_embed(edits->arena, origin, path, content->text);
}

/* --containerd-config-file is copied over the template. */
static bool is_replaced(const Edits *edits, const EditableFile *file) {
    return edits->has_containerd_file && file->read == containerd_template_read;
}

static void warn_of_replaced_drop_in(Edits *edits, const char *path) {
    const Doc *content = doc_get(edits->files_at_call, path);
    if (content && !edits->is_real_call)
        findings_warn(
            edits->findings, CODE_VALUE_LOST, edits_last_change(edits, path, content->origin),
            "the flags in %s have no effect, since the call of bootstrap.sh replaces them", path);
}

void edits_take(Edits *edits, const Doc *files) {
    edits->files_at_call = doc_new_map(edits->arena);
    for (const char *const *path =
             STRINGS(PATH_KUBELET_UNIT_TEMPLATE, CALL_ARGUMENTS_DROP_IN, CALL_EXTRA_DROP_IN);
         *path; path++) {
        if (doc_get(files, *path))
            doc_set(edits->files_at_call, *path, doc_copy(edits->arena, doc_get(files, *path)));
    }
    warn_of_replaced_drop_in(edits, CALL_ARGUMENTS_DROP_IN);
    if (edits->extra_arguments)
        warn_of_replaced_drop_in(edits, CALL_EXTRA_DROP_IN);
    ARRAY_EACH (file, editable_files) {
        const Source *edited =
            file->read && !is_replaced(edits, file) ? edits_source(edits, files, file->path) : NULL;
        if (edited)
            file->read(edits, file->path, edited);
    }
}

static Fate fate_of(const Edits *edits, const EditableFile *file, const FileChange *change) {
    if (!edits->layer)
        return file->without_call == FATE_NO_CALL && edits->reading->partial ? FATE_TAKEN
                                                                             : file->without_call;
    if (change->is_after_call)
        return file->after_call;
    return is_replaced(edits, file) ? FATE_OVERWRITTEN : file->before_call;
}

static void warn_of_removed_drop_in(Edits *edits, const Doc *files) {
    if (!edits->extra_arguments || doc_get(files, CALL_EXTRA_DROP_IN))
        return;
    VECTOR_EACH (change, &edits->changes) {
        if (change->is_after_call && text_equal(change->path, CALL_EXTRA_DROP_IN)) {
            findings_warn(edits->findings, CODE_EDIT_HAS_NO_EFFECT,
                          edits_last_change(edits, change->path, change->command),
                          "removing %s has no effect, since nodeboot writes it again",
                          change->path);
            findings_help(edits->findings, "leave --kubelet-extra-args out of the call");
            return;
        }
    }
}

void edits_finish(Edits *edits, const Doc *files) {
    if (edits->layer)
        kubelet_unit_read(edits, files);
    warn_of_removed_drop_in(edits, files);

    Origin last = {0};
    VECTOR_EACH (change, &edits->changes) {
        const EditableFile *file = find_file(change->path);
        Fate fate = fate_of(edits, file, change);
        /* A conversion carries such a command over, or names the loss itself. */
        if (fate == FATE_TAKEN || (fate == FATE_NOT_SHOWN && edits->reading->trace) ||
            (change->command.source == last.source && change->command.line == last.line))
            continue;
        last = change->command;
        findings_warn(edits->findings, CODE_EDIT_HAS_NO_EFFECT, last, "this touches %s; %s",
                      change->path, fate_texts[fate]);
        if (file->help && edits->layer && fate == file->before_call)
            findings_help(edits->findings, "%s", file->help);
    }
}
