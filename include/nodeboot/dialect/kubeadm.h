/* A real call of kubeadm: a map of `arguments` (those after the program's name), `directory` and
 * `files`, which is as GivenFiles.contents. */
#pragma once

#include "nodeboot/dialect/dialect.h"

typedef struct {
    /* NULL for a worker's join, also for one with mistakes. Else what only the real kubeadm does.
     */
    const char *kubeadms_own;
    Strings wanted;   /* the files that the call names, so far as can be told from those it has */
    bool lacks_files; /* that it cannot do without */
} KubeadmSurvey;

KubeadmSurvey kubeadm_survey(Arena *arena, const Doc *call);
void kubeadm_call_read(Reading *reading, const Doc *call);
