/* What is left of cloud-config once its call of bootstrap.sh has become settings. */

#include "al2.h"
#include "nodeboot/dialect/write.h"
#include "nodeboot/doc/yaml.h"

/* Returns the paths of those that it removes. */
static Strings remove_files(Findings *findings, Doc *files) {
    Strings removed = {0};
    DOC_EACH (file, files) {
        const char *path = doc_text_at(file->value, "path");
        bool is_caller = strstr(doc_text_at(file->value, "content"), BOOTSTRAP_PATH);
        if (!is_caller && !is_only_for_al2(path))
            continue;
        if (!strstr(path, "/eksctl/"))
            findings_warn(findings, file->origin, "the file %s is not carried over%s", path,
                          is_caller ? ", beyond its call of bootstrap.sh" : "");
        VECTOR_PUSH(findings->arena, &removed, path);
        doc_remove(files, file);
    }
    return removed;
}

/* True if it removes any. */
static bool remove_commands(Findings *findings, Doc *commands, const Strings *files) {
    Arena *arena = findings->arena;
    bool has_removed = false;
    DOC_EACH (command, commands) {
        Strings words = doc_strings(arena, command->value);
        const char *text =
            doc_string(command->value) ? command->value->text : strings_join(arena, &words, " ");
        bool is_gone = false;
        VECTOR_EACH (path, files)
            is_gone |= **path && strstr(text, *path);
        if (!is_gone && !is_only_for_al2(text))
            continue;
        Remainder rest = is_gone || !doc_string(command->value)
                             ? (Remainder){.had_call = true}
                             : script_without_call(findings, source_embed(arena, command->origin,
                                                                          "a command", text));
        has_removed |= rest.had_call;
        if (rest.before || rest.after)
            command->value =
                doc_new_string(arena,
                               arena_printf(arena, "%s%s", rest.before ? rest.before : "",
                                            rest.after ? rest.after : ""),
                               command->origin);
        else
            doc_remove(commands, command);
    }
    return has_removed;
}

Remainder cloud_config_without_call(Findings *findings, const Source *config) {
    Arena *arena = findings->arena;
    Doc *doc = is_only_for_al2(config->text.data) ? yaml_read(&(Findings){arena}, config) : NULL;
    if (!doc_is(doc, DOC_MAP))
        return (Remainder){config->text.data};

    Strings files = remove_files(findings, doc_get(doc, "write_files"));
    bool had_call = remove_commands(findings, doc_get(doc, "bootcmd"), &files);
    had_call |= remove_commands(findings, doc_get(doc, "runcmd"), &files);
    DOC_EACH (entry, doc) {
        if (!doc_is_set(entry->value) || (entry->value->kind == DOC_LIST && !entry->value->count))
            doc_remove(doc, entry);
    }
    return (Remainder){doc->count ? arena_printf(arena, "#cloud-config\n%s", yaml_write(arena, doc))
                                  : NULL,
                       .had_call = had_call};
}
