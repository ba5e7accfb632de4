/* The keys of cloud-config that can lead to a call: write_files, bootcmd and runcmd. */

#include <stdlib.h>

#include "al2.h"
#include "nodeboot/base/budget.h"
#include "nodeboot/base/encoding.h"
#include "nodeboot/base/limits.h"

static const Value *decoded_content(Shell *shell, const Doc *file) {
    const Doc *content = doc_get(file, "content");
    const char *encoding = doc_string(doc_get(file, "encoding"));
    Bytes bytes = bytes_of(content ? content->text : "");
    Origin origin = content ? content->origin : file->origin;
    size_t budget_bytes = LIMIT_EXPANDED_BYTES;

    /* Plain gzip arrives as YAML's !!binary, which is base64 too. */
    bool decoded = !encoding || text_equal(encoding, "text/plain") ||
                   base64_decode(shell->arena, bytes, &bytes);
    if (decoded && userdata_is_gzip(bytes))
        decoded = userdata_gunzip(shell->machine->findings, origin, bytes, &budget_bytes, &bytes);
    if (!decoded || doc_get(file, "source") || memchr(bytes.data, '\0', bytes.size))
        return value_unknown(shell->arena, origin, "the content of a file that is not text", NULL);
    return value_of(shell->arena, bytes_text(shell->arena, bytes), origin);
}

static bool is_executable(const Doc *mode) {
    int64_t bits = doc_is(mode, DOC_INT) ? mode->integer : 0;
    if (doc_string(mode))
        bits = strtol(mode->text + (text_after(mode->text, "0o") ? 2 : 0), NULL, 8);
    return bits & 0111;
}

static void begin_item(Shell *shell, const DocEntry *entry) {
    scripts_of(shell)->item = shell->at = entry->origin;
    shell->machine->at = (Origin){0};
    budget_at(entry->origin);
}

void cloud_config_write_files(Shell *shell, const Doc *config) {
    DOC_EACH (entry, doc_get(config, "write_files")) {
        const Doc *given = doc_get(entry->value, "path");
        begin_item(shell, entry);
        if (!doc_string(given)) {
            findings_warn(shell->machine->findings, CODE_MISSING_VALUE, entry->origin,
                          "this item of write_files has no path");
            continue;
        }
        shell->at = given->origin;
        const Value *path = file_path(shell, shell_text(shell, given->text));
        file_write(shell, path, decoded_content(shell, entry->value),
                   doc_bool(doc_get(entry->value, "append"), false));
        shell_put(shell, TABLE_EXECUTABLE, path->text,
                  is_executable(doc_get(entry->value, "permissions")) ? &value_yes : NULL);
    }
}

/* cloud-init makes one script of the items, so they share their variables. */
void cloud_config_run(Shell *shell, const Doc *config, const char *key) {
    DOC_EACH (entry, doc_get(config, key)) {
        if (!shell->state.is_reached)
            return;
        begin_item(shell, entry);
        if (entry->value->kind == DOC_STRING) {
            shell->machine->script =
                source_embed(shell->arena, entry->value->origin, key, entry->value->text);
            shell_follow_source(shell, shell->machine->script);
            continue;
        }
        Values words = {0};
        DOC_EACH (word, entry->value)
            VECTOR_PUSH(shell->arena, &words,
                        value_of(shell->arena, word->value->text, word->origin));
        if (words.count) {
            shell_run(shell, (Arguments){words.items, words.count});
            shell_check_status(shell);
        }
    }
}

Strings cloud_config_other_keys(Arena *arena, const Doc *config) {
    Strings keys = {0};
    DOC_EACH (entry, config) {
        if (doc_is_set(entry->value) && !TEXT_IN(entry->key, "write_files", "bootcmd", "runcmd"))
            VECTOR_PUSH(arena, &keys, entry->key);
    }
    return keys;
}
