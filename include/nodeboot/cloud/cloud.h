/* What nodeboot asks of a cloud. A new cloud fills in a Cloud and gets a row in cloud.c. */
#pragma once

#include "nodeboot/cloud/notice.h"
#include "nodeboot/net/http.h"
#include "nodeboot/net/job.h"
#include "nodeboot/spec/facts.h"

/* What a cloud wants to know again at its next job. Start it as all zeros. */
typedef struct {
    size_t address; /* of its metadata service's, the one that answers */
    bool has_address;
    char token[512]; /* of a session, or the tag of the last answer */
    unsigned rounds;
} CloudSession;

/* A fetch of the user data and the instance's facts, or of a part of them. */
typedef struct {
    Job job;
    const char *endpoint;  /* of the metadata service, if not the usual one */
    const char *root;      /* of the files that describe the machine */
    CloudSession *session; /* may be NULL */

    Arena *results; /* which may outlive the job */
    Facts *facts;
    Bytes user_data; /* empty if there is none */
    /* Or the user data is yet to come, from a program that waits for us, and this file with it. */
    const char *awaited_file;
    uint64_t useless_file_usec; /* when that file last changed, if it is there already; else 0 */
} CloudFetch;

/* One request for interruption notices. Its results are in the job's arena. */
typedef struct {
    Job job;
    const char *endpoint, *instance_name;
    unsigned index;        /* which of the cloud's polls this is */
    CloudSession *session; /* of that poll alone */

    Notices notices;       /* all that are active, of... */
    unsigned notice_kinds; /* ...the kinds that were asked for, as bits */
    uint64_t ask_again_usec;
} NoticePoll;

/* A file whose trimmed text matches a pattern of fnmatch. */
typedef struct {
    const char *path, *pattern;
} CloudSign;
#define SIGNS(...) ((const CloudSign[]){__VA_ARGS__, {NULL}})
#define DMI "/sys/class/dmi/id/"
/* What packaging/libexec/read-seed has copied from a volume or from the hypervisor. */
#define SEED_COPY "/var/lib/nodeboot/seed"

enum { MAX_NOTICE_POLLS = 2 };

/* Only `name`, `signs` and `fetch` are needed. */
typedef struct {
    const char *name, *alias;
    const char *endpoint_variable; /* setting it also says that this is the cloud */
    const CloudSign *signs;        /* of which one is enough */
    const char *instance_id_path;  /* a file that has the ID without the network */
    bool may_swap_id_bytes;        /* that file may have the UUID in the other byte order */
    bool may_have_seed;            /* so the daemon has SEED_COPY made before it fetches */

    /* The user data, and the facts that every boot needs. */
    void (*fetch)(CloudFetch *fetch);
    /* Adds the items to the facts' metadata. */
    void (*fetch_items)(CloudFetch *fetch, const Strings *paths);
    /* The facts' lifecycle alone, for an instance that waits in a warm pool. */
    void (*fetch_lifecycle)(CloudFetch *fetch);
    /* NULL if the cloud gives none. It may take until there is news. */
    void (*ask_for_notices)(NoticePoll *poll);
    unsigned notice_polls; /* that run side by side, each for kinds of its own; 0 for one */
} Cloud;

extern const Cloud cloud_aws, cloud_gce;
/* The request that sets the guest attribute `name`, as "namespace/key". `endpoint` may be NULL. */
HttpRequest gce_guest_attribute_request(Arena *arena, const char *endpoint, const char *name,
                                        const char *value);
/* Any other source, by cloud-init's copy. It has no signs: load/ picks it as the last resort. */
extern const Cloud cloud_by_cloud_init;
bool cloud_init_is_in_boot(const char *root);

/* The cloud that `name` says, or for NULL or "auto", the one that this machine shows signs of.
 * It is NULL for "none", or if there is no sign. False if there is no cloud of that name. */
bool cloud_identify(const char *name, const char *root, const Cloud **ret_cloud);
const char *cloud_names(Arena *arena);
/* Whether the firmware says that this machine is the instance `id`, which may be NULL. */
bool cloud_firmware_has_id(const Cloud *cloud, const char *root, const char *id);
/* The endpoint from the cloud's variable, or else `configured`. */
const char *cloud_endpoint(const Cloud *cloud, const char *configured);

/* From `environment`, or else our own. NULL if it is not set, or empty. */
const char *cloud_getenv(const Doc *environment, const char *name);
/* In any letter case. */
bool cloud_variable_is(const Doc *environment, const char *name, const char *value);

/* For the clouds themselves: a copy, or NULL if the value is no line of text, or no address. */
const char *cloud_fact(Arena *arena, const Doc *reply, const char *path);
const char *cloud_address(Arena *arena, const char *text);
/* The plain values of a platform's metadata, by path, for jinja's ds.meta_data. Secrets stay out.
 */
Doc *cloud_metadata_items(Arena *arena, const Doc *metadata);
