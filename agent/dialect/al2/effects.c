/* Takes note of what the scripts do beside their call: for findings, for the edits of AL2's files,
 * and for the trace. */

#include "al2.h"

enum { MAX_SKIPPED_NAMES = 8, MAX_EXPLAINED_FILES = 32, MAX_COPIED_BYTES = 1 << 20 };

static const char wrapper_text[] = {
#include "bootstrap_wrapper.inc"
    0};

Doc *value_to_doc(Arena *arena, const Value *value) {
    if (!is_unknown(value))
        return doc_new_string(arena, value_text(arena, value), value->origin);
    Doc *unknown = doc_new(arena, DOC_NULL, value->origin);
    unknown->text = value_reason(arena, value);
    return unknown;
}

void scripts_refuse(Scripts *scripts, Origin origin, const char *what, const Value *unknown) {
    edits_refuse(scripts->edits, origin, what, value_to_doc(scripts->reading->arena, unknown));
}

static bool is_drop_in(const char *path) {
    for (const char *const *directory = CALL_DROP_IN_DIRECTORIES; *directory; directory++) {
        if (text_after(path, *directory))
            return true;
    }
    return text_after(path, NODEADM_DROP_INS);
}

/* A unit's environment only counts for its variables with kubelet's flags. So the lines that give
 * unknown values to others, such as a proxy's, can be left out. */
static const Value *without_other_variables(Arena *arena, const char *path, const Value *content) {
    if (!is_unknown(content) || !(text_equal(path, "/etc/environment") ||
                                  (is_drop_in(path) && text_ends_with(path, ".conf"))))
        return content;
    Buffer kept = {arena};
    Bytes rest = bytes_of(value_text(arena, content)), bytes;
    while (bytes_take_line(&rest, &bytes)) {
        const char *line = bytes_text(arena, bytes), *name = text_after(line, "Environment=");
        name = name ? name + (*name == '"') : is_drop_in(path) ? "" : line;
        size_t size = strspn(name, TEXT_ALNUM "_ ");
        bool is_unknown_line = strchr(line, '*');
        if (is_unknown_line &&
            (!size || name[size] != '=' || strstr(line, "ARGS") || strstr(line, " *")))
            return content;
        buffer_printf(&kept, "%s\n", is_unknown_line ? "" : line);
    }
    return has_trait(content, HAS_NAME) ? content
                                        : value_of(arena, buffer_text(&kept), content->origin);
}

/* Wording a reason costs a pass over the script, so only the first files get their own. */
Doc *scripts_changed_files(const Shell *shell) {
    Arena *arena = shell->arena;
    Doc *files = doc_new_map(arena);
    size_t explained = 0;
    const Table *tables[] = {shell->state.tables[TABLE_FILES], shell->machine->shared_files};
    ARRAY_EACH (table, tables) {
        TABLE_EACH(file, *table) {
            const Value *content = file_is_as_shipped(shell, file.name)
                                       ? NULL
                                       : file_content(shell, shell_text(shell, file.name));
            content = without_other_variables(arena, file.name, content);
            if (is_unknown(content) && content->subject && ++explained > MAX_EXPLAINED_FILES)
                content = value_unknown(arena, content->origin, "what a command does", NULL);
            /* Files of unknown names count as a drop-in that is unknown. */
            const char *suffix = !text_ends_with(file.name, "/*")          ? ""
                                 : text_after(file.name, NODEADM_DROP_INS) ? ".yaml"
                                                                           : ".conf";
            if (content)
                doc_set(files, arena_printf(arena, "%s%s", file.name, suffix),
                        value_to_doc(arena, content));
        }
    }
    return files;
}

static Doc *step_text(Arena *arena, const Value *value) {
    return is_unknown(value) ? doc_new(arena, DOC_NULL, value->origin) : value_to_doc(arena, value);
}

void scripts_add_step(Shell *shell, Step step, Arguments words) {
    Scripts *scripts = scripts_of(shell);
    if (!scripts->reading->trace)
        return;
    step.part = scripts->current->source;
    step.item = scripts->item;
    step.at = shell->machine->at;
    step.in_doubt = shell_doubt(shell) || shell->trust;
    Doc *list = words.count ? doc_new(shell->arena, DOC_LIST, step.at) : NULL;
    for (size_t i = 0; i < words.count; i++)
        doc_append(list, step_text(shell->arena, words.items[i]));
    step.words = list;
    VECTOR_PUSH(shell->arena, scripts->reading->trace, step);
}

void scripts_note_skipped(Shell *shell, const char *what, const char *subject) {
    Values *skipped = &scripts_of(shell)->skipped;
    VECTOR_EACH (each, skipped) {
        if ((*each)->reason == what && text_equal((*each)->subject, subject))
            return;
    }
    if (skipped->count <= MAX_SKIPPED_NAMES)
        VECTOR_PUSH(shell->arena, skipped,
                    skipped->count < MAX_SKIPPED_NAMES ? shell_unknown(shell, what, subject)
                                                       : shell_unknown(shell, "and more", NULL));
}

void scripts_report_skipped(Scripts *scripts) {
    Reading *reading = scripts->reading;
    Strings names = {0};
    VECTOR_EACH (each, &scripts->skipped)
        VECTOR_PUSH(reading->arena, &names, value_reason(reading->arena, *each));
    scripts->skipped.count = 0;
    if (!names.count || reading->trace)
        return;
    findings_note(reading->findings, CODE_SCRIPT_NOT_RUN, (Origin){scripts->current->source, 1},
                  "this is only read here, not run, so these are left out: '%s'",
                  strings_join(reading->arena, &names, ", "));
    findings_help(reading->findings,
                  "where a failure would end the script, they are taken to succeed");
}

static void on_skipped(Shell *shell, Arguments arguments) {
    Scripts *scripts = scripts_of(shell);
    Findings *findings = scripts->reading->findings;
    const char *name = argument_text(arguments, 0);
    if (name && *name == '-' && scripts->just_called) {
        findings_error(findings, CODE_SCRIPT_MISTAKE, arguments.items[0]->origin,
                       "'%s' starts a new command here, so it never reaches %s", name,
                       scripts->just_called);
        findings_help(findings, "end the line before with a backslash, and nothing after it; in "
                                "Terraform, chomp() a here-document that is pasted there");
        scripts->reading->partial = true;
    }
    scripts->just_called = NULL;
    scripts_add_step(shell, (Step){STEP_RUN}, arguments);
    scripts_note_skipped(shell, name ? "%s" : "a computed command",
                         name ? text_base_name(name) : NULL);
}

static void on_read(Shell *shell, const Value *path) {
    scripts_add_step(shell, (Step){STEP_READ, .path = is_text(path) ? path->text : NULL},
                     (Arguments){0});
}

static bool is_shipped(const char *path) {
    for (size_t i = 0; call_shipped_path(i); i++) {
        if (text_equal(call_shipped_path(i), path))
            return true;
    }
    return text_equal(path, BOOTSTRAP_PATH);
}

/* Files that a call reads, or that mean nothing to the node. */
static bool needs_no_note(const char *path) {
    for (const char *const *piece =
             STRINGS("/eksctl/", "kubeadm", "/kubeletconfiguration", "/run/cluster-api/");
         *piece; piece++) {
        if (strstr(path, *piece))
            return true;
    }
    return is_shipped(path) || is_drop_in(path) || text_after(path, "/tmp/");
}

static void on_wrote(Shell *shell, const Value *path, const Value *text, bool appends) {
    const char *name = is_text(path) ? path->text : NULL;
    if (scripts_of(shell)->reading->trace)
        scripts_add_step(shell,
                         (Step){STEP_WRITE, .path = name, .text = step_text(shell->arena, text),
                                .appends = appends},
                         (Arguments){0});
    if (!name)
        scripts_note_skipped(shell, "writing a file whose name is computed", NULL);
    else if (!needs_no_note(name))
        scripts_note_skipped(shell, "writing %s", name);
}

/* Elsewhere the image may have the directory, but here it is one for each registry. */
static void on_lacks_directory(Shell *shell, const Value *path) {
    const char *rest = text_after(path->text, "/etc/containerd/certs.d/");
    const char *directory =
        arena_copy(shell->arena, path->text,
                   (size_t)(text_base_name(path->text) - path->text) - (rest != NULL));
    if (!rest || is_unknown(path) || shell_get(shell, TABLE_DIRECTORIES, directory) ||
        shell_get(shell, TABLE_FILES, directory))
        return;
    findings_warn(shell->machine->findings, CODE_SCRIPT_MISTAKE, shell->at,
                  "no script makes the directory '%s', so this fails unless the image has it",
                  directory);
    findings_help(shell->machine->findings, "run 'mkdir -p' first");
}

/* Edits are written for the lines of AL2's own script, of which ours has only a few. */
static void check_wrapper(Shell *shell, const Value *content) {
    Scripts *scripts = scripts_of(shell);
    const char *before = scripts->wrapper ? scripts->wrapper : wrapper_text;
    scripts->wrapper = is_text(content) ? value_text(shell->arena, content) : "";
    if (!text_equal(scripts->wrapper, before) || !*before)
        return;
    findings_warn(scripts->reading->findings, CODE_EDIT_HAS_NO_EFFECT, shell->at,
                  "this touches " BOOTSTRAP_PATH "; that has no effect, since nodeboot's "
                  "bootstrap.sh is a short wrapper that lacks the lines which this looks for");
    findings_help(scripts->reading->findings, "pass an option, or export its variable");
}

static void on_changed(Shell *shell, const char *path) {
    Scripts *scripts = scripts_of(shell);
    const Value *content = is_shipped(path) ? file_content(shell, shell_text(shell, path)) : NULL;
    bool is_copied =
        is_text(content) && (scripts->copied_bytes += content->size) <= MAX_COPIED_BYTES;
    if (text_equal(path, BOOTSTRAP_PATH))
        check_wrapper(shell, is_copied ? content : NULL);
    edits_notice(scripts->edits, path, is_copied ? value_to_doc(shell->arena, content) : NULL,
                 shell->at);
}

static const char *shipped_text(Arena *arena, const char *path) {
    return text_equal(path, BOOTSTRAP_PATH) ? wrapper_text : call_shipped_text(arena, path);
}

static bool on_run(Shell *shell, const char *program, Arguments arguments, bool is_sourced) {
    return calls_run(shell, program, arguments, is_sourced) ||
           kubeadm_run(shell, program, arguments, is_sourced) ||
           eksctl_run(shell, program, arguments, is_sourced) ||
           metadata_run(shell, program, arguments, is_sourced);
}

const Hooks script_hooks = {
    .run = on_run,
    .skipped = on_skipped,
    .read = on_read,
    .wrote = on_wrote,
    .lacks_directory = on_lacks_directory,
    .changed = on_changed,
    .shipped_text = shipped_text,
};
