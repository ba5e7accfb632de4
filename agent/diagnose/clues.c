/* What logs give away. Only a word of a known shape is taken from a line, since anyone on the
 * machine can read the evidence. */

#include "rules.h"

enum { DETAIL_MAX_BYTES = 120 };

#define FLAG_CHARACTERS TEXT_ALNUM "-_"

static const struct {
    Log log;
    ProblemCode code;
    const char *sign;
    const char *meaning;
    /* A word to add: what it follows in the line, what it is made of, and how to lead up to it. */
    struct {
        const char *after, *characters, *lead;
    } details[2];
} clues[] = {
    {LOG_CONTAINERD, PROBLEM_CONTAINERD_CONFIG, "failed to load TOML",
     "containerd cannot load its config, or a file that it imports"},
    {LOG_CONTAINERD, PROBLEM_CONTAINERD_CONFIG, "failed to unmarshal TOML",
     "containerd cannot load its config, or a file that it imports"},
    {LOG_CONTAINERD, PROBLEM_CONTAINERD_CONFIG, "invalid disabled plugin URI",
     "containerd refuses a name in disabled_plugins"},

    {LOG_KUBELET,
     PROBLEM_KUBELET_FLAG,
     "unknown flag: ",
     "kubelet does not know a flag",
     {{"unknown flag: ", FLAG_CHARACTERS, ": "}}},
    {LOG_KUBELET,
     PROBLEM_KUBELET_FLAG,
     "labels specified with --node-labels",
     "kubelet refuses a reserved label",
     {{"--node-labels: [", FLAG_CHARACTERS "./", ": "}}},
    {LOG_KUBELET,
     PROBLEM_KUBELET_FLAG,
     "failed to parse kubelet flag",
     "kubelet refuses the value of a flag",
     {{"for \\\"", FLAG_CHARACTERS, ": "}}},
    {LOG_KUBELET, PROBLEM_KUBELET_FLAG, "failed to validate kubelet flags",
     "kubelet refuses its flags"},
    {LOG_KUBELET,
     PROBLEM_KUBELET_CONFIG,
     "unrecognized feature gate: ",
     "kubelet does not know a feature gate",
     {{"unrecognized feature gate: ", TEXT_ALNUM, ": "}}},
    {LOG_KUBELET, PROBLEM_CGROUPS, "not run on a host using cgroup v1",
     "the machine has cgroup v1, which this kubelet refuses"},
    {LOG_KUBELET, PROBLEM_KUBELET_CONFIG, "failed to load kubelet config file",
     "kubelet cannot load its config file"},
    {LOG_KUBELET, PROBLEM_KUBELET_CONFIG, "failed to merge kubelet configs",
     "kubelet cannot load a drop-in of its config"},
    {LOG_KUBELET, PROBLEM_KUBELET_CONFIG, "failed to validate kubelet configuration",
     "kubelet refuses a value in its config"},
    {LOG_KUBELET, PROBLEM_KUBELET_CONFIG, "invalid kubeconfig", "kubelet refuses its kubeconfig"},
    {LOG_KUBELET, PROBLEM_KUBELET_CONFIG, "unable to load client CA file",
     "kubelet cannot load the cluster's certificate authority"},
    {LOG_KUBELET,
     PROBLEM_KUBELET_PORT,
     "bind: address already in use",
     "another program listens on kubelet's port",
     {{"listen tcp ", TEXT_DIGITS ".:[]", ", "}}},
    {LOG_KUBELET, PROBLEM_PAUSE_PULL,
     "ctr: ", "the pause image cannot be pulled, so kubelet is not started"},
    {LOG_KUBELET, PROBLEM_PAUSE_PULL, "ecr:GetAuthorizationToken failed",
     "ECR gives no token for the pause image, so kubelet is not started"},
    {LOG_KUBELET, PROBLEM_PAUSE_MISSING, "failed to get sandbox image", "pulling it fails"},
    {LOG_KUBELET, PROBLEM_NO_HEARTBEAT, "getting credentials: exec",
     "its log shows that the credential program of its kubeconfig fails"},
    {LOG_KUBELET, PROBLEM_NO_HEARTBEAT,
     "x509: ", "its log shows that it does not trust the server"},
    {LOG_KUBELET, PROBLEM_NO_HEARTBEAT, "err=\"Unauthorized\"",
     "its log shows that its credentials are refused"},
    {LOG_KUBELET, PROBLEM_NO_HEARTBEAT, "connect: connection refused",
     "its log shows refused connections"},

    {LOG_VPC_CNI,
     PROBLEM_CNI_PERMISSION,
     "not authorized to perform: ",
     "the VPC CNI is denied",
     {{"not authorized to perform: ", TEXT_ALNUM ":", " "},
      {"assumed-role/", FLAG_CHARACTERS "+=.@", " for the role "}}},
    {LOG_VPC_CNI,
     PROBLEM_CNI_PERMISSION,
     "UnauthorizedOperation",
     "the VPC CNI is denied a call to EC2",
     {{"operation error EC2: ", TEXT_ALNUM, ": "}}},
    {LOG_VPC_CNI, PROBLEM_CNI_ADDRESSES, "InsufficientFreeAddressesInSubnet",
     "EC2 tells the VPC CNI that the subnet has no free address"},
    {LOG_VPC_CNI, PROBLEM_CNI_ADDRESSES, "InsufficientCidrBlocks",
     "EC2 tells the VPC CNI that the subnet has no free /28 prefix"},
};

const Problem *diagnose_read_line(Arena *arena, Log log, const char *line) {
    if (log == LOG_KUBELET && strstr(line, "invalid Node Allocatable configuration"))
        return read_reservation(arena, line);
    ARRAY_EACH (clue, clues) {
        if (clue->log != log || !strstr(line, clue->sign))
            continue;
        Buffer evidence = {arena};
        buffer_add(&evidence, clue->meaning);
        ARRAY_EACH (detail, clue->details) {
            const char *word = detail->after ? strstr(line, detail->after) : NULL;
            size_t size = word ? strspn(word += strlen(detail->after), detail->characters) : 0;
            if (size && size <= DETAIL_MAX_BYTES)
                buffer_printf(&evidence, "%s%.*s", detail->lead,
                              (int)(size - (word[size - 1] == ':')), word);
        }
        Problem *problem = ARENA_NEW(arena, Problem);
        *problem = (Problem){clue->code, buffer_text(&evidence)};
        return problem;
    }
    return NULL;
}
