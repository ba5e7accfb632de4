#include "nodeboot/dialect/agent.h"

#include "dialects.h"
#include "fields.h"
#include "nodeboot/doc/yaml.h"

#define MODES STRINGS(MODE_RECONCILE, MODE_ENSURE_EXISTS)

static Doc *expect_mode(Findings *findings, Doc *value, const char *what) {
    return expect_choice(findings, value, what, MODES);
}

static Doc *expect_modes(Findings *findings, Doc *value, const char *what) {
    return expect_each(findings, expect_map(findings, value, what), what, expect_mode);
}

static Doc *expect_kind(Findings *findings, Doc *value, const char *what) {
    return expect_choice(findings, value, what, STRINGS("spot", "rebalance", "scheduled"));
}

static Doc *expect_kinds(Findings *findings, Doc *value, const char *what) {
    return expect_each(findings, expect_words(findings, value, what), what, expect_kind);
}

static const Field fields[] = {
    {"mode", NULL, field_skip},
    {"cloud", NULL, field_skip},
    {"metadataEndpoint", NULL, field_skip},
    {"scripts", NULL, field_skip, .choices = STRINGS("run", "read")},
    {"ignition.files", NULL, field_skip},
    {"ignition.sshKeysFor", NULL, field_skip},
    {"clusterDNS.prepend", expect_words, field_set, SETTING_DNS_PREPEND},
    {"clusterDNS.append", expect_words, field_set, SETTING_DNS_APPEND},
    {"reconcile.default", expect_mode, field_set, SETTING_RECONCILE, "default"},
    {"reconcile.files", expect_modes, field_set, SETTING_RECONCILE, "files"},
    {"nodeLocalDNS.enabled", expect_bool, field_set, SETTING_DNS_CACHE, "enabled"},
    {"nodeLocalDNS.address", expect_line, field_set, SETTING_DNS_CACHE, "address"},
    {"nodeLocalDNS.image", expect_line, field_set, SETTING_DNS_CACHE, "image"},
    {"nodeLocalDNS.mode", expect_mode, field_set, SETTING_DNS_CACHE, "mode"},
    {"interruptions.watch", expect_bool, field_set, SETTING_INTERRUPTIONS, "watch"},
    {"interruptions.actOn", expect_kinds, field_set, SETTING_INTERRUPTIONS, "actOn"},
    {"interruptions.startUnit", expect_line, field_set, SETTING_INTERRUPTIONS, "startUnit"},
    {"interruptions.powerOff", expect_bool, field_set, SETTING_INTERRUPTIONS, "powerOff"},
    {"interruptions.deleteNode", expect_bool, field_set, SETTING_INTERRUPTIONS, "deleteNode"},
};

/* NULL if the key is not set, or is set by user data, which may not do that. */
static Doc *image_setting(Findings *findings, const Doc *doc, const char *key, Expect *expect,
                          bool is_image) {
    Doc *value = doc_at(doc, key);
    if (doc_is_set(value) && !is_image)
        findings_warn(findings, value->origin, "only the image can set '%s'; it is ignored", key);
    return doc_is_set(value) && is_image ? expect(findings, value, key) : NULL;
}

static void read_image_settings(Findings *findings, const Doc *doc, AgentSettings *settings,
                                bool is_image) {
    const struct {
        const char *key, **text;
    } texts[] = {{"cloud", &settings->cloud},
                 {"metadataEndpoint", &settings->metadata_endpoint},
                 {"scripts", &settings->scripts},
                 {"ignition.sshKeysFor", &settings->ssh_keys_for}};
    ARRAY_EACH (row, texts) {
        const Doc *value = image_setting(findings, doc, row->key, expect_line, is_image);
        *row->text = value ? value->text : *row->text;
        if (value && row->text == &settings->cloud)
            settings->cloud_origin = value->origin;
    }
    settings->ignition_files =
        doc_bool(image_setting(findings, doc, "ignition.files", expect_bool, is_image),
                 settings->ignition_files);
}

void agent_settings_read(Reading *reading, const Source *source, AgentSettings *settings) {
    Findings *findings = reading->findings;
    Doc *doc = yaml_read(findings, source);
    if (!doc_is_set(doc) || !expect_map(findings, doc, "nodeboot's settings"))
        return;
    Doc *mode = doc_get(doc, "mode");
    if (doc_is_set(mode) &&
        (mode = expect_choice(findings, mode, "mode", STRINGS("auto", "manage", "observe"))))
        reading->mode = mode;
    if (settings && reading->mode)
        settings->mode = reading->mode->text;
    read_image_settings(findings, doc, settings ? settings : &(AgentSettings){0}, settings);
    fields_read(reading_add_layer(reading, NULL, doc->origin),
                &(FieldTable){fields, COUNT_OF(fields)}, doc);
}
