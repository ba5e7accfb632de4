#include "nodeboot/dialect/agent.h"

#include "dialects.h"
#include "fields.h"
#include "nodeboot/doc/yaml.h"

static const Field fields[] = {
    {"cloud", NULL, field_skip},
    {"metadataEndpoint", NULL, field_skip},
    {"scripts", NULL, field_skip, .choices = STRINGS("run", "read")},
    {"clusterDNS.prepend", expect_words, field_set, SETTING_DNS_PREPEND},
    {"clusterDNS.append", expect_words, field_set, SETTING_DNS_APPEND},
};

static void read_image_setting(Findings *findings, const Doc *doc, const char *key,
                               const char **setting) {
    Doc *value = doc_get(doc, key);
    if (!doc_is_set(value))
        return;
    if (!setting)
        findings_warn(findings, value->origin, "only the image can set '%s'; it is ignored", key);
    else if ((value = expect_line(findings, value, key)))
        *setting = value->text;
}

void agent_settings_read(Reading *reading, const Source *source, AgentSettings *settings) {
    Findings *findings = reading->findings;
    Doc *doc = yaml_read(findings, source);
    if (!doc_is_set(doc) || !expect_map(findings, doc, "nodeboot's settings"))
        return;
    read_image_setting(findings, doc, "cloud", settings ? &settings->cloud : NULL);
    read_image_setting(findings, doc, "metadataEndpoint",
                       settings ? &settings->metadata_endpoint : NULL);
    read_image_setting(findings, doc, "scripts", settings ? &settings->scripts : NULL);
    fields_read(reading_add_layer(reading, NULL, doc->origin),
                &(FieldTable){fields, COUNT_OF(fields)}, doc);
}
