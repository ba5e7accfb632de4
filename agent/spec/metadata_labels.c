/* labels.fromMetadata: labels whose values are facts about the instance.
 *
 * A mistake in the setting is an error. What only one instance gets wrong, such as a tag that is
 * missing or has a space, costs it that label and no more. */

#include "nodeboot/base/suggest.h"
#include "steps.h"

static const char *item_of(Arena *arena, const char *source) {
    const char *tag = text_after(source, "tag:");
    return tag && *tag ? arena_printf(arena, "tags/instance/%s", tag)
                       : text_after(source, "meta-data/");
}

static void leave_out(Spec *spec, const DocEntry *label, const char *why) {
    findings_warn(spec->findings, CODE_NOT_APPLIED, label->value->origin,
                  "the label '%s' is left out, since '%s' %s", label->key, label->value->text, why);
}

static const char *value_of_item(Spec *spec, const DocEntry *label, const char *item) {
    const Doc *fetched = doc_get(spec->facts->metadata, item);
    if (!metadata_may_be_kept(item)) {
        findings_error(spec->findings, CODE_INVALID_VALUE, label->value->origin,
                       "'%s' is no item of metadata that a label can have", label->value->text);
    } else if (doc_string(fetched)) {
        return text_trim(spec->arena, fetched->text);
    } else if (!facts_on_aws(spec->facts)) {
        leave_out(spec, label, "can only be read on EC2");
    } else if (fetched) {
        leave_out(spec, label, "is not in this instance's metadata");
        if (text_after(item, "tags/"))
            findings_help(
                spec->findings,
                "the launch template has to set the tag, and InstanceMetadataTags to enabled");
    } else {
        needs_add_metadata(spec->arena, spec->needs, spec->facts, item);
        if (spec->purpose == PURPOSE_CHECK || spec->purpose == PURPOSE_EXPLAIN)
            findings_note(spec->findings, CODE_FETCHED_AT_BOOT, label->value->origin,
                          "the node will ask the metadata service for the label '%s'", label->key);
        else
            leave_out(spec, label, "has not been fetched");
    }
    return NULL;
}

static const char *value_of(Spec *spec, const DocEntry *label) {
    const char *source = label->value->text, *item = item_of(spec->arena, source);
    if (item)
        return value_of_item(spec, label, item);

    const Facts *facts = spec->facts;
    const struct {
        const char *name, *value;
    } known[] = {{"cloud", facts->cloud},
                 {"accountId", facts->account_id},
                 {"instanceId", facts->instance_id},
                 {"instanceName", facts->instance_name},
                 {"instanceType", facts->instance_type},
                 {"region", facts->region},
                 {"zone", facts->zone}};
    Suggestion suggestion = {source};
    ARRAY_EACH (fact, known) {
        suggestion_offer(&suggestion, fact->name);
        if (!text_equal(source, fact->name))
            continue;
        if (!fact->value)
            leave_out(spec, label, "is not known in this cloud");
        return fact->value;
    }
    findings_error(spec->findings, CODE_INVALID_VALUE, label->value->origin,
                   "'%s' is not a fact such as instanceType, nor tag:NAME, nor meta-data/PATH",
                   source);
    findings_suggest(spec->findings, suggestion.nearest);
    return NULL;
}

void metadata_labels_resolve(Spec *spec) {
    DOC_EACH (label, spec_get(spec, SETTING_METADATA_LABELS)) {
        const char *value = label_key_check(spec, label) ? value_of(spec, label) : NULL;
        if (doc_get(spec->given.settings[SETTING_LABELS], label->key))
            findings_warn(spec->findings, CODE_NO_EFFECT, label->origin,
                          "the label '%s' is also set to a plain value, and keeps that",
                          label->key);
        else if (value && !is_label_value(value))
            leave_out(spec, label, "has a value that is not valid for a label");
        else if (value)
            doc_put(layer_ensure(&spec->merged, SETTING_LABELS, DOC_MAP), bytes_of(label->key),
                    label->origin, doc_new_string(spec->arena, value, label->value->origin));
    }
}
