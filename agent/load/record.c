#include "nodeboot/load/record.h"

#include "nodeboot/base/encoding.h"
#include "nodeboot/base/log.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/sources/sources.h"

enum { FORMAT_VERSION = 1 };

#define RECORD_MAX_BYTES (64 * MIB)

static const struct {
    Action action;
    const char *name;
} action_names[] = {
    {ACTION_RELOAD_SYSTEMD, "reload-systemd"},
    {ACTION_RESTART_RESOLVED, "restart-resolved"},
    {ACTION_RESTART_CONTAINERD, "restart-containerd"},
    {ACTION_RESTART_KUBELET, "restart-kubelet"},
    {ACTION_PREPARE_HOST, "prepare-host"},
};

static unsigned read_actions(Arena *arena, const Doc *list) {
    Strings names = doc_strings(arena, list);
    unsigned actions = 0;
    ARRAY_EACH (row, action_names)
        actions |= strings_contain(&names, row->name) ? row->action : 0;
    return actions;
}

static void write_actions(Doc *map, const char *key, unsigned actions) {
    Strings names = {0};
    ARRAY_EACH (row, action_names) {
        if (actions & row->action)
            VECTOR_PUSH(map->arena, &names, row->name);
    }
    doc_set_strings(map, key, &names);
}

static Bytes read_content(Arena *arena, const Doc *base64) {
    Bytes content = {0};
    if (doc_string(base64))
        base64_decode(arena, bytes_of(base64->text), &content);
    return content;
}

Bytes written_content(const Written *written) {
    return written->edited.data ? written->edited : written->rendered;
}

/* A machine gains an ID when a release comes to know its cloud, and is still the same machine. */
bool record_is_of(const Record *record, const Facts *machine) {
    return text_equal(record->facts.instance_id, machine->instance_id) ||
           (!record->facts.instance_id && !facts_on_aws(machine) &&
            text_equal(record->facts.hostname, machine->hostname));
}

const Written *record_find(const Record *record, const char *path) {
    VECTOR_EACH (file, &record->files) {
        if (text_equal(file->path, path))
            return file;
    }
    return NULL;
}

static void read_rejection(Arena *arena, const Doc *rejected, Record *record) {
    record->rejected_digest = arena_strdup(arena, doc_string(doc_get(rejected, "digest")));
    record->rejection = (Problem){PROBLEM_RELOAD_ROLLED_BACK,
                                  arena_strdup(arena, doc_text_at(rejected, "evidence")),
                                  arena_strdup(arena, doc_text_at(rejected, "publicEvidence"))};
}

static Record *record_from_doc(Arena *arena, const Doc *doc) {
    SCOPED_ARENA Arena *scratch = arena_new();
    Record *record = ARENA_NEW(arena, Record);
    Findings findings = {arena};
    if (doc_int(doc_get(doc, "version"), 0) != FORMAT_VERSION || !doc_get(doc, "facts") ||
        !inputs_from_doc(arena, doc_get(doc, "inputs"), &record->inputs) ||
        !doc_is(doc_get(doc, "files"), DOC_MAP))
        return NULL;

    /* Facts borrow their texts, so they need a tree that lasts. */
    const char *facts = json_write(scratch, doc_get(doc, "facts"), JSON_ONE_LINE);
    facts_read(&findings, json_parse(arena, bytes_of(facts)), &record->facts);
    record->name_from_api = doc_bool(doc_get(doc, "nameFromApi"), false);
    record->endpoint = arena_strdup(arena, doc_string(doc_get(doc, "endpoint")));
    record->pending = read_actions(scratch, doc_get(doc, "pending"));
    record->takes_edits = doc_bool(doc_get(doc, "takesEdits"), false);
    record->scripts_have_ended = doc_bool(doc_get(doc, "scriptsHaveEnded"), false);
    read_rejection(arena, doc_get(doc, "rejected"), record);
    DOC_EACH (file, doc_get(doc, "files")) {
        if (*file->key != '/' || strstr(file->key, "/../"))
            return NULL;
        VECTOR_PUSH(arena, &record->files,
                    {arena_strdup(arena, file->key),
                     read_actions(scratch, doc_get(file->value, "actions")),
                     read_content(arena, doc_get(file->value, "rendered")),
                     read_content(arena, doc_get(file->value, "edited")),
                     read_content(arena, doc_get(file->value, "replaces"))});
    }
    return findings_errors(&findings) ? NULL : record;
}

Record *record_parse(Arena *arena, Bytes text) {
    SCOPED_ARENA Arena *scratch = arena_new();
    const Doc *doc = json_parse(scratch, text);
    Record *record = record_from_doc(arena, doc);
    if (record)
        record->previous = record_from_doc(arena, doc_get(doc, "previous"));
    return record;
}

static Record *read_record(Arena *arena, const char *root, const char *path) {
    SCOPED_ARENA Arena *scratch = arena_new();
    Bytes text = {0};
    Error ignored;
    return disk_read(scratch, root, path, RECORD_MAX_BYTES, &text, &ignored) < 0
               ? NULL
               : record_parse(arena, text);
}

Record *record_peek(Arena *arena, const char *root) {
    return read_record(arena, root, RECORD_PATH);
}

Record *record_peek_staged(Arena *arena, const char *root) {
    return read_record(arena, root, disk_staged_path(arena, RECORD_PATH));
}

Record *record_copy(Arena *arena, const Record *record) {
    SCOPED_ARENA Arena *scratch = arena_new();
    return record_parse(arena, record_file(scratch, record).content);
}

Record *record_copy_inputs(Arena *arena, const Record *record) {
    return record_copy(arena, &(Record){.facts = record->facts,
                                        .name_from_api = record->name_from_api,
                                        .inputs = record->inputs});
}

Record *record_load(Arena *arena, const char *root) {
    Record *record = record_peek(arena, root);
    Error error;
    if (record || !disk_exists(root, RECORD_PATH))
        return record;
    if (disk_change(root, &(DiskChange){strings_of(arena, STRINGS(RECORD_PATH)), "unreadable"},
                    &error) < 0)
        log_warning("%s", error.message);
    else
        log_warning(
            RECORD_PATH
            " is damaged, or from a newer nodeboot; it is set aside as state.json.unreadable");
    return NULL;
}

static Doc *record_to_doc(Arena *arena, const Record *record) {
    Doc *doc = doc_new_map(arena);
    doc_set_int(doc, "version", FORMAT_VERSION);
    doc_set(doc, "facts", facts_to_doc(arena, &record->facts));
    doc_set_bool(doc, "nameFromApi", record->name_from_api);
    doc_set_string(doc, "endpoint", record->endpoint);

    doc_set(doc, "inputs", inputs_to_doc(arena, &record->inputs));
    doc_set_bool(doc, "scriptsHaveEnded", record->scripts_have_ended);
    doc_set_bool(doc, "takesEdits", record->takes_edits);

    Doc *files = doc_ensure(doc, "files", DOC_MAP);
    VECTOR_EACH (file, &record->files) {
        Doc *item = doc_ensure(files, file->path, DOC_MAP);
        write_actions(item, "actions", file->actions);
        doc_set_string(item, "rendered", base64_encode(arena, file->rendered));
        if (file->edited.data)
            doc_set_string(item, "edited", base64_encode(arena, file->edited));
        if (file->replaces.data)
            doc_set_string(item, "replaces", base64_encode(arena, file->replaces));
    }
    write_actions(doc, "pending", record->pending);
    if (record->previous)
        doc_set(doc, "previous", record_to_doc(arena, record->previous));
    if (record->rejected_digest) {
        Doc *rejected = doc_ensure(doc, "rejected", DOC_MAP);
        doc_set_string(rejected, "digest", record->rejected_digest);
        doc_set_string(rejected, "evidence", record->rejection.evidence);
        doc_set_string(rejected, "publicEvidence", record->rejection.public_evidence);
    }
    return doc;
}

File record_file(Arena *arena, const Record *record) {
    SCOPED_ARENA Arena *scratch = arena_new();
    const char *text = json_write(arena, record_to_doc(scratch, record), JSON_INDENTED);
    return (File){RECORD_PATH, bytes_of(text), MODE_SECRET};
}

int record_save(const char *root, const Record *record, Error *error) {
    SCOPED_ARENA Arena *arena = arena_new();
    File file = record_file(arena, record);
    return disk_has(root, &file) ? 0 : disk_write_file(root, file, error);
}
