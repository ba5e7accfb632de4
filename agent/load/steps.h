/* What the files of load/ share. */
#pragma once

#include "nodeboot/load/load.h"

/* planning.c */
/* The versions that are known without running a program. */
Facts known_versions(Arena *arena, const LoadRequest *request);
/* Plans from the sources and the record's facts, with the machine's own facts as they are now. It
 * adds the file that the plan waits for, if that has come. */
MUST_CHECK int plan_config(Config *config, const LoadRequest *request, Sources *sources,
                           Error *error);
/* For a plan with errors. */
const Problem *describe_refusal(const Config *config);

/* fallback.c: fills in a new config from a record in its arena. NULL if that names no cluster. */
Config *plan_from_record(Config *config, const LoadRequest *request, const Record *record,
                         const Config *failed);

/* kubelet_drop_ins.c: adds nothing unless the sources hold a call of bootstrap.sh.
 * `earlier` is this instance's last record, or NULL. */
MUST_CHECK int sources_add_kubelet_drop_ins(Sources *sources, const Record *earlier, Error *error);

/* collect.c: adds to the map `files` of `holder` what a reader asks for, round by round, in the
 * form of GivenFiles.contents. Gives every path that was asked for. */
typedef Strings WantedFiles(Arena *arena, const Doc *holder);
Strings files_collect(Arena *arena, const char *root, Doc *holder, WantedFiles *list_wanted);

/* observe.c: NULL if it cannot be told. */
const char *own_host_name(Arena *arena);

/* join.c: meets NEED_DISCOVERY. */
void join_discover(Config *config, const Job *job);

/* needs.c */
void need_meet(Config *config, Need need, const Job *job, Tries *tries);
/* Whether `earlier` is about the same cluster, or type of instance, as the question. */
bool need_is_as_before(const Config *config, Need need, const Record *earlier);
/* Copies the answer that `earlier` has, if it is about the same thing. */
void need_reuse(Config *config, Need need, const Record *earlier);
