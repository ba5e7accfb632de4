/* The files that AL2's image ships for bootstrap.sh to finish. A script's edit of one is read as
 * the difference from the shipped text, so that nodeboot's defaults still fill in the rest. */

#include <inttypes.h>

#include "../eks_defaults.h"
#include "../fields.h"
#include "edits_internal.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/doc/merge.h"
#include "nodeboot/doc/toml.h"
#include "nodeboot/spec/instance_types.h"

#define CRI "io.containerd.grpc.v1.cri"
#define ECR_PROVIDER "ecr-credential-provider"

/* Each version of a file is parsed to find a setting's command. With more, the last gets them. */
enum { MAX_TRACED_BYTES = 256 * 1024 };

typedef Doc *Parser(Findings *findings, const Source *source);

static Doc *parse_quietly(Arena *arena, Parser *parse, const char *text) {
    Doc *doc = parse(&(Findings){arena}, source_new(arena, "", bytes_of(text)));
    return doc_is(doc, DOC_MAP) ? doc : NULL;
}

/* Gives `origin` to what `doc` has in common with `part`. */
static void set_origins(Doc *doc, const Doc *part, Origin origin) {
    Origin own = origin;
    own.secret |= doc->origin.secret;
    doc->origin = own;
    DOC_EACH (entry, doc) {
        const Doc *inner = entry->key ? doc_get(part, entry->key) : entry->value;
        if (!inner)
            continue;
        set_origins(entry->value, inner, origin);
        entry->origin = entry->value->origin;
    }
}

/* What has changed in a file, or NULL. Each value's origin is the last command that changed it. */
static Doc *difference(Edits *edits, const char *path, Parser *parse, const Doc *edited) {
    Arena *arena = edits->arena;
    const Doc *before = parse_quietly(arena, parse, call_shipped_text(arena, path));
    Doc *changes = doc_difference(arena, before, edited);
    Origin last = edits_last_change(edits, path, (Origin){0});
    if (!changes || !last.source)
        return changes;

    set_origins(changes, changes, last);
    size_t traced_bytes = 0;
    VECTOR_EACH (change, &edits->changes) {
        if (!text_equal(change->path, path) || !doc_string(change->content) ||
            (traced_bytes += change->content->text_size) > MAX_TRACED_BYTES)
            continue;
        const Doc *after = parse_quietly(arena, parse, change->content->text),
                  *step = after ? doc_difference(arena, before, after) : NULL;
        if (step)
            set_origins(changes, step, change->command);
        before = after ? after : before;
    }
    return changes;
}

static const Layer *amazon_linux_defaults(Arena *arena, const char *cloud) {
    Findings *findings = ARENA_NEW(arena, Findings);
    findings->arena = arena;
    Layer *layer = layer_new(findings, NULL, origin_built_in(arena, "bootstrap.sh default"));
    eks_add_amazon_linux_defaults(&(Spec){arena, .facts = &(Facts){.cloud = cloud}}, layer);
    return layer;
}

const char *kubelet_config_text(Arena *arena) {
    return json_write(arena, amazon_linux_defaults(arena, NULL)->settings[SETTING_KUBELET_CONFIG],
                      JSON_INDENTED);
}

/* bootstrap.sh overwrites these whole, so an earlier edit of them never reached kubelet. */
static bool is_overwritten(const Edits *edits, const char *key) {
    if (text_equal(key, "maxPods"))
        return doc_bool(edits->layer->settings[SETTING_USE_MAX_PODS], true);
    if (TEXT_IN(key, "kubeReservedCgroup", "systemReservedCgroup"))
        return !edits->extra_arguments || !strstr(edits->extra_arguments->text, "--reserved-cpus");
    return TEXT_IN(key, "clusterDNS", "evictionHard", "kubeReserved", "providerID", "cgroupDriver");
}

/* A script may replace the file with its own copy of AL2's, which differs from ours in this way. */
static bool is_as_on_al2(const DocEntry *change) {
    if (doc_is_set(change->value))
        return text_equal(change->key, "cgroupDriver") &&
               text_equal(change->value->text, "cgroupfs");
    return TEXT_IN(change->key, "containerRuntimeEndpoint", "logging", "evictionHard",
                   "kubeReservedCgroup", "systemReservedCgroup");
}

void kubelet_config_read(Edits *edits, const char *path, const Source *edited) {
    Findings *findings = edits->findings;
    Doc *config = json_read(findings, edited);
    Doc *changes = config && expect_map(findings, config, "kubelet's config")
                       ? difference(edits, path, json_read, config)
                       : NULL;
    DOC_EACH (change, changes) {
        if (is_as_on_al2(change)) {
            doc_remove(changes, change);
        } else if (is_overwritten(edits, change->key)) {
            findings_warn(findings, CODE_EDIT_HAS_NO_EFFECT, change->origin,
                          "the script's edit of %s is overwritten by the call, as it was on AL2",
                          change->key);
            findings_help(findings,
                          "edit it after the call, or pass a flag in --kubelet-extra-args");
            doc_remove(changes, change);
        }
    }
    if (doc_count(changes))
        layer_add_kubelet_config(edits->layer, changes);
}

/* Schema 2, which every containerd reads, and for which AL2's user data was written. Edits with sed
 * look for these lines, and a table that is appended must not be among them. */
const char *containerd_template_text(UNUSED Arena *arena) {
    return CALL_SHIPPED_MARK "\nversion = 2\n"
                             "root = \"/var/lib/containerd\"\n"
                             "state = \"/run/containerd\"\n"
                             "imports = [\"/etc/containerd/config.d/*.toml\"]\n"
                             "\n[grpc]\n"
                             "address = \"/run/containerd/containerd.sock\"\n"
                             "\n[plugins.\"" CRI "\".containerd]\n"
                             "default_runtime_name = \"runc\"\n"
                             "discard_unpacked_layers = true\n"
                             "\n[plugins.\"" CRI "\"]\n"
                             "sandbox_image = \"SANDBOX_IMAGE\"\n"
                             "\n[plugins.\"" CRI "\".registry]\n"
                             "config_path = \"/etc/containerd/certs.d:/etc/docker/certs.d\"\n"
                             "\n[plugins.\"" CRI "\".containerd.runtimes.runc]\n"
                             "runtime_type = \"io.containerd.runc.v2\"\n"
                             "\n[plugins.\"" CRI "\".containerd.runtimes.runc.options]\n"
                             "SystemdCgroup = true\n"
                             "\n[plugins.\"" CRI "\".cni]\n"
                             "bin_dir = \"/opt/cni/bin\"\n"
                             "conf_dir = \"/etc/cni/net.d\"\n";
}

static Doc *parse_toml(Findings *findings, const Source *source) {
    return toml_read(findings, source, TOML_STRICT);
}

/* Deleting one of these lines means containerd's own default, which can be laid over ours. */
static void spell_out_defaults(Doc *cri) {
    Doc *path = doc_at(cri, "registry.config_path"),
        *discards = doc_at(cri, "containerd.discard_unpacked_layers");
    if (doc_is(path, DOC_NULL))
        *path = *doc_new_string(cri->arena, "", path->origin);
    if (doc_is(discards, DOC_NULL))
        *discards = *doc_new_bool(cri->arena, false, discards->origin);
}

/* Laid over the defaults, a difference can neither remove a key nor name the pause image. */
static bool can_be_laid_over(const Doc *changes) {
    DOC_EACH (entry, changes) {
        if (!can_be_laid_over(entry->value))
            return false;
    }
    return doc_is_set(changes) && !(doc_string(changes) && strstr(changes->text, "SANDBOX_IMAGE"));
}

static void remove_if_empty(Doc *map, const char *key) {
    if (!doc_count(doc_get(map, key)))
        doc_take(map, key);
}

void containerd_template_read(Edits *edits, const char *path, const Source *edited) {
    Doc *config = parse_toml(edits->findings, edited),
        *changes = config ? difference(edits, path, parse_toml, config) : NULL,
        *plugins = doc_get(changes, "plugins"), *cri = doc_get(plugins, CRI);
    if (!changes)
        return;
    spell_out_defaults(cri);
    bool is_laid_over = can_be_laid_over(changes);

    /* AL2 pulls the image that the config names, with ECR's password where that is needed. */
    const char *pause_image = doc_text_at(cri, "sandbox_image");
    if (*pause_image && !strstr(pause_image, "SANDBOX_IMAGE")) {
        layer_set(edits->layer, SETTING_PAUSE_IMAGE, doc_take(cri, "sandbox_image"));
        remove_if_empty(plugins, CRI);
        remove_if_empty(changes, "plugins");
    }
    if (!is_laid_over)
        layer_set(edits->layer, SETTING_CONTAINERD_FILE, config);
    else if (changes->count)
        layer_set(edits->layer, SETTING_CONTAINERD_CONFIG, changes);
}

const char *max_pods_table_text(Arena *arena) {
    Buffer out = {arena};
    buffer_add(&out, CALL_SHIPPED_MARK "\n");
    Capacity capacity;
    const char *type;
    for (size_t i = 0; (type = instance_type_at(arena, i, &capacity)); i++)
        buffer_printf(&out, "%s %" PRId64 "\n", type, capacity.max_pods);
    return buffer_text(&out);
}

/* A type that has no line gets the number that the shipped table has, since bootstrap.sh then asks
 * max-pods-calculator.sh. Only this instance's line has to be right. */
void max_pods_table_read(Edits *edits, const char *path, const Source *edited) {
    Arena *arena = edits->arena;
    const char *own_type = edits->reading->facts->instance_type;
    bool sets_max_pods = doc_bool(edits->layer->settings[SETTING_USE_MAX_PODS], true);
    Origin command = edits_last_change(edits, path, (Origin){0}), place = {edited};
    Doc *numbers = doc_new(arena, DOC_MAP, command.source ? command : place);

    for (Bytes rest = edited->text, line; bytes_take_line(&rest, &line);) {
        place.line++;
        if (!line.size || strchr("# \t", *line.data))
            continue;
        Strings words = text_split(arena, bytes_text(arena, line), " \t");
        if (words.count < 2)
            continue;
        Origin origin = command.source ? command : place;
        const char *type = words.items[0];
        bool is_own = text_equal(type, own_type), is_again = doc_get(numbers, type);
        int64_t pods;
        if (!text_to_int(words.items[1], &pods) || pods < 1 || pods > INT32_MAX) {
            findings_add(edits->findings, is_own ? SEVERITY_ERROR : SEVERITY_WARNING,
                         CODE_INVALID_VALUE, origin,
                         "in %s, the max pods of %s must be a whole number above 0", path,
                         text_made_of(type, TEXT_ALNUM ".-") ? type : "a line");
            continue;
        }
        /* bootstrap.sh reserves memory by the first line, and fails to set maxPods from two. */
        if (is_again && sets_max_pods) {
            findings_warn(edits->findings, CODE_DUPLICATE_KEY, origin,
                          "%s has two lines for %s, which fails on AL2; the last one is used", path,
                          type);
            findings_help(edits->findings, "change the type's own line with sed");
        }
        if (!is_again || sets_max_pods)
            doc_set(numbers, type, doc_new_int(arena, pods, origin));
    }
    DOC_EACH (entry, numbers) {
        Capacity shipped;
        if (instance_type_capacity(entry->key, &shipped) &&
            shipped.max_pods == entry->value->integer)
            doc_remove(numbers, entry);
    }
    if (numbers->count)
        layer_set(edits->layer, SETTING_MAX_PODS_BY_TYPE, numbers);
}

const char *credential_providers_text(Arena *arena) {
    const Doc *defaults =
        amazon_linux_defaults(arena, "aws")->settings[SETTING_CREDENTIAL_PROVIDERS];
    Doc *config = doc_new_map(arena), *provider = doc_new_map(arena);
    doc_set_string(config, "apiVersion", "kubelet.config.k8s.io/v1");
    doc_set_string(config, "kind", "CredentialProviderConfig");
    doc_append(doc_ensure(config, "providers", DOC_LIST), provider);
    doc_set_string(provider, "name", ECR_PROVIDER);
    doc_set(provider, "matchImages", doc_at(defaults, ECR_PROVIDER ".matchImages"));
    doc_set_string(provider, "defaultCacheDuration", "12h");
    doc_set_string(provider, "apiVersion", "credentialprovider.kubelet.k8s.io/v1");
    return json_write(arena, config, JSON_INDENTED);
}

static void read_provider_variables(Findings *findings, Doc *list, Doc *provider) {
    DOC_EACH (item, expect_list(findings, list, "a credential provider's env")) {
        const char *name = doc_text_at(item->value, "name");
        Origin origin = item->value->origin;
        origin.secret = true;
        doc_set(doc_ensure(provider, "environment", DOC_MAP), name,
                doc_new_string(findings->arena, doc_text_at(item->value, "value"), origin));
    }
}

/* An entry of kubelet's list, in the shape of SETTING_CREDENTIAL_PROVIDERS. */
static Doc *read_provider(Findings *findings, const Doc *given) {
    Doc *provider = doc_new(findings->arena, DOC_MAP, given->origin);
    doc_set_bool(provider, "enabled", true);
    DOC_EACH (entry, given) {
        bool is_images = text_equal(entry->key, "matchImages");
        if (is_images || text_equal(entry->key, "defaultCacheDuration")) {
            Doc *value =
                (is_images ? expect_words : expect_line)(findings, entry->value, entry->key);
            if (value)
                doc_set(provider, is_images ? "matchImages" : "cacheDuration", value);
        } else if (text_equal(entry->key, "env")) {
            read_provider_variables(findings, entry->value, provider);
        } else if (!TEXT_IN(entry->key, "name", "apiVersion")) {
            findings_warn(
                findings, CODE_EDIT_HAS_NO_EFFECT, entry->origin,
                "a credential provider's '%s' has no effect before the call of bootstrap.sh",
                entry->key);
            findings_help(findings, "set it after the call, and restart kubelet");
        }
    }
    return provider;
}

void credential_providers_read(Edits *edits, const char *path, const Source *edited) {
    Findings *findings = edits->findings;
    Doc *config = json_read(findings, edited);
    Doc *list = config && expect_map(findings, config, path)
                    ? doc_get(difference(edits, path, json_read, config), "providers")
                    : NULL;
    if (!list || !expect_list(findings, list, "the credential providers"))
        return;

    Doc *providers = doc_new(edits->arena, DOC_MAP, list->origin);
    doc_set_bool(doc_ensure(providers, ECR_PROVIDER, DOC_MAP), "enabled", false);
    DOC_EACH (item, list) {
        const char *name = doc_text_at(item->value, "name");
        /* nodeboot has rendered this file from other settings, and keeps the edits of it itself. */
        if (text_equal(name, OWN_ECR_PROVIDER))
            return;
        if (expect_map(findings, item->value, "a credential provider"))
            doc_set(providers, name, read_provider(findings, item->value));
    }
    layer_set(edits->layer, SETTING_CREDENTIAL_PROVIDERS, providers);
}
