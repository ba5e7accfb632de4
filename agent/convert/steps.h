/* What the steps of a conversion share. convert.c has their order. */
#pragma once

#include "nodeboot/convert/convert.h"
#include "nodeboot/dialect/migration.h"

/* One conversion. */
typedef struct {
    Arena *arena;
    const Input *input;
    const Facts *facts;
    const Target *target;
    Findings *losses;

    Parts parts;
    const Plan *plan;
    const Facts *other_facts; /* of an instance of another size, in another place */
    const Doc *other_config;  /* kubelet's, as the input makes it there */
    Layer *given;             /* the settings that are to be written */
    Doc *named_fields;  /* a set: the fields of kubelet's config whose loss has been reported */
    Doc *copied_labels; /* from a label's key to its source, as in labels.fromMetadata; or NULL */
    const char *text;   /* the result */
    Input result;
} Job;

/* convert.c */
const Plan *plan_of(Arena *arena, const Input *input, const Facts *facts);
Input input_of_result(const Job *job, const char *text);

/* given.c: what the user set, with no default. */
Layer *given_settings(const Spec *spec, Findings *losses);
/* Whether the value says the same as no value. */
bool given_is_off_anyway(Setting setting, const Doc *value);
/* Reports what a writer has left in `left`. */
void given_report_left(const Job *job, const Layer *left);
/* Notes that the loss of this entry of a setting has been reported, so that it is said once. */
void given_mark_named(const Job *job, Setting setting, const DocEntry *entry);
/* "--name", for an item of SETTING_KUBELET_FLAGS. */
const char *flag_name(Arena *arena, const Doc *flag);

/* instance.c: sets `other_*`, and takes out of `given` whatever another instance would not have.
 * Returns the scripts' steps on an instance of which nothing is known. */
const Trace *instance_separate(Job *job);

/* labels.c: for an input that is refused for items of metadata that are not known. If each of those
 * is a label's value, it plans with examples of them, and replaces `plan` and `facts`. */
void labels_assume_items(Job *job);
/* The labels that are copies of metadata. It changes `facts`, another instance's. */
Doc *labels_find_copies(const Job *job, Facts *facts);
/* Reports and takes out of `copied_labels` those that are no copies in this plan. */
void labels_confirm_copies(const Job *job, const Plan *plan);
/* nodeboot's own settings for the rest, or NULL. */
const char *labels_write_copies(const Job *job);

/* compare.c: adds to `given` the defaults of the input's tool that have to stay, and that the
 * settings in `draft` would change. */
void compare_keep_defaults(const Job *job, const char *draft);
/* kubelet's config, with its own defaults for the room for pods. */
const Doc *with_kubelets_defaults(Arena *arena, const Doc *effective);
/* Reports how the node of `settings` differs from the input's. */
void compare_report(const Job *job, const char *settings);

/* parts.c: `settings` among what is left of the input's other parts. With no `migration`
 * the scripts stay as they are. */
const char *parts_assemble(const Job *job, Migration *migration, const char *settings);
/* The input's parts as they are, or NULL if one of them holds settings. */
const char *parts_copy_scripts(const Job *job);
