/* The kubeadm dialect. The input's first line says what the rest is: a JoinConfiguration, the words
 * of a command, a discovery file, or else a patch with that name. */

#include "nodeboot/base/encoding.h"
#include "support.h"

#define JOIN "kubeadm join a.example:6443 --token abcdef.0123456789abcdef "
#define UNSAFE "--discovery-token-unsafe-skip-ca-verification "

void fuzz(Arena *arena, Bytes input) {
    const char *kind, *rest = text_cut(arena, input.data, '\n', &kind);
    rest = rest ? rest : "";
    const char *const commands[][2] = {
        {"config", "kubeadm join --config /etc/given/config"},
        {"discovery", "kubeadm join --discovery-file /etc/given/discovery"},
        {"words", arena_printf(arena, "kubeadm %s", rest)},
    };
    const char *command = JOIN UNSAFE "--patches /etc/given";
    ARRAY_EACH (each, commands) {
        if (text_equal((*each)[0], kind))
            command = (*each)[1];
    }
    fuzz_plan(arena,
              bytes_of(arena_printf(
                  arena, "#!/bin/sh\nmkdir /etc/given\necho %s | base64 -d >/etc/given/%s\n%s\n",
                  base64_encode(arena, bytes_of(rest)), text_shell_quote(arena, kind), command)));
}
