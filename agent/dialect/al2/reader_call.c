/* The script reader's call. That reader does not follow edits, so it passes no edited file on. */

#include "al2.h"
#include "edits.h"

void bootstrap_call_read(Scripts *scripts, Shell *shell, Arguments arguments, Layer *layer) {
    Arena *arena = shell->arena;
    Doc *words = doc_new(arena, DOC_LIST, layer->origin), *environment = doc_new_map(arena),
        *files = doc_copy(arena, scripts->machine.files);
    for (size_t i = 1; i < arguments.count; i++)
        doc_append(words, arguments.items[i]);
    DOC_EACH (variable, shell->exported) {
        if (shell_getenv(shell, variable->key))
            doc_set(environment, variable->key, shell_getenv(shell, variable->key));
    }
    for (size_t i = 0; call_shipped_path(i); i++)
        doc_take(files, call_shipped_path(i));

    Edits *edits = edits_new(scripts->reading, false);
    bootstrap_call(edits, &(BootstrapCall){words, environment, files, shell->directory}, layer);
    edits_finish(edits, NULL);
}
