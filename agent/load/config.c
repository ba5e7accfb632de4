#include "nodeboot/load/config.h"

#include "nodeboot/base/limits.h"
#include "nodeboot/disk/disk.h"

static void release(void *object) {
    const Config *config = object;
    if (!--*config->references)
        arena_free(config->arena);
}

Config *config_new(Arena *arena, const char *root) {
    Arena *own = arena_new();
    Config *config = ARENA_NEW(own, Config);
    *config = (Config){own, ARENA_NEW(own, unsigned), root};
    config_hold(arena, config);
    return config;
}

void config_hold(Arena *arena, const Config *config) {
    ++*config->references;
    arena_defer(arena, release, (void *)config);
}

bool config_replace(const Config **slot, const Config *config) {
    const Config *old = *slot;
    if (old == config)
        return false;
    if (config)
        ++*config->references;
    *slot = config;
    if (old)
        release((void *)old);
    return true;
}

void config_drop_plan(Config *config) {
    plan_free(config->plan);
    config->plan = NULL;
    config->record.endpoint = NULL;
}

const Strings *config_secrets(const Config *config, Arena *arena) {
    Strings *secrets = ARENA_NEW(arena, Strings);
    return plan_learn_secrets(arena, &config->plan->spec, &config->record.inputs, secrets) ? secrets
                                                                                           : NULL;
}

static const char *either_case(const Doc *environment, const char *upper, const char *lower) {
    const char *value = doc_string(doc_get(environment, upper));
    return value ? value : doc_string(doc_get(environment, lower));
}

/* The user's certificates reach the system's store only later, and the first call needs them. */
static const char *with_system_store(Arena *arena, const char *trusted) {
    Bytes store = bytes_of("");
    Error ignored;
    for (const char *const *path =
             STRINGS("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt");
         *path && !store.size; path++)
        disk_read(arena, "", *path, LIMIT_EXPANDED_BYTES, &store, &ignored);
    return arena_printf(arena, "%s%s", trusted, store.data);
}

/* Our requests go the way that those of `service` go. */
static AwsClient client_as(const Config *config, Arena *arena, const char *service) {
    const Spec *spec = &config->plan->spec;
    const Doc *variables = spec_environment(arena, spec, service);
    const char *trusted = spec_trusted_certificates(arena, spec);
    config_hold(arena, config);
    return (AwsClient){
        .is_on_ec2 = config->machine.cloud == &cloud_aws,
        .endpoint = config->machine.metadata_endpoint,
        .route = {.http_proxy = either_case(variables, "HTTP_PROXY", "http_proxy"),
                  .https_proxy = either_case(variables, "HTTPS_PROXY", "https_proxy"),
                  .no_proxy = either_case(variables, "NO_PROXY", "no_proxy"),
                  .trusted_pem = *trusted ? with_system_store(arena, trusted) : NULL},
        .environment = variables,
        .region = spec_text(spec, SETTING_REGION)};
}

Route config_route(const Config *config, Arena *arena) {
    return client_as(config, arena, "default").route;
}

AwsClient *config_aws_client(const Config *config, const Job *job) {
    AwsClient *client = ARENA_NEW(job->arena, AwsClient);
    *client = client_as(config, job->arena, "default");
    client->job = *job;
    return client;
}

KubeAccess config_kube_access(const Config *config, Arena *arena) {
    const Spec *spec = &config->plan->spec;
    AwsClient client = client_as(config, arena, "kubelet");
    KubeAccess access = {spec, config->root, client.route};
    switch (spec->auth.kind) {
    case AUTH_EKS_TOKEN:
        access.tokens = aws_eks_token_source(arena, &client, spec->auth.token_cluster);
        break;
    case AUTH_NONE:
    case AUTH_UNUSABLE:
    case AUTH_BOOTSTRAP_TOKEN:
    case AUTH_CLIENT_CERTIFICATE:
        break;
    }
    return access;
}
