#include "nodeboot/base/problem.h"

static const struct {
    const char *name, *remedy;
} problems[PROBLEM_COUNT] = {
    [PROBLEM_CLOUD_UNKNOWN] = {"cloud-unknown", "set 'cloud' in /etc/nodeboot/nodeboot.yaml, or "
                                                "put the node's settings in /etc/nodeboot/node.d/"},
    [PROBLEM_METADATA_UNAVAILABLE] = {"metadata-unavailable",
                                      "check that the network is up, and that the instance's "
                                      "metadata options enable the HTTP endpoint"},
    [PROBLEM_INPUT_UNREADABLE] = {"input-unreadable", "make the file readable, or remove it"},
    [PROBLEM_USER_DATA_INVALID] =
        {"user-data-invalid",
         "correct the user data; 'nodeboot check FILE' shows each finding with its line"},
    [PROBLEM_SCRIPT_FAILED] =
        {"script-failed",
         "see /var/log/cloud-init-output.log, or 'journalctl -u nodeboot-scripts'"},
    [PROBLEM_SCRIPT_NO_CALL] =
        {"script-no-call",
         "call /etc/eks/bootstrap.sh from a script, or add a NodeConfig that names the cluster"},
    [PROBLEM_AWS_NO_CREDENTIALS] = {"aws-no-credentials",
                                    "attach an instance profile with the node's IAM role"},
    [PROBLEM_AWS_DENIED] = {"aws-denied", "allow this action in the node's IAM role"},
    [PROBLEM_AWS_UNAVAILABLE] =
        {"aws-unavailable",
         "give the subnet a route, a proxy or a VPC endpoint to this service, and check the clock"},
    [PROBLEM_CLUSTER_UNAVAILABLE] = {"cluster-unavailable",
                                     "check the cluster's name and region, or give its endpoint, "
                                     "CA and service CIDR in the user data"},
    [PROBLEM_PROGRAM_MISSING] = {"program-missing", "install it in /usr/bin or /usr/local/bin"},
    [PROBLEM_WRITE_FAILED] = {"write-failed", "free some space, or make the path writable"},
    [PROBLEM_HOST_FAILED] = {"host-failed",
                             "see 'journalctl -u nodeboot-host'; kubelet waits until this works"},
    [PROBLEM_HOST_INCOMPLETE] = {"host-incomplete",
                                 "see 'journalctl -u nodeboot-host'; add what is missing to the "
                                 "image, or remove the setting"},
    [PROBLEM_SYSTEMD_FAILED] = {"systemd-failed",
                                "check that the unit is installed and not masked"},
    [PROBLEM_CONTAINERD_DOWN] =
        {"containerd-down",
         "see 'journalctl -u containerd'; 'nodeboot reload' starts it if it was stopped"},
    [PROBLEM_KUBELET_DOWN] =
        {"kubelet-down",
         "see 'journalctl -u kubelet'; 'nodeboot reload' starts it if it was stopped"},
    [PROBLEM_NO_CLIENT_CERTIFICATE] = {"no-client-certificate",
                                       "check that the bootstrap token is valid, and that 'kubectl "
                                       "get csr' shows the request as approved"},
    [PROBLEM_API_UNREACHABLE] =
        {"api-server-unreachable",
         "check the endpoint, the certificate authority, DNS and the security groups"},
    [PROBLEM_API_UNAUTHORIZED] = {"api-server-unauthorized",
                                  "on EKS, give the node's role an access entry of type EC2_LINUX; "
                                  "check the cluster's name and the clock"},
    [PROBLEM_API_FORBIDDEN] =
        {"api-server-forbidden",
         "the node's user has to be system:node: and its name, in the group system:nodes"},
    [PROBLEM_NODE_NOT_REGISTERED] = {"node-not-registered", "see 'journalctl -u kubelet'"},
    [PROBLEM_NODE_NOT_READY] = {"node-not-ready",
                                "if this is about the network plugin, install the cluster's CNI "
                                "add-on; else see 'journalctl -u kubelet'"},
};

const char *problem_name(ProblemCode code) {
    return problems[code].name;
}

const char *problem_remedy(ProblemCode code) {
    return problems[code].remedy;
}
