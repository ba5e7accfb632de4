/* The closed list of files that mean the same on AL2 and on AL2023. Any other file is a loss. */

#include "../unit_file.h"
#include "verdict.h"

/* The first match counts. */
static const struct {
    const char *prefix;
    Fate fate;
} paths[] = {
    /* These only lead to eksctl's call. */
    {"/etc/eksctl/", FATE_SETTING},
    {"/var/lib/cloud/scripts/eksctl/", FATE_SETTING},

    /* Each system has these in its own form, or not at all. */
    {"/etc/containerd/base-runtime-spec.json", FATE_LOST},
    {"/etc/containerd/config.", FATE_LOST},
    {"/etc/docker/daemon.json", FATE_LOST},
    {"/etc/eks/bootstrap.sh", FATE_LOST},
    {"/etc/eks/containerd/", FATE_LOST},
    {"/etc/eks/eni-max-pods.txt", FATE_LOST},
    {"/etc/eks/image-credential-provider/config.json", FATE_LOST},
    {"/etc/eks/kubelet/", FATE_LOST},
    {"/etc/eks/max-pods-calculator.sh", FATE_LOST},
    {"/etc/eks/nodeadm.d/", FATE_LOST},
    {"/etc/kubernetes/kubelet/", FATE_LOST},
    {"/etc/sysconfig/docker", FATE_LOST},
    {"/etc/systemd/system/docker.", FATE_LOST},
    {"/etc/systemd/system/sandbox-image.", FATE_LOST},
    {"/var/lib/kubelet/kubeconfig", FATE_LOST},

    {"/dev/console", FATE_IDLE},
    {"/dev/null", FATE_IDLE},
    {"/dev/std", FATE_IDLE},
    {"/var/log/", FATE_IDLE},
    {"/tmp/", FATE_SCRATCH},
    {"/var/tmp/", FATE_SCRATCH},

    {"/data/", FATE_SAME},
    {"/etc/containerd/certs.d/", FATE_SAME},
    {"/etc/docker/certs.d/", FATE_SAME},
    {"/etc/environment", FATE_SAME},
    {"/etc/hosts", FATE_SAME},
    {"/etc/kubernetes/manifests/", FATE_SAME},
    {"/etc/modprobe.d/", FATE_SAME},
    {"/etc/modules-load.d/", FATE_SAME},
    {"/etc/pki/ca-trust/source/", FATE_SAME},
    {"/etc/profile.d/", FATE_SAME},
    {"/etc/security/limits.", FATE_SAME},
    {"/etc/sysctl.", FATE_SAME},
    {"/home/", FATE_SAME},
    {"/mnt/", FATE_SAME},
    {"/opt/", FATE_SAME},
    {"/proc/sys/", FATE_SAME},
    {"/root/", FATE_SAME},
    {"/srv/", FATE_SAME},
    {"/usr/local/", FATE_SAME},
    {"/var/lib/kubelet/config.json", FATE_SAME},
    {"/var/lib/kubelet/seccomp/", FATE_SAME},
};

bool names_running_node(const char *text) {
    /* Those of kubelet, kube-proxy and the VPC CNI. */
    for (const char *const *port = STRINGS("10248", "10250", "10255", "10256", "61678", "61679");
         *port; port++) {
        const char *at = strstr(text, *port);
        if (at && (at == text || strchr(":/", at[-1])))
            return true;
    }
    for (const char *const *path = STRINGS("/run/containerd/", "/var/lib/kubelet/p",
                                           "/etc/cni/net.d", "/opt/cni/bin/aws-cni");
         *path; path++) {
        if (strstr(text, *path))
            return true;
    }
    return false;
}

Fate path_fate(const Migration *migration, const char *path) {
    if (!path || strstr(path, "/.."))
        return FATE_UNSURE;
    if (look_up(migration->taken, path))
        return FATE_LOST;
    /* A directory counts as what it holds. */
    const char *inside = arena_printf(migration->arena, "%s/", path);
    ARRAY_EACH (rule, paths) {
        if (text_after(inside, rule->prefix))
            return rule->fate;
    }
    return FATE_UNSURE;
}

static const char *file_name(const Migration *migration, const char *path) {
    return path ? arena_printf(migration->arena, "the file %s", path)
                : "a file with a computed name";
}

Verdict judge_read(const Migration *migration, const char *path) {
    const char *what = arena_printf(migration->arena, "reading %s", file_name(migration, path));
    Fate fate = path_fate(migration, path);
    if (fate == FATE_LOST)
        return verdict_absent(migration, FATE_ABSENT, what);
    if (fate == FATE_UNSURE && !look_up(migration->files, path))
        return verdict_unsure(migration, FATE_VARIES, what);
    return (Verdict){fate == FATE_SETTING ? fate : FATE_IDLE};
}

/* bootstrap.sh makes systemd read its units again, but nodeadm does not. */
static bool is_reloaded(const Migration *migration, const char *path) {
    bool found = false;
    VECTOR_EACH (step, migration->trace) {
        if (step->kind == STEP_WRITE && text_equal(step->path, path))
            found = false;
        else if (step->kind == STEP_RUN && step->words->count == 2 && !step->in_doubt)
            found |= text_equal(doc_string(step->words->last->value), "daemon-reload");
    }
    return found || migration->target->system == SYSTEM_AL2;
}

/* Both systems have these two units, and limits and variables mean the same in either. */
static bool is_plain_drop_in(const Migration *migration, const char *path) {
    const char *text = doc_string(look_up(migration->files, path));
    if (!text || !text_ends_with(path, ".conf") || strstr(text, "KUBELET_") ||
        !(text_after(path, KUBELET_DROP_INS) || text_after(path, CONTAINERD_DROP_INS)))
        return false;
    Strings lines = text_split(migration->arena, text, "\n");
    VECTOR_EACH (line, &lines) {
        if (!strchr("#;", **line) && !text_equal(*line, "[Service]") &&
            !text_after(*line, "Limit") && !text_after(*line, "TasksMax=") &&
            !text_after(*line, "Environment="))
            return false;
    }
    return is_reloaded(migration, path);
}

Verdict judge_write(const Migration *migration, const char *path) {
    const char *what = file_name(migration, path);
    Fate fate = path_fate(migration, path);
    if (path && text_after(path, "/dev/tcp/") && names_running_node(path))
        return verdict_waits(migration, what);
    if (fate == FATE_UNSURE)
        return is_plain_drop_in(migration, path) ? (Verdict){FATE_SAME, what}
                                                 : verdict_unsure(migration, fate, what);
    if (fate != FATE_LOST)
        return (Verdict){fate, what};
    /* A copy that is made beside a file before it is edited. */
    if (TEXT_IN(strrchr(path, '.'), ".bak", ".backup", ".old", ".orig", ".tmp"))
        return (Verdict){FATE_SETTING};
    return (Verdict){FATE_LOST, arena_printf(migration->arena, "the change of %s", path),
                     arena_printf(migration->arena,
                                  "no setting stands for it, and %s does not read it",
                                  migration->target->name)};
}
