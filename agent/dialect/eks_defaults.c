#include "eks_defaults.h"

#include "nodeboot/doc/yaml.h"
#include "nodeboot/spec/kubelet_tables.h"

static const char common_kubelet[] =
    "kind: KubeletConfiguration\n"
    "apiVersion: kubelet.config.k8s.io/v1beta1\n"
    "address: 0.0.0.0\n"
    "readOnlyPort: 0\n"
    "authentication:\n"
    "  anonymous: {enabled: false}\n"
    "  webhook: {enabled: true, cacheTTL: 2m0s}\n"
    "  x509: {clientCAFile: " PATH_CA "}\n"
    "authorization:\n"
    "  mode: Webhook\n"
    "  webhook: {cacheAuthorizedTTL: 5m0s, cacheUnauthorizedTTL: 30s}\n"
    "cgroupDriver: systemd\n"
    "cgroupRoot: /\n"
    "kubeReservedCgroup: /runtime\n"
    "systemReservedCgroup: /system\n"
    "clusterDomain: cluster.local\n"
    "containerRuntimeEndpoint: unix:///run/containerd/containerd.sock\n"
    "hairpinMode: hairpin-veth\n"
    "protectKernelDefaults: true\n"
    "serializeImagePulls: false\n"
    "serverTLSBootstrap: true\n"
    "tlsCipherSuites:\n"
    "- TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256\n"
    "- TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384\n"
    "- TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305\n"
    "- TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256\n"
    "- TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384\n"
    "- TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305\n";

static const char amazon_linux_kubelet[] =
    "evictionHard: {memory.available: 100Mi, nodefs.available: 10%, nodefs.inodesFree: 5%}\n"
    "logging: {verbosity: 2}\n";

static const char ecr_provider[] =
    "ecr-credential-provider:\n"
    "  enabled: true\n"
    "  matchImages: ['*.dkr.ecr.*.amazonaws.com', '*.dkr-ecr.*.on.aws',\n"
    "    '*.dkr.ecr.*.amazonaws.com.cn', '*.dkr-ecr.*.on.amazonwebservices.com.cn',\n"
    "    '*.dkr.ecr-fips.*.amazonaws.com', '*.dkr-ecr-fips.*.on.aws', '*.dkr.ecr.*.c2s.ic.gov',\n"
    "    '*.dkr.ecr.*.sc2s.sgov.gov', '*.dkr.ecr.*.cloud.adc-e.uk', '*.dkr.ecr.*.csp.hci.ic.gov',\n"
    "    '*.dkr.ecr.*.amazonaws.eu', public.ecr.aws]\n";

void eks_add_yaml(Layer *defaults, Setting setting, const char *text) {
    layer_set(defaults, setting,
              yaml_built_in(defaults->findings->arena, defaults->origin.source->name, text));
}

void eks_add_gate(const Spec *spec, Layer *defaults, const char *name) {
    if (spec->kubelet_minor <= kubelet_last_known_minor() &&
        kubelet_find(KUBELET_GATES, name, spec->kubelet_minor))
        eks_add_yaml(defaults, SETTING_KUBELET_CONFIG,
                     arena_printf(spec->arena, "featureGates: {%s: true}", name));
}

void eks_add_cdi(const Spec *spec, Layer *defaults) {
    doc_set_bool(layer_ensure(defaults, SETTING_CRI_RUNTIME, DOC_MAP), "enable_cdi",
                 spec->kubelet_minor >= 32);
}

static void append_default(Layer *defaults, Doc *list, const char *text) {
    doc_append(list, doc_new_string(list->arena, text, defaults->origin));
}

Doc *eks_add_defaults(const Spec *spec, Layer *defaults) {
    const Facts *facts = spec->facts;
    eks_add_yaml(defaults, SETTING_KUBELET_CONFIG, common_kubelet);
    layer_add_flag(defaults, "runtime-cgroups", "/runtime.slice/containerd.service",
                   defaults->origin);
    Doc *config = defaults->settings[SETTING_KUBELET_CONFIG];
    if (!facts_on_aws(facts))
        return config;

    if (facts->zone && facts->instance_id)
        doc_set_string(config, "providerID",
                       arena_printf(spec->arena, "aws:///%s/%s", facts->zone, facts->instance_id));
    if (!spec_is_on(spec, SETTING_STANDALONE) && !spec_flag(spec, "cloud-provider"))
        layer_add_flag(defaults, "cloud-provider", "external", defaults->origin);

    eks_add_yaml(defaults, SETTING_CREDENTIAL_PROVIDERS, ecr_provider);
    if (spec->kubelet_minor >= 32)
        append_default(defaults,
                       doc_at(defaults->settings[SETTING_CREDENTIAL_PROVIDERS],
                              "ecr-credential-provider.matchImages"),
                       "ecr-public.aws.com");
    return config;
}

Doc *eks_add_amazon_linux_defaults(const Spec *spec, Layer *defaults) {
    Doc *config = eks_add_defaults(spec, defaults);
    eks_add_yaml(defaults, SETTING_KUBELET_CONFIG, amazon_linux_kubelet);
    eks_add_gate(spec, defaults, "RotateKubeletServerCertificate");
    append_default(defaults, doc_get(config, "tlsCipherSuites"), "TLS_RSA_WITH_AES_128_GCM_SHA256");
    append_default(defaults, doc_get(config, "tlsCipherSuites"), "TLS_RSA_WITH_AES_256_GCM_SHA384");
    return config;
}
