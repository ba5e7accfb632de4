/* Signs of who owns the join on this machine. */
#pragma once

#include "nodeboot/spec/facts.h"

/* The image's state, unless that is "on". */
#define PATH_SWITCHED_TO "/etc/nodeboot/switched-to"
/* The latest call of `kubeadm join` that has not set kubelet up. It holds the token. */
#define PATH_KUBEADM_CALL "/run/nodeboot/kubeadm-call"
/* What 'mode' is set to, once the daemon knows that it does not manage kubelet. */
#define PATH_MODE_SETTING "/run/nodeboot/mode"

/* Sets all but `is_asked` and `lacks_user_data`. */
void owners_read_facts(Arena *arena, ModeFacts *facts);
ImageState image_state(void);
/* As nodeboot-switch calls it. */
const char *image_state_name(ImageState state);

/* The path of the real kubeadm, in $PATH or a usual directory; or NULL. */
const char *kubeadm_find(Arena *arena);
/* The same, but never a script. It opens no file, so whoever watches for that can call it. */
const char *kubeadm_find_binary(Arena *arena);

/* A process's command line. Empty once it has ended. */
Strings process_arguments(Arena *arena, unsigned pid);
/* A process of root's that runs `kubeadm ... join`; or 0. */
unsigned kubeadm_find_join(void);
