/* Why a node is not where it should be. Codes and causes are public: docs/troubleshooting.md has
 * each. */
#pragma once

#include "nodeboot/base/arena.h"

/* The chain from the metadata service to a node that can be used. Code compares these, so their
 * order matters. */
typedef enum {
    LINK_METADATA,
    LINK_USER_DATA,
    LINK_SCRIPTS,
    LINK_HOST,
    LINK_CONTAINERD,
    LINK_PAUSE_IMAGE,
    LINK_KUBELET,
    LINK_DNS,
    LINK_TCP,
    LINK_TLS,
    LINK_CLOCK,
    LINK_AUTHENTICATION,
    LINK_AUTHORIZATION,
    LINK_NODE_NAME,
    LINK_REGISTRATION,
    LINK_CNI,
    LINK_USABILITY,
    LINK_COUNT,
} Link;

typedef enum {
    PROBLEM_CLOUD_UNKNOWN,
    PROBLEM_METADATA_UNAVAILABLE,
    PROBLEM_INPUT_UNREADABLE,
    PROBLEM_USER_DATA_INVALID,
    PROBLEM_RELOAD_ROLLED_BACK,
    PROBLEM_ROLLBACK_FAILED,
    PROBLEM_AWS_DENIED,
    PROBLEM_AWS_UNAVAILABLE,
    PROBLEM_CLUSTER_UNAVAILABLE,
    PROBLEM_SCRIPT_FAILED,
    PROBLEM_SCRIPT_NO_CALL,
    PROBLEM_SCRIPT_SLOW,
    PROBLEM_JOIN_NOT_STARTED,
    PROBLEM_JOIN_FAILED,
    PROBLEM_PROGRAM_MISSING,
    PROBLEM_WRITE_FAILED,
    PROBLEM_HOST_FAILED,
    PROBLEM_HOST_INCOMPLETE,
    PROBLEM_MOUNT_MISSING,
    PROBLEM_SYSTEMD_FAILED,
    PROBLEM_SWITCH_FAILED,
    PROBLEM_METRICS_UNAVAILABLE,
    PROBLEM_FILE_CONTESTED,
    PROBLEM_JOINED_ELSEWHERE,
    PROBLEM_JOIN_LEFTOVERS,
    PROBLEM_FORWARDING_OFF,
    PROBLEM_DISK_FULL,
    PROBLEM_SWAP_ON,
    PROBLEM_KERNEL_SETTINGS,
    PROBLEM_CGROUPS,
    PROBLEM_CONTAINERD_STOPPED,
    PROBLEM_CONTAINERD_CONFIG,
    PROBLEM_CONTAINERD_STUCK,
    PROBLEM_CONTAINERD_NO_CRI,
    PROBLEM_CONTAINERD_UNKNOWN,
    PROBLEM_CGROUP_DRIVER,
    PROBLEM_PAUSE_MISSING,
    PROBLEM_PAUSE_PULL,
    PROBLEM_KUBELET_STOPPED,
    PROBLEM_KUBELET_FLAG,
    PROBLEM_KUBELET_CONFIG,
    PROBLEM_KUBELET_RESERVATION,
    PROBLEM_KUBELET_PORT,
    PROBLEM_KUBELET_STUCK,
    PROBLEM_KUBELET_CRASH_LOOP,
    PROBLEM_KUBELET_UNKNOWN,
    PROBLEM_KUBELET_STARVED,
    PROBLEM_KUBELET_HUNG,
    PROBLEM_DNS_RESOLVER,
    PROBLEM_DNS_NAME,
    PROBLEM_PROXY_CREDENTIALS,
    PROBLEM_PROXY_FAILED,
    PROBLEM_PROXY_UNUSED,
    PROBLEM_API_REFUSED,
    PROBLEM_API_BLOCKED,
    PROBLEM_TLS_AUTHORITY,
    PROBLEM_TLS_NAME,
    PROBLEM_API_UNKNOWN,
    PROBLEM_NO_CLUSTER_INFO,
    PROBLEM_WRONG_CA_HASH,
    PROBLEM_CLOCK_CERTIFICATE,
    PROBLEM_CLOCK_TOKEN,
    PROBLEM_AWS_NO_CREDENTIALS,
    PROBLEM_CREDENTIALS_UNUSABLE,
    PROBLEM_TOKEN_EXPIRED,
    PROBLEM_WRONG_TOKEN_SECRET,
    PROBLEM_TOKEN_REFUSED,
    PROBLEM_CERTIFICATE_PENDING,
    PROBLEM_CERTIFICATE_REFUSED,
    PROBLEM_ROLE_UNMAPPED,
    PROBLEM_TOKEN_FORBIDDEN,
    PROBLEM_NOT_A_NODE,
    PROBLEM_FORBIDDEN_UNKNOWN,
    PROBLEM_WRONG_NODE_NAME,
    PROBLEM_NODE_NAME_TAKEN,
    PROBLEM_NODE_DELETED,
    PROBLEM_NODE_NOT_REGISTERED,
    PROBLEM_NO_HEARTBEAT,
    PROBLEM_IMAGE_PULL,
    PROBLEM_CNI_PERMISSION,
    PROBLEM_CNI_ADDRESSES,
    PROBLEM_CNI_MISSING,
    PROBLEM_CNI_FAILING,
    PROBLEM_NOT_READY_UNKNOWN,
    PROBLEM_UNINITIALIZED,
    PROBLEM_SERVING_CERTIFICATE,
    PROBLEM_COUNT,
} ProblemCode;

typedef struct {
    Link link;
    const char *code;  /* what is wrong */
    const char *cause; /* why, where a code has several; else NULL */
    const char *remedy;
} ProblemKind;

/* The evidence reaches the console, the socket and reports, so it holds no secret. */
typedef struct {
    ProblemCode code;
    const char *evidence;
    const char *public_evidence; /* without quotations, for other users; NULL if the same */
} Problem;

/* As in a finding, the user's text goes in as '%s'. */
Problem *problem_new(Arena *arena, ProblemCode code, const char *format, ...) PRINTF_LIKE(3);
/* Accepts NULL. */
Problem *problem_copy(Arena *arena, const Problem *problem);
/* A copy whose evidence goes on with `lead` and `line`, another program's output that is redacted
 * already. Other users do not get that part. `line` may be NULL. */
Problem *problem_quoting(Arena *arena, const Problem *problem, const char *lead, const char *line);
/* Its evidence for other users than root. */
const char *problem_public_evidence(const Problem *problem);
/* For a problem that the probes find: whether the Node can be Ready all the same. */
bool problem_allows_ready(ProblemCode code);
const ProblemKind *problem_kind(ProblemCode code);
/* "code", or "code/cause". */
const char *problem_label(Arena *arena, ProblemCode code);
const char *link_name(Link link);
