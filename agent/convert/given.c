/* What the user set, and what of it a writer has left. */

#include "nodeboot/base/limits.h"
#include "nodeboot/spec/kubelet_tables.h"
#include "steps.h"

/* These settings and the daemon's are not rewritten: their MIME part is copied as it is. */
static const Setting own_settings[] = {SETTING_DNS_PREPEND, SETTING_DNS_APPEND, SETTING_RECONCILE,
                                       SETTING_DNS_CACHE, SETTING_METADATA_LABELS};

bool given_is_off_anyway(Setting setting, const Doc *value) {
    static const bool is_off_by_default[SETTING_COUNT] = {[SETTING_OUTPOST] = true,
                                                          [SETTING_STANDALONE] = true,
                                                          [SETTING_NAME_BY_INSTANCE_ID] = true,
                                                          [SETTING_SOCI] = true};
    return is_off_by_default[setting] && !doc_bool(value, false);
}

/* NULL if nothing is left. */
static Doc *without_built_ins(Doc *value) {
    size_t count = doc_count(value);
    DOC_EACH (entry, value) {
        if (!without_built_ins(entry->value))
            doc_remove(value, entry);
    }
    return doc_is_set(value) && (count ? value->count : !origin_is_built_in(value->origin)) ? value
                                                                                            : NULL;
}

static bool is_from(const Doc *item, const Doc *setting) {
    bool is_same = setting && !setting->count && item->origin.source == setting->origin.source &&
                   item->origin.line == setting->origin.line &&
                   item->origin.column == setting->origin.column;
    DOC_EACH (entry, setting)
        is_same |= is_from(item, entry->value) && text_equal(item->text, entry->value->text);
    return is_same;
}

static Layer *users_own(const Spec *spec, Findings *losses) {
    Layer *given = layer_new(losses, NULL, spec->merged.origin);
    Doc **settings = given->settings;
    for (Setting setting = 0; setting < SETTING_COUNT; setting++)
        settings[setting] = without_built_ins(doc_copy(spec->arena, spec->given.settings[setting]));

    /* The list has been put together from these. */
    bool is_derived = true;
    VECTOR_EACH (layer, &spec->layers)
        is_derived &= !(*layer)->settings[SETTING_DNS] && !layer_flag(*layer, "cluster-dns");
    if (is_derived)
        settings[SETTING_DNS] = NULL;
    DOC_EACH (address, settings[SETTING_DNS]) {
        if (is_from(address->value, settings[SETTING_DNS_PREPEND]) ||
            is_from(address->value, settings[SETTING_DNS_APPEND]) ||
            is_from(address->value, doc_get(settings[SETTING_DNS_CACHE], "address")))
            doc_remove(settings[SETTING_DNS], address);
    }

    ARRAY_EACH (setting, own_settings)
        settings[*setting] = NULL;
    for (Setting setting = 0; setting < SETTING_COUNT; setting++) {
        if (setting_is_the_daemons(setting) || given_is_off_anyway(setting, settings[setting]))
            settings[setting] = NULL;
    }
    if (text_equal(doc_string(settings[SETTING_AUTHENTICATION]), "aws"))
        settings[SETTING_AUTHENTICATION] = NULL;
    doc_take(settings[SETTING_KUBELET_CONFIG], "apiVersion");
    doc_take(settings[SETTING_KUBELET_CONFIG], "kind");
    return given;
}

/* Typhoon has the cluster's CA in a place of its own, and every target has its own default. */
static void forget_ignitions_paths(Layer *given, const Spec *spec) {
    const char *path = doc_text_at(spec->effective, "authentication.x509.clientCAFile");
    Doc *authentication = doc_get(given->settings[SETTING_KUBELET_CONFIG], "authentication");
    if (!doc_get(given->settings[SETTING_FILES], path))
        return;
    findings_note(given->findings, CODE_CONVERSION_NOTE, given->origin,
                  "authentication.x509.clientCAFile is left to the target, which writes no %s",
                  path);
    doc_take(given->settings[SETTING_FILES], path);
    doc_take(authentication, "x509");
    layer_take_flag(given, "client-ca-file");
}

Layer *given_settings(const Spec *spec, Findings *losses) {
    Layer *given = users_own(spec, losses);
    forget_ignitions_paths(given, spec);
    return given;
}

const char *flag_name(Arena *arena, const Doc *flag) {
    return arena_copy(arena, flag->text, strcspn(flag->text, "="));
}

void given_mark_named(const Job *job, Setting setting, const DocEntry *entry) {
    const char *field = setting == SETTING_KUBELET_CONFIG ? entry->key
                        : setting == SETTING_KUBELET_FLAGS
                            ? kubelet_field_of_flag(flag_name(job->arena, entry->value) + 2)
                            : NULL;
    if (field)
        doc_set_bool(job->named_fields, arena_copy(job->arena, field, strcspn(field, ".")), true);
}

static bool is_hollow(const Doc *value) {
    bool is_empty = !value || value->kind == DOC_MAP;
    DOC_EACH (entry, value)
        is_empty &= is_hollow(entry->value);
    return is_empty;
}

/* `depth` is how many levels of keys say what is lost. */
static void report(const Job *job, Setting setting, const char *name, const Doc *value,
                   unsigned depth) {
    if (is_hollow(value))
        return;
    if (value->kind != DOC_MAP || !depth) {
        Origin origin = value->origin;
        origin.secret |= setting_is_secret(setting);
        findings_warn(job->losses, CODE_CONVERSION_LOSS, origin, "%s is not carried over to %s",
                      name, job->target->name);
        return;
    }
    DOC_EACH (entry, value)
        report(job, setting, arena_printf(job->arena, "%s.%s", name, entry->key), entry->value,
               depth - 1);
}

void given_report_left(const Job *job, const Layer *left) {
    for (Setting setting = 0; setting < SETTING_COUNT; setting++) {
        const Doc *value = left->settings[setting];
        bool is_nested = setting == SETTING_CONTAINERD_CONFIG || setting == SETTING_ENVIRONMENT;
        if (setting != SETTING_KUBELET_FLAGS)
            report(job, setting, setting_name(setting), value, is_nested ? LIMIT_NESTING : 1);
        DOC_EACH (entry, value) {
            if (setting == SETTING_KUBELET_FLAGS)
                report(job, setting, flag_name(job->arena, entry->value), entry->value, 0);
            if (!is_hollow(entry->value))
                given_mark_named(job, setting, entry);
        }
    }
}
