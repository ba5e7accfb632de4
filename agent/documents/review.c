/* What a merge takes away from the user. */

#include "launch.h"
#include "nodeboot/doc/merge.h"
#include "nodeboot/doc/secrets.h"

static Origin place_of(const Doc *value) {
    return doc_is(value, DOC_LIST) && value->count ? value->first->value->origin : value->origin;
}

static bool is_same(Arena *arena, const Doc *a, const Doc *b) {
    return (*a->text && text_equal(a->text, b->text)) || !doc_difference(arena, a, b);
}

static void warn_replaced(const Spec *spec, const char *name, Origin loser, Origin winner) {
    const char *where = origin_describe(spec->arena, winner);
    findings_warn(spec->findings, CODE_MERGE_OVERRIDE, loser,
                  origin_is_built_in(winner) ? "%s is lost at launch, since %s sets its own"
                                             : "%s is lost at launch, since %s replaces it",
                  name, where);
}

/* `replaces_maps` holds where the launcher passes a flag, which takes the place of a whole map. */
static void compare(const Spec *spec, const char *name, const Doc *given, const Doc *final,
                    bool replaces_maps) {
    if (!doc_is_set(given) || !final)
        return;
    if (given->kind == DOC_MAP && final->kind == DOC_MAP) {
        DOC_EACH (entry, given) {
            const char *inner =
                arena_printf(spec->arena, "%s.%s", name, doc_key_shown(spec->arena, entry));
            if (doc_get(final, entry->key))
                compare(spec, inner, entry->value, doc_get(final, entry->key), replaces_maps);
            else if (replaces_maps && final != spec->effective && origin_is_made(final->origin) &&
                     !origin_is_made(entry->origin) && !origin_is_built_in(entry->origin))
                warn_replaced(spec, inner, entry->origin, final->origin);
        }
        return;
    }
    Origin loser = place_of(given), winner = place_of(final);
    if (origin_is_built_in(loser) || !origin_is_made(winner) || loser.source == winner.source)
        return;
    /* The launcher's own value is only an example, so it means nothing if that is the same. */
    if (origin_is_built_in(winner) || !is_same(spec->arena, given, final))
        warn_replaced(spec, name, loser, winner);
}

static void check_family(const Resource *resource, const Spec *spec, const Layer *layer) {
    static const struct {
        const char *dialect, *name;
    } families[] = {[FAMILY_AL2] = {"al2", "AL2"},
                    [FAMILY_AL2023] = {"nodeadm", "AL2023"},
                    [FAMILY_BOTTLEROCKET] = {"bottlerocket", "Bottlerocket"},
                    [FAMILY_WINDOWS] = {"windows", "Windows"}};
    if (layer->dialect && !origin_is_made(layer->origin) && !origin_is_built_in(layer->origin) &&
        !text_equal(layer->dialect->id, families[resource->family].dialect))
        findings_warn(
            spec->findings, CODE_WRONG_IMAGE_FAMILY, layer->origin,
            "this is for %s, which %s does not have; only an image with nodeboot reads it",
            layer->dialect->name, families[resource->family].name);
}

/* Where the user's parts come last, they can take the cluster's details away. */
static void check_cluster(const Spec *spec) {
    static const Setting details[] = {SETTING_CLUSTER_NAME, SETTING_ENDPOINT, SETTING_CA};
    ARRAY_EACH (setting, details) {
        const Doc *value = spec_get(spec, *setting);
        if (!doc_is_set(value) || origin_is_built_in(value->origin))
            continue;
        findings_warn(spec->findings, CODE_MERGE_OVERRIDE, value->origin,
                      "%s is added at launch, and this replaces it", setting_name(*setting));
        findings_help(spec->findings, "remove it, or check the file as whole user data");
    }
}

void review_merge(const Resource *resource, const Spec *spec) {
    VECTOR_EACH (layer, &spec->layers) {
        check_family(resource, spec, *layer);
        for (Setting setting = 0; setting < SETTING_COUNT; setting++) {
            bool is_config = setting == SETTING_KUBELET_CONFIG;
            if (setting != SETTING_KUBELET_FLAGS)
                compare(spec, setting_name(setting), (*layer)->settings[setting],
                        is_config ? spec->effective : spec_get(spec, setting),
                        is_config && resource->family == FAMILY_AL2);
        }
    }
    /* With eksctl, the user's own command may make the call. */
    if (!resource->spec)
        check_cluster(spec);
}
