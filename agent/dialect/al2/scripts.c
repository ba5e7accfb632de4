/* Follows the scripts and cloud-config of one input, in the order in which cloud-init runs them. */

#include "al2.h"
#include "nodeboot/dialect/node_config.h"
#include "nodeboot/doc/expect.h"
#include "nodeboot/doc/yaml.h"
#include "nodeboot/userdata/template.h"

Scripts *scripts_new(Reading *reading) {
    Scripts *scripts = ARENA_NEW(reading->arena, Scripts);
    scripts->reading = reading;
    return scripts;
}

void scripts_add(Scripts *scripts, const Source *source, Doc *cloud_config) {
    Layer *layer = reading_add_layer(scripts->reading, NULL, (Origin){source, 1});
    VECTOR_PUSH(scripts->reading->arena, &scripts->list, {source, cloud_config, layer});
}

void scripts_add_shell(Scripts *scripts, const Source *source) {
    scripts_add(scripts, source, NULL);
}

void scripts_add_cloud_config(Scripts *scripts, const Source *source) {
    Reading *reading = scripts->reading;
    /* Where scripts run, cloud-init reports a mistake in this, and the node goes on. */
    Findings *findings = reading->runs_scripts ? &(Findings){reading->arena} : reading->findings;
    Doc *config = yaml_read(findings, source);
    if (doc_is_set(config) && expect_map(findings, config, "cloud-config"))
        scripts_add(scripts, source, config);
    else if (!reading->runs_scripts)
        reading->partial |= !doc_is(config, DOC_NULL);
    else if (findings_errors(findings))
        findings_repeat(reading->findings, SEVERITY_WARNING, findings_first_error(findings));
}

static void start_machine(Scripts *scripts) {
    Reading *reading = scripts->reading;
    Machine *machine = &scripts->machine;
    *machine = (Machine){reading->findings, reading->arena, &script_hooks, scripts};
    machine_init(machine);
    machine_add_directories(machine, CALL_SHIPPED_DIRECTORIES);
    machine_ship(machine, BOOTSTRAP_PATH);
    for (size_t i = 0; call_shipped_path(i); i++)
        machine_ship(machine, call_shipped_path(i));
    scripts->edits = edits_new(reading, false);
}

/* The program that the text seems to join with, or NULL. */
static const char *program_named(const Source *source) {
    if (source && strstr(source->text.data, "bootstrap.sh"))
        return "bootstrap.sh";
    return source && strstr(source->text.data, "kubeadm") ? "kubeadm" : NULL;
}

static void follow_script(Shell *shell, const Script *script) {
    const Source *source = script->source;
    Machine *machine = shell->machine;
    if (template_report_directive(machine->findings, source) && program_named(source)) {
        findings_error(
            machine->findings, CODE_UNRENDERED_TEMPLATE, shell->at,
            "what this script does cannot be told until its Terraform template is rendered");
        machine->gave_up = true;
    } else if (!shell_run_script(shell, source, (Arguments){0})) {
        scripts_note_skipped(shell, "all of it, since it is not for bash or sh", NULL);
        file_disturb_mentioned(shell, source->text.data,
                               shell_unknown(shell, "a script that is not for bash or sh", NULL));
    }
}

/* A MIME header can make the parts add up too, and that is not seen here. */
static void note_replaced_keys(Scripts *scripts, const Script *script) {
    const Doc *config = script->cloud_config;
    if (doc_get(config, "merge_how") || doc_get(config, "merge_type"))
        return;
    for (const char *const *key = STRINGS("bootcmd", "write_files", "runcmd"); *key; key++) {
        const Script *earlier = scripts->list.items;
        while (earlier < script && !doc_get(earlier->cloud_config, *key))
            earlier++;
        if (earlier < script && doc_get(config, *key))
            findings_note(scripts->reading->findings, CODE_DUPLICATE_KEY,
                          doc_get(config, *key)->origin,
                          "both this %s and an earlier part's are read, but cloud-init only keeps "
                          "this one, unless the part has merge_how or a Merge-Type header",
                          *key);
    }
}

static void follow_bootcmd(Shell *shell, const Script *script) {
    note_replaced_keys(scripts_of(shell), script);
    cloud_config_run(shell, script->cloud_config, "bootcmd");
}

static void follow_write_files(Shell *shell, const Script *script) {
    Strings others = cloud_config_other_keys(shell->arena, script->cloud_config);
    VECTOR_EACH (key, &others)
        scripts_note_skipped(shell, "%s", *key);
    cloud_config_write_files(shell, script->cloud_config);
}

static void follow_runcmd(Shell *shell, const Script *script) {
    cloud_config_run(shell, script->cloud_config, "runcmd");
}

static void follow_process(Scripts *scripts, const Script *script,
                           void (*follow)(Shell *shell, const Script *script)) {
    scripts->current = script;
    scripts->just_called = NULL;
    scripts->item = scripts->machine.at = (Origin){0};
    scripts->machine.script = script->source;
    Shell shell = shell_start(&scripts->machine, (Origin){script->source, 1});
    follow(&shell, script);
    const char *program = program_named(script->source);
    if (shell.stop && !scripts->tried_call && program)
        findings_warn(scripts->reading->findings, CODE_SCRIPT_MISTAKE, shell.stop->origin,
                      "the script ends here without a call of %s, since %s", program,
                      value_reason(shell.arena, shell.stop));
    if (shell.state.is_reached && shell.state.lost && !scripts->lost && program)
        scripts->lost = shell.state.lost;
    shell_finish(&shell);
}

typedef enum { STAGE_EARLY, STAGE_SCRIPTS, STAGE_RUNCMD, STAGE_COUNT } Stage;

static void follow(Scripts *scripts, const Script *script, Stage stage) {
    if (!script->cloud_config) {
        if (stage == STAGE_SCRIPTS)
            follow_process(scripts, script, follow_script);
    } else if (stage == STAGE_EARLY) {
        follow_process(scripts, script, follow_bootcmd);
        follow_process(scripts, script, follow_write_files);
    } else if (stage == STAGE_RUNCMD) {
        follow_process(scripts, script, follow_runcmd);
    }
    scripts_report_skipped(scripts);
}

/* On AL2023, scripts add settings by writing NodeConfigs for nodeadm's second pass. */
static void read_written_node_configs(Reading *reading, const Doc *files) {
    Strings paths = doc_keys(reading->arena, files);
    strings_sort(&paths);
    VECTOR_EACH (path, &paths) {
        const Doc *content = doc_get(files, *path);
        if (!text_after(*path, NODEADM_DROP_INS) || !node_config_is_drop_in(text_base_name(*path)))
            continue;
        if (!doc_string(content)) {
            findings_warn(reading->findings, CODE_SCRIPT_UNKNOWN, content->origin,
                          "%s depends on %s, so its settings are not in the result", *path,
                          content->text);
            continue;
        }
        trace_mark_setting(reading->trace, *path);
        nodeadm_read(reading, source_embed(reading->arena, content->origin, *path, content->text));
    }
}

static void stop_machine(Scripts *scripts) {
    Reading *reading = scripts->reading;
    Shell shell = shell_start(&scripts->machine, (Origin){0});
    const Value *wrapper = file_content(&shell, shell_text(&shell, BOOTSTRAP_PATH));
    /* A program that is not followed has named it. */
    const Source *source = is_unknown(wrapper) ? wrapper->origin.source : NULL;
    const Value *why =
        source && strstr(source->text.data, "bootstrap.sh") ? wrapper : scripts->lost;
    if (why && !scripts->tried_call && !scripts->machine.gave_up)
        scripts_refuse(scripts, why->origin,
                       text_equal(program_named(scripts->list.items[0].source), "kubeadm")
                           ? "whether kubeadm is called"
                           : "whether bootstrap.sh is called",
                       why);
    reading->partial |= scripts->machine.gave_up;

    const Doc *files = scripts_changed_files(&shell);
    /* What an edit comes to is known only for a node that has nodeboot's own unit and files. */
    if (!scripts->joined)
        edits_finish(scripts->edits, files);
    read_written_node_configs(reading, files);
    VECTOR_EACH (config, &scripts->init_configs)
        nodeadm_read(reading, *config);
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
    bool follows = scripts->list.count && !scripts->reading->runs_scripts;
    if (follows)
        start_machine(scripts);
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        VECTOR_EACH (script, &scripts->list) {
            if (follows)
                follow(scripts, script, stage);
            else
                hand_over(scripts->reading, script, stage);
        }
    }
    if (follows)
        stop_machine(scripts);
}
