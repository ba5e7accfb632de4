/* What another program has written against what nodeboot would write, by meaning. Both sets of
 * files are read as kubelet and containerd would read them, into one flat map each. */

#include "nodeboot/base/budget.h"
#include "nodeboot/base/encoding.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/plan/meaning.h"
#include "nodeboot/plan/observed.h"
#include "on_purpose.h"

static const char *describe_credentials(Arena *arena, const Auth *auth, const Facts *facts) {
    switch (auth->kind) {
    case AUTH_EKS_TOKEN:
        return arena_printf(arena, "an EKS token for %s in %s", auth->token_cluster,
                            auth->region    ? auth->region
                            : facts->region ? facts->region
                                            : "its region");
    case AUTH_BOOTSTRAP_TOKEN:
    case AUTH_CLIENT_CERTIFICATE:
        return "a client certificate";
    case AUTH_UNUSABLE:
        return auth->detail;
    case AUTH_NONE:
        break;
    }
    return NULL;
}

static void add_kubeconfig(Doc *meaning, const Spec *spec) {
    Arena *arena = meaning->arena;
    const Doc *server = spec_get(spec, SETTING_ENDPOINT), *authority = spec_get(spec, SETTING_CA);
    Origin origin = server ? server->origin : spec->merged.origin;
    Bytes pem;
    meaning_add_tree(meaning, "kubeconfig.server", server);
    if (authority && base64_decode(arena, bytes_of(authority->text), &pem)) {
        Strings pins = pem_pins(arena, pem);
        meaning_add_text(meaning, "kubeconfig.certificateAuthority",
                         pins.count ? strings_join(arena, &pins, ",")
                                    : digest_hex(arena, "sha256", bytes_trim(pem)),
                         origin);
    }
    meaning_add_text(meaning, "kubeconfig.credentials",
                     describe_credentials(arena, &spec->auth, spec->facts), origin);
}

/* Ours only stands in for ECR's where the image lacks that. */
static void add_providers(Doc *meaning, const Spec *spec) {
    Arena *arena = meaning->arena;
    DOC_EACH (provider, spec_get(spec, SETTING_CREDENTIAL_PROVIDERS)) {
        Doc *copy = doc_copy(arena, provider->value);
        doc_take(copy, "name");
        meaning_add_tree(meaning,
                         arena_printf(arena, "kubelet.credentialProviders.%s",
                                      text_equal(provider->key, OWN_ECR_PROVIDER)
                                          ? "ecr-credential-provider"
                                          : provider->key),
                         copy);
    }
}

static Doc *meaning_of(Arena *arena, const Spec *spec) {
    Doc *meaning = doc_new_map(arena);
    meaning_add_tree(meaning, "node.name", spec_get(spec, SETTING_NODE_NAME));
    meaning_add_pairs(meaning, spec, SETTING_LABELS);
    meaning_add_pairs(meaning, spec, SETTING_TAINTS);
    meaning_add_tree(meaning, "kubelet.config", spec->effective);
    meaning_add_flags(meaning, spec);
    add_providers(meaning, spec);
    add_kubeconfig(meaning, spec);
    meaning_add_tree(meaning, "containerd.config", spec_get(spec, SETTING_CONTAINERD_CONFIG));
    meaning_add_tree(meaning, "containerd.baseRuntimeSpec", spec_get(spec, SETTING_RUNTIME_SPEC));
    return meaning;
}

static Doc *snapshot_of_plan(Arena *arena, const Plan *plan) {
    Doc *snapshot = snapshot_of_eks_unit(arena), *files = doc_ensure(snapshot, "files", DOC_MAP);
    VECTOR_EACH (file, &plan->files.files)
        doc_set(files, file->path, doc_new_bytes(arena, file->content, (Origin){0}));
    return snapshot;
}

typedef struct {
    Arena *arena;
    const Doc *snapshot;
    const Plan *ours;
    Doc *list;
} Comparing;

static const char *shown(Arena *arena, const Doc *value) {
    return value ? arena_strdup(arena, redact_message(
                                           arena, redact_value(arena, value->origin, value->text)))
                 : NULL;
}

static void add_difference(Comparing *work, const char *shown_key, const Difference *difference) {
    Arena *arena = work->arena;
    Doc *item = doc_new_map(arena);
    doc_set_string(item, "key", shown_key);
    doc_set_string(item, "node", shown(arena, difference->node));
    doc_set_string(item, "nodeboot", shown(arena, difference->nodeboot));
    doc_set_string(item, "source",
                   difference->node && difference->node->origin.source
                       ? arena_strdup(arena, difference->node->origin.source->name)
                       : NULL);
    doc_set_string(item, "onPurpose", difference_explain(difference));
    doc_append(work->list, item);
}

static void compare(void *context) {
    SCOPED_ARENA Arena *scratch = arena_new();
    Comparing *work = context;
    const Plan *ours = work->ours;
    const Facts *facts = ours->spec.facts;
    const Plan *node =
                   plan_observe(scratch, work->snapshot, VIEW_WRITTEN, facts, &ours->mode, NULL),
               *written = plan_observe(scratch, snapshot_of_plan(scratch, ours), VIEW_WRITTEN,
                                       facts, &ours->mode, NULL);
    if (!node || !written)
        return;
    const Doc *theirs = meaning_of(scratch, &node->spec),
              *own = meaning_of(scratch, &written->spec);
    Strings keys = meaning_keys(scratch, theirs, own);

    work->list = doc_new(work->arena, DOC_LIST, (Origin){0});
    VECTOR_EACH (key, &keys) {
        Difference difference = {*key, doc_get(theirs, *key), doc_get(own, *key), &node->spec,
                                 &ours->spec};
        if (!text_equal(doc_string(difference.node), doc_string(difference.nodeboot)))
            add_difference(work, meaning_key_shown(work->arena, theirs, own, *key), &difference);
    }
}

Doc *plan_differences(Arena *arena, const Doc *snapshot, const Plan *ours) {
    Comparing work = {arena, snapshot, ours};
    return budget_try(compare, &work) ? work.list : NULL;
}

size_t differences_unexplained(const Doc *differences) {
    size_t count = 0;
    DOC_EACH (difference, differences)
        count += !doc_string(doc_get(difference->value, "onPurpose"));
    return count;
}
