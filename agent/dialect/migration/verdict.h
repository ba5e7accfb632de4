/* The verdicts on what scripts do.
 *
 * The reader's trace has a step for each program that a script runs and each file that it uses. A
 * step becomes a setting (settings.c), or is judged by the closed lists of files (paths.c) and of
 * programs (programs.c). migration.c adds the verdicts up by command. script.c and cloud_config.c
 * then cut the text, and report each loss once they know whether its command stays. */
#pragma once

#include "nodeboot/dialect/migration.h"

#define CONTAINERD_DROP_INS "/etc/systemd/system/containerd.service.d/"

/* From the least grave to the gravest. */
typedef enum {
    /* The command stays, if anything needs it. */
    FATE_IDLE,    /* it changes nothing but a log */
    FATE_VARIES,  /* the same, but it may answer differently; a loss if it stays */
    FATE_SCRATCH, /* it only changes temporary files */
    FATE_SAME,    /* it is known to do the same on the target */
    FATE_UNSURE,  /* it is not known to; a loss */

    /* The command is left out. */
    FATE_SETTING, /* the settings stand for it */
    FATE_ABSENT,  /* it reads what the target lacks; a loss if anything needs its output */
    FATE_LOST,    /* a loss */
    FATE_WAITS,   /* it needs a running node; a loss, which takes a loop around it along */
} Fate;

typedef struct {
    Fate fate;
    const char *what; /* such as "the file /etc/motd" */
    const char *why;  /* if it can be a loss */
} Verdict;

/* All that one command does, in every run of it. */
typedef struct {
    bool is_left_out, is_unsure, has_work, has_setting, has_call, waits;
    bool is_found;            /* its command has been found in the text */
    VECTOR(Verdict) verdicts; /* those that may have to be reported */
} Outcome;

struct Migration {
    Arena *arena;
    Layer *given;
    const Target *target;
    const Trace *trace;

    Doc *files; /* path -> text, as the scripts leave it; null if it is not known */
    Doc *taken; /* path -> "" if settings stand for all of it, or else why a part of it is lost */
    Doc *systemd_files; /* a set of paths: drop-ins, and the files of variables that they name */

    bool is_after_call; /* of the step being judged */
    Doc *places;        /* where a command stands -> its index in `outcomes` */
    VECTOR(Outcome) outcomes;
    VECTOR(Fate) fates; /* of each step */
};

/* Where a command stands in the user's file, and what has become of it. */
typedef struct {
    Origin origin;
    unsigned last_line;
    bool is_kept;
    bool is_needed; /* other commands that are kept may use its output */
} Placement;

/* As doc_get, for a path or a name that is NULL if it is not known. */
static inline const Doc *look_up(const Doc *map, const char *key) {
    return key ? doc_get(map, key) : NULL;
}

/* verdict.c */
Verdict verdict_unsure(const Migration *migration, Fate fate, const char *what);
Verdict verdict_absent(const Migration *migration, Fate fate, const char *what);
Verdict verdict_waits(const Migration *migration, const char *what);
void outcome_add(const Migration *migration, Outcome *outcome, Verdict verdict);
/* Warns of each loss. */
void outcome_report(const Migration *migration, const Outcome *outcome, Placement placement);
/* Warns that nothing is known of `what`, which is kept if the target can run it. True if it is. */
bool report_unjudged(const Migration *migration, const char *what, Origin origin,
                     unsigned last_line);

/* migration.c. `at` is zero for a whole item of cloud-config. NULL if it has no step. */
const Outcome *migration_find(Migration *migration, const Source *part, Origin item, Origin at);
/* Reports the part's steps whose command was not found, and so could not be cut out. */
void migration_report_unfound(Migration *migration, const Source *part);

/* settings.c: fills `files`, `taken` and `systemd_files`. */
void settings_take_files(Migration *migration);
/* True if settings now stand for the command. */
bool settings_take_command(Migration *migration, const Step *step);

/* paths.c. A path is NULL if it is not known. */
Fate path_fate(const Migration *migration, const char *path);
Verdict judge_read(const Migration *migration, const char *path);
Verdict judge_write(const Migration *migration, const char *path);
/* Whether the text names a port, a socket or a file that only a running node has. */
bool names_running_node(const char *text);

/* programs.c. `words` is a list, with null for a word that is not known. */

/* "" for a program that is not known to be the system's own. */
const char *system_program(const Doc *words);
Verdict judge_run(const Migration *migration, const Doc *words);
Verdict judge_look_up(const Migration *migration, const Doc *words);
Verdict judge_packages(const Migration *migration, const Strings *names);

/* script.c: what is left of a string in bootcmd or runcmd, or NULL. Adds to `sum`. */
const char *migrate_item(Migration *migration, const Source *part, const DocEntry *item,
                         Outcome *sum);
