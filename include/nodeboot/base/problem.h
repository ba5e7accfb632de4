/* Why a node is not where it should be. Codes are public: docs/troubleshooting.md has each. */
#pragma once

typedef enum {
    PROBLEM_CLOUD_UNKNOWN,
    PROBLEM_METADATA_UNAVAILABLE,
    PROBLEM_INPUT_UNREADABLE,
    PROBLEM_USER_DATA_INVALID,
    PROBLEM_SCRIPT_FAILED,
    PROBLEM_SCRIPT_NO_CALL,
    PROBLEM_AWS_NO_CREDENTIALS,
    PROBLEM_AWS_DENIED,
    PROBLEM_AWS_UNAVAILABLE,
    PROBLEM_CLUSTER_UNAVAILABLE,
    PROBLEM_PROGRAM_MISSING,
    PROBLEM_WRITE_FAILED,
    PROBLEM_HOST_FAILED,
    PROBLEM_HOST_INCOMPLETE,
    PROBLEM_SYSTEMD_FAILED,
    PROBLEM_CONTAINERD_DOWN,
    PROBLEM_KUBELET_DOWN,
    PROBLEM_NO_CLIENT_CERTIFICATE,
    PROBLEM_API_UNREACHABLE,
    PROBLEM_API_UNAUTHORIZED,
    PROBLEM_API_FORBIDDEN,
    PROBLEM_NODE_NOT_REGISTERED,
    PROBLEM_NODE_NOT_READY,
    PROBLEM_COUNT,
} ProblemCode;

/* Anyone on the machine can read the evidence, so it holds no secret. */
typedef struct {
    ProblemCode code;
    const char *evidence;
} Problem;

const char *problem_name(ProblemCode code);
const char *problem_remedy(ProblemCode code);
