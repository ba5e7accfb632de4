/* eksctl's self-managed node groups. Its scripts vary by release, but their paths and their two
 * data files do not, so the reader does what the scripts are known to do with that data. */

#include "al2.h"
#include "nodeboot/doc/expect.h"
#include "nodeboot/doc/json.h"

#define SCRIPT_DIRECTORY "/var/lib/cloud/scripts/eksctl/"
#define ENVIRONMENT_FILE "/etc/eksctl/kubelet.env"
#define EXTRA_CONFIG_FILE "/etc/eksctl/kubelet-extra.json"

static const char *variable(const Shell *shell, const char *name) {
    const char *text = doc_string(doc_get(shell->variables, name));
    return text ? text : "";
}

static void follow_helper(Scripts *scripts, Shell *shell, const Doc *environment) {
    Arena *arena = shell->arena;
    shell_follow_text(shell, environment, ENVIRONMENT_FILE);
    const Doc *given = doc_get(shell->variables, "NODE_LABELS");
    Origin origin = given ? given->origin : environment->origin;

    const Doc *id = metadata_look_up(scripts, shell, "meta-data/instance-id", origin);
    const Doc *life_cycle =
        metadata_look_up(scripts, shell, "meta-data/instance-life-cycle", origin);
    Buffer labels = {arena}, flags = {arena};
    buffer_add(&labels, variable(shell, "NODE_LABELS"));
    if (doc_string(life_cycle))
        buffer_printf(&labels, ",node-lifecycle=%s", life_cycle->text);
    else
        findings_note(shell->machine->findings, origin,
                      "eksctl's label node-lifecycle is left out, since %s is not known",
                      life_cycle->text);
    if (doc_string(id))
        buffer_printf(&labels, ",alpha.eksctl.io/instance-id=%s", id->text);

    buffer_printf(&flags, "--node-labels=%s", buffer_text(&labels));
    if (*variable(shell, "NODE_TAINTS"))
        buffer_printf(&flags, " --register-with-taints=%s", variable(shell, "NODE_TAINTS"));
    if (*variable(shell, "MAX_PODS"))
        buffer_printf(&flags, " --max-pods=%s", variable(shell, "MAX_PODS"));

    shell_set(shell, "INSTANCE_ID", id);
    shell_set(shell, "INSTANCE_LIFECYCLE", life_cycle);
    shell_set(shell, "NODE_LABELS", doc_new_string(arena, buffer_text(&labels), origin));
    shell_set(shell, "KUBELET_EXTRA_ARGS", doc_new_string(arena, buffer_text(&flags), origin));
    if (!*variable(shell, "CONTAINER_RUNTIME"))
        shell_set(shell, "CONTAINER_RUNTIME", doc_new_string(arena, "containerd", origin));
}

static void follow_call(Shell *shell, Origin origin) {
    static const struct {
        const char *option, *variable;
    } passed[] = {
        {NULL, "CLUSTER_NAME"},
        {"--apiserver-endpoint", "API_SERVER_URL"},
        {"--b64-cluster-ca", "B64_CLUSTER_CA"},
        {"--dns-cluster-ip", "CLUSTER_DNS"},
        {"--kubelet-extra-args", "KUBELET_EXTRA_ARGS"},
        {"--container-runtime", "CONTAINER_RUNTIME"},
        {"--enable-local-outpost", "ENABLE_LOCAL_OUTPOST"},
        {"--cluster-id", "CLUSTER_ID"},
    };
    VECTOR(Doc *) words = {0};
    VECTOR_PUSH(shell->arena, &words, doc_new_string(shell->arena, BOOTSTRAP_PATH, origin));
    ARRAY_EACH (row, passed) {
        Doc *value = doc_get(shell->variables, row->variable);
        if (value && row->option)
            VECTOR_PUSH(shell->arena, &words, doc_new_string(shell->arena, row->option, origin));
        if (value)
            VECTOR_PUSH(shell->arena, &words, value);
    }
    shell_run(shell, (Arguments){words.items, words.count});
}

static void add_extra_config(Scripts *scripts, Shell *shell) {
    Findings *findings = shell->machine->findings;
    const Doc *file = doc_get(shell->machine->files, EXTRA_CONFIG_FILE);
    if (!doc_string(file) || !scripts->called)
        return;
    Doc *config = json_read(
        findings, source_embed(shell->arena, file->origin, EXTRA_CONFIG_FILE, file->text));
    if (doc_is_set(config) && expect_map(findings, config, EXTRA_CONFIG_FILE))
        layer_add_kubelet_config(scripts->called, config);
}

bool eksctl_run(Scripts *scripts, Shell *shell, Arguments arguments, Status *ret_status) {
    bool is_sourced = text_in(argument_text(arguments, 0), STRINGS("source", "."));
    const char *path = argument_text(arguments, is_sourced ? 1 : 0);
    const char *name = path ? text_after(path, SCRIPT_DIRECTORY) : NULL;
    const Doc *environment = doc_get(shell->machine->files, ENVIRONMENT_FILE);
    if (!doc_string(environment) ||
        !text_in(name, STRINGS("bootstrap.helper.sh", "bootstrap.al2.sh", "bootstrap.ubuntu.sh")))
        return false;

    if (!text_equal(name, "bootstrap.helper.sh")) {
        Shell child = shell_fork(shell, true);
        follow_helper(scripts, &child, environment);
        follow_call(&child, arguments.items[0]->origin);
        add_extra_config(scripts, shell);
    } else if (is_sourced) {
        follow_helper(scripts, shell, environment);
    }
    *ret_status = STATUS_YES;
    return true;
}
