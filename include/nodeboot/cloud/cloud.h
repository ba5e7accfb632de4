/* What nodeboot asks of a cloud. A new cloud fills in a Cloud and gets a row in cloud.c. */
#pragma once

#include "nodeboot/base/problem.h"
#include "nodeboot/cloud/notice.h"
#include "nodeboot/net/http.h"
#include "nodeboot/spec/facts.h"

/* What a cloud wants to know again at its next job. Start it as all zeros. */
typedef struct {
    size_t address; /* of its metadata service's, the one that answers */
    bool has_address;
    char token[512]; /* of a session, or the tag of the last answer */
    unsigned rounds;
} CloudSession;

/* One question to a cloud. It retries what may pass within seconds; longer waits are its owner's.
 */
typedef struct CloudJob CloudJob;
struct CloudJob {
    Loop *loop;
    Arena *arena;           /* for the work. Freeing it cancels the job: do that once it is done. */
    Arena *results;         /* for what the job writes below */
    const char *endpoint;   /* of the metadata service, if not the usual one */
    const Doc *environment; /* variables from the user data, which come before our own */
    const char *trusted;    /* certificate authorities besides the system's, as PEM */
    /* Called once. `problem` is NULL on success, and lives in the job's arena. */
    void (*done)(void *owner, const Problem *problem);
    void *owner;

    const char *cluster, *region; /* for look_up and sign_token */
    bool is_elsewhere; /* the machine is not known to be in this cloud: leave its addresses alone */

    uint64_t trying_since_usec; /* by the monotonic clock, over earlier jobs too; 0 for now */
    const char *root;           /* for fetch */
    Facts *facts;
    Bytes user_data; /* empty if there is none */
    const char *token;
    uint64_t token_expiry_usec;
    const char *role; /* that signed, if it was the instance's */

    CloudSession *session; /* may be NULL, except for notices */
    Notices notices;       /* all that stand, of... */
    unsigned notice_kinds; /* ...the kinds that were asked for, as bits */
    uint64_t ask_again_usec;
};

/* A file whose trimmed text matches a pattern of fnmatch. */
typedef struct {
    const char *path, *pattern;
} CloudSign;
#define SIGNS(...) ((const CloudSign[]){__VA_ARGS__, {NULL}})
#define DMI "/sys/class/dmi/id/"

/* Only `name`, `signs` and `fetch` are needed. */
typedef struct {
    const char *name, *alias;
    const char *endpoint_variable; /* setting it also says that this is the cloud */
    const CloudSign *signs;        /* of which one is enough */
    const char *instance_id_path;  /* a file that has the ID without the network */

    /* The user data, and the facts that every boot needs. */
    void (*fetch)(CloudJob *job);
    void (*look_up)(CloudJob *job, Need need);
    /* Adds the items to the facts' metadata. */
    void (*look_up_metadata)(CloudJob *job, const Strings *paths);
    /* A bearer token for the cluster's API server. */
    void (*sign_token)(CloudJob *job);
    /* NULL if the cloud gives none. It may take until there is news. */
    void (*ask_for_notices)(CloudJob *job);
} Cloud;

extern const Cloud cloud_aws;

/* The cloud that `name` says, or for NULL or "auto", the one that this machine shows signs of.
 * It is NULL for "none", or if there is no sign. False if there is no cloud of that name. */
bool cloud_identify(const char *name, const char *root, const Cloud **ret_cloud);
const char *cloud_names(Arena *arena);
/* NULL if the machine does not tell. */
const char *cloud_local_instance_id(const Cloud *cloud, Arena *arena, const char *root);
/* The endpoint from the cloud's variable, or else `configured`. */
const char *cloud_endpoint(const Cloud *cloud, const char *configured);

/* NULL if it is not set, or empty. */
const char *cloud_getenv(const Doc *environment, const char *name);
/* In any letter case. */
bool cloud_variable_is(const Doc *environment, const char *name, const char *value);
/* Gives the request the job's proxy and, unless it names its own, certificate authorities. */
void cloud_route(const CloudJob *job, HttpRequest *request);

/* For FAULT_BLOCKED: the address, and what its kind points to. */
const char *cloud_describe_blockage(Arena *arena, const HttpReply *reply);
/* Whether the job has no proxy although the machine's logins get one. */
bool cloud_misses_proxy(const CloudJob *job, const char *root);
#define CLOUD_MISSED_PROXY "/etc/environment names a proxy that the node's settings lack"

/* For the clouds themselves: a copy for the results, or NULL if it is no line of text, or no
 * address. */
const char *cloud_fact(const CloudJob *job, const Doc *reply, const char *path);
const char *cloud_address(const CloudJob *job, const char *text);
/* Nothing may use the job after either. */
void cloud_succeed(CloudJob *job);
void cloud_fail(CloudJob *job, ProblemCode code, const char *format, ...) PRINTF_LIKE(3);
