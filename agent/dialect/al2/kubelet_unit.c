/* kubelet's flags as systemd puts them together on AL2.
 *
 * There the unit ends in `$KUBELET_ARGS $KUBELET_EXTRA_ARGS`, and bootstrap.sh sets the two in
 * drop-ins numbered 10 and 30. The last drop-in that sets a variable wins, and an EnvironmentFile
 * wins over them all. nodeboot's unit has neither variable, so their words become settings here,
 * where they are checked and merged like any others. */

#include "../unit_file.h"
#include "edits_internal.h"
#include "nodeboot/base/redact.h"

#define ARGUMENTS "KUBELET_ARGS"
#define EXTRA_ARGUMENTS "KUBELET_EXTRA_ARGS"
#define OWN_DROP_IN "90-nodeboot.conf"

/* Edits with sed look for these lines. nodeboot sets the flags in them itself. */
static const char shipped_unit[] =
    CALL_SHIPPED_MARK "\n[Unit]\n"
                      "After=containerd.service\n"
                      "\n[Service]\n"
                      "Slice=runtime.slice\n"
                      "ExecStart=/usr/bin/kubelet \\\n"
                      "    --config " PATH_AL2_KUBELET_CONFIG " \\\n"
                      "    --kubeconfig /var/lib/kubelet/kubeconfig \\\n"
                      "    --container-runtime-endpoint unix:///run/containerd/containerd.sock \\\n"
                      "    --image-credential-provider-config " PATH_AL2_PROVIDER_CONFIG " \\\n"
                      "    --image-credential-provider-bin-dir " PATH_CREDENTIAL_PROVIDERS " \\\n"
                      "    $" ARGUMENTS " \\\n"
                      "    $" EXTRA_ARGUMENTS "\n"
                      "\nRestart=on-failure\n"
                      "RestartSec=5\n"
                      "KillMode=process\n";

typedef struct {
    Edits *edits;
    Arena *arena;
    const Doc *files;
    Doc *variables, *environment_files;
    Directive command;
    /* What the call's own drop-ins set. They are told from a script's values by their address. */
    Doc *own_arguments, *own_extra_arguments;
} Unit;

const char *kubelet_unit_text(UNUSED Arena *arena) {
    return shipped_unit;
}

static bool names_a_variable(const char *text) {
    return strstr(text, ARGUMENTS) || strstr(text, EXTRA_ARGUMENTS);
}

static const char *environment_file_of(const Directive *directive) {
    return text_equal(directive->key, "EnvironmentFile")
               ? directive->value + (*directive->value == '-')
               : NULL;
}

bool call_drop_in_counts(Arena *arena, Bytes text, Strings *environment_files) {
    Directives directives = unit_file_read(arena, source_new(arena, "", text));
    bool counts = false;
    VECTOR_EACH (directive, &directives) {
        const char *path = environment_file_of(directive);
        if (path && *path == '/')
            VECTOR_PUSH(arena, environment_files, path);
        counts |= path || text_equal(directive->key, "ExecStart") ||
                  (text_equal(directive->key, "Environment") &&
                   (!*directive->value || strstr(directive->value, "ARGS")));
    }
    return counts;
}

/* Makes %% a %. The specifiers are those of AL2's systemd, which leaves any other % as it is. */
static const char *without_specifiers(const Unit *unit, const char *text, Origin origin) {
    Buffer out = {unit->arena};
    for (; *text; text++) {
        if (*text == '%' && text[1] && strchr("bcfhHiImnNpPrRstuUv", text[1])) {
            findings_error(unit->edits->findings, CODE_KUBELET_UNIT, origin,
                           "nodeboot does not fill in systemd's %%%c in kubelet's flags", text[1]);
            findings_help(unit->edits->findings, "write the value itself, or %%%% for a %%");
        }
        buffer_add_char(&out, *text);
        text += *text == '%' && text[1] == '%';
    }
    return buffer_text(&out);
}

static void read_environment(Unit *unit, const Directive *directive) {
    Arena *arena = unit->arena;
    Strings words = unit_split_words(arena, directive->value);
    if (!words.count)
        unit->variables = doc_new(arena, DOC_MAP, directive->origin);
    VECTOR_EACH (word, &words) {
        const char *name, *value = text_cut(arena, *word, '=', &name);
        if (value && text_made_of(name, TEXT_ALNUM "_")) {
            Origin origin = directive->origin;
            origin.column = 1;
            value = strstr(name, "ARGS") ? without_specifiers(unit, value, origin) : value;
            doc_set(unit->variables, name, doc_new_string(arena, value, origin));
        } else if (names_a_variable(directive->value)) {
            findings_warn(unit->edits->findings, CODE_KUBELET_UNIT, directive->origin,
                          "systemd ends the value at its first space, and ignores the rest");
            findings_help(unit->edits->findings, "write Environment=\"NAME=--one --two\"");
            return;
        }
    }
}

static void read_directives(Unit *unit, const Directives *directives) {
    VECTOR_EACH (directive, directives) {
        const char *path = environment_file_of(directive);
        if (text_equal(directive->key, "Environment"))
            read_environment(unit, directive);
        else if (text_equal(directive->key, "ExecStart") && *directive->value)
            unit->command = *directive;
        else if (path && !*path)
            unit->environment_files = doc_new_map(unit->arena);
        else if (path)
            doc_set(unit->environment_files, path,
                    doc_new_string(unit->arena, path, directive->origin));
    }
}

/* systemd never sees this file, so only what leads to kubelet's flags can count. */
static void read_template(Unit *unit) {
    Edits *edits = unit->edits;
    const Source *source = edits_source(edits, edits->files_at_call, PATH_KUBELET_UNIT_TEMPLATE);
    Directives directives = unit_file_read(
        unit->arena, source ? source : source_new(unit->arena, "", bytes_of(shipped_unit)));
    VECTOR_EACH (directive, &directives) {
        if (text_equal(directive->key, "ExecStart") || names_a_variable(directive->value) ||
            strstr(shipped_unit,
                   arena_printf(unit->arena, "\n%s=%s\n", directive->key, directive->value)))
            continue;
        findings_warn(edits->findings, CODE_KUBELET_UNIT, directive->origin,
                      "this %s= has no effect: of " PATH_KUBELET_UNIT_TEMPLATE
                      ", nodeboot takes only kubelet's flags",
                      directive->key);
        findings_help(edits->findings, "put it in a drop-in in " KUBELET_DROP_INS);
    }
    read_directives(unit, &directives);
}

/* A command without AL2's variables belongs to another set-up, such as an image's for kubeadm. */
static void read_drop_in(Unit *unit, const char *path) {
    Edits *edits = unit->edits;
    const Source *source = edits_source(edits, unit->files, path);
    Directives directives = source ? unit_file_read(unit->arena, source) : (Directives){0};
    VECTOR_EACH (directive, &directives) {
        if (!text_equal(directive->key, "ExecStart") || !*directive->value)
            continue;
        if (strcmp(text_base_name(path), OWN_DROP_IN) >= 0) {
            findings_warn(edits->findings, CODE_KUBELET_UNIT, directive->origin,
                          "this ExecStart replaces nodeboot's, so kubelet only gets nodeboot's "
                          "flags if it has $NODEADM_KUBELET_ARGS");
            findings_help(edits->findings,
                          "give the drop-in a name that sorts before " OWN_DROP_IN);
            return;
        }
        if (!strstr(directive->value, "$" ARGUMENTS)) {
            findings_warn(edits->findings, CODE_KUBELET_UNIT, directive->origin,
                          "this ExecStart has no effect, since nodeboot's replaces it");
            findings_help(edits->findings, "pass the flags in --kubelet-extra-args");
            return;
        }
    }
    read_directives(unit, &directives);
}

const char *edits_extra_drop_in(const Edits *edits) {
    /* A line break would start another directive. */
    return edits->extra_arguments
               ? arena_printf(edits->arena, "[Service]\nEnvironment='" EXTRA_ARGUMENTS "=%s'\n",
                              text_replace(edits->arena,
                                           text_replace(edits->arena, edits->extra_arguments->text,
                                                        "\n", " "),
                                           "\r", " "))
               : NULL;
}

/* Stands for one of the call's own drop-ins, unless a script has written that file since. */
static bool read_own_drop_in(Unit *unit, const char *path) {
    Edits *edits = unit->edits;
    bool is_extra = text_equal(path, CALL_EXTRA_DROP_IN);
    if (is_extra ? !edits->extra_arguments : !text_equal(path, CALL_ARGUMENTS_DROP_IN))
        return false;
    const Doc *then = doc_get(edits->files_at_call, path), *now = doc_get(unit->files, path);
    if (now && !(then && text_equal(now->text, then->text)) &&
        !(is_extra && text_equal(doc_string(now), edits_extra_drop_in(edits))))
        return false;
    doc_set(unit->variables, is_extra ? EXTRA_ARGUMENTS : ARGUMENTS,
            is_extra ? unit->own_extra_arguments : unit->own_arguments);
    return true;
}

static void read_drop_ins(Unit *unit) {
    Arena *arena = unit->arena;
    const Doc *files = unit->files;
    Doc *paths = doc_new_map(arena);
    for (const char *const *directory = CALL_DROP_IN_DIRECTORIES; *directory; directory++) {
        const char *itself = text_without_suffix(arena, *directory, "/");
        DOC_EACH (file, files) {
            const char *name = text_after(file->key, *directory);
            if (name && *name != '.' && !strchr(name, '/') && text_ends_with(name, ".conf"))
                doc_set_string(paths, name, file->key);
            else if (text_in(file->key, STRINGS(*directory, itself)))
                edits_source(unit->edits, files, file->key);
        }
    }
    doc_set_string(paths, text_base_name(CALL_ARGUMENTS_DROP_IN), CALL_ARGUMENTS_DROP_IN);
    doc_set_string(paths, text_base_name(CALL_EXTRA_DROP_IN), CALL_EXTRA_DROP_IN);

    Strings names = doc_keys(arena, paths);
    strings_sort(&names);
    VECTOR_EACH (name, &names) {
        const char *path = doc_get(paths, *name)->text;
        if (!read_own_drop_in(unit, path))
            read_drop_in(unit, path);
    }
}

/* Most of these hold a proxy, whose address may come from anywhere, so an unknown one is not
 * refused. */
static void read_environment_files(Unit *unit) {
    Edits *edits = unit->edits;
    const Doc *files = unit->files;
    DOC_EACH (entry, unit->environment_files) {
        const Doc *content = doc_get(files, entry->key);
        if (doc_string(content))
            unit_read_environment_file(edits_source(edits, files, entry->key), unit->variables);
        else if (content)
            findings_warn(edits->findings, CODE_KUBELET_UNIT, entry->value->origin,
                          "%s depends on %s; if it sets " EXTRA_ARGUMENTS
                          ", that counts on a node, but is not in this result",
                          entry->key, content->text);
    }
}

/* The set of what the arguments say. Each item of a list, such as a label, counts by itself. */
static Doc *items_of(Arena *arena, const char *arguments) {
    Doc *items = doc_new_map(arena);
    Strings words = unit_split_words(arena, arguments);
    const char *flag = "";
    VECTOR_EACH (word, &words) {
        const char *value = **word == '-' ? text_cut(arena, *word, '=', &flag) : *word;
        Strings list = text_split(arena, value ? value : "", ",");
        doc_set_bool(items, flag, true);
        VECTOR_EACH (item, &list)
            doc_set_bool(items, arena_printf(arena, "%.64s=%s", flag, *item), true);
    }
    return items;
}

bool arguments_include(Arena *arena, const char *arguments, const char *others) {
    const Doc *items = items_of(arena, arguments), *wanted = items_of(arena, others);
    DOC_EACH (item, wanted) {
        if (!doc_get(items, item->key))
            return false;
    }
    return true;
}

static void warn_of_replaced_flags(const Unit *unit) {
    Findings *findings = unit->edits->findings;
    const Doc *arguments = doc_get(unit->variables, ARGUMENTS),
              *extra = doc_get(unit->variables, EXTRA_ARGUMENTS),
              *own = unit->edits->extra_arguments;
    if (arguments != unit->own_arguments) {
        findings_warn(findings, CODE_KUBELET_UNIT,
                      (arguments ? arguments : unit->variables)->origin,
                      "on AL2 this replaces the " ARGUMENTS " of bootstrap.sh; nodeboot keeps the "
                      "node's name, address and cloud provider unless it sets them");
        findings_help(findings, "to add flags, use " EXTRA_ARGUMENTS);
    }
    if (own && extra != unit->own_extra_arguments &&
        !arguments_include(unit->arena, extra ? extra->text : "", own->text)) {
        findings_warn(findings, CODE_VALUE_LOST, (extra ? extra : unit->variables)->origin,
                      "this replaces the call's --kubelet-extra-args, as it did on AL2, so flags "
                      "or labels from there are lost");
        findings_help(findings, "put all the flags in one of the two places");
    }
}

static void add_word(Unit *unit, Doc *words, const char *text, Origin origin) {
    origin.secret |= redact_looks_secret(text);
    if (text_is_plain(text))
        doc_append(words, doc_new_string(unit->arena, text, origin_narrow(origin, text)));
    else
        findings_error(unit->edits->findings, CODE_KUBELET_ARGUMENT, origin,
                       "an argument for kubelet holds a control character, or is not UTF-8");
}

static void add_variable(Unit *unit, Doc *words, const Doc *value) {
    Arena *arena = unit->arena;
    Layer *layer = unit->edits->layer;
    layer_add_kubelet_words(layer, words);
    *words = *doc_new(arena, DOC_LIST, words->origin);
    if (!value)
        return;
    if (value == unit->own_extra_arguments) {
        bootstrap_add_extra_arguments(unit->edits, layer, value);
        return;
    }
    /* The layer takes off the backslashes of systemd's first pass, which this value has had. */
    Doc *strings = doc_new(arena, DOC_LIST, value->origin);
    doc_append(strings, doc_new_string(arena, text_replace(arena, value->text, "\\", "\\\\"),
                                       value->origin));
    layer_add_kubelet_arguments(layer, strings);
}

static bool is_shipped_flag(Arena *arena, const char *flag, const char *value) {
    return strstr(shipped_unit, arena_printf(arena, " %s %s \\", flag, value));
}

static void read_command(Unit *unit) {
    Arena *arena = unit->arena;
    Origin origin = unit->command.origin;
    Doc *words = doc_new(arena, DOC_LIST, origin), *used = doc_new_map(arena);
    Strings written = unit_split_words(
        arena, without_specifiers(unit, unit->command.value ? unit->command.value : "", origin));
    for (size_t i = 1; i < written.count; i++) {
        const char *word = written.items[i], *flag, *value = text_cut(arena, word, '=', &flag);
        if (*word == '$' && text_made_of(word + 1, TEXT_ALNUM "_")) {
            /* A second use would add the same flags again. */
            if (!doc_get(used, word))
                add_variable(unit, words, doc_get(unit->variables, word + 1));
            doc_set_bool(used, word, true);
        } else if (strstr(word, "${")) {
            findings_error(unit->edits->findings, CODE_KUBELET_UNIT, origin,
                           "nodeboot does not fill in ${NAME} in kubelet's ExecStart");
            findings_help(unit->edits->findings, "write $NAME as a word of its own, or the value");
        } else if (!value && i + 1 < written.count &&
                   is_shipped_flag(arena, flag, written.items[i + 1])) {
            i++;
        } else if (!value || !is_shipped_flag(arena, flag, value)) {
            add_word(unit, words, word, origin);
        }
    }
    layer_add_kubelet_words(unit->edits->layer, words);
}

void kubelet_unit_read(Edits *edits, const Doc *files) {
    Arena *arena = edits->arena;
    Unit unit = {.edits = edits,
                 .arena = arena,
                 .files = files,
                 .variables = doc_new_map(arena),
                 .environment_files = doc_new_map(arena),
                 .own_arguments = doc_new_string(arena, "", edits->layer->origin),
                 .own_extra_arguments = edits->extra_arguments};
    read_template(&unit);
    read_drop_ins(&unit);
    read_environment_files(&unit);
    warn_of_replaced_flags(&unit);
    read_command(&unit);
}
