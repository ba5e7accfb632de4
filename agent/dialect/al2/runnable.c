/* cloud-config as a shell script, for a machine that has no cloud-init. */

#include "al2.h"
#include "nodeboot/base/encoding.h"

static void add_commands(Buffer *out, const Doc *commands) {
    DOC_EACH (command, commands) {
        DOC_EACH (word, command->value)
            buffer_printf(out, "%s ", text_shell_quote(out->arena, word->value->text));
        buffer_printf(out, "%s\n", command->value->text);
    }
}

static void add_file(Buffer *out, const Doc *file) {
    Arena *arena = out->arena;
    const Doc *content = doc_get(file, "content"), *mode = doc_get(file, "permissions");
    const char *encoding = doc_string(doc_get(file, "encoding")),
               *owner = doc_string(doc_get(file, "owner"));
    const char *path = text_shell_quote(arena, doc_get(file, "path")->text),
               *text = content ? content->text : "";
    bool is_encoded = encoding && !text_equal(encoding, "text/plain");

    /* The mode is narrowed first, since the content may be a secret. */
    buffer_printf(out,
                  "mkdir -p -- \"$(dirname -- %s)\" && touch -- %s && chmod 600 -- %s || exit\n",
                  path, path, path);
    buffer_printf(out, "printf %%s %s | base64 -di%s %s %s || exit\n",
                  text_shell_quote(arena, is_encoded ? text : base64_encode(arena, bytes_of(text))),
                  encoding && strstr(encoding, "gz") ? " | gzip -d" : "",
                  doc_bool(doc_get(file, "append"), false) ? ">>" : ">", path);
    buffer_printf(out, "chmod -- %s %s || exit\n",
                  doc_is(mode, DOC_INT) ? arena_printf(arena, "%o", (unsigned)mode->integer)
                                        : text_shell_quote(arena, mode ? mode->text : "644"),
                  path);
    if (owner)
        buffer_printf(out, "chown -- %s %s || exit\n", text_shell_quote(arena, owner), path);
}

const char *cloud_config_as_script(Arena *arena, const Doc *config, bool is_early) {
    Buffer out = {arena};
    add_commands(&out, doc_get(config, is_early ? "bootcmd" : "runcmd"));
    DOC_EACH (file, is_early ? doc_get(config, "write_files") : NULL) {
        if (doc_string(doc_get(file->value, "path")))
            add_file(&out, file->value);
    }
    Strings others = cloud_config_other_keys(arena, config);
    if (is_early && others.count)
        buffer_printf(
            &out, "echo %s\n",
            text_shell_quote(
                arena,
                arena_printf(
                    arena, "<4>without cloud-init, these keys of cloud-config are not applied: %s",
                    strings_join(arena, &others, ", "))));
    return out.size ? arena_printf(arena, "#!/bin/sh\n%s", buffer_text(&out)) : NULL;
}
