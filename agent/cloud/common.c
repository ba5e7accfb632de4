/* What all clouds share: reading variables, and taking facts from a reply. */

#include <stdlib.h>

#include "nodeboot/base/address.h"
#include "nodeboot/cloud/cloud.h"

const char *const notice_kind_names[NOTICE_KIND_COUNT] = {
    [NOTICE_SPOT] = "spot", [NOTICE_REBALANCE] = "rebalance", [NOTICE_SCHEDULED] = "scheduled"};

const char *cloud_getenv(const Doc *environment, const char *name) {
    const char *value = doc_string(doc_get(environment, name));
    value = value ? value : getenv(name);
    return value && *value ? value : NULL;
}

bool cloud_variable_is(const Doc *environment, const char *name, const char *value) {
    const char *text = cloud_getenv(environment, name);
    return text && strcasecmp(text, value) == 0;
}

const char *cloud_fact(Arena *arena, const Doc *reply, const char *path) {
    const Doc *value = doc_at(reply, path);
    return doc_is_set(value) && *value->text && text_is_plain(value->text)
               ? arena_strdup(arena, value->text)
               : NULL;
}

const char *cloud_address(Arena *arena, const char *text) {
    return text && address_is_valid(text) ? arena_strdup(arena, text) : NULL;
}
