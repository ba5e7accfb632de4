#include "formats.h"

#include <inttypes.h>

#include "nodeboot/base/encoding.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/offline/terminal.h"

const char *format_json(Arena *arena, const Doc *result) {
    return json_write(arena, result, JSON_INDENTED);
}

static Doc *all_findings(Arena *arena, const Doc *result) {
    Doc *all = doc_new(arena, DOC_LIST, result->origin);
    DOC_EACH (file, doc_get(result, "files")) {
        DOC_EACH (finding, doc_get(file->value, "findings"))
            doc_append(all, finding->value);
    }
    DOC_EACH (finding, doc_get(result, "findings"))
        doc_append(all, finding->value);
    return all;
}

/* All of a finding that its location and code do not tell. */
static const char *whole_message(Arena *arena, const Doc *finding) {
    const char *resource = doc_text_at(finding, "resource"), *help = doc_text_at(finding, "help"),
               *applies_to = doc_text_at(finding, "appliesTo");
    int64_t line = doc_int(doc_get(finding, "line"), 0);
    Buffer out = {arena};
    buffer_printf(&out, "%s%s%s", redact_message(arena, resource), *resource ? ": " : "",
                  doc_text_at(finding, "message"));
    if (line &&
        (line != doc_int(doc_at(finding, "location.line"), 0) ||
         !text_equal(doc_text_at(finding, "source"), doc_text_at(finding, "location.file"))))
        buffer_printf(&out, "\nin line %" PRId64 " of %s", line,
                      redact_message(arena, doc_text_at(finding, "source")));
    if (*help)
        buffer_printf(&out, "\nhelp: %s", help);
    if (*applies_to)
        buffer_printf(&out, "\napplies to: %s", applies_to);
    return buffer_text(&out);
}

/* As the toolkit of GitHub Actions escapes a command's message, or with `specials`, a property. */
static const char *github_escape(Arena *arena, const char *text, const char *specials) {
    Buffer out = {arena};
    for (; *text; text++) {
        if (strchr("%\r\n", *text) || strchr(specials, *text))
            buffer_printf(&out, "%%%02X", (unsigned char)*text);
        else
            buffer_add_char(&out, *text);
    }
    return buffer_text(&out);
}

const char *format_github(Arena *arena, const Doc *result) {
    Buffer out = {arena};
    DOC_EACH (entry, all_findings(arena, result)) {
        const Doc *finding = entry->value, *location = doc_get(finding, "location");
        const char *severity = doc_text_at(finding, "severity");
        buffer_printf(&out, "::%s ", text_equal(severity, "note") ? "notice" : severity);
        if (*doc_text_at(location, "file"))
            buffer_printf(&out, "file=%s,",
                          github_escape(arena, doc_text_at(location, "file"), ":,"));
        if (doc_is_set(doc_get(location, "line")))
            buffer_printf(&out, "line=%s,", doc_get(location, "line")->text);
        if (doc_is_set(doc_get(location, "column")))
            buffer_printf(&out, "col=%s,", doc_get(location, "column")->text);
        buffer_printf(&out, "title=%s::%s\n", doc_text_at(finding, "code"),
                      github_escape(arena, whole_message(arena, finding), ""));
    }
    buffer_printf(&out, "nodeboot: %s: %s\n",
                  counted(arena, doc_count(doc_get(result, "files")), "file"),
                  doc_bool(doc_get(result, "ok"), false) ? "ok" : "refused");
    return buffer_text(&out);
}

static Doc *append_map(Doc *parent, const char *key) {
    Doc *map = doc_new_map(parent->arena);
    doc_append(doc_ensure(parent, key, DOC_LIST), map);
    return map;
}

static void add_sarif_location(Doc *item, const Doc *finding) {
    Arena *arena = item->arena;
    const Doc *location = doc_get(finding, "location");
    const char *file = doc_text_at(location, "file"), *resource = doc_text_at(finding, "resource");
    if (!*file)
        return;
    Doc *place = append_map(item, "locations"),
        *physical = doc_ensure(place, "physicalLocation", DOC_MAP);
    doc_set_string(doc_ensure(physical, "artifactLocation", DOC_MAP), "uri",
                   arena_printf(arena, "%s%s", *file == '/' ? "file://" : "",
                                text_replace(arena, percent_encode(arena, file), "%2F", "/")));
    if (doc_is_set(doc_get(location, "line")))
        doc_set_at(physical, "region.startLine", doc_get(location, "line"));
    if (doc_is_set(doc_get(location, "column")))
        doc_set_at(physical, "region.startColumn", doc_get(location, "column"));
    if (*resource)
        doc_set_string(append_map(place, "logicalLocations"), "fullyQualifiedName", resource);
}

const char *format_sarif(Arena *arena, const Doc *result) {
    Doc *log = doc_new_map(arena), *rules = doc_new_map(arena);
    doc_set_string(log, "$schema",
                   "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                   "sarif-schema-2.1.0.json");
    doc_set_string(log, "version", "2.1.0");
    Doc *run = append_map(log, "runs"),
        *driver = doc_ensure(doc_ensure(run, "tool", DOC_MAP), "driver", DOC_MAP);
    doc_set_string(driver, "name", "nodeboot");
    doc_set_string(driver, "version", NODEBOOT_VERSION);
    doc_ensure(driver, "rules", DOC_LIST);
    doc_ensure(run, "results", DOC_LIST);
    DOC_EACH (entry, all_findings(arena, result)) {
        const char *code = doc_text_at(entry->value, "code");
        if (!doc_get(rules, code)) {
            doc_set_int(rules, code, (int64_t)rules->count);
            doc_set_string(append_map(driver, "rules"), "id", code);
        }
        Doc *item = append_map(run, "results");
        doc_set_string(item, "ruleId", code);
        doc_set(item, "ruleIndex", doc_get(rules, code));
        doc_set(item, "level", doc_get(entry->value, "severity"));
        doc_set_string(doc_ensure(item, "message", DOC_MAP), "text",
                       whole_message(arena, entry->value));
        add_sarif_location(item, entry->value);
    }
    return json_write(arena, log, JSON_INDENTED);
}
