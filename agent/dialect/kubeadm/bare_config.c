/* A JoinConfiguration that is the user data itself. It is read, or run, as the cloud-config that
 * writes it to a file and joins with that. */

#include "kubeadm.h"

#define PATH "/run/nodeboot/join-configuration.yaml"

void join_configuration_read(Reading *reading, const Source *source) {
    Arena *arena = reading->arena;
    Origin origin = {source, 1};
    reading->names_kubeadm = true;
    if (!reading->runs_scripts) {
        Doc *words = doc_new(arena, DOC_LIST, origin);
        for (const char *const *word = STRINGS("join", "--config", PATH); *word; word++)
            doc_append(words, doc_new_string(arena, *word, origin));
        join_read(&(Join){.reading = reading,
                          .arena = arena,
                          .findings = reading->findings,
                          .layer = reading_add_layer(reading, NULL, origin),
                          .files = {arena, NULL, "/"},
                          .given_config = source},
                  words);
        return;
    }
    VECTOR_PUSH(arena, &reading->scripts,
                arena_printf(arena,
                             "#!/bin/sh -e\n(umask 077 && printf %%s %s >" PATH ")\n"
                             "exec kubeadm join --config " PATH "\n",
                             text_shell_quote(arena, source->text.data)));
    reading->has_scripts = reading->has_own_scripts = true;
}
