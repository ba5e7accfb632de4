/* The pure middle in one call: inputs and facts in; findings, a spec and files out. It reads no
 * clock, file or socket, so check, render and run cannot disagree. */
#pragma once

#include "nodeboot/dialect/agent.h"
#include "nodeboot/dialect/write.h"
#include "nodeboot/render/render.h"

typedef enum {
    INPUT_AGENT_SETTINGS,
    INPUT_IMAGE,
    INPUT_USER_DATA,
    INPUT_CALL, /* a script's call of bootstrap.sh, as JSON */
    INPUT_DROP_IN,
    INPUT_NODEADM_INIT, /* a source that a script gave to `nodeadm init`; may be empty */
    INPUT_DELIVERED, /* a file that the user data names and does not hold; its name is its path */
    INPUT_KUBEADM_CALL, /* as JSON; never stored */
    INPUT_KIND_COUNT,
} InputKind;

/* Stands for user data that is not in one piece yet: it is in a manifest, or Karpenter or EKS will
 * add to it. documents/ makes these. */
typedef struct Assembler Assembler;
struct Assembler {
    /* The parts that the instance would get. */
    Parts (*assemble)(const Assembler *assembler, Findings *findings, const Facts *facts);
    /* Reports what of the user's the finished spec has lost. */
    void (*review)(const Assembler *assembler, const Spec *spec);
    /* The same launch with another fragment, for another system. NULL if there is no fragment. */
    const Assembler *(*with_fragment)(const Assembler *assembler, Arena *arena,
                                      const Source *fragment, System system);
};

typedef struct {
    InputKind kind; /* later kinds are laid over earlier ones */
    const char *name;
    Bytes data;
    const Assembler *assembler; /* never on a node; with one, a manifest has no `data` */
} Input;

typedef VECTOR(Input) Inputs;

Parts input_open(Findings *findings, const Input *input, const Facts *facts);
/* Whether a script handed it over, so that it is nowhere to be read again. */
bool input_is_call(const Input *input);
/* Empty user data does not count. */
bool inputs_have_user_data(const Inputs *inputs);

/* Why kubelet may not start yet. */
typedef enum {
    HOLD_NONE,
    HOLD_FOR_SCRIPTS,
    HOLD_FOR_CALL, /* only a script can still name the cluster, so there is no spec */
    HOLD_FOR_FILE,
    HOLD_IN_WARM_POOL,
    HOLD_OBSERVING, /* starting kubelet is another program's job, so there is no spec */
    HOLD_COUNT,
} Hold;

typedef enum {
    NODE_IS_MANAGED,
    NODE_JOINS_AS_KUBEADM, /* the compatibility wrapper joins; the daemon then only observes */
    NODE_IS_OBSERVED,
} NodeMode;

typedef struct {
    NodeMode kind;
    const char *setting; /* "auto", "manage" or "observe" */
    const char *reason;
    bool is_kubeadms;    /* the node is expected to join by `kubeadm join` */
    const Dialect *tool; /* the user data's primary dialect, or NULL */
} Mode;

/* "manage" or "observe", as the status calls it. */
const char *mode_name(const Mode *mode);
/* Whether the image has to be switched for this mode, and to what. */
bool mode_needs_switch(const Mode *mode, ImageState image, ImageState *ret_wanted);

typedef struct {
    Findings findings; /* by source and line */
    Needs needs;       /* fetch these, and plan again */
    Spec spec;
    bool is_complete; /* there are no errors, and no essential fact is missing */
    FileSet files;    /* if it is complete */

    bool has_foreign_commands; /* PowerShell's */
    Trace trace;               /* with SCRIPTS_ARE_TRACED */

    /* Where scripts are run. */
    Strings scripts; /* for a machine without cloud-init */
    bool has_scripts;
    bool has_own_scripts; /* these are run even if there is cloud-init */

    Mode mode;
    Hold hold;
    const char *awaited_file; /* add it as an input once it is there, and plan again */
    SecretStub stub;          /* from which nodeboot can make that file, if cloud-init does not */
} Plan;

/* False for a node that is observed, and while a call or a file is awaited, without which the
 * cluster is not known. */
bool plan_has_files(const Plan *plan);
/* Whether it lists any image; and whether containerd is to pull while kubelet waits for scripts. */
bool plan_preloads(const Plan *plan);
bool plan_pulls_beside_scripts(const Plan *plan);

typedef enum {
    SCRIPTS_ARE_READ,
    SCRIPTS_ARE_TRACED,
    SCRIPTS_WILL_RUN,
    SCRIPTS_HAVE_RUN
} ScriptState;

/* A plan with nothing in it, for a refusal. */
Plan *plan_new(Arena *parent, const Facts *facts, Purpose purpose);
/* The plan borrows the facts. Past the budget (base/budget.h) it has that one error and no spec. */
Plan *plan_make(Arena *arena, const Inputs *inputs, const Facts *facts, Purpose purpose,
                ScriptState scripts);
/* Frees a plan before its arena does. Accepts NULL. */
void plan_free(const Plan *plan);

/* The secrets of a node, to be taken out of other programs' output: the spec's marked values, and
 * what looks like one in the inputs. `spec` may be NULL. False past the budget. */
MUST_CHECK bool plan_learn_secrets(Arena *arena, const Spec *spec, const Inputs *inputs,
                                   Strings *secrets);

/* Whether they name a cluster as they stand, with no script run. */
bool plan_names_a_cluster(const Inputs *inputs);

/* The settings that are needed before there is user data. False if they have an error, which
 * plan_make will report. Those that could be read are set even then. */
bool plan_agent_settings(Arena *arena, const Inputs *inputs, AgentSettings *ret_settings);

/* By source and line. */
void findings_sort(Findings *findings);
/* A list of {severity, code, source, part, line, column, message, help}, with no source lines. */
Doc *findings_to_doc(Arena *arena, const Findings *findings);
