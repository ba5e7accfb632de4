/* The keys of cloud-config that can lead to a call: write_files, bootcmd and runcmd. */

#include "al2.h"
#include "nodeboot/base/encoding.h"
#include "nodeboot/base/limits.h"

static Doc *file_content(Shell *shell, const Doc *file) {
    const Doc *content = doc_get(file, "content");
    const char *encoding = doc_string(doc_get(file, "encoding"));
    Bytes bytes = bytes_of(content ? content->text : "");
    Origin origin = content ? content->origin : file->origin;
    size_t budget_bytes = LIMIT_EXPANDED_BYTES;

    /* Plain gzip arrives as YAML's !!binary, which is base64 too. */
    bool decoded = !encoding || text_equal(encoding, "text/plain") ||
                   base64_decode(shell->arena, bytes, &bytes);
    if (decoded && userdata_is_gzip(bytes) && !shell->machine->gave_up)
        decoded = userdata_gunzip(shell->machine->findings, origin, bytes, &budget_bytes, &bytes);
    if (!shell_spend(shell, origin, 1, LIMIT_EXPANDED_BYTES - budget_bytes) || !decoded ||
        doc_get(file, "source") || memchr(bytes.data, '\0', bytes.size))
        return shell_unknown(shell, origin, "the content of a file that is not text");
    return doc_new_bytes(shell->arena, bytes, origin);
}

void cloud_config_write_files(Shell *shell, const Doc *config) {
    DOC_EACH (entry, doc_get(config, "write_files")) {
        const Doc *path = doc_get(entry->value, "path");
        if (doc_string(path))
            shell_write_file(shell, path, file_content(shell, entry->value),
                             doc_bool(doc_get(entry->value, "append"), false));
        else
            findings_warn(shell->machine->findings, entry->origin,
                          "this item of write_files has no path");
    }
}

/* cloud-init makes one script of the items, so they share their variables. */
void cloud_config_run(Shell *shell, const Doc *config, const char *key) {
    DOC_EACH (entry, doc_get(config, key)) {
        if (shell->flow != FLOW_ON)
            return;
        if (entry->value->kind == DOC_STRING) {
            shell_follow_text(shell, entry->value, key);
            continue;
        }
        VECTOR(Doc *) words = {0};
        DOC_EACH (word, entry->value)
            VECTOR_PUSH(shell->arena, &words,
                        doc_new_string(shell->arena, word->value->text, word->origin));
        Command *command = ARENA_NEW(shell->arena, Command);
        command->origin = entry->origin;
        shell->command = command;
        shell_run(shell, (Arguments){words.items, words.count});
    }
}

Strings cloud_config_other_keys(Arena *arena, const Doc *config) {
    Strings keys = {0};
    DOC_EACH (entry, config) {
        if (doc_is_set(entry->value) &&
            !text_in(entry->key, STRINGS("write_files", "bootcmd", "runcmd")))
            VECTOR_PUSH(arena, &keys, entry->key);
    }
    return keys;
}
