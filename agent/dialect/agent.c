#include "nodeboot/dialect/agent.h"

#include "dialects.h"
#include "fields.h"
#include "nodeboot/base/address.h"
#include "nodeboot/base/clock.h"
#include "nodeboot/doc/yaml.h"
#include "nodeboot/spec/images.h"

enum { MAX_IMAGES = 64 };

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

static Doc *expect_interval(Findings *findings, Doc *value, const char *what) {
    double seconds;
    if (doc_is(value, DOC_INT) && !value->integer)
        return doc_new_string(findings->arena, "0", value->origin);
    if (!(value = expect_line(findings, value, what)))
        return NULL;
    if (duration_parse(value->text, &seconds) && seconds <= 86400 &&
        (seconds >= 1 || TEXT_IN(value->text, "0", "0s")))
        return value;
    findings_error(findings, CODE_INVALID_VALUE, value->origin,
                   "%s takes a time from 1s to 24h, such as 90s, or 0 for never", what);
    return NULL;
}

/* Many services put a webhook's secret into its path. */
static Doc *expect_webhook_url(Findings *findings, Doc *value, const char *what) {
    value->origin.secret = true;
    if (!(value = expect_line(findings, value, what)))
        return NULL;
    const char *host = text_after(value->text, "https://");
    if (!*value->text || (host && strcspn(host, "/?#:") && !strchr(host, ' ')))
        return value;
    findings_error(findings, CODE_INVALID_VALUE, value->origin,
                   "%s has to be a URL that starts with https:// and has no space", what);
    return NULL;
}

static Doc *expect_header(Findings *findings, Doc *value, const char *what) {
    if (!(value = expect_line(findings, value, what)))
        return NULL;
    size_t size = strspn(value->text, TEXT_ALNUM "-_");
    if (!*value->text || (size && value->text[size] == ':' && value->text[size + 1]))
        return value;
    findings_error(findings, CODE_INVALID_VALUE, value->origin,
                   "%s has to be a header's name, a colon and its value", what);
    return NULL;
}

static Doc *expect_path(Findings *findings, Doc *value, const char *what) {
    if (!(value = expect_line(findings, value, what)) || !*value->text || *value->text == '/')
        return value;
    findings_error(findings, CODE_INVALID_VALUE, value->origin,
                   "%s has to be an absolute path, not '%s'", what, value->text);
    return NULL;
}

static Doc *expect_listen(Findings *findings, Doc *value, const char *what) {
    ListenAddress address;
    if (doc_is(value, DOC_INT))
        value = doc_new_string(findings->arena, arena_printf(findings->arena, ":%s", value->text),
                               value->origin);
    if (!(value = expect_line(findings, value, what)) || !*value->text)
        return value;
    if (!listen_address_parse(value->text, &address))
        findings_error(findings, CODE_INVALID_VALUE, value->origin,
                       "%s takes :PORT, IP:PORT or [IP]:PORT, not '%s'", what, value->text);
    else if (address.port < 1024)
        findings_error(findings, CODE_INVALID_VALUE, value->origin,
                       "%s needs a port from 1024 up; nodeboot may not open a lower one", what);
    else if (address.port == 10248 || address.port == 10250)
        findings_error(findings, CODE_INVALID_VALUE, value->origin,
                       "%s names a port of kubelet's; choose another", what);
    else
        return value;
    return NULL;
}

static Doc *expect_image(Findings *findings, Doc *value, const char *what) {
    if (image_name_is_valid(value->text))
        return value;
    findings_error(findings, CODE_INVALID_VALUE, value->origin,
                   "%s is not the name of an image: '%s'", what, value->text);
    findings_help(findings, "write it as in a pod: REGISTRY/lower-case-name:TAG, with no https://");
    return NULL;
}

static Doc *expect_images(Findings *findings, Doc *value, const char *what) {
    Doc *list = expect_words(findings, value, what);
    if (doc_count(list) <= MAX_IMAGES)
        return expect_each(findings, list, what, expect_image);
    findings_error(findings, CODE_TOO_LARGE, value->origin, "%s takes at most %d images", what,
                   MAX_IMAGES);
    return NULL;
}

static Doc *expect_lines_by_key(Findings *findings, Doc *value, const char *what) {
    return expect_each(findings, expect_map(findings, value, what), what, expect_line);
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
    {"healthCheck.apiServerInterval", expect_interval, field_set, SETTING_HEALTH_CHECK,
     "apiServerInterval"},
    {"report.kubernetes", expect_bool, field_set, SETTING_REPORT, "kubernetes"},
    {"report.webhook.url", expect_webhook_url, field_set, SETTING_REPORT, "webhook.url"},
    {"report.webhook.header", expect_header, field_set, SETTING_REPORT, "webhook.header"},
    {"report.webhook.caFile", expect_path, field_set, SETTING_REPORT, "webhook.caFile"},
    {"report.ec2Tag", NULL, field_set, SETTING_REPORT, "ec2Tag",
     STRINGS("none", "interface", "instance")},
    {"report.gceGuestAttribute", expect_bool, field_set, SETTING_REPORT, "gceGuestAttribute"},
    {"metrics.listen", expect_listen, field_set, SETTING_METRICS, "listen"},
    {"labels.fromMetadata", expect_lines_by_key, field_set, SETTING_METADATA_LABELS},
    {"images.preload", expect_images, field_set, SETTING_IMAGES, "preload"},
    {"images.preloadAfterReady", expect_images, field_set, SETTING_IMAGES, "preloadAfterReady"},
    {"images.waitForScripts", expect_bool, field_set, SETTING_IMAGES, "waitForScripts"},
};

/* NULL if the key is not set, or is set by user data, which may not do that. */
static Doc *image_setting(Findings *findings, const Doc *doc, const char *key, Expect *expect,
                          bool is_image) {
    Doc *value = doc_at(doc, key);
    if (doc_is_set(value) && !is_image)
        findings_warn(findings, CODE_NO_EFFECT, value->origin,
                      "only the image can set '%s'; it is ignored", key);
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
