/* kubeadm's patches: files named TARGET[SUFFIX][+TYPE].yaml or .json, in the byte order of their
 * names. A worker has one target, kubelet's config. */

#include "kubeadm.h"
#include "nodeboot/doc/merge.h"
#include "nodeboot/doc/yaml.h"

#define TARGET "kubeletconfiguration"

static bool is_for_control_plane(const char *name) {
    for (const char *const *target = STRINGS("etcd", "kube-apiserver", "kube-controller-manager",
                                             "kube-scheduler", "corednsdeployment");
         *target; target++) {
        if (text_after(name, *target))
            return true;
    }
    return false;
}

/* No list in kubelet's config has a merge key, so a strategic merge is a plain one, but for $patch.
 */
static void merge(Join *join, Doc *config, const Doc *patch, bool is_strategic) {
    DOC_EACH (entry, patch) {
        const char *directive = is_strategic ? doc_text_at(entry->value, "$patch") : "";
        if (is_strategic && *entry->key == '$') {
            if (!text_equal(entry->key, "$patch") ||
                !TEXT_IN(entry->value->text, "replace", "merge"))
                findings_error(join->findings, CODE_KUBEADM_PATCH, entry->origin,
                               "nodeboot does not follow this use of '%s' in a patch", entry->key);
            continue;
        }
        if (!doc_is_set(entry->value) || TEXT_IN(directive, "replace", "delete"))
            doc_take(config, entry->key);
        if (!doc_is_set(entry->value) || text_equal(directive, "delete"))
            continue;
        bool is_map = entry->value->kind == DOC_MAP;
        if (!is_map || !doc_is(doc_get(config, entry->key), DOC_MAP))
            doc_put(config, bytes_of(entry->key), entry->origin,
                    is_map ? doc_new(join->arena, DOC_MAP, entry->value->origin)
                           : doc_copy(join->arena, entry->value));
        if (is_map)
            merge(join, doc_get(config, entry->key), entry->value, is_strategic);
    }
}

static void apply_operations(Join *join, Doc *config, Doc *operations) {
    /* Until the cluster has been asked, the config is only that of a default cluster. */
    bool is_sure = join->reading->facts->cluster_kubelet_config;
    DOC_EACH (operation, expect_list(join->findings, operations, "a patch of the type json")) {
        const char *fault = doc_patch(config, operation->value);
        if (fault)
            findings_add(join->findings, is_sure ? SEVERITY_ERROR : SEVERITY_WARNING,
                         CODE_KUBEADM_PATCH, operation->value->origin,
                         "this patch cannot be applied%s: %s",
                         is_sure ? "" : " to a default cluster's kubelet config", fault);
    }
}

static void apply_document(Join *join, Doc *config, Doc *patch, const char *type) {
    bool is_strategic = text_equal(type, "strategic");
    if (text_equal(type, "json")) {
        apply_operations(join, config, patch);
    } else if (expect_map(join->findings, patch, "a patch whose name has no +json")) {
        bool replaces_all = is_strategic && text_equal(doc_text_at(patch, "$patch"), "replace");
        DOC_EACH (entry, replaces_all ? config : NULL)
            doc_remove(config, entry);
        merge(join, config, patch, is_strategic);
    }
}

static void apply_file(Join *join, const char *path, Origin named_at, Doc *config) {
    Arena *arena = join->arena;
    const char *name = text_base_name(path), *extension = strrchr(name, '.'), *stem;
    if (is_for_control_plane(name))
        return;
    if (!text_after(name, TARGET) || !TEXT_IN(extension, ".yaml", ".json")) {
        findings_warn(join->findings, CODE_KUBEADM_PATCH, named_at,
                      "kubeadm skips the patch '%s', for its name", name);
        findings_help(join->findings,
                      "a patch of kubelet's config is " TARGET "[SUFFIX][+TYPE].yaml or .json");
        return;
    }
    const char *type = text_cut(arena, text_without_suffix(arena, name, extension), '+', &stem);
    type = type ? type : "strategic";
    if (!TEXT_IN(type, "strategic", "merge", "json")) {
        findings_error(join->findings, CODE_KUBEADM_PATCH, named_at,
                       "the type in the name of the patch '%s' is not strategic, merge or json",
                       name);
        return;
    }
    const Source *source = join_open(join, path, named_at);
    DOC_EACH (patch, source ? yaml_read_all(join->findings, source) : NULL)
        apply_document(join, config, patch->value, type);
}

void patches_apply(Join *join, const Doc *directory, Doc *config) {
    Strings paths;
    bool is_there = given_directory(&join->files, directory->text, &paths);
    join->lacks_files |= !is_there;
    if (!is_there)
        findings_add(join->findings, join->is_real_call ? SEVERITY_ERROR : SEVERITY_WARNING,
                     CODE_KUBEADM_PATCH, directory->origin,
                     join->is_real_call
                         ? "the directory of patches, '%s', does not exist"
                         : "no script writes a patch to '%s'; the join fails unless "
                           "that directory exists, and what it holds is not read here",
                     directory->text);
    VECTOR_EACH (path, &paths) {
        /* A script has changed files there whose names are not known. */
        if (strchr(*path, '*'))
            join_open(join, *path, directory->origin);
        else
            apply_file(join, *path, directory->origin, config);
    }
}
