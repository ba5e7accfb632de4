/* The node-local DNS cache: CoreDNS as a static pod, on an address of its own. */

#include "nodeboot/doc/json.h"
#include "nodeboot/doc/yaml.h"
#include "parts.h"

/* The pod mounts the directory, since a file that is renamed into place is a new file. */
#define COREFILE_DIRECTORY "/etc/kubernetes/node-local-dns"

static const char corefile_frame[] =
    "# To add records, put 'hosts { ADDRESS NAME ... fallthrough }' in a block, a line each.\n"
    "# An edit only stays if nodeboot's mode for this file is EnsureExists.\n"
    "DOMAIN:53 in-addr.arpa:53 ip6.arpa:53 {\n"
    "    bind ADDRESS\n"
    "    errors\n"
    "    cache 30\n"
    "    forward . UPSTREAMS {\n"
    "        force_tcp\n"
    "    }\n"
    "}\n"
    ".:53 {\n"
    "    bind ADDRESS\n"
    "    errors\n"
    "    cache 30\n"
    "    reload 4s 2s\n"
    "    forward . /etc/resolv.conf\n"
    "}\n";

/* With dnsPolicy Default, the pod's resolv.conf has the host's own resolvers. */
static const char pod_frame[] =
    "apiVersion: v1\n"
    "kind: Pod\n"
    "metadata:\n"
    "  name: node-local-dns\n"
    "  namespace: kube-system\n"
    "  labels: {app.kubernetes.io/name: node-local-dns, app.kubernetes.io/managed-by: nodeboot}\n"
    "spec:\n"
    "  hostNetwork: true\n"
    "  dnsPolicy: Default\n"
    "  priorityClassName: system-node-critical\n"
    "  priority: 2000001000\n"
    "  volumes: [{name: config, hostPath: {path: " COREFILE_DIRECTORY ", type: Directory}}]\n"
    "  containers:\n"
    "  - name: coredns\n"
    "    args: [-conf, /etc/coredns/Corefile]\n"
    "    resources: {requests: {cpu: 25m, memory: 32Mi}}\n"
    "    volumeMounts: [{name: config, mountPath: /etc/coredns, readOnly: true}]\n"
    "    securityContext:\n"
    "      runAsUser: 0\n"
    "      allowPrivilegeEscalation: false\n"
    "      readOnlyRootFilesystem: true\n"
    "      capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}\n";

static const char *corefile_of(Arena *arena, const Spec *spec, const Doc *cache) {
    Strings upstreams = doc_strings(arena, doc_get(cache, "upstreams"));
    const char *text = text_replace(arena, corefile_frame, "bind ADDRESS",
                                    arena_printf(arena, "bind %s", doc_text_at(cache, "address")));
    text = text_replace(arena, text, "UPSTREAMS", strings_join(arena, &upstreams, " "));
    return text_replace(arena, text, "DOMAIN", doc_text_at(spec->effective, "clusterDomain"));
}

static const char *manifest_path(const Spec *spec) {
    return arena_printf(
        spec->arena, "%s/node-local-dns.json",
        text_without_suffix(spec->arena, doc_text_at(spec->effective, "staticPodPath"), "/"));
}

bool is_file_of_dns_cache(const Spec *spec, const char *path) {
    return text_equal(path, COREFILE_DIRECTORY "/Corefile") ||
           text_equal(path, manifest_path(spec));
}

void render_dns_cache(Renderer *renderer) {
    Arena *arena = renderer->arena;
    const Spec *spec = renderer->spec;
    const Doc *cache = spec_get(spec, SETTING_DNS_CACHE);
    if (!doc_bool(doc_get(cache, "enabled"), false))
        return;

    Doc *pod = yaml_built_in(arena, "the DNS cache", pod_frame);
    doc_set_string(doc_at(pod, "metadata.labels"), "addonmanager.kubernetes.io/mode",
                   render_mode_of(spec, manifest_path(spec)));
    doc_set(doc_at(pod, "spec.containers")->first->value, "image", doc_get(cache, "image"));

    /* CoreDNS and kubelet watch these two themselves. */
    render_add(renderer, COREFILE_DIRECTORY "/Corefile", corefile_of(arena, spec, cache),
               MODE_PUBLIC, 0);
    render_add(renderer, manifest_path(spec), json_write(arena, pod, JSON_INDENTED), MODE_PUBLIC,
               0);
}
