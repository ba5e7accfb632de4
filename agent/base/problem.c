#include "nodeboot/base/problem.h"

#include "nodeboot/base/redact.h"

static const char *const link_names[LINK_COUNT] = {
    [LINK_METADATA] = "metadata",
    [LINK_USER_DATA] = "user-data",
    [LINK_SCRIPTS] = "scripts",
    [LINK_HOST] = "host",
    [LINK_CONTAINERD] = "containerd",
    [LINK_PAUSE_IMAGE] = "pause-image",
    [LINK_KUBELET] = "kubelet",
    [LINK_DNS] = "dns",
    [LINK_TCP] = "tcp",
    [LINK_TLS] = "tls",
    [LINK_CLOCK] = "clock",
    [LINK_AUTHENTICATION] = "authentication",
    [LINK_AUTHORIZATION] = "authorization",
    [LINK_NODE_NAME] = "node-name",
    [LINK_REGISTRATION] = "registration",
    [LINK_CNI] = "cni",
    [LINK_USABILITY] = "usability",
};

#define SEE_KUBELET "nodeboot does not know this cause; see 'journalctl -u kubelet'"
#define SET_THE_CLOCK "let the node reach its time servers"

static const ProblemKind kinds[PROBLEM_COUNT] = {
    [PROBLEM_CLOUD_UNKNOWN] = {LINK_METADATA, "cloud-unknown", NULL,
                               "set 'cloud' in /etc/nodeboot/nodeboot.yaml, or put the node's "
                               "settings in /etc/nodeboot/node.d/"},
    [PROBLEM_METADATA_UNAVAILABLE] = {LINK_METADATA, "metadata-unavailable", NULL,
                                      "check that the network is up, and that the instance's "
                                      "metadata options enable the HTTP endpoint"},
    [PROBLEM_INPUT_UNREADABLE] = {LINK_USER_DATA, "input-unreadable", NULL,
                                  "make the file readable, or remove it"},
    [PROBLEM_USER_DATA_INVALID] =
        {LINK_USER_DATA, "user-data-invalid", NULL,
         "correct the user data; 'nodeboot check FILE' shows each finding with its line"},
    [PROBLEM_RELOAD_ROLLED_BACK] =
        {LINK_USER_DATA, "reload-rolled-back", NULL,
         "the node runs on its last good settings; correct this one or replace the node, or remove "
         "the cause and run 'nodeboot reload'"},
    [PROBLEM_ROLLBACK_FAILED] =
        {LINK_USER_DATA, "rollback-failed", NULL,
         "nodeboot keeps trying; remove the cause, or correct the input and run 'nodeboot reload'"},
    [PROBLEM_AWS_DENIED] = {LINK_USER_DATA, "aws-denied", NULL,
                            "allow this action in the node's IAM role"},
    [PROBLEM_AWS_UNAVAILABLE] =
        {LINK_USER_DATA, "aws-unavailable", NULL,
         "give the subnet a route, a proxy or a VPC endpoint to this service, and check the clock"},
    [PROBLEM_CLUSTER_UNAVAILABLE] = {LINK_USER_DATA, "cluster-unavailable", NULL,
                                     "check the cluster's name and region, or give its endpoint, "
                                     "CA and service CIDR in the user data"},
    [PROBLEM_SCRIPT_FAILED] =
        {LINK_SCRIPTS, "script-failed", NULL,
         "see /var/log/cloud-init-output.log, or 'journalctl -u nodeboot-scripts'"},
    [PROBLEM_SCRIPT_NO_CALL] =
        {LINK_SCRIPTS, "script-no-call", NULL,
         "call /etc/eks/bootstrap.sh from a script, or add a NodeConfig that names the cluster"},
    [PROBLEM_SCRIPT_SLOW] = {LINK_SCRIPTS, "script-slow", NULL,
                             "'systemctl status cloud-final nodeboot-scripts' shows what runs; "
                             "bake slow work into the image"},
    [PROBLEM_JOIN_NOT_STARTED] = {LINK_SCRIPTS, "join-not-started", NULL,
                                  "check that the user data runs kubeadm join, nodeadm or "
                                  "bootstrap.sh; or set 'mode: manage'"},
    [PROBLEM_JOIN_FAILED] = {LINK_SCRIPTS, "join-failed", NULL,
                             "see that program's output, in its unit's journal or "
                             "/var/log/cloud-init-output.log; then run it again"},

    [PROBLEM_PROGRAM_MISSING] = {LINK_HOST, "program-missing", NULL,
                                 "install it in /usr/bin or /usr/local/bin"},
    [PROBLEM_WRITE_FAILED] = {LINK_HOST, "write-failed", NULL,
                              "free some space, or make the path writable"},
    [PROBLEM_HOST_FAILED] = {LINK_HOST, "host-failed", NULL,
                             "see 'journalctl -u nodeboot-host'; kubelet waits until this works"},
    [PROBLEM_HOST_INCOMPLETE] = {LINK_HOST, "host-incomplete", NULL,
                                 "see 'journalctl -u nodeboot-host'; add what is missing to the "
                                 "image, or remove the setting"},
    [PROBLEM_MOUNT_MISSING] =
        {LINK_HOST, "host-incomplete", "mount-missing",
         "see 'journalctl -u UNIT'. A stopped instance gets blank disks: use localStorage in the "
         "user data, which sets them up on every boot, or disable the unit"},
    [PROBLEM_SYSTEMD_FAILED] = {LINK_HOST, "systemd-failed", NULL,
                                "check that the unit is installed and not masked"},
    [PROBLEM_SWITCH_FAILED] = {LINK_HOST, "switch-failed", NULL,
                               "see 'journalctl -u nodeboot-switch@*'; a change of mode needs /etc "
                               "and /usr to be writable"},
    [PROBLEM_METRICS_UNAVAILABLE] =
        {LINK_HOST, "metrics-unavailable", NULL,
         "choose another address or port in metrics.listen; 'ss -ltnp' shows who has this one"},
    [PROBLEM_JOINED_ELSEWHERE] =
        {LINK_HOST, "already-joined", "other-cluster",
         "run 'kubeadm reset' before the join; bake images from a machine that has never joined"},
    [PROBLEM_JOIN_LEFTOVERS] = {LINK_HOST, "already-joined", "leftovers",
                                "run 'kubeadm reset' before the join, and before each retry"},
    [PROBLEM_FORWARDING_OFF] =
        {LINK_HOST, "ip-forwarding-off", NULL,
         "set it to 1 in /etc/sysctl.d, and run 'sysctl --system' before the join"},
    [PROBLEM_FILE_CONTESTED] = {LINK_HOST, "file-contested", NULL,
                                "stop what rewrites it and run 'nodeboot reload'; or set the file "
                                "to EnsureExists under reconcile.files"},
    [PROBLEM_DISK_FULL] = {LINK_HOST, "disk-full", NULL,
                           "free some space, or give the node a larger volume"},
    [PROBLEM_SWAP_ON] =
        {LINK_HOST, "kubelet-down", "swap-on",
         "run 'swapoff -a' and remove the swap from the image, or set failSwapOn to false"},
    [PROBLEM_KERNEL_SETTINGS] = {LINK_HOST, "kubelet-down", "kernel-settings",
                                 "nodeboot sets it again, unless it only observes; remove what "
                                 "else sets it from /etc/sysctl.d or the user data, or "
                                 "set protectKernelDefaults to false"},
    [PROBLEM_CGROUPS] = {LINK_HOST, "kubelet-down", "cgroups",
                         "boot with systemd.unified_cgroup_hierarchy=1 and no cgroup_disable=; for "
                         "cgroup v1, set failCgroupV1 to false"},

    [PROBLEM_CONTAINERD_STOPPED] = {LINK_CONTAINERD, "containerd-down", "stopped",
                                    "run 'systemctl start containerd'"},
    [PROBLEM_CONTAINERD_CONFIG] =
        {LINK_CONTAINERD, "containerd-down", "bad-config",
         "fix the script or tool that edits the file; 'containerd config dump' checks it"},
    [PROBLEM_CONTAINERD_STUCK] = {LINK_CONTAINERD, "containerd-down", "stuck",
                                  "see 'systemctl list-jobs' and 'journalctl -u containerd'"},
    [PROBLEM_CONTAINERD_NO_CRI] = {LINK_CONTAINERD, "containerd-down", "no-cri",
                                   "take cri out of disabled_plugins; if it is not there, 'ctr "
                                   "plugins ls -d' says why it did not load"},
    [PROBLEM_CONTAINERD_UNKNOWN] =
        {LINK_CONTAINERD, "containerd-down", "unknown",
         "nodeboot does not know this cause; see 'journalctl -u containerd'"},
    [PROBLEM_CGROUP_DRIVER] =
        {LINK_CONTAINERD, "cgroup-driver-mismatch", NULL,
         "use cgroupDriver systemd for kubelet, and SystemdCgroup = true for containerd"},
    [PROBLEM_PAUSE_MISSING] = {LINK_PAUSE_IMAGE, "pause-image-missing", NULL,
                               "run 'ctr -n k8s.io images import /etc/eks/pause.tar'; copy "
                               "/var/lib/containerd to a new volume before mounting it there"},
    [PROBLEM_PAUSE_PULL] = {LINK_PAUSE_IMAGE, "kubelet-down", "pause-image-pull",
                            "let the node reach ECR and S3, and give its role pull rights; or bake "
                            "the pause image in"},

    [PROBLEM_KUBELET_STOPPED] = {LINK_KUBELET, "kubelet-down", "stopped",
                                 "run 'systemctl start kubelet'"},
    [PROBLEM_KUBELET_FLAG] =
        {LINK_KUBELET, "kubelet-down", "bad-flag",
         "remove it; 'systemctl cat kubelet' shows the drop-ins that add arguments"},
    [PROBLEM_KUBELET_CONFIG] = {LINK_KUBELET, "kubelet-down", "bad-config",
                                "'journalctl -u kubelet' names the file and the field; fix the "
                                "script or tool that edits it"},
    [PROBLEM_KUBELET_RESERVATION] =
        {LINK_KUBELET, "kubelet-down", "reservation-too-large",
         "lower kubeReserved, systemReserved or evictionHard, or use a larger instance type"},
    [PROBLEM_KUBELET_PORT] =
        {LINK_KUBELET, "kubelet-down", "port-in-use",
         "'ss -ltnp' shows who has it, most often a second kubelet; stop that"},
    [PROBLEM_KUBELET_STUCK] =
        {LINK_KUBELET, "kubelet-down", "stuck",
         "'systemctl list-jobs' and 'systemctl status kubelet' show what it waits for"},
    [PROBLEM_KUBELET_CRASH_LOOP] =
        {LINK_KUBELET, "kubelet-down", "crash-loop",
         "see 'journalctl -u kubelet', and 'journalctl -k' for the OOM killer"},
    [PROBLEM_KUBELET_UNKNOWN] = {LINK_KUBELET, "kubelet-down", "unknown", SEE_KUBELET},
    [PROBLEM_KUBELET_STARVED] =
        {LINK_KUBELET, "kubelet-unresponsive", "memory-pressure",
         "raise kubeReserved's memory, evict earlier, and give pods memory limits"},
    [PROBLEM_KUBELET_HUNG] = {LINK_KUBELET, "kubelet-unresponsive", "unknown",
                              "nodeboot restarts it, unless it only observes; see 'journalctl -u "
                              "kubelet' for what came before"},

    [PROBLEM_DNS_RESOLVER] = {LINK_DNS, "api-server-unreachable", "resolver-down",
                              "check the name servers in /etc/resolv.conf, the DHCP options, and "
                              "that the network allows port 53"},
    [PROBLEM_DNS_NAME] = {LINK_DNS, "api-server-unreachable", "name-not-found",
                          "check that the endpoint is this cluster's; a private one needs the "
                          "VPC's DNS attributes on, and its zone associated"},
    [PROBLEM_PROXY_CREDENTIALS] = {LINK_TCP, "api-server-unreachable", "proxy-credentials",
                                   "correct the user and password in the proxy's URL"},
    [PROBLEM_PROXY_FAILED] =
        {LINK_TCP, "api-server-unreachable", "proxy-failed",
         "check the proxy's address and rules, or add the endpoint to NO_PROXY"},
    [PROBLEM_PROXY_UNUSED] =
        {LINK_TCP, "api-server-unreachable", "proxy-not-used",
         "services do not read /etc/environment; give HTTPS_PROXY in the user data's settings"},
    [PROBLEM_API_REFUSED] = {LINK_TCP, "api-server-unreachable", "connection-refused",
                             "check the endpoint's port, and that the API server runs"},
    [PROBLEM_API_BLOCKED] = {LINK_TCP, "api-server-unreachable", "blocked",
                             "let the nodes reach this address and port; on EKS, turn on the "
                             "private endpoint and open the cluster's security group to them"},
    [PROBLEM_TLS_AUTHORITY] = {LINK_TLS, "api-server-unreachable", "wrong-ca",
                               "give this cluster's certificate authority; keep a proxy that "
                               "inspects TLS away from the endpoint"},
    [PROBLEM_TLS_NAME] = {LINK_TLS, "api-server-unreachable", "wrong-host-name",
                          "use an endpoint that the API server's certificate names"},
    [PROBLEM_API_UNKNOWN] =
        {LINK_TLS, "api-server-unreachable", "unknown",
         "nodeboot does not know this cause; check the endpoint, and the API server's own health"},
    [PROBLEM_NO_CLUSTER_INFO] = {LINK_TLS, "discovery-failed", "no-cluster-info",
                                 "check that kubeadm made this cluster; if it forbids anonymous "
                                 "requests, use --discovery-file"},
    [PROBLEM_WRONG_CA_HASH] =
        {LINK_TLS, "discovery-failed", "wrong-ca-hash",
         "take the endpoint and the hash from 'kubeadm token create --print-join-command'"},
    [PROBLEM_CLOCK_CERTIFICATE] = {LINK_CLOCK, "api-server-unreachable", "clock",
                                   "if this time is wrong, " SET_THE_CLOCK
                                   "; else renew the API server's certificate"},
    [PROBLEM_CLOCK_TOKEN] = {LINK_CLOCK, "api-server-unauthorized", "clock",
                             SET_THE_CLOCK ": a token carries the time of its signing"},

    [PROBLEM_AWS_NO_CREDENTIALS] = {LINK_AUTHENTICATION, "aws-no-credentials", NULL,
                                    "attach an instance profile with the node's IAM role"},
    [PROBLEM_CREDENTIALS_UNUSABLE] = {LINK_AUTHENTICATION, "credentials-unusable", NULL,
                                      "nodeboot cannot ask whether this Node is Ready; see "
                                      "'kubectl get node' and 'journalctl -u kubelet'"},
    [PROBLEM_TOKEN_EXPIRED] =
        {LINK_AUTHENTICATION, "discovery-failed", "token-expired",
         "make a new token with 'kubeadm token create'; Cluster API's last 15 minutes"},
    [PROBLEM_WRONG_TOKEN_SECRET] =
        {LINK_AUTHENTICATION, "discovery-failed", "wrong-token-secret",
         "correct the 16 characters after the token's dot; 'kubeadm token list' shows them"},
    [PROBLEM_TOKEN_REFUSED] = {LINK_AUTHENTICATION, "no-client-certificate", "token-refused",
                               "it has expired, or is another cluster's; issue a new one, as "
                               "'kubeadm token create' does"},
    [PROBLEM_CERTIFICATE_PENDING] = {LINK_AUTHENTICATION, "no-client-certificate", "not-issued",
                                     "approve the request that 'kubectl get csr' shows; if there "
                                     "is none, bind the token's group to system:node-bootstrapper"},
    [PROBLEM_CERTIFICATE_REFUSED] = {LINK_AUTHENTICATION, "api-server-unauthorized",
                                     "certificate-refused",
                                     "it has expired, or is another cluster's; remove "
                                     "/var/lib/kubelet/pki and restart kubelet"},
    [PROBLEM_ROLE_UNMAPPED] =
        {LINK_AUTHENTICATION, "api-server-unauthorized", "role-not-mapped",
         "give this role an access entry of type EC2_LINUX, and check the cluster's name"},
    [PROBLEM_TOKEN_FORBIDDEN] =
        {LINK_AUTHORIZATION, "discovery-failed", "token-forbidden",
         "use a token of the group system:bootstrappers:kubeadm:default-node-token, in a cluster "
         "that kubeadm made"},
    [PROBLEM_NOT_A_NODE] =
        {LINK_AUTHORIZATION, "api-server-forbidden", "not-a-node",
         "make the role's access entry of type EC2_LINUX, not STANDARD; in aws-auth, map it to "
         "system:node:{{EC2PrivateDNSName}} and system:nodes"},
    [PROBLEM_FORBIDDEN_UNKNOWN] =
        {LINK_AUTHORIZATION, "api-server-forbidden", "unknown",
         "nodeboot does not know this cause; check that the API server has the Node authorizer"},
    [PROBLEM_WRONG_NODE_NAME] =
        {LINK_NODE_NAME, "api-server-forbidden", "wrong-node-name",
         "remove the host name override, or map the role to the name that the node uses"},
    [PROBLEM_NODE_NAME_TAKEN] =
        {LINK_NODE_NAME, "node-name-taken", NULL,
         "give this machine a name of its own, or delete that Node with 'kubectl delete node'"},
    [PROBLEM_NODE_DELETED] =
        {LINK_REGISTRATION, "node-not-registered", "deleted",
         "terminate the instance; or to register it again, run 'systemctl restart kubelet'"},
    [PROBLEM_NODE_NOT_REGISTERED] = {LINK_REGISTRATION, "node-not-registered", "unknown",
                                     SEE_KUBELET},
    [PROBLEM_NO_HEARTBEAT] = {LINK_REGISTRATION, "node-not-ready", "no-heartbeat",
                              "the path works for nodeboot, so check kubelet's own kubeconfig and "
                              "proxy; see 'journalctl -u kubelet'"},

    [PROBLEM_IMAGE_PULL] = {LINK_CNI, "node-not-ready", "image-pull",
                            "for the network, add routes or the endpoints for ECR's API, its "
                            "registry and S3; for policy, give the node's role pull rights"},
    [PROBLEM_CNI_PERMISSION] =
        {LINK_CNI, "node-not-ready", "cni-permission",
         "allow this action in the CNI's role; IPv6 has a policy of its own"},
    [PROBLEM_CNI_ADDRESSES] = {LINK_CNI, "node-not-ready", "cni-no-addresses",
                               "add subnets; with prefix delegation, reserve /28 blocks"},
    [PROBLEM_CNI_MISSING] =
        {LINK_CNI, "node-not-ready", "cni-missing",
         "install the cluster's CNI add-on, and check that it tolerates this node's taints"},
    [PROBLEM_CNI_FAILING] = {LINK_CNI, "node-not-ready", "cni-failing",
                             "see 'kubectl describe' and 'kubectl logs' for this pod"},
    [PROBLEM_NOT_READY_UNKNOWN] = {LINK_CNI, "node-not-ready", "unknown", SEE_KUBELET},
    [PROBLEM_UNINITIALIZED] = {LINK_USABILITY, "node-uninitialized", NULL,
                               "run the cloud controller manager, and check the node's provider "
                               "ID; without one, set --cloud-provider to ''"},
    [PROBLEM_SERVING_CERTIFICATE] = {LINK_USABILITY, "serving-certificate-pending", NULL,
                                     "approve the request that 'kubectl get csr' shows, or run an "
                                     "approver; or set serverTLSBootstrap to false"},
};

Problem *problem_new(Arena *arena, ProblemCode code, const char *format, ...) {
    Problem *problem = ARENA_NEW(arena, Problem);
    va_list args;
    va_start(args, format);
    *problem = (Problem){code, redact_vformat(arena, false, format, args),
                         redact_vformat(arena, true, format, args)};
    va_end(args);
    return problem;
}

Problem *problem_copy(Arena *arena, const Problem *problem) {
    if (!problem)
        return NULL;
    Problem *copy = ARENA_NEW(arena, Problem);
    *copy = (Problem){problem->code, arena_strdup(arena, problem->evidence),
                      arena_strdup(arena, problem_public_evidence(problem))};
    return copy;
}

Problem *problem_quoting(Arena *arena, const Problem *problem, const char *lead, const char *line) {
    Problem *copy = ARENA_NEW(arena, Problem);
    *copy = (Problem){problem->code,
                      line ? arena_printf(arena, "%s; %s: %s", problem->evidence, lead, line)
                           : problem->evidence,
                      problem_public_evidence(problem)};
    return copy;
}

const char *problem_public_evidence(const Problem *problem) {
    return problem->public_evidence ? problem->public_evidence : problem->evidence;
}

bool problem_allows_ready(ProblemCode code) {
    return code == PROBLEM_DISK_FULL || code == PROBLEM_CGROUP_DRIVER ||
           code == PROBLEM_PAUSE_MISSING || code == PROBLEM_KUBELET_CRASH_LOOP ||
           kinds[code].link == LINK_USABILITY;
}

const ProblemKind *problem_kind(ProblemCode code) {
    return &kinds[code];
}

const char *problem_label(Arena *arena, ProblemCode code) {
    const ProblemKind *kind = &kinds[code];
    return kind->cause ? arena_printf(arena, "%s/%s", kind->code, kind->cause) : kind->code;
}

const char *link_name(Link link) {
    return link_names[link];
}
