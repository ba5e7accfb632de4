/* A kubelet that another program has set up: the input is a snapshot, as YAML. */

#include "nodeboot/plan/observed.h"
#include "nodeboot/doc/yaml.h"
#include "support.h"

static bool has_only_strings(const Doc *list) {
    DOC_EACH (item, list) {
        if (!doc_string(item->value))
            return false;
    }
    return !list || doc_is(list, DOC_LIST);
}

/* The daemon makes the snapshot, so only its texts are another program's. */
static bool is_snapshot(const Doc *doc) {
    DOC_EACH (entry, doc) {
        if (!text_equal(entry->key, "files") && !has_only_strings(entry->value))
            return false;
    }
    DOC_EACH (file, doc_get(doc, "files")) {
        if (!file->key || (text_ends_with(file->key, "/") ? !has_only_strings(file->value)
                                                          : !doc_string(file->value)))
            return false;
    }
    return doc_is(doc, DOC_MAP);
}

void fuzz(Arena *arena, Bytes input) {
    const Doc *snapshot = yaml_read(&(Findings){arena}, source_new(arena, "input", input));
    if (!is_snapshot(snapshot))
        return;
    const Plan *ours =
        fuzz_plan(arena, bytes_of("[settings.kubernetes]\nstandalone-mode = true\n"));
    snapshot_wanted(arena, snapshot);
    const Plan *plan =
        plan_observe(arena, snapshot, VIEW_RUNNING, ours->spec.facts, &ours->mode, NULL);
    if (plan)
        spec_describe(arena, &plan->spec);
    plan_differences(arena, snapshot, ours);
}
