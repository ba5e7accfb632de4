/* Taking values from a manifest. */

#include "kinds.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/base/suggest.h"

void manifest_check_keys(Findings *findings, const Doc *map, const char *what, const char *known) {
    SCOPED_ARENA Arena *scratch = arena_new();
    Strings names = text_split(scratch, known, " ");
    DOC_EACH (entry, doc_is(map, DOC_MAP) ? map : NULL) {
        if (strings_contain(&names, entry->key))
            continue;
        if (findings->list.count >= LIMIT_FINDINGS)
            return;
        Suggestion suggestion = {entry->key};
        VECTOR_EACH (name, &names)
            suggestion_offer(&suggestion, *name);
        findings_add(findings, suggestion.nearest ? SEVERITY_WARNING : SEVERITY_NOTE,
                     CODE_UNKNOWN_SETTING, entry->origin,
                     "nodeboot knows no field '%s' in %s; it is not checked", entry->key, what);
        findings_suggest(findings, suggestion.nearest);
    }
}

const Doc *manifest_get(Findings *findings, const Doc *map, const char *key, DocKind kind) {
    const Doc *value = doc_get(map, key);
    if (!doc_is_set(value) || value->kind == kind)
        return doc_is_set(value) ? value : NULL;
    findings_error(findings, CODE_WRONG_TYPE, value->origin, "%s must be %s, but is %s", key,
                   doc_describe(&(Doc){.kind = kind}), doc_describe(value));
    return NULL;
}
