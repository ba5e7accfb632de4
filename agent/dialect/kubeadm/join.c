/* The steps from one call of kubeadm to a layer. */

#include "nodeboot/dialect/kubeadm.h"

#include "../primary.h"
#include "kubeadm.h"
#include "nodeboot/base/budget.h"
#include "nodeboot/doc/yaml.h"

/* What a default cluster has, for checking a join before its own cluster has been asked. */
static const char default_cluster_config[] =
    "apiVersion: kubelet.config.k8s.io/v1beta1\n"
    "kind: KubeletConfiguration\n"
    "authentication: {anonymous: {enabled: false}, webhook: {enabled: true}, x509: "
    "{clientCAFile: " PATH_CA "}}\n"
    "authorization: {mode: Webhook}\n"
    "cgroupDriver: systemd\n"
    "clusterDNS: [10.96.0.10]\n"
    "clusterDomain: cluster.local\n"
    "healthzBindAddress: 127.0.0.1\n"
    "healthzPort: 10248\n"
    "memorySwap: {}\n"
    "rotateCertificates: true\n"
    "staticPodPath: /etc/kubernetes/manifests\n";

const Dialect kubeadm_dialect = {
    .id = "kubeadm",
    .name = "kubeadm",
    .spelling =
        {
            [SETTING_BOOTSTRAP_TOKEN] = "--tls-bootstrap-token, or discovery.tlsBootstrapToken",
            [SETTING_CLIENT_KEY] = "client-key-data in the discovery file",
        },
    .is_kubeadms = true,
};

Doc *join_get(const Join *join, const char *key) {
    return doc_get(join->layer->settings[SETTING_KUBEADM_JOIN], key);
}

void join_set(Join *join, const char *key, Doc *value) {
    if (value)
        doc_set(layer_ensure(join->layer, SETTING_KUBEADM_JOIN, DOC_MAP), key, value);
}

void join_leave_to_kubeadm(Join *join, Origin origin, const char *what) {
    if (join->kubeadms_own)
        return;
    join->kubeadms_own = what;
    join->own_origin = origin;
}

const Source *join_open(Join *join, const char *path, Origin named_at) {
    const Doc *content = given_file(&join->files, path);
    path = given_path(&join->files, path);
    if (doc_string(content)) {
        trace_mark_setting(join->reading->trace, path);
        return given_source(join->arena, path, content);
    }
    join->lacks_files = true;
    if (join->is_real_call) {
        findings_error(join->findings, CODE_KUBEADM_CONFIG, named_at, "'%s' %s", path,
                       content ? "cannot be read, is too large, or is not text" : "does not exist");
    } else {
        if (content)
            findings_error(join->findings, CODE_SCRIPT_UNKNOWN,
                           content->origin.source ? content->origin : named_at,
                           "what '%s' holds cannot be told, since it depends on %s", path,
                           content->text);
        else
            findings_error(join->findings, CODE_SCRIPT_UNKNOWN, named_at,
                           "no script writes '%s', so what it holds cannot be told", path);
        findings_help(join->findings, "a node runs the script, and so finds out");
    }
    join->reading->partial = true;
    return NULL;
}

static void check_phases(Join *join) {
    Doc *phases = join_get(join, "skipPhases");
    DOC_EACH (phase, phases) {
        const char *name;
        text_cut(join->arena, phase->value->text, '/', &name);
        if (text_equal(name, "preflight"))
            continue;
        if (TEXT_IN(name, "kubelet-start", "kubelet-wait-bootstrap"))
            join_leave_to_kubeadm(join, phase->value->origin, "a join that skips kubelet's phases");
        /* These do nothing on a worker. */
        else if (!TEXT_IN(name, "control-plane-prepare", "control-plane-join", "etcd-join",
                          "wait-control-plane"))
            findings_error(join->findings, CODE_KUBEADM_ARGUMENT, phase->value->origin,
                           "kubeadm join has no phase '%s'", phase->value->text);
        doc_remove(phases, phase);
    }
}

static void add_defaults(Join *join) {
    Arena *arena = join->arena;
    Origin origin = origin_built_in(arena, "kubeadm default");
    const Doc *socket = join_get(join, "criSocket"), *authority = join_get(join, "caCertPath");
    if (!socket) {
        join_set(join, "criSocket", doc_new_string(arena, KUBEADM_CRI_SOCKET, origin));
    } else if (*socket->text == '/') {
        findings_note(join->findings, CODE_DEPRECATED, socket->origin,
                      "criSocket is a bare path, which is deprecated; reading it as unix://");
        join_set(
            join, "criSocket",
            doc_new_string(arena, arena_printf(arena, "unix://%s", socket->text), socket->origin));
    }
    if (!authority)
        join_set(join, "caCertPath", doc_new_string(arena, PATH_CA, origin));
    else if (!text_equal(given_path(&join->files, authority->text), authority->text) ||
             !text_ends_with(authority->text, ".crt"))
        findings_error(join->findings, CODE_INVALID_VALUE, authority->origin,
                       "caCertPath has to be a plain absolute path that ends in .crt");
    else if (!text_equal(authority->text, PATH_CA))
        findings_warn(join->findings, CODE_KUBEADM_CONFIG, authority->origin,
                      "kubelet's clientCAFile does not follow caCertPath; kubelet exits unless a "
                      "patch changes that too, or " PATH_CA " exists");
}

static void set_origins(Doc *doc, Origin origin) {
    doc->origin = origin;
    DOC_EACH (entry, doc) {
        entry->origin = origin;
        set_origins(entry->value, origin);
    }
}

/* In kubeadm's order: the cluster's, the resolver, the patches, and the runtime's socket. */
static void assemble_config(Join *join) {
    Arena *arena = join->arena;
    const Facts *facts = join->reading->facts;
    Doc *config = doc_copy(arena, facts->cluster_kubelet_config);
    if (config)
        set_origins(config, origin_built_in(arena, "the cluster's kubelet-config"));
    else
        config = yaml_built_in(arena, "a default cluster's kubelet-config", default_cluster_config);
    if (facts->resolv_conf && !doc_is_set(doc_get(config, "resolvConf")))
        doc_set(config, "resolvConf",
                doc_new_string(arena, facts->resolv_conf, origin_built_in(arena, "the image")));

    /* So that `explain` can say what a patch has overridden. */
    Layer *cluster = reading_add_layer(join->reading, NULL, config->origin);
    layer_ensure(cluster, SETTING_KUBEADM_JOIN, DOC_MAP);
    layer_set(cluster, SETTING_KUBELET_CONFIG, config);

    if (join_get(join, "patches"))
        patches_apply(join, join_get(join, "patches"), config);
    if (join_kubelet_minor(join) >= KUBEADM_INSTANCE_CONFIG_MINOR)
        doc_set(config, "containerRuntimeEndpoint", doc_copy(arena, join_get(join, "criSocket")));
    join->layer->settings[SETTING_KUBELET_CONFIG] = config;
}

void join_read(Join *join, const Doc *arguments) {
    join->layer->dialect = &kubeadm_dialect;
    layer_ensure(join->layer, SETTING_KUBEADM_JOIN, DOC_MAP);
    command_read(join, arguments);
    check_phases(join);
    if (join_get(join, "discoveryFile"))
        discovery_file_read(join, join_get(join, "discoveryFile"));
    if (join->kubeadms_own) {
        findings_error(join->findings, CODE_KUBEADM_ONLY, join->own_origin,
                       "%s is the real kubeadm's work, so nodeboot has no files for it",
                       join->kubeadms_own);
        findings_help(join->findings,
                      "on an image that has kubeadm, nodeboot observes such a node");
        join->reading->partial = true;
        return;
    }
    add_defaults(join);
    assemble_config(join);
    flags_assemble(join);
}

static Join read_call(Reading *reading, const Doc *call) {
    Arena *arena = reading->arena;
    Origin origin = {source_new(arena, "kubeadm join", bytes_of(""))};
    Doc *arguments = doc_new(arena, DOC_LIST, origin);
    DOC_EACH (word, doc_get(call, "arguments"))
        doc_append(arguments, doc_new_string(arena, word->value->text, origin));

    /* The files are their own sources. */
    Doc *contents = doc_new_map(arena);
    DOC_EACH (file, doc_is(doc_get(call, "files"), DOC_MAP) ? doc_get(call, "files") : NULL) {
        Doc *content = doc_copy(arena, file->value);
        content->origin = (Origin){0};
        doc_set(contents, file->key, content);
    }
    Join join = {.reading = reading,
                 .arena = arena,
                 .findings = reading->findings,
                 .layer = reading_add_layer(reading, NULL, origin),
                 .files = {arena, contents, doc_text_at(call, "directory")},
                 .is_real_call = true};
    join_read(&join, arguments);
    return join;
}

void kubeadm_call_read(Reading *reading, const Doc *call) {
    read_call(reading, call);
}

typedef struct {
    Reading reading;
    const Doc *call;
    KubeadmSurvey survey;
} Surveying;

static void survey(void *context) {
    Surveying *work = context;
    Join join = read_call(&work->reading, work->call);
    work->survey = (KubeadmSurvey){join.kubeadms_own, join.files.wanted, join.lacks_files};
}

KubeadmSurvey kubeadm_survey(Arena *arena, const Doc *call) {
    Surveying work = {{arena, &(Findings){arena}, &(Facts){0}}, call};
    budget_try(survey, &work); /* A plan of the same call then reports the excess. */
    return work.survey;
}
