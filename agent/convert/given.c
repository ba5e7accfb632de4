/* What the user set. To find what belongs to one instance, the input is read for two of them. */

#include "nodeboot/doc/merge.h"
#include "steps.h"

/* These settings are not rewritten: their MIME part is copied as it is. */
static const Setting own_settings[] = {SETTING_DNS_PREPEND, SETTING_DNS_APPEND, SETTING_RECONCILE,
                                       SETTING_DNS_CACHE, SETTING_INTERRUPTIONS};
static const Setting off_by_default[] = {SETTING_OUTPOST, SETTING_STANDALONE,
                                         SETTING_NAME_BY_INSTANCE_ID, SETTING_SOCI};

static const char *other_than(const char *value, const char *one, const char *another) {
    return !value ? NULL : text_equal(value, one) ? another : one;
}

static Facts *another_instance(Arena *arena, const Facts *facts) {
    Facts *other = ARENA_NEW(arena, Facts);
    *other = *facts;
    other->instance_id =
        other_than(facts->instance_id, "i-0aaaaaaaaaaaaaaaa", "i-0bbbbbbbbbbbbbbbb");
    other->instance_type = other_than(facts->instance_type, "c6i.xlarge", "r7g.2xlarge");
    other->account_id = other_than(facts->account_id, "444455556666", "777788889999");
    other->region = other_than(facts->region, "eu-north-1", "ap-south-2");
    other->zone = other_than(facts->zone, "eu-north-1b", "ap-south-2c");
    other->hostname = other_than(facts->hostname, "one.example", "another.example");
    other->mac = other_than(facts->mac, "02:00:00:00:00:fe", "02:00:00:00:00:ff");
    other->ipv4 = other_than(facts->ipv4, "198.51.100.7", "203.0.113.8");
    other->ipv6 = other_than(facts->ipv6, "2001:db8:7::7", "2001:db8:8::8");
    other->metadata = doc_new_map(arena);
    DOC_EACH (item, facts->metadata)
        doc_set_string(other->metadata, item->key,
                       other_than(doc_string(item->value), "spot", "on-demand"));
    return other;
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
    ARRAY_EACH (setting, off_by_default)
        settings[*setting] = doc_bool(settings[*setting], false) ? settings[*setting] : NULL;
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
    findings_note(given->findings, given->origin,
                  "authentication.x509.clientCAFile is left to the target, which writes no %s",
                  path);
    doc_take(given->settings[SETTING_FILES], path);
    doc_take(authentication, "x509");
    layer_take_flag(given, "client-ca-file");
}

static const char *flag_name(Arena *arena, const Doc *flag) {
    return arena_copy(arena, flag->text, strcspn(flag->text, "="));
}

/* True if all of `value` comes from the instance's facts, and none of it from the user. */
static bool drop_differences(Findings *losses, const char *key, Doc *value, const Doc *other) {
    if (!doc_is(value, DOC_MAP) && value &&
        (!other || doc_difference(losses->arena, other, value))) {
        findings_warn(losses, value->origin,
                      "%s is not carried over, since its value depends on the instance", key);
        return true;
    }
    DOC_EACH (entry, doc_is(value, DOC_MAP) ? value : NULL) {
        if (drop_differences(losses, arena_printf(losses->arena, "%s.%s", key, entry->key),
                             entry->value, doc_get(other, entry->key)))
            doc_remove(value, entry);
    }
    return false;
}

Layer *given_settings(const Input *input, const Plan *plan, Findings *losses) {
    Arena *arena = losses->arena;
    Input copy = *input;
    const Plan *twin =
        plan_make(arena, &(Inputs){&copy, 1, 1}, another_instance(arena, plan->spec.facts),
                  PURPOSE_EXPLAIN, SCRIPTS_ARE_READ);
    Layer *given = users_own(&plan->spec, losses);
    const Layer *other = twin->spec.merged.dialect ? users_own(&twin->spec, losses) : given;

    Doc *other_flags = doc_new_map(arena);
    DOC_EACH (flag, other->settings[SETTING_KUBELET_FLAGS])
        doc_set(other_flags, flag->value->text, flag->value);
    DOC_EACH (flag, given->settings[SETTING_KUBELET_FLAGS]) {
        if (drop_differences(losses, flag_name(arena, flag->value), flag->value,
                             doc_get(other_flags, flag->value->text)))
            doc_remove(given->settings[SETTING_KUBELET_FLAGS], flag);
    }
    for (Setting setting = 0; setting < SETTING_COUNT; setting++) {
        if (setting != SETTING_KUBELET_FLAGS &&
            drop_differences(losses, setting_name(setting), given->settings[setting],
                             other->settings[setting]))
            given->settings[setting] = NULL;
    }
    forget_ignitions_paths(given, &plan->spec);
    return given;
}

static bool is_hollow(const Doc *value) {
    bool is_empty = !value || value->kind == DOC_MAP;
    DOC_EACH (entry, value)
        is_empty &= is_hollow(entry->value);
    return is_empty;
}

static void report(const Layer *given, const Target *target, const char *key, Origin origin,
                   Setting setting) {
    origin.secret |= setting_is_secret(setting);
    findings_warn(given->findings, origin, "%s is not carried over to %s", key, target->name);
}

void given_report_rest(const Layer *given, const Target *target) {
    Arena *arena = given->findings->arena;
    for (Setting setting = 0; setting < SETTING_COUNT; setting++) {
        const Doc *value = given->settings[setting];
        if (value && value->kind != DOC_MAP && setting != SETTING_KUBELET_FLAGS) {
            report(given, target, setting_name(setting), value->origin, setting);
            continue;
        }
        DOC_EACH (entry, value) {
            if (!is_hollow(entry->value))
                report(given, target,
                       entry->key ? arena_printf(arena, "%s.%s", setting_name(setting), entry->key)
                                  : flag_name(arena, entry->value),
                       entry->value->origin, setting);
        }
    }
}
