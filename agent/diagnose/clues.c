/* What logs give away. Only a word of a known shape is taken from a line, since anyone on the
 * machine can read the evidence. */

#include "nodeboot/diagnose/diagnose.h"

enum { DETAIL_MAX_BYTES = 120 };

#define FLAG_CHARACTERS TEXT_ALNUM "-_"

static const struct {
    Log log;
    const char *sign;
    ProblemCode code;
    const char *meaning;
    /* A word to add: what it follows in the line, what it is made of, and how to lead up to it. */
    struct {
        const char *after, *characters, *lead;
    } details[2];
} clues[] = {
    {LOG_CONTAINERD, "failed to load TOML", PROBLEM_CONTAINERD_CONFIG,
     "containerd cannot load its config, or a file that it imports"},
    {LOG_CONTAINERD, "failed to unmarshal TOML", PROBLEM_CONTAINERD_CONFIG,
     "containerd cannot load its config, or a file that it imports"},
    {LOG_CONTAINERD, "invalid disabled plugin URI", PROBLEM_CONTAINERD_CONFIG,
     "containerd refuses a name in disabled_plugins"},

    {LOG_KUBELET,
     "unknown flag: ",
     PROBLEM_KUBELET_FLAG,
     "kubelet does not know a flag",
     {{"unknown flag: ", FLAG_CHARACTERS, ": "}}},
    {LOG_KUBELET,
     "labels specified with --node-labels",
     PROBLEM_KUBELET_FLAG,
     "kubelet refuses a reserved label",
     {{"--node-labels: [", FLAG_CHARACTERS "./", ": "}}},
    {LOG_KUBELET,
     "failed to parse kubelet flag",
     PROBLEM_KUBELET_FLAG,
     "kubelet refuses the value of a flag",
     {{"for \\\"", FLAG_CHARACTERS, ": "}}},
    {LOG_KUBELET, "failed to validate kubelet flags", PROBLEM_KUBELET_FLAG,
     "kubelet refuses its flags"},
    {LOG_KUBELET,
     "unrecognized feature gate: ",
     PROBLEM_KUBELET_CONFIG,
     "kubelet does not know a feature gate",
     {{"unrecognized feature gate: ", TEXT_ALNUM, ": "}}},
    {LOG_KUBELET, "failed to load kubelet config file", PROBLEM_KUBELET_CONFIG,
     "kubelet cannot load its config file"},
    {LOG_KUBELET, "failed to merge kubelet configs", PROBLEM_KUBELET_CONFIG,
     "kubelet cannot load a drop-in of its config"},
    {LOG_KUBELET, "failed to validate kubelet configuration", PROBLEM_KUBELET_CONFIG,
     "kubelet refuses a value in its config"},
    {LOG_KUBELET, "invalid kubeconfig", PROBLEM_KUBELET_CONFIG, "kubelet refuses its kubeconfig"},
    {LOG_KUBELET, "unable to load client CA file", PROBLEM_KUBELET_CONFIG,
     "kubelet cannot load the cluster's certificate authority"},
    {LOG_KUBELET, "invalid Node Allocatable configuration", PROBLEM_KUBELET_RESERVATION,
     "kubelet is to reserve more than the machine has"},
    {LOG_KUBELET,
     "bind: address already in use",
     PROBLEM_KUBELET_PORT,
     "another program listens on kubelet's port",
     {{"listen tcp ", TEXT_DIGITS ".:[]", ", "}}},
    {LOG_KUBELET, "ctr: ", PROBLEM_PAUSE_PULL,
     "the pause image cannot be pulled, so kubelet is not started"},
    {LOG_KUBELET, "ecr:GetAuthorizationToken failed", PROBLEM_PAUSE_PULL,
     "ECR gives no token for the pause image, so kubelet is not started"},
    {LOG_KUBELET, "failed to get sandbox image", PROBLEM_PAUSE_MISSING, "pulling it fails"},
    {LOG_KUBELET, "getting credentials: exec", PROBLEM_NO_HEARTBEAT,
     "its log shows that the credential program of its kubeconfig fails"},
    {LOG_KUBELET, "x509: ", PROBLEM_NO_HEARTBEAT,
     "its log shows that it does not trust the server"},
    {LOG_KUBELET, "err=\"Unauthorized\"", PROBLEM_NO_HEARTBEAT,
     "its log shows that its credentials are refused"},
    {LOG_KUBELET, "connect: connection refused", PROBLEM_NO_HEARTBEAT,
     "its log shows refused connections"},

    {LOG_VPC_CNI,
     "not authorized to perform: ",
     PROBLEM_CNI_PERMISSION,
     "the VPC CNI is denied",
     {{"not authorized to perform: ", TEXT_ALNUM ":", " "},
      {"assumed-role/", FLAG_CHARACTERS "+=.@", " for the role "}}},
    {LOG_VPC_CNI,
     "UnauthorizedOperation",
     PROBLEM_CNI_PERMISSION,
     "the VPC CNI is denied a call to EC2",
     {{"operation error EC2: ", TEXT_ALNUM, ": "}}},
    {LOG_VPC_CNI, "InsufficientFreeAddressesInSubnet", PROBLEM_CNI_ADDRESSES,
     "EC2 tells the VPC CNI that the subnet has no free address"},
    {LOG_VPC_CNI, "InsufficientCidrBlocks", PROBLEM_CNI_ADDRESSES,
     "EC2 tells the VPC CNI that the subnet has no free /28 prefix"},
};

const Problem *diagnose_read_line(Arena *arena, Log log, const char *line) {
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
