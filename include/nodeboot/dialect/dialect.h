/* From parts to layers, in whichever dialect each part is written. */
#pragma once

#include "nodeboot/dialect/trace.h"
#include "nodeboot/spec/facts.h"
#include "nodeboot/spec/layer.h"
#include "nodeboot/userdata/userdata.h"

/* nodeboot's settings that only the image can make. NULL if not set. */
typedef struct {
    const char *cloud;
    Origin cloud_origin;
    const char *metadata_endpoint;
    const char *scripts; /* "run" or "read" */
    bool ignition_files;
    const char *ssh_keys_for;
    const char *mode; /* the image's, which the user data can override */
} AgentSettings;

/* Where Cluster API's provider for AWS has put the real user data, gzipped and in pieces. */
typedef struct {
    const char *region;
    Strings names; /* of the secrets, in order; none if the user data is no such stub */
} SecretStub;

#define PATH_SECRET_USER_DATA "/etc/secret-userdata.txt"

/* Set the first eight members, and read each source in turn. */
typedef struct {
    Arena *arena;
    Findings *findings;
    const Facts *facts;
    Needs *needs;
    bool runs_scripts; /* scripts are not read, since they will be run */
    bool is_for_boot;
    Doc *delivered; /* path -> content */
    /* NULL unless the scripts' steps are wanted. Whoever wants them reports each one itself, so the
     * reader then says nothing of the commands and files that it passes over. */
    Trace *trace;

    Layers layers;
    Strings scripts;  /* if they are run: each as a program's text, in order */
    bool has_scripts; /* also for those that only cloud-init understands */
    bool
        has_own_scripts; /* that cloud-init does not understand, so that nodeboot has to run them */
    bool partial;        /* something could not be read, and may have held settings */
    AgentSettings allowed;
    const Doc *mode; /* the last that nodeboot's own settings give, or NULL */
    /* Whether a script names kubeadm, or one of EKS's tools. Neither need be read for that. */
    bool names_kubeadm, names_eks_tool;
    bool may_change_runtime; /* by the words of a script, or since its text is not known */
    const Doc *awaited_file; /* its path */
    SecretStub stub;         /* while that file is awaited */
    bool has_foreign_commands;
} Reading;

void dialect_read(Reading *reading, const Parts *parts);

/* The ID of a dialect of settings; "script", also for cloud-config; another word; or NULL. */
const char *dialect_format(const Part *part);
/* The value of a `{{ variable }}` on this machine, or NULL if the reader does not know it. */
const char *dialect_jinja_value(Arena *arena, const Facts *facts, const char *construct);
