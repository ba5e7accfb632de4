/* A node that joins as kubeadm would have it join. `kubeadm upgrade node`, `kubeadm reset` and the
 * image's own kubelet.service all depend on these paths. */
#pragma once

#include "nodeboot/spec/spec.h"

#define PATH_KUBEADM_BOOTSTRAP_KUBECONFIG "/etc/kubernetes/bootstrap-kubelet.conf"
#define PATH_KUBEADM_KUBECONFIG "/etc/kubernetes/kubelet.conf" /* which kubelet writes */
#define PATH_KUBEADM_CONFIG "/var/lib/kubelet/config.yaml"
#define PATH_KUBEADM_INSTANCE_CONFIG "/var/lib/kubelet/instance-config.yaml"
#define PATH_KUBEADM_FLAGS "/var/lib/kubelet/kubeadm-flags.env"

#define KUBEADM_CRI_SOCKET "unix:///var/run/containerd/containerd.sock"

/* From this kubelet on, the runtime's socket is in a file. Before, it is a flag and an annotation.
 */
enum { KUBEADM_INSTANCE_CONFIG_MINOR = 34 };

/* The keys of SETTING_KUBEADM_JOIN:
 *
 *   endpoint, token, caCertHashes,   discovery by token
 *   unsafeSkipCAVerification
 *   discoveryFile                    discovery by file: its path or URL
 *   server, certificateAuthority,    what that file says, if it is no URL
 *   fileHasCredentials
 *   caCertPath, criSocket            always set
 *   hostnameOverride                 the flag's value, if there is to be such a flag
 *   ignorePreflightErrors, skipPhases, patches, timeouts
 *   extraArgs                        {path, content} of the file with KUBELET_EXTRA_ARGS */

/* The string at a key, or "". */
const char *kubeadm_setting(const Spec *spec, const char *key);
uint64_t kubeadm_timeout_usec(const Spec *spec, const char *name, unsigned default_seconds);
/* Whether the join is told to go on after this preflight check of kubeadm's has failed. */
bool kubeadm_ignores(const Spec *spec, const char *check);
/* Whether a flag or label comes from KUBELET_EXTRA_ARGS, which the join does not write. */
bool kubeadm_is_extra_argument(const Spec *spec, const Doc *value);
/* NULL if the CA matches one of the join's hashes, or there are none. Else the CA's own hashes. */
const char *kubeadm_pin_mismatch(Arena *arena, const Spec *spec, Bytes pem);
