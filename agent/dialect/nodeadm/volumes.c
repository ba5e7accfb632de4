/* The field comes from amazon-eks-ami's pull request 2759. Its first revision has the list
 * `mountTargets` and its later one the string `mountTarget`, so both are read. */

#include "volumes.h"

#include "../writing.h"

static Doc *read_volume(Findings *findings, Doc *item, const char *what) {
    if (!expect_map(findings, item, what))
        return NULL;
    Doc *volume = doc_new(findings->arena, DOC_MAP, item->origin),
        *targets = doc_new(findings->arena, DOC_LIST, item->origin);
    size_t errors = findings_errors(findings);

    DOC_EACH (entry, item) {
        Doc *value = entry->value;
        if (!key_is_known(findings, entry,
                          STRINGS("device", "fsType", "mountTarget", "mountTargets"), "volumes") ||
            !doc_is_set(value) || text_equal(doc_string(value), ""))
            continue;
        if (text_after(entry->key, "mountTarget") && value->kind == DOC_LIST) {
            DOC_EACH (target, expect_each(findings, value, entry->key, expect_line))
                doc_append(targets, target->value);
            continue;
        }
        value = text_equal(entry->key, "fsType")
                    ? expect_choice(findings, value, entry->key, STRINGS("xfs", "ext4"))
                    : expect_line(findings, value, entry->key);
        if (value && text_after(entry->key, "mountTarget"))
            doc_append(targets, value);
        else if (value)
            doc_set(volume, entry->key, value);
    }
    if (findings_errors(findings) > errors)
        return NULL;
    if (!doc_get(volume, "device") || !targets->count) {
        findings_error(findings, CODE_MISSING_VALUE, item->origin, "%s has no '%s'", what,
                       targets->count ? "device" : "mountTarget");
        findings_help(findings, "write {device: /dev/xvdb, mountTarget: /var/lib/containerd}");
        return NULL;
    }
    doc_set(volume, "targets", targets);
    return volume;
}

void read_volumes(Layer *layer, const Field *field, Doc *value, const char *what) {
    field_set(layer, field, expect_each(layer->findings, value, what, read_volume), what);
}

void write_volumes(Layer *given, Doc *out) {
    Doc *volumes = given_take(given, SETTING_VOLUMES, NULL);
    DOC_EACH (volume, volumes) {
        Doc *targets = doc_take(volume->value, "targets");
        if (doc_count(targets) == 1)
            doc_set(volume->value, "mountTarget", targets->first->value);
        else if (targets)
            doc_set(volume->value, "mountTargets", targets);
    }
    if (volumes)
        doc_set_at(out, "spec.instance.storage.volumes", volumes);
}
