/* Follows each script, and takes note of what it means for the node. */

#include "../primary.h"
#include "al2.h"
#include "nodeboot/dialect/node_config.h"
#include "nodeboot/doc/expect.h"
#include "nodeboot/doc/yaml.h"

#define NODEADM_DROP_INS "/etc/eks/nodeadm.d/"

enum { MAX_SKIPPED_NAMES = 8 };

/* Files that nodeboot writes, or that nodeadm or bootstrap.sh would have read. */
static const char *const our_paths[] = {
    BOOTSTRAP_PATH,
    "/etc/containerd/config.toml",
    "/etc/containerd/base-runtime-spec.json",
    "/etc/eks/containerd/",
    "/etc/eks/eni-max-pods.txt",
    "/etc/eks/image-credential-provider/config.json",
    "/etc/eks/kubelet/",
    "/etc/kubernetes/kubelet/",
    "/etc/kubernetes/pki/ca.crt",
    "/etc/systemd/system/kubelet.service",
    "/var/lib/kubelet/kubeconfig",
};

void scripts_refuse(Scripts *scripts, Origin origin, const char *what, const Doc *unknown) {
    Findings *findings = scripts->reading->findings;
    findings_error(findings, origin,
                   "%s depends on %s (%s), which only running the script would tell", what,
                   unknown->text, origin_describe(findings->arena, unknown->origin));
    if (text_after(unknown->text, "the metadata item"))
        findings_help(
            findings,
            "a node fetches the item if it exists; elsewhere, give it under 'metadata' in --facts");
    else
        findings_help(
            findings,
            "a node runs the script, and so finds out, unless its image sets 'scripts: read'");
    scripts->refused = true;
}

static void warn_if_ours(Scripts *scripts, const Doc *argument) {
    Origin origin = argument->origin;
    if (origin.source == scripts->last_touch.source && origin.line == scripts->last_touch.line)
        return;
    ARRAY_EACH (path, our_paths) {
        if (!doc_string(argument) || !text_after(argument->text, *path))
            continue;
        findings_warn(
            scripts->reading->findings, origin,
            "this touches %s; the change counts where the script runs, but is not in this result",
            argument->text);
        scripts->last_touch = origin;
        return;
    }
}

static void note_skipped(Scripts *scripts, const char *what) {
    Strings *names = &scripts->skipped;
    if (names->count <= MAX_SKIPPED_NAMES && !strings_contain(names, what))
        VECTOR_PUSH(scripts->reading->arena, names,
                    names->count < MAX_SKIPPED_NAMES ? what : "and more");
}

static void on_skipped(Shell *shell, Arguments arguments) {
    Scripts *scripts = shell->machine->owner;
    Findings *findings = scripts->reading->findings;
    const char *name = argument_text(arguments, 0);

    if (name && *name == '-' && scripts->just_called) {
        findings_error(findings, arguments.items[0]->origin,
                       "'%s' starts a new command here, so it never reaches bootstrap.sh", name);
        findings_help(findings, "end the line before with a backslash, and nothing after it; in "
                                "Terraform, chomp() a here-document that is pasted there");
        scripts->refused = true;
    }
    scripts->just_called = false;
    if (bootstrap_edit_notice(scripts, shell, arguments))
        return;
    note_skipped(scripts, name ? text_base_name(name) : "a computed command");
    for (size_t i = 1;
         i < arguments.count && !text_in(name, STRINGS("chmod", "chown", "grep", "ls", "mkdir"));
         i++)
        warn_if_ours(scripts, arguments.items[i]);
}

static void on_wrote(Shell *shell, const Doc *path) {
    Scripts *scripts = shell->machine->owner;
    warn_if_ours(scripts, path);
    if (!strstr(path->text, "/eksctl/"))
        note_skipped(scripts, arena_printf(shell->arena, "writing %s", path->text));
}

static void read_call(Scripts *scripts, Shell *shell, Arguments arguments) {
    Origin origin = arguments.items[0]->origin;
    scripts->just_called = true;
    if (shell_doubt(shell)) {
        if (!scripts->called)
            scripts_refuse(scripts, origin, "whether this call of bootstrap.sh is made",
                           shell_doubt(shell));
        return;
    }

    Shell script = shell_fork(shell, true);
    bootstrap_edit_apply(scripts, &script, arguments);
    if (shell->foreign)
        findings_warn(scripts->reading->findings, shell->foreign->origin,
                      "any variables for bootstrap.sh that come from %s are not seen",
                      shell->foreign->text);

    Layer *layer =
        scripts->called ? layer_new(scripts->reading->findings, NULL, origin) : scripts->current;
    layer->origin = origin;
    bootstrap_call_read(scripts, &script, arguments, layer);
    if (!scripts->called) {
        scripts->called = layer;
        layer->dialect = &al2_dialect;
        return;
    }
    /* Its cluster's name still counts, so that two clusters are noticed. */
    findings_warn(
        scripts->reading->findings, origin,
        "bootstrap.sh was already called at %s, and only works once; this call is ignored",
        origin_describe(shell->arena, scripts->called->origin));
    layer_set(reading_add_layer(scripts->reading, NULL, origin), SETTING_CLUSTER_NAME,
              layer->settings[SETTING_CLUSTER_NAME]);
}

static bool on_run(Shell *shell, Arguments arguments, Status *ret_status) {
    Scripts *scripts = shell->machine->owner;
    const char *name = arguments.items[0]->text;
    if (text_in(name, STRINGS("source", ".")) &&
        text_equal(argument_text(arguments, 1), BOOTSTRAP_PATH)) {
        arguments = arguments_from(arguments, 1);
        name = BOOTSTRAP_PATH;
    }
    if (strchr(name, '/') && text_equal(shell_path(shell, name), BOOTSTRAP_PATH)) {
        read_call(scripts, shell, arguments);
        shell_print(shell,
                    shell_unknown(shell, arguments.items[0]->origin, "the output of bootstrap.sh"));
        *ret_status = STATUS_YES;
        return true;
    }
    return eksctl_run(scripts, shell, arguments, ret_status) ||
           metadata_run(scripts, shell, arguments, ret_status);
}

Scripts *scripts_new(Reading *reading) {
    Scripts *scripts = ARENA_NEW(reading->arena, Scripts);
    scripts->reading = reading;
    scripts->machine = (Machine){reading->findings, reading->arena, doc_new_map(reading->arena),
                                 .owner = scripts,  .run = on_run,  .skipped = on_skipped,
                                 .wrote = on_wrote};
    return scripts;
}

static void add(Scripts *scripts, const Source *source, Doc *cloud_config) {
    Layer *layer = reading_add_layer(scripts->reading, NULL, (Origin){source, 1});
    VECTOR_PUSH(scripts->reading->arena, &scripts->list, {source, cloud_config, layer});
}

void scripts_add_shell(Scripts *scripts, const Source *source) {
    add(scripts, source, NULL);
}

void scripts_add_cloud_config(Scripts *scripts, const Source *source) {
    Reading *reading = scripts->reading;
    /* Where scripts run, a mistake in this is cloud-init's to report, and must not block the node.
     */
    Findings *findings = reading->runs_scripts ? &(Findings){reading->arena} : reading->findings;
    Doc *config = yaml_read(findings, source);
    if (doc_is_set(config) && expect_map(findings, config, "cloud-config"))
        add(scripts, source, config);
    else if (!reading->runs_scripts)
        reading->partial |= !doc_is(config, DOC_NULL);
    else if (findings_errors(findings))
        findings_warn(reading->findings, findings_first_error(findings)->origin, "%s",
                      findings_first_error(findings)->message);
}

static void follow_shell_script(Scripts *scripts, Shell *shell, const Source *source) {
    const char *first_line;
    text_cut(shell->arena, text_trim(shell->arena, source->text.data), '\n', &first_line);
    if (text_after(first_line, "#!") && !strstr(first_line, "sh"))
        note_skipped(scripts,
                     arena_printf(shell->arena, "all of it, since it is for %s", first_line + 2));
    else
        shell_follow_source(shell, source);
}

typedef enum { STAGE_EARLY, STAGE_SCRIPTS, STAGE_RUNCMD, STAGE_COUNT } Stage;

static void follow(Scripts *scripts, const Script *script, Stage stage) {
    Shell shell = shell_start(&scripts->machine);
    scripts->current = script->layer;
    scripts->skipped = (Strings){0};
    scripts->just_called = false;

    if (!script->cloud_config) {
        if (stage == STAGE_SCRIPTS)
            follow_shell_script(scripts, &shell, script->source);
    } else if (stage == STAGE_EARLY) {
        Strings others = cloud_config_other_keys(shell.arena, script->cloud_config);
        VECTOR_EACH (key, &others)
            note_skipped(scripts, *key);
        cloud_config_run(&shell, script->cloud_config, "bootcmd");
        cloud_config_write_files(&shell, script->cloud_config);
    } else if (stage == STAGE_RUNCMD) {
        cloud_config_run(&shell, script->cloud_config, "runcmd");
    }
    if (scripts->skipped.count)
        findings_note(scripts->reading->findings, (Origin){script->source, 1},
                      "this is only read here, not run, so these are left out: %s",
                      strings_join(shell.arena, &scripts->skipped, ", "));
}

/* On AL2023, scripts add settings by writing NodeConfigs for nodeadm's second pass. */
static void read_written_node_configs(Scripts *scripts) {
    Reading *reading = scripts->reading;
    Strings paths = doc_keys(reading->arena, scripts->machine.files);
    strings_sort(&paths);
    VECTOR_EACH (path, &paths) {
        const Doc *content = doc_get(scripts->machine.files, *path);
        if (!text_after(*path, NODEADM_DROP_INS) || !node_config_is_drop_in(text_base_name(*path)))
            continue;
        if (is_unknown(content))
            findings_warn(reading->findings, content->origin,
                          "%s depends on %s, so its settings are not in the result", *path,
                          content->text);
        else
            nodeadm_read(reading,
                         source_embed(reading->arena, content->origin, *path, content->text));
    }
}

static void hand_over(Reading *reading, const Script *script, Stage stage) {
    const char *text = NULL;
    if (!script->cloud_config && stage == STAGE_SCRIPTS)
        text = script->source->text.data + strspn(script->source->text.data, TEXT_SPACE);
    else if (script->cloud_config && stage != STAGE_SCRIPTS)
        text = cloud_config_as_script(reading->arena, script->cloud_config, stage == STAGE_EARLY);
    if (text)
        VECTOR_PUSH(reading->arena, &reading->scripts, text);
}

void scripts_finish(Scripts *scripts) {
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        VECTOR_EACH (script, &scripts->list) {
            if (scripts->reading->runs_scripts)
                hand_over(scripts->reading, script, stage);
            else
                follow(scripts, script, stage);
        }
    }
    read_written_node_configs(scripts);
    scripts->reading->partial |= scripts->refused || scripts->machine.gave_up;
}
