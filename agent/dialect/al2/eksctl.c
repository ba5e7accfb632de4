/* eksctl's self-managed node groups. Its scripts vary by release, but their paths and their two
 * data files do not, so the reader does what the scripts are known to do with that data. */

#include "al2.h"
#include "nodeboot/doc/expect.h"
#include "nodeboot/doc/json.h"

#define SCRIPT_DIRECTORY "/var/lib/cloud/scripts/eksctl/"
#define ENVIRONMENT_FILE "/etc/eksctl/kubelet.env"
#define EXTRA_CONFIG_FILE "/etc/eksctl/kubelet-extra.json"

static const char *variable(const Shell *shell, const char *name) {
    const Value *value = variable_get(shell, name);
    return is_text(value) ? value_text(shell->arena, value) : "";
}

static void follow_helper(Shell *shell) {
    Arena *arena = shell->arena;
    const Value *environment = file_read(shell, shell_text(shell, ENVIRONMENT_FILE));
    shell_follow_text(shell, environment, ENVIRONMENT_FILE);
    for (const char *const *name =
             STRINGS("NODE_LABELS", "NODE_TAINTS", "MAX_PODS", "CONTAINER_RUNTIME");
         *name; name++) {
        if (is_unknown(variable_get(shell, *name)))
            shell_lose(shell, variable_get(shell, *name));
    }
    const Value *given = variable_get(shell, "NODE_LABELS");
    Origin origin = shell->at = given ? given->origin : environment->origin;

    const Value *id = metadata_look_up(shell, "meta-data/instance-id");
    const Value *life_cycle = metadata_look_up(shell, "meta-data/instance-life-cycle");
    Buffer labels = {arena}, flags = {arena};
    buffer_add(&labels, variable(shell, "NODE_LABELS"));
    if (is_text(life_cycle))
        buffer_printf(&labels, ",node-lifecycle=%s", life_cycle->text);
    else
        findings_note(shell->machine->findings, CODE_SCRIPT_UNKNOWN, origin,
                      "eksctl's label node-lifecycle is left out, since %s is not known",
                      value_reason(arena, life_cycle));
    if (is_text(id))
        buffer_printf(&labels, ",alpha.eksctl.io/instance-id=%s", id->text);

    buffer_printf(&flags, "--node-labels=%s", buffer_text(&labels));
    if (*variable(shell, "NODE_TAINTS"))
        buffer_printf(&flags, " --register-with-taints=%s", variable(shell, "NODE_TAINTS"));
    if (*variable(shell, "MAX_PODS"))
        buffer_printf(&flags, " --max-pods=%s", variable(shell, "MAX_PODS"));

    variable_set(shell, "INSTANCE_ID", id);
    variable_set(shell, "INSTANCE_LIFECYCLE", life_cycle);
    variable_set(shell, "NODE_LABELS", value_of(arena, buffer_text(&labels), origin));
    variable_set(shell, "KUBELET_EXTRA_ARGS", value_of(arena, buffer_text(&flags), origin));
    if (!*variable(shell, "CONTAINER_RUNTIME"))
        variable_set(shell, "CONTAINER_RUNTIME", value_of(arena, "containerd", origin));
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
    Values words = {0};
    VECTOR_PUSH(shell->arena, &words, value_of(shell->arena, BOOTSTRAP_PATH, origin));
    ARRAY_EACH (row, passed) {
        const Value *value = variable_item(shell, variable_get(shell, row->variable), 0);
        if (value)
            value_text(shell->arena, value);
        if (value && row->option)
            VECTOR_PUSH(shell->arena, &words, value_of(shell->arena, row->option, origin));
        if (value)
            VECTOR_PUSH(shell->arena, &words, value);
    }
    shell->at = origin;
    shell_run(shell, (Arguments){words.items, words.count});
}

static void add_extra_config(Shell *shell) {
    Scripts *scripts = scripts_of(shell);
    Findings *findings = shell->machine->findings;
    if (!scripts->called || !shell_get(shell, TABLE_FILES, EXTRA_CONFIG_FILE))
        return;
    const Value *file = file_read(shell, shell_text(shell, EXTRA_CONFIG_FILE));
    if (is_unknown(file)) {
        scripts_refuse(scripts, shell->at, "what " EXTRA_CONFIG_FILE " holds", file);
        return;
    }
    Doc *config = json_read(findings, source_embed(shell->arena, file->origin, EXTRA_CONFIG_FILE,
                                                   value_text(shell->arena, file)));
    if (doc_is_set(config) && expect_map(findings, config, EXTRA_CONFIG_FILE))
        layer_add_kubelet_config(scripts->called, config);
}

bool eksctl_run(Shell *shell, const char *program, Arguments arguments, bool is_sourced) {
    const char *name = text_after(program, SCRIPT_DIRECTORY);
    if (!shell_get(shell, TABLE_FILES, ENVIRONMENT_FILE) ||
        !TEXT_IN(name, "bootstrap.helper.sh", "bootstrap.al2.sh", "bootstrap.ubuntu.sh"))
        return false;

    scripts_add_step(shell, (Step){STEP_CALL}, (Arguments){0});
    scripts_add_step(shell, (Step){STEP_READ, .path = program}, (Arguments){0});
    if (!text_equal(name, "bootstrap.helper.sh")) {
        Shell child = shell_fork(shell);
        shell_exec(&child, false);
        follow_helper(&child);
        follow_call(&child, arguments.items[0]->origin);
        add_extra_config(&child);
        shell_wait(shell, &child);
    } else if (is_sourced) {
        follow_helper(shell);
    }
    shell_set_status(shell, 0);
    return true;
}
