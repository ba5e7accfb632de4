/* One reading of every source, and what came of it.
 *
 * A config is shared. Whoever keeps a pointer to it, or into it, takes a reference, so a reload
 * never frees what a running request still uses. */
#pragma once

#include "nodeboot/cloud/aws.h"
#include "nodeboot/kube/api.h"
#include "nodeboot/load/machine.h"
#include "nodeboot/load/record.h"

typedef struct {
    Arena *arena;
    unsigned *references;
    const char *root;
    Machine machine;
    bool asks_cloud;      /* false in no cloud, or if both the user data and the facts are given */
    Record record;        /* the inputs, and the facts from the cloud */
    Facts facts;          /* all of them */
    unsigned needs_tried; /* the bits of Need that an API has been asked for */
    unsigned needs_open;  /* those of them that failed in a way that may pass */
    bool lacks_user_data; /* it could not be read or used */
    const char *awaited_user_data; /* as in Facts */
    uint64_t awaited_changed_usec; /* of that file, if it was there and of no use */
    bool scripts_are_to_run;       /* the plan was made before they ended */
    bool skips_cloud_init;         /* kubelet need not wait for its network stage */
    const Plan *plan;
    size_t planning_steps; /* of all its plans so far */
} Config;

/* `arena` holds the first reference. */
Config *config_new(Arena *arena, const char *root);
/* Keeps the config until `arena` is freed. */
void config_hold(Arena *arena, const Config *config);
/* Moves the reference in `*slot` to `config`. Either may be NULL. True if they differ. */
bool config_replace(const Config **slot, const Config *config);
/* For a config that failed, and whose plan nobody points into. */
void config_drop_plan(Config *config);

/* For redact_evidence. NULL if they are too many to list, and then nothing may be quoted. */
const Strings *config_secrets(const Config *config, Arena *arena);

/* These hold the config in the arena, and use the proxy and the trust of the node's settings. */
Route config_route(const Config *config, Arena *arena);
AwsClient *config_aws_client(const Config *config, const Job *job);
KubeAccess config_kube_access(const Config *config, Arena *arena);
