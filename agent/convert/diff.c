/* Both nodes are reduced to what they end up with (plan/meaning.h): the settings that only lead to
 * others are left out, and a script's commands count as settings wherever Bottlerocket has one. */

#include "nodeboot/convert/diff.h"

#include "nodeboot/base/budget.h"
#include "nodeboot/base/encoding.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/doc/merge.h"
#include "nodeboot/doc/secrets.h"
#include "nodeboot/doc/yaml.h"
#include "nodeboot/plan/meaning.h"
#include "steps.h"

enum { SHOWN_MAX_BYTES = 1000, SHOWN_DIGITS = 16 };

/* Their effect is in other settings, or they are added in a way of their own. */
static const bool is_indirect[SETTING_COUNT] = {
    [SETTING_CA] = true,
    [SETTING_SERVICE_CIDR] = true,
    [SETTING_IP_FAMILY] = true,
    [SETTING_DNS_PREPEND] = true,
    [SETTING_DNS_APPEND] = true,
    [SETTING_NAME_BY_INSTANCE_ID] = true,
    [SETTING_LABELS] = true,
    [SETTING_TAINTS] = true,
    [SETTING_KUBELET_CONFIG] = true,
    [SETTING_KUBELET_FLAGS] = true,
    [SETTING_MAX_PODS_EXPRESSION] = true,
    [SETTING_MAX_PODS_BY_TYPE] = true,
    [SETTING_USE_MAX_PODS] = true,
    [SETTING_KUBELET_CONFIG_PATH] = true,
    [SETTING_CONTAINERD_CONFIG] = true,
    [SETTING_CRI_RUNTIME] = true,
    [SETTING_CRI_IMAGES] = true,
    [SETTING_CONTAINERD_UNPACKS] = true,
    [SETTING_PAUSE_IMAGE] = true,
    [SETTING_PAUSE_PARTS] = true,
    [SETTING_CAPABILITIES] = true,
    [SETTING_RESOURCE_LIMITS] = true,
    [SETTING_ENVIRONMENT] = true,
    [SETTING_OWN_ENVIRONMENT] = true,
};

static void mark_secret(Doc *doc) {
    if (doc && !origin_is_built_in(doc->origin))
        doc->origin.secret = true;
    DOC_EACH (entry, doc)
        mark_secret(entry->value);
}

static void add_setting(Doc *meaning, Setting setting, const Doc *value) {
    Doc *copy = doc_copy(meaning->arena, value);
    if (setting_is_secret(setting))
        mark_secret(copy);
    if (!given_is_off_anyway(setting, value))
        meaning_add_tree(meaning, setting_name(setting), copy);
}

static void add_authority(Doc *meaning, const Doc *authority) {
    Arena *arena = meaning->arena;
    Bytes pem;
    if (doc_string(authority) && base64_decode(arena, bytes_of(authority->text), &pem))
        meaning_add_text(meaning, setting_name(SETTING_CA),
                         arena_printf(arena, "a file with the SHA-256 %.*s...", SHOWN_DIGITS,
                                      digest_hex(arena, "sha256", bytes_trim(pem))),
                         authority->origin);
}

/* Schema 2 has one table for CRI, and later ones two, with a few keys in other places. */
static void add_containerd(Doc *meaning, const Doc *given) {
    static const char *const moved[][2] = {
        {"sandbox_image", "pinned_images.sandbox"},
        {"containerd.snapshotter", "snapshotter"},
        {"containerd.discard_unpacked_layers", "discard_unpacked_layers"},
        {"containerd.disable_snapshot_annotations", "disable_snapshot_annotations"}};
    Arena *arena = meaning->arena;
    Doc *config = doc_copy(arena, given), *plugins = doc_get(config, "plugins"),
        *cri = doc_take(plugins, "io.containerd.grpc.v1.cri");
    ARRAY_EACH (paths, moved) {
        Doc *value = doc_at(cri, (*paths)[0]);
        if (!value)
            continue;
        doc_take(text_after((*paths)[0], "containerd.") ? doc_get(cri, "containerd") : cri,
                 (*paths)[0] +
                     (text_after((*paths)[0], "containerd.") ? strlen("containerd.") : 0));
        doc_set_at(cri, (*paths)[1], value);
    }
    cri = doc_merge(arena, cri, doc_take(plugins, "io.containerd.cri.v1.images"));
    cri = doc_merge(arena, cri, doc_take(plugins, "io.containerd.cri.v1.runtime"));
    doc_take(config, "version");
    /* What a script puts in this directory is in the config already. */
    if (doc_count(doc_get(config, "imports")) == 1 &&
        text_equal(doc_get(config, "imports")->first->value->text,
                   "/etc/containerd/config.d/*.toml"))
        doc_take(config, "imports");
    meaning_add_tree(meaning, "containerd.cri", cri);
    meaning_add_tree(meaning, "containerd.config", config);
}

static void add_environment(Doc *meaning, const Spec *spec) {
    Arena *arena = meaning->arena;
    Doc *services = doc_new_map(arena);
    for (const char *const *name = STRINGS("kubelet", "containerd", "default"); *name; name++)
        doc_set(services, *name, spec_environment(arena, spec, *name));
    DOC_EACH (service, spec_get(spec, SETTING_ENVIRONMENT))
        doc_set(services, service->key, spec_environment(arena, spec, service->key));
    add_setting(meaning, SETTING_ENVIRONMENT, services);
}

/* What is not known of a step is told apart by the line that has it. */
static const char *unknown_part(Arena *arena, const Step *step) {
    Origin origin = step->at.source ? step->at : step->item;
    Bytes line = bytes_of("");
    origin.secret = false;
    origin_text(origin, &line);
    return bytes_text(arena, bytes_trim(line));
}

static void append_text(Doc *meaning, const char *key, const char *text, Origin origin) {
    const Doc *earlier = doc_get(meaning, key);
    origin.secret |= earlier && earlier->origin.secret;
    meaning_add_text(meaning, key,
                     earlier ? arena_printf(meaning->arena, "%s; %s", earlier->text, text) : text,
                     origin);
}

static void add_step(Doc *meaning, const Step *step) {
    Arena *arena = meaning->arena;
    Origin origin = step_origin(step);
    const char *doubt = step->in_doubt ? "perhaps: " : "";
    if (step->kind == STEP_WRITE) {
        origin.secret = true;
        append_text(
            meaning,
            arena_printf(arena, "scripts.write.%s", step->path ? step->path : "(a computed path)"),
            arena_printf(arena, "%s%s%s", doubt, step->appends ? "append " : "",
                         doc_string(step->text) && step->path ? step->text->text
                                                              : unknown_part(arena, step)),
            origin);
        return;
    }
    Strings words = doc_strings(arena, step->words);
    const char *program = doc_count(step->words) ? doc_string(step->words->first->value) : NULL,
               *text = words.count == doc_count(step->words) ? strings_join(arena, &words, " ")
                                                             : unknown_part(arena, step);
    /* A command's words have no marks, and any of them may be a password. */
    origin.secret |=
        !TEXT_IN(program, "yum", "dnf", "apt-get", "systemctl", "mkdir", "chmod", "chown", "sysctl",
                 "modprobe", "mount", "sleep", "amazon-linux-extras");
    append_text(
        meaning,
        arena_printf(arena, "scripts.run.%s",
                     program ? redact_fragment(arena, step_origin(step), text_base_name(program))
                             : "(a computed command)"),
        arena_printf(arena, "%s%s", doubt, text), origin);
}

/* What the script reader passes over is compared as it stands. */
static void add_unread(Doc *meaning, const Part *part) {
    Arena *arena = meaning->arena;
    PartRole role = dialect_role(part);
    const char *text = part->source->text.data, *format = dialect_format(part);
    Origin origin = {.source = part->source, .line = 1, .secret = true};
    if (role == ROLE_CLOUD_CONFIG) {
        Doc *config = yaml_read(&(Findings){arena}, part->source);
        for (const char *const *key = STRINGS("write_files", "bootcmd", "runcmd"); *key; key++)
            doc_take(config, *key);
        meaning_add_tree(meaning, "scripts.cloud-config", config);
    } else if ((role == ROLE_OTHER && !TEXT_IN(format, "script", "nodeboot")) ||
               (role == ROLE_SCRIPT && text_after(text, "#!") &&
                !memmem(text, strcspn(text, "\n"), "sh", 2))) {
        append_text(meaning, "scripts.unread", text_trim(arena, text), origin);
    }
}

static Doc *meaning_of(Arena *arena, DiffSide side) {
    const Trace *trace = &side.plan->trace;
    Spec spec = side.plan->spec;
    Findings *quiet = ARENA_NEW(arena, Findings);
    quiet->arena = spec.arena = arena;
    spec.merged = *layer_copy(&spec.merged, quiet);
    const Doc *finished = spec.merged.settings[SETTING_CONTAINERD_CONFIG];
    spec.merged.settings[SETTING_CONTAINERD_CONFIG] = NULL;
    const Migration *migration = migration_new(&spec.merged, target_find("bottlerocket"), trace);

    Doc *meaning = doc_new_map(arena);
    for (Setting setting = 0; setting < SETTING_COUNT; setting++) {
        if (!is_indirect[setting])
            add_setting(meaning, setting, spec_get(&spec, setting));
    }
    add_authority(meaning, spec_get(&spec, SETTING_CA));
    meaning_add_pairs(meaning, &spec, SETTING_LABELS);
    meaning_add_pairs(meaning, &spec, SETTING_TAINTS);
    meaning_add_tree(meaning, "kubelet.config",
                     spec.effective ? with_kubelets_defaults(arena, spec.effective)
                                    : spec_get(&spec, SETTING_KUBELET_CONFIG));
    meaning_add_flags(meaning, &spec);
    add_containerd(meaning, finished);
    add_containerd(meaning, spec_get(&spec, SETTING_CONTAINERD_CONFIG));
    add_environment(meaning, &spec);
    for (size_t i = 0; i < trace->count; i++) {
        if (migration_is_other_work(migration, i))
            add_step(meaning, &trace->items[i]);
    }
    Parts parts = input_open(quiet, side.input, spec.facts);
    VECTOR_EACH (part, &parts)
        add_unread(meaning, part);
    return meaning;
}

static bool is_default(const Doc *value) {
    return !value || !value->origin.source || origin_is_built_in(value->origin);
}

/* Against a node that has none, each default in it would be a difference. They become one. */
static void fold_runtime_spec(Doc *meaning) {
    const char *name = setting_name(SETTING_RUNTIME_SPEC);
    const Doc *found = NULL;
    DOC_EACH (entry, meaning) {
        if (!text_after(entry->key, name) || !is_default(entry->value))
            continue;
        found = entry->value;
        doc_remove(meaning, entry);
    }
    if (found)
        meaning_add_text(meaning, name, "a spec of its own, in place of containerd's",
                         found->origin);
}

static Doc *describe_side(Arena *arena, const Doc *value) {
    Doc *side = doc_new(arena, value ? DOC_MAP : DOC_NULL, (Origin){0});
    if (!value)
        return side;
    const char *shown = redact_value(arena, value->origin, value->text);
    doc_set_string(side, "value",
                   redact_message(arena, text_shorten(arena, shown, SHOWN_MAX_BYTES)));
    doc_set_string(side, "origin", redact_message(arena, origin_describe(arena, value->origin)));
    doc_set_bool(side, "default", is_default(value));
    return side;
}

typedef struct {
    Arena *arena;
    DiffSide a, b;
    Doc *list;
} Work;

static void compare(void *context) {
    SCOPED_ARENA Arena *scratch = arena_new();
    Work *work = context;
    Arena *arena = work->arena;
    Doc *a = meaning_of(scratch, work->a), *b = meaning_of(scratch, work->b);
    if (!spec_get(&work->a.plan->spec, SETTING_RUNTIME_SPEC))
        fold_runtime_spec(b);
    if (!spec_get(&work->b.plan->spec, SETTING_RUNTIME_SPEC))
        fold_runtime_spec(a);
    Strings keys = meaning_keys(scratch, a, b);
    VECTOR_EACH (key, &keys) {
        const Doc *in_a = doc_get(a, *key), *in_b = doc_get(b, *key);
        if (text_equal(doc_string(in_a), doc_string(in_b)))
            continue;
        Doc *item = doc_new_map(arena);
        doc_set_string(item, "key", meaning_key_shown(arena, a, b, *key));
        doc_set(item, "a", describe_side(arena, in_a));
        doc_set(item, "b", describe_side(arena, in_b));
        doc_set_bool(item, "default", is_default(in_a) && is_default(in_b));
        doc_append(work->list, item);
    }
}

Doc *diff_nodes(Arena *arena, DiffSide a, DiffSide b) {
    Work work = {arena, a, b, doc_new(arena, DOC_LIST, (Origin){0})};
    return budget_try(compare, &work) ? work.list : NULL;
}
