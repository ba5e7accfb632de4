/* Karpenter's EC2NodeClass, merged as in pkg/providers/amifamily of karpenter-provider-aws: the
 * user's parts come first, and Karpenter's own last. */

#include <strings.h>
#include <sys/param.h>

#include "kinds.h"
#include "nodeboot/base/suggest.h"
#include "nodeboot/doc/expect.h"
#include "nodeboot/doc/yaml.h"
#include "nodeboot/spec/capacity.h"

#define SPEC_KEYS                                                                                  \
    "amiFamily amiSelectorTerms associatePublicIPAddress blockDeviceMappings "                     \
    "capacityReservationSelectorTerms "                                                            \
    "connectionTracking context cpuOptions detailedMonitoring instanceProfile "                    \
    "instanceStorePolicy ipPrefixCount kubelet "                                                   \
    "metadataOptions networkInterfaces placementGroupSelector role securityGroupSelectorTerms "    \
    "subnetSelectorTerms tags userData"

/* Only AL2023 gets the other fields of spec.kubelet. */
static const char *const fields_for_all[] = {"clusterDNS",
                                             "maxPods",
                                             "podsPerCore",
                                             "systemReserved",
                                             "kubeReserved",
                                             "evictionHard",
                                             "evictionSoft",
                                             "evictionSoftGracePeriod",
                                             "evictionMaxPodGracePeriod",
                                             "imageGCHighThresholdPercent",
                                             "imageGCLowThresholdPercent",
                                             "cpuCFSQuota",
                                             NULL};

static bool is_expression(const Doc *value) {
    for (const char *const *name = STRINGS("vcpus", "memory_mib", "default_enis", "ips_per_eni",
                                           "max_pods", "instance_type");
         *name; name++) {
        if (doc_string(value) && strstr(value->text, *name))
            return true;
    }
    return false;
}

static void drop_expressions(Launch *launch, Doc *map) {
    DOC_EACH (entry, map) {
        drop_expressions(launch, entry->value);
        if (!is_expression(entry->value))
            continue;
        findings_note(launch->findings, CODE_NOT_CHECKED, entry->value->origin,
                      "Karpenter works out this expression for each instance type; the default "
                      "stands in for it here");
        doc_remove(map, entry);
    }
}

static bool family_takes(Launch *launch, const DocEntry *field) {
    Family family = launch->resource->family;
    if (family == FAMILY_AL2023
            ? !text_equal(field->key, "registerWithTaints")
            : text_in(field->key, fields_for_all) &&
                  !(family == FAMILY_BOTTLEROCKET && text_equal(field->key, "podsPerCore")))
        return true;
    Suggestion suggestion = {field->key};
    for (const char *const *name = fields_for_all; *name; name++)
        suggestion_offer(&suggestion, *name);
    findings_error(launch->findings, CODE_REFUSED_AT_LAUNCH, field->origin,
                   "Karpenter does not take '%s' in spec.kubelet for this image family",
                   field->key);
    if (suggestion.nearest && !text_equal(suggestion.nearest, field->key))
        findings_suggest(launch->findings, suggestion.nearest);
    else
        findings_help(launch->findings, "%s",
                      family == FAMILY_AL2023 ? "set taints in the NodePool"
                                              : "set it in spec.userData");
    return false;
}

static void take_dns(Launch *launch, Doc *given) {
    Doc *addresses = doc_is_set(given) ? expect_words(launch->findings, given, "clusterDNS") : NULL;
    if (!addresses || !addresses->count)
        return;
    launch->dns = addresses;
    if (strchr(addresses->first->value->text, ':') && !launch->facts->cluster_service_cidr)
        launch->service_cidr = EXAMPLE_IPV6_CIDR;
    if (addresses->count > 1 && launch->resource->family != FAMILY_AL2023)
        findings_error(launch->findings, CODE_REFUSED_AT_LAUNCH,
                       addresses->first->next->value->origin,
                       "Karpenter takes only one address in clusterDNS for this image family");
}

static void take_kubelet(Launch *launch) {
    const Doc *given = manifest_get(launch->findings, launch->resource->spec, "kubelet", DOC_MAP);
    DOC_EACH (field, given) {
        if (doc_is_set(field->value) && family_takes(launch, field))
            doc_put(launch->kubelet, bytes_of(field->key), field->origin,
                    doc_copy(launch->arena, field->value));
    }
    drop_expressions(launch, launch->kubelet);
    take_dns(launch, doc_take(launch->kubelet, "clusterDNS"));
    if (doc_get(launch->kubelet, "maxPods"))
        return;
    int64_t pods = launch->resource->family == FAMILY_WINDOWS ? DEFAULT_MAX_PODS
                                                              : launch_max_pods(launch),
            per_core = MIN(doc_int(doc_get(launch->kubelet, "podsPerCore"), 0), INT32_MAX);
    doc_set(launch->kubelet, "maxPods",
            doc_new_int(launch->arena,
                        per_core > 0 ? MIN(pods, per_core * launch->facts->cpus) : pods,
                        launch->own));
}

/* Karpenter takes any YAML map for a NodeConfig. One with a mistake would become a script, but the
 * mistake is the more useful finding. */
static const char *type_on_al2023(const Source *user_data) {
    SCOPED_ARENA Arena *scratch = arena_new();
    Parts parts = user_data ? userdata_open_source(&(Findings){scratch}, user_data) : (Parts){0};
    if (parts.count != 1 || parts.items[0].source->part)
        return NULL;
    return text_equal(dialect_format(parts.items), "nodeadm") ||
                   doc_is(yaml_read(&(Findings){scratch}, parts.items[0].source), DOC_MAP)
               ? TYPE_NODE_CONFIG
               : TYPE_SCRIPT;
}

void karpenter_assemble(Launch *launch) {
    const Resource *resource = launch->resource;
    take_kubelet(launch);
    doc_set(launch->labels, "karpenter.sh/nodepool", launch_string(launch, "example"));
    doc_append(launch->taints, launch_string(launch, "karpenter.sh/unregistered=:NoExecute"));
    Doc *policy = doc_get(resource->spec, "instanceStorePolicy");
    if (doc_is_set(policy) && resource->family != FAMILY_WINDOWS)
        launch->local_disks = expect_choice(launch->findings, doc_copy(launch->arena, policy),
                                            "instanceStorePolicy", STRINGS("RAID0"));

    switch (resource->family) {
    case FAMILY_AL2:
        launch_add_user_data(launch, resource->user_data, TYPE_SCRIPT);
        launch_add_bootstrap_call(launch);
        break;
    case FAMILY_AL2023:
        launch_add_user_data(launch, resource->user_data, type_on_al2023(resource->user_data));
        launch_add_own_node_config(launch);
        break;
    case FAMILY_BOTTLEROCKET:
        karpenter_merge_bottlerocket(launch);
        break;
    case FAMILY_WINDOWS:
        launch_add_powershell(launch, launch_open_powershell(launch));
        break;
    case FAMILY_UNKNOWN:
        break;
    }
}

void karpenter_review(const Resource *resource, const Spec *spec) {
    DOC_EACH (taint, resource->family == FAMILY_AL2023 ? spec_get(spec, SETTING_TAINTS) : NULL) {
        if (origin_is_built_in(taint->value->origin))
            continue;
        findings_warn(spec->findings, CODE_MERGE_OVERRIDE, taint->value->origin,
                      "under nodeadm, either this taint or all of Karpenter's are lost; only "
                      "nodeboot keeps both");
        findings_help(spec->findings, "set taints in the NodePool");
    }
}

/* The name of the image family, as amiFamily or an alias gives it. */
static const Doc *family_name(Arena *arena, const Doc *spec) {
    if (doc_string(doc_get(spec, "amiFamily")))
        return doc_get(spec, "amiFamily");
    DOC_EACH (term, doc_get(spec, "amiSelectorTerms")) {
        const Doc *alias = doc_get(term->value, "alias");
        if (doc_string(alias))
            return doc_new_string(arena, arena_copy(arena, alias->text, strcspn(alias->text, "@")),
                                  alias->origin);
    }
    return NULL;
}

/* False for the family Custom, to which Karpenter adds nothing. */
static bool read_family(Resource *resource) {
    static const struct {
        const char *name;
        Family family;
    } families[] = {{"AL2", FAMILY_AL2},
                    {"Ubuntu", FAMILY_AL2},
                    {"AL2023", FAMILY_AL2023},
                    {"Bottlerocket", FAMILY_BOTTLEROCKET},
                    {"Windows2019", FAMILY_WINDOWS},
                    {"Windows2022", FAMILY_WINDOWS},
                    {"Windows2025", FAMILY_WINDOWS},
                    {"Custom", FAMILY_UNKNOWN}};
    Findings *findings = &resource->findings;
    const Doc *name = family_name(findings->arena, resource->spec);
    Suggestion suggestion = {name ? name->text : ""};
    ARRAY_EACH (row, families) {
        if (strcasecmp(row->name, suggestion.written) == 0) {
            resource->family = row->family;
            return row->family != FAMILY_UNKNOWN;
        }
        suggestion_offer(&suggestion, row->name);
    }
    if (name && !strchr(name->text, '$')) {
        findings_error(findings, CODE_REFUSED_AT_LAUNCH, name->origin,
                       "Karpenter has no image family '%s'", name->text);
        findings_suggest(findings, suggestion.nearest);
    } else {
        findings_warn(findings, CODE_MISSING_VALUE, resource->origin,
                      "no image family is named, so it is guessed from the user data");
        findings_help(findings, "set spec.amiFamily, or an alias in spec.amiSelectorTerms");
    }
    return true;
}

static bool is_encoded(const Source *user_data) {
    SCOPED_ARENA Arena *scratch = arena_new();
    Parts parts = userdata_open_source(&(Findings){scratch}, user_data);
    return parts.count && parts.items[0].source->holder.source &&
           text_made_of(user_data->text.data, TEXT_ALNUM TEXT_SPACE "+/=");
}

void karpenter_read(Document *document, const Doc *manifest, const char *name) {
    Resource *resource = resource_add(document, name, doc_get(manifest, "kind")->origin);
    Findings *findings = &resource->findings;
    manifest_check_keys(findings, manifest, "a manifest", MANIFEST_KEYS);
    resource->spec = manifest_get(findings, manifest, "spec", DOC_MAP);
    manifest_check_keys(findings, resource->spec, "spec", SPEC_KEYS);
    const Doc *text = manifest_get(findings, resource->spec, "userData", DOC_STRING);
    const Source *user_data = text ? scalar_source(findings->arena, text) : NULL;
    if (user_data && is_encoded(user_data)) {
        findings_error(
            findings, CODE_BAD_ENCODING, text->origin,
            "Karpenter does not decode spec.userData, so the node gets this base64 as it is");
        findings_help(findings, "write the text itself");
    }

    if (read_family(resource)) {
        resource->family =
            resource->family == FAMILY_UNKNOWN && !user_data ? FAMILY_AL2023 : resource->family;
        resource_set_user_data(resource, user_data, LAUNCHER_KARPENTER);
    } else if (user_data) {
        resource_set_user_data(resource, user_data, LAUNCHER_NONE);
        if (doc_count(doc_get(resource->spec, "kubelet")))
            findings_note(findings, CODE_NO_EFFECT, doc_get(resource->spec, "kubelet")->origin,
                          "with the family Custom, Karpenter plans by spec.kubelet, but does not "
                          "pass it to the node");
    } else {
        resource_leave_out(resource, SEVERITY_WARNING, resource->origin,
                           "it has no userData, and Karpenter adds none for the family Custom");
    }
}
