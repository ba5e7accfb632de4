/* /etc/eks/bootstrap.sh: its arguments, its variables and the files that they lead to. */

#include <stdlib.h>
#include <unistd.h>

#include "internal.h"
#include "nodeboot/base/limits.h"
#include "nodeboot/dialect/call.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"

/* A file that cannot be read is left out. The daemon reports it if it matters. */
static void add_file(Doc *files, const char *path) {
    Arena *arena = files->arena;
    Bytes content;
    Error ignored;
    if (path && disk_read_stream(arena, path, LIMIT_INPUT_BYTES / 4, &content, &ignored) >= 0 &&
        !text_equal(content.data, call_shipped_text(arena, path)))
        doc_set_string(files, path, content.data);
}

ExitStatus internal_bootstrap(const Invocation *invocation) {
    Arena *arena = invocation->arena;
    const Strings *arguments = &invocation->files;
    Doc *call = doc_new_map(arena);
    doc_set_strings(call, "arguments", arguments);

    for (char **entry = environ; *entry; entry++) {
        const char *name, *value = text_cut(arena, *entry, '=', &name);
        if (value && call_uses_variable(name))
            doc_set_string(doc_ensure(call, "environment", DOC_MAP), name, value);
    }
    const char *containerd_file = getenv("CONTAINERD_CONFIG_FILE");
    for (size_t i = 1; i < arguments->count; i++)
        containerd_file = text_equal(arguments->items[i - 1], "--containerd-config-file")
                              ? arguments->items[i]
                              : containerd_file;
    Doc *files = doc_ensure(call, "files", DOC_MAP);
    add_file(files, containerd_file);
    add_file(files, CALL_ARGUMENTS_DROP_IN);
    for (size_t i = 0; call_shipped_path(i); i++)
        add_file(files, call_shipped_path(i));

    Input input = {INPUT_CALL, "/etc/eks/bootstrap.sh",
                   bytes_of(json_write(arena, call, JSON_ONE_LINE))};
    if (!json_parse(arena, input.data))
        return fail_usage(NULL, "an argument or a file of this call of bootstrap.sh is not UTF-8");
    return internal_hand_over(invocation, &(Inputs){&input, 1, 1});
}
