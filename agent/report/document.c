/* The keys are public, so one may be added here but none may change. */

#include "nodeboot/report/document.h"

#include <inttypes.h>

#include "nodeboot/base/clock.h"
#include "nodeboot/base/encoding.h"

enum { FORMAT_VERSION = 1, ID_BYTES = 32 };

static Doc *describe_node(Arena *arena, const ReportContent *content) {
    const Facts *facts = &content->config->facts;
    const Spec *spec = &(content->kubelets ? content->kubelets : content->config)->plan->spec;
    const char *name = spec_text(spec, SETTING_NODE_NAME);
    Doc *node = doc_new_map(arena);
    doc_set_string(node, "name", name ? name : facts->hostname);
    doc_set_string(node, "cluster", spec_text(spec, SETTING_CLUSTER_NAME));
    doc_set_string(node, "cloud", facts->cloud);
    doc_set_string(node, "instanceId", facts->instance_id);
    doc_set_string(node, "instanceType", facts->instance_type);
    doc_set_string(node, "region", facts->region);
    doc_set_string(node, "zone", facts->zone);
    return node;
}

Doc *report_document(Arena *arena, const ReportContent *content) {
    Doc *document = doc_new_map(arena), *node = describe_node(arena, content);
    Strings cleared = text_split(arena, content->problems->count ? "" : content->last_labels, " ");
    const char *identity = arena_printf(arena, "%s %s %" PRIu64, doc_text_at(node, "name"),
                                        doc_text_at(node, "instanceId"), content->realtime_usec);
    doc_set_int(document, "version", FORMAT_VERSION);
    doc_set_string(document, "id",
                   arena_copy(arena, digest_hex(arena, "sha256", bytes_of(identity)), ID_BYTES));
    doc_set_string(document, "time", timestamp_format(arena, content->realtime_usec));
    doc_set(document, "node", node);
    doc_set_bool(document, "ready", content->is_ready);
    doc_set_string(document, "phase", content->phase);
    doc_set(document, "problems", content->problems);
    doc_set_strings(document, "cleared", &cleared);
    doc_set_string(document, "nodebootVersion", NODEBOOT_VERSION);
    return document;
}
