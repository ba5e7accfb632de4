/* From kubelet's command line to its config, in the way that kubelet itself goes. */

#include "../primary.h"
#include "../unit_file.h"
#include "nodeboot/doc/merge.h"
#include "nodeboot/doc/toml.h"
#include "nodeboot/doc/yaml.h"
#include "nodeboot/spec/kubeadm.h"
#include "observed.h"

static const Dialect other_dialect = {.id = "other", .name = "another program"};

static const Source *open_file(Observer *observer, const char *path) {
    const Doc *content = path && *path ? given_file(&observer->files, path) : NULL;
    return doc_string(content) ? given_source(observer->arena, path, content) : NULL;
}

Doc *observer_read_yaml(Observer *observer, const char *path) {
    const Source *source = open_file(observer, path);
    Doc *doc = source ? yaml_read(observer->layer->findings, source) : NULL;
    return doc_is(doc, DOC_MAP) ? doc : NULL;
}

static Doc *read_environment(Observer *observer, const Doc *snapshot) {
    Arena *arena = observer->arena;
    Doc *variables = doc_new_map(arena);
    DOC_EACH (assignment, doc_get(snapshot, "environment")) {
        const char *name, *value = text_cut(arena, assignment->value->text, '=', &name);
        doc_set(variables, name,
                doc_new_string(arena, value ? value : "", observer->layer->origin));
    }
    DOC_EACH (path, doc_get(snapshot, "environmentFiles")) {
        const Source *source = open_file(observer, path->value->text);
        if (source)
            unit_read_environment_file(source, variables);
    }
    return variables;
}

/* As systemd does it: $NAME stands for words, and ${NAME} for a part of one. */
static void expand_word(const char *word, const Doc *variables, Origin origin, Doc *words) {
    Arena *arena = words->arena;
    if (*word == '$' && text_made_of(word + 1, TEXT_ALNUM "_")) {
        const Doc *value = doc_get(variables, word + 1);
        if (!value)
            return;
        Strings pieces = unit_split_words(arena, value->text);
        VECTOR_EACH (piece, &pieces)
            doc_append(words, doc_new_string(arena, *piece, value->origin));
        return;
    }
    DOC_EACH (variable, strstr(word, "${") ? variables : NULL)
        word = text_replace(arena, word, arena_printf(arena, "${%s}", variable->key),
                            variable->value->text);
    doc_append(words, doc_new_string(arena, word, origin));
}

/* The command may be a launcher's, such as podman's. Its own options are no flags of kubelet's, and
 * so are dropped later. */
static bool has_kubelets_flags(const Doc *words) {
    DOC_EACH (word, words) {
        if (text_after(word->value->text, "--kubeconfig") ||
            text_after(word->value->text, "--config"))
            return true;
    }
    return false;
}

static const Doc *choose_words(Observer *observer, const Doc *snapshot, const Doc *variables,
                               KubeletView view) {
    Arena *arena = observer->arena;
    Origin origin = observer->layer->origin;
    Doc *written = doc_new(arena, DOC_LIST, origin), *running = doc_new(arena, DOC_LIST, origin);
    DOC_EACH (word, doc_get(snapshot, "command"))
        expand_word(word->value->text, variables, origin, written);
    DOC_EACH (word, doc_get(snapshot, "arguments"))
        doc_append(running, doc_new_string(arena, word->value->text, origin));
    const Doc *first = view == VIEW_RUNNING ? running : written;
    return has_kubelets_flags(first) ? first : first == running ? written : running;
}

static void read_config(Observer *observer) {
    Layer *layer = observer->layer;
    Doc *config = observer_read_yaml(observer, layer_flag(layer, "config"));
    const char *directory = layer_flag(layer, "config-dir");
    Strings paths = {0};
    if (directory && *directory)
        given_directory(&observer->files, directory, &paths);
    VECTOR_EACH (path, &paths) {
        if (text_ends_with(*path, ".conf"))
            config = doc_merge(observer->arena, config, observer_read_yaml(observer, *path));
    }
    doc_drop_nulls(config);

    /* The flag takes the place of the config's taints. */
    Layer *own = layer_new(layer->findings, NULL, layer->origin);
    layer_add_taint_list(own, doc_take(config, "registerWithTaints"));
    if (layer->settings[SETTING_TAINTS])
        layer->wiped_taints = own->settings[SETTING_TAINTS];
    else
        layer->settings[SETTING_TAINTS] = own->settings[SETTING_TAINTS];
    layer->settings[SETTING_KUBELET_CONFIG] = config;
}

static void read_runtime_files(Observer *observer) {
    Layer *layer = observer->layer;
    const Source *source = open_file(observer, PATH_CONTAINERD_CONFIG);
    Doc *config = source ? toml_read(layer->findings, source, TOML_STRICT) : NULL;
    layer->settings[SETTING_CONTAINERD_CONFIG] = config;
    if (config && strstr(source->text.data, PATH_RUNTIME_SPEC))
        layer->settings[SETTING_RUNTIME_SPEC] = observer_read_yaml(observer, PATH_RUNTIME_SPEC);

    const Doc *providers =
        observer_read_yaml(observer, layer_flag(layer, "image-credential-provider-config"));
    DOC_EACH (provider, doc_get(providers, "providers"))
        doc_set(layer_ensure(layer, SETTING_CREDENTIAL_PROVIDERS, DOC_MAP),
                doc_text_at(provider->value, "name"), provider->value);
}

/* Whoever sets kubelet up writes this file. Before that, a unit that is enabled fails in a loop. */
static const char *find_main_file(Observer *observer) {
    const char *config = layer_flag(observer->layer, "config");
    if (config)
        return given_file(&observer->files, config) ? config : NULL;
    for (const char *const *name = STRINGS("kubeconfig", "bootstrap-kubeconfig"); *name; name++) {
        const char *path = layer_flag(observer->layer, *name);
        if (path && given_file(&observer->files, path))
            return path;
    }
    return NULL;
}

ObservedKubelet observed_read(Findings *findings, const Doc *snapshot, KubeletView view,
                              const Dialect *tool) {
    Arena *arena = findings->arena;
    Origin origin = {source_new(arena, "kubelet.service", bytes_of(""))};
    Layer *layer = layer_new(findings, tool ? tool : &other_dialect, origin);
    Observer observer = {arena, {arena, doc_get(snapshot, "files"), "/"}, layer};
    Doc *variables = read_environment(&observer, snapshot);
    layer_add_kubelet_words(layer, choose_words(&observer, snapshot, variables, view));

    const char *main_file = find_main_file(&observer);
    if (text_equal(main_file, PATH_KUBEADM_CONFIG))
        layer->dialect = &kubeadm_dialect;
    if (main_file) {
        doc_set(layer_ensure(layer, SETTING_ENVIRONMENT, DOC_MAP), "kubelet", variables);
        read_config(&observer);
        observer_read_credentials(&observer);
        read_runtime_files(&observer);
    }
    return (ObservedKubelet){.layer = main_file ? layer : NULL,
                             .auth = observer.auth,
                             .main_file = main_file,
                             .wanted = observer.files.wanted};
}
