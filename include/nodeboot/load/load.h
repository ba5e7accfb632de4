/* From the sources to a config. Loading changes nothing on the machine, and knows nothing of the
 * daemon: `run`, `doctor` and `internal leave` all use it. */
#pragma once

#include "nodeboot/host/units.h"
#include "nodeboot/load/config.h"

/* What a caller that loads more than once keeps between its loads. Start it as all zeros. */
typedef struct {
    char versions[PROGRAM_COUNT][32]; /* empty until the program has been asked */
    bool is_current[PROGRAM_COUNT];   /* clear these if the programs may have been upgraded */
    uint64_t asking_since_usec;       /* when calls of the cloud's API began to fail; or 0 */
} LoadCache;

/* What the command line says. Any pointer but `root` may be NULL. */
typedef struct {
    const char *root; /* "" for the machine itself */
    const char *config_path;
    const char *user_data_path; /* in place of the cloud's */
    const Bytes *user_data;     /* what that held, if it can only be read once */
    const Doc *facts;           /* laid over those that are found; known to be valid */
    const char *executable;     /* our own path, for the files that name it */
    bool may_block;             /* the two paths may be pipes. Never in the daemon. */
    bool manages_units;         /* systemd runs here, so scripts are run and not read */
} LoadOptions;

/* By this variable, bin/nodeboot gives its own path to the program that it starts. */
#define ENV_INSTALLED_AS "NODEBOOT_INSTALLED_AS"
/* The path by which the node's files run nodeboot, or NULL. Ask at the start: an upgrade takes the
 * running program's path away. */
const char *load_own_path(Arena *arena);

/* Options for this machine, or for the image below `root`. */
LoadOptions load_options_new(Arena *arena, const char *root);

/* The options, the cache and the network wait have to outlive the load. It copies, or holds, the
 * rest. */
typedef struct {
    const LoadOptions *options;
    LoadCache *cache;
    NetworkWait *network; /* NULL for a command, which does not wait for the network */

    bool scripts_have_ended;       /* as the caller has observed it */
    const Problem *script_failure; /* or NULL */
    const Inputs *call;            /* a script's call that is in no config yet, or NULL */
    bool call_was_refused;         /* then it only counts if nothing else names a cluster */
    bool asks_api_for_name;
    bool is_hypothetical;  /* what would nodeboot write, if it managed a node that it observes? */
    bool is_reload;        /* somebody has asked for it, so rejected inputs get another try */
    const char *lifecycle; /* the latest that the caller has seen, or NULL */

    const Config *current; /* that the node runs on, or NULL */
    bool reuses_answers; /* takes the current config's answers from APIs, and asks for none again */
    bool
        was_served_before; /* the cloud has given user data, or a good node, earlier in this boot */

    Callback *fetched; /* the user data and the facts have arrived. May be NULL. */
} LoadRequest;

/* With a problem, the config is only as far as the load has got. It may have a plan with errors. */
typedef void LoadDone(void *owner, Config *config, const Problem *problem);

/* Calls `done` later, unless `arena` is freed first. That arena holds the config. */
void config_load(Loop *loop, Arena *arena, const LoadRequest *request, LoadDone *done, void *owner);

/* Why the plan gives no node, once there is nothing left to ask for; or NULL. */
const Problem *judge_plan(const Config *config, const Problem *script_failure);

/* Plans again from the last inputs that worked: the current config's, or else the state record's if
 * `failed` shows that this is its instance. With neither config, the record is trusted. NULL if
 * there are no such inputs, or they name no cluster. Its plan need not be complete. */
Config *config_from_record(Arena *arena, const LoadRequest *request, const Config *failed);

/* Sets the `previous` of a config that is about to replace `current`, which may be NULL, to the
 * last inputs that are known to work; or to NULL if there are none, or none other than its own. */
void config_keep_good_inputs(Config *config, const Config *current, bool current_works,
                             bool may_roll_back);
/* Plans again from the inputs before the current config's, because of `failure`. Its record rejects
 * the current inputs, and names the setting at fault. NULL if the older ones give no files now. */
Config *config_rolled_back(Arena *arena, const LoadRequest *request, const Problem *failure);
/* Whether its inputs are those that `record` rejects. That may be NULL. */
bool config_was_rejected(const Config *config, const Record *record);

/* For a load that has failed on a node with no config: one that only has the machine's facts, the
 * daemon's own settings and the proxy, so that the failure can be reported. */
Config *config_for_reporting(Arena *arena, const LoadRequest *request, const Config *failed);

/* For a load that has failed, on a machine where another program may own the join all the same.
 * NULL if nothing shows that. */
Config *config_for_observing(Arena *arena, const LoadRequest *request, const Config *failed);

/* Whether nodeboot-seed.service has to run before a load. */
bool load_needs_seed(const LoadOptions *options);

/* Goes on asking, with a back-off, for the facts that the plan has had to guess after a failure
 * that may pass. At an answer it adds that to the config's record, and calls `answered`. A load
 * that reuses the config's answers then applies it. Freeing `arena` ends all this. */
void config_keep_asking(Loop *loop, Arena *arena, Config *config, Callback *answered, void *owner);

/* Whether this machine has a way to meet the need. */
bool config_can_meet(const Config *config, Need need);
