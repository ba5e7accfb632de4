/* The parts of kubelet_rules_check. All of them judge `Spec.effective`, so it makes no difference
 * whether a setting came as a flag or as a field. */
#pragma once

#include "steps.h"

void kubelet_managers_check(Spec *spec);
void kubelet_reservations_check(Spec *spec);

static inline const Doc *field(const Spec *spec, const char *path) {
    return doc_at(spec->effective, path);
}

/* Whether the value is there, and is not empty or false. */
static inline bool is_given(const Doc *value) {
    return value && (value->count || (value->kind == DOC_BOOL ? value->boolean : *value->text));
}

static inline bool field_is(const Spec *spec, const char *path, const char *text) {
    return text_equal(doc_string(field(spec, path)), text);
}

/* A default has no line to point at, so the layer that names the cluster stands for it. */
static inline Origin place_of(const Spec *spec, const Doc *value) {
    return value && !origin_is_built_in(value->origin) ? value->origin : spec->merged.origin;
}
