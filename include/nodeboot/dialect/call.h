/* A real call of bootstrap.sh, made by a script that is running, and the files that go with it. */
#pragma once

#include "nodeboot/dialect/dialect.h"
#include "nodeboot/spec/spec.h"

/* A call is a map: `arguments` (a list), `environment` (a map) and `files` (path -> content just
 * before it, for those that it names or that differ from what was shipped). A call that release 0.1
 * stored has kubelet's config under `kubeletConfig`. kubelet's drop-ins and their environment files
 * are not part of it: they come from Reading.delivered, as they are now. */
void call_read(Reading *reading, const Doc *call);

/* Whether a variable of the caller's can matter to the call. The others are not kept. */
bool call_uses_variable(const char *name);

/* The files that AL2's image has for scripts to edit before the call. NULL past the last. */
const char *call_shipped_path(size_t index);
/* NULL for any other path. */
const char *call_shipped_text(Arena *arena, const char *path);
/* A shipped file that can have comments starts with this, which tells it from the image's own. */
#define CALL_SHIPPED_MARK "# nodeboot's copy of AL2's file."
/* The one shipped file that a node of any dialect has. */
#define PATH_AL2_PROVIDER_CONFIG PATH_CREDENTIAL_PROVIDERS "/config.json"

/* AL2's image has these, so scripts write into them without a mkdir. */
#define CALL_SHIPPED_DIRECTORIES                                                                   \
    STRINGS("/etc/systemd/system/kubelet.service.d", "/etc/systemd/system/containerd.service.d",   \
            "/etc/containerd/config.d", "/etc/kubernetes/manifests", "/var/lib/kubelet")

/* Where kubelet's drop-ins are. Of two with one name, the later directory's counts. */
#define CALL_DROP_IN_DIRECTORIES                                                                   \
    STRINGS("/run/systemd/system/kubelet.service.d/", "/etc/systemd/system/kubelet.service.d/")
/* The drop-ins that AL2's bootstrap.sh writes, over any that are there. */
#define CALL_ARGUMENTS_DROP_IN "/etc/systemd/system/kubelet.service.d/10-kubelet-args.conf"
#define CALL_EXTRA_DROP_IN "/etc/systemd/system/kubelet.service.d/30-kubelet-extra-args.conf"

/* Whether a drop-in can change kubelet's flags. Adds the environment files that it names. */
bool call_drop_in_counts(Arena *arena, Bytes text, Strings *environment_files);
