#include "nodeboot/plan/plan.h"

#include <stdlib.h>

#include "mode.h"
#include "nodeboot/base/budget.h"
#include "nodeboot/dialect/call.h"
#include "nodeboot/dialect/kubeadm.h"
#include "nodeboot/doc/json.h"

Parts input_open(Findings *findings, const Input *input, const Facts *facts) {
    return input->assembler ? input->assembler->assemble(input->assembler, findings, facts)
                            : userdata_open(findings, input->name, input->data);
}

static void read_input(Reading *reading, const Input *input, AgentSettings *settings) {
    if (input->kind == INPUT_DELIVERED)
        return;
    budget_at((Origin){&(Source){input->name}});
    if (input->kind == INPUT_CALL || input->kind == INPUT_KUBEADM_CALL) {
        (input->kind == INPUT_CALL ? call_read : kubeadm_call_read)(
            reading, json_parse(reading->arena, input->data));
        return;
    }
    size_t errors = findings_errors(reading->findings);
    Parts parts = input_open(reading->findings, input, reading->facts);
    reading->partial |= findings_errors(reading->findings) > errors;

    if (input->kind != INPUT_AGENT_SETTINGS) {
        dialect_read(reading, &parts);
        return;
    }
    VECTOR_EACH (part, &parts)
        agent_settings_read(reading, part->source, settings);
}

static void report_no_cluster(Plan *plan, const Inputs *inputs) {
    Origin origin = {0};
    bool is_empty = true;
    VECTOR_EACH (input, inputs) {
        if (input->kind == INPUT_USER_DATA) {
            origin.source = source_new(plan->findings.arena, input->name, bytes_of(""));
            is_empty = !input->assembler && !bytes_trim(input->data).size;
        }
    }
    findings_error(&plan->findings, CODE_NO_CLUSTER, origin, "%s",
                   is_empty ? "the user data is empty, so there is no cluster to join"
                            : "nothing in the user data names a cluster to join");
    findings_help(&plan->findings,
                  "give a NodeConfig, Bottlerocket's [settings.kubernetes], or a call of "
                  "/etc/eks/bootstrap.sh or kubeadm join; a managed node group only adds one for "
                  "its own images");
}

static int compare_findings(const void *left, const void *right) {
    const Finding *a = *(const Finding *const *)left, *b = *(const Finding *const *)right;
    bool a_placed = origin_line(a->origin), b_placed = origin_line(b->origin);
    int order = b_placed - a_placed;
    if (a_placed && b_placed) {
        order =
            strcmp(origin_resolve(a->origin).source->name, origin_resolve(b->origin).source->name);
        order = order ? order : (int)origin_line(a->origin) - (int)origin_line(b->origin);
    }
    return order ? order : (a > b) - (a < b);
}

void findings_sort(Findings *findings) {
    size_t count = findings->list.count;
    const Finding **order = arena_alloc(findings->arena, count * sizeof(Finding *));
    Finding *sorted = arena_alloc(findings->arena, count * sizeof(Finding));
    for (size_t i = 0; i < count; i++)
        order[i] = &findings->list.items[i];
    qsort(order, count, sizeof(Finding *), compare_findings);
    for (size_t i = 0; i < count; i++)
        sorted[i] = *order[i];
    findings->list.items = sorted;
    findings->list.capacity = count;
}

bool input_is_call(const Input *input) {
    return input->kind == INPUT_CALL || input->kind == INPUT_NODEADM_INIT;
}

bool inputs_have_user_data(const Inputs *inputs) {
    VECTOR_EACH (input, inputs) {
        if (input->kind == INPUT_USER_DATA && input->data.size)
            return true;
    }
    return false;
}

static bool was_called(const Inputs *inputs) {
    VECTOR_EACH (input, inputs) {
        if (input_is_call(input))
            return true;
    }
    return false;
}

static Hold choose_hold(const Plan *plan, bool waits_for_scripts) {
    if (plan->awaited_file)
        return HOLD_FOR_FILE;
    if (waits_for_scripts)
        return HOLD_FOR_SCRIPTS;
    return spec_waits_in_warm_pool(&plan->spec) ? HOLD_IN_WARM_POOL : HOLD_NONE;
}

bool plan_has_files(const Plan *plan) {
    return plan->hold != HOLD_FOR_CALL && plan->hold != HOLD_FOR_FILE &&
           plan->hold != HOLD_OBSERVING;
}

bool plan_preloads(const Plan *plan) {
    const Doc *lists = spec_get(&plan->spec, SETTING_IMAGES);
    return doc_count(doc_get(lists, "preload")) || doc_count(doc_get(lists, "preloadAfterReady"));
}

bool plan_pulls_beside_scripts(const Plan *plan) {
    if (plan->hold != HOLD_FOR_SCRIPTS)
        return false;
    VECTOR_EACH (file, &plan->files.files) {
        if (text_equal(file->path, PATH_PULLS_BESIDE_SCRIPTS))
            return true;
    }
    return false;
}

static MayStart what_may_start(const Plan *plan, const Reading *reading) {
    const Facts *facts = plan->spec.facts;
    const Doc *images = spec_get(&plan->spec, SETTING_IMAGES);
    /* The image's own scripts are not read. */
    bool waits =
        doc_bool(doc_get(images, "waitForScripts"),
                 reading->may_change_runtime || facts->image_scripts || facts->boot_scripts);
    if (plan->hold == HOLD_FOR_SCRIPTS && doc_count(doc_get(images, "preload")) && !waits)
        return MAY_START_RUNTIME;
    return plan->hold == HOLD_NONE ? MAY_START_KUBELET : MAY_START_NOTHING;
}

/* Rendering can find errors too, such as two files with one path. */
static void render_if_complete(Plan *plan, const Reading *reading) {
    if (findings_errors(&plan->findings) || plan->needs.facts & NEEDS_ESSENTIAL)
        return;
    FileSet files = plan_has_files(plan) ? render_node(&plan->spec, what_may_start(plan, reading))
                                         : (FileSet){0};
    plan->is_complete = !findings_errors(&plan->findings);
    plan->files = plan->is_complete ? files : (FileSet){0};
}

static void read_inputs(Reading *reading, const Inputs *inputs) {
    reading->delivered = doc_new_map(reading->arena);
    VECTOR_EACH (input, inputs) {
        if (input->kind == INPUT_DELIVERED)
            doc_set(reading->delivered, input->name,
                    doc_new_bytes(reading->arena, input->data, (Origin){0}));
    }
    for (InputKind kind = 0; kind < INPUT_KIND_COUNT; kind++) {
        VECTOR_EACH (input, inputs) {
            if (input->kind == kind)
                read_input(reading, input, &reading->allowed);
        }
    }
}

static void await_file(Plan *plan, const Doc *path) {
    bool can_wait = plan->spec.purpose != PURPOSE_RENDER;
    plan->awaited_file = path->text;
    findings_add(
        &plan->findings, can_wait ? SEVERITY_NOTE : SEVERITY_ERROR, CODE_AWAITED_FILE, path->origin,
        "%s names the cluster and is not in the user data, so a node waits for it", path->text);
    if (!can_wait)
        findings_help(&plan->findings, "to render, put it in that place below --root");
}

/* Once the layers are merged, the cost belongs to no one line. */
static void blame_user_data(const Inputs *inputs) {
    VECTOR_EACH (input, inputs) {
        if (input->kind == INPUT_USER_DATA)
            budget_at((Origin){&(Source){input->name}});
    }
}

typedef struct {
    Plan *plan;
    const Inputs *inputs;
    ScriptState scripts;
} Planning;

static Reading read_for(Plan *plan, const Inputs *inputs, ScriptState scripts) {
    Reading reading = {plan->spec.arena,
                       &plan->findings,
                       plan->spec.facts,
                       &plan->needs,
                       scripts == SCRIPTS_WILL_RUN || scripts == SCRIPTS_HAVE_RUN,
                       purpose_is_on_node(plan->spec.purpose)};
    reading.trace = scripts == SCRIPTS_ARE_TRACED ? &plan->trace : NULL;
    read_inputs(&reading, inputs);
    blame_user_data(inputs);
    return reading;
}

/* Nothing else would run them on a machine with no cloud-init, where nodeboot has always done so.
 * But a node that has joined is left alone, and so is one that Ignition has set up. */
static bool runs_scripts_of_observed(const Plan *plan) {
    const Facts *facts = plan->spec.facts;
    return plan->mode.is_kubeadms && !text_equal(plan->mode.setting, "observe") &&
           !facts->ignition_result && !facts->for_mode.has_kubeadms_files;
}

/* The user data is another program's, so nothing in it stops nodeboot. */
static void fill_in_observing(Plan *plan, const Inputs *inputs, Reading reading) {
    Findings *findings = &plan->findings;
    /* The setting 'scripts: read' does not hold here: only a script can call kubeadm. */
    if (!reading.runs_scripts) {
        *findings = (Findings){findings->arena};
        reading = read_for(plan, inputs, SCRIPTS_WILL_RUN);
    }
    const Findings found = *findings;
    *findings = (Findings){findings->arena};
    VECTOR_EACH (finding, &found.list)
        findings_repeat(findings,
                        finding->severity == SEVERITY_ERROR ? SEVERITY_WARNING : finding->severity,
                        finding);
    layer_take_the_daemons(&plan->spec.merged, &reading.layers);

    plan->hold = HOLD_OBSERVING;
    plan->is_complete = true;
    plan->needs.facts = 0;
    plan->awaited_file =
        reading.stub.names.count ? PATH_SECRET_USER_DATA : plan->spec.facts->awaited_user_data;
    plan->stub = runs_scripts_of_observed(plan) ? reading.stub : (SecretStub){0};
    plan->has_scripts = reading.has_scripts && plan->spec.facts->for_mode.has_units;
    plan->scripts = runs_scripts_of_observed(plan) ? reading.scripts : (Strings){0};
    plan->has_own_scripts = reading.has_own_scripts && !plan->spec.facts->ignition_result;
    findings_sort(findings);
}

static void fill_plan(void *context) {
    const Planning *planning = context;
    Plan *plan = planning->plan;
    const Inputs *inputs = planning->inputs;
    const Facts *facts = plan->spec.facts;
    ScriptState scripts = planning->scripts;

    Reading reading = read_for(plan, inputs, scripts);
    plan->mode = mode_choose(&reading, was_called(inputs));
    if (plan->mode.kind != NODE_IS_MANAGED) {
        fill_in_observing(plan, inputs, reading);
        return;
    }
    if (facts->awaited_user_data && !layers_name_a_cluster(&reading.layers)) {
        plan->awaited_file = facts->awaited_user_data;
        plan->hold = HOLD_FOR_FILE;
        layer_take_the_daemons(&plan->spec.merged, &reading.layers);
        render_if_complete(plan, &reading);
        return;
    }
    if (reading.awaited_file)
        await_file(plan, reading.awaited_file);
    plan->has_foreign_commands = reading.has_foreign_commands;
    plan->scripts = reading.scripts;
    plan->has_scripts = reading.runs_scripts &&
                        (reading.has_scripts || facts->image_scripts || facts->boot_scripts);
    bool may_call = plan->has_scripts && !was_called(inputs);
    if (may_call && !reading.partial && !layers_name_a_cluster(&reading.layers)) {
        plan->hold = HOLD_FOR_CALL;
        layer_take_the_daemons(&plan->spec.merged, &reading.layers);
    } else {
        spec_resolve(&plan->spec, &reading.layers, reading.partial);
        if (!plan->spec.merged.dialect && (!reading.partial || !findings_errors(&plan->findings)))
            report_no_cluster(plan, inputs);
        VECTOR_EACH (input, inputs) {
            if (input->assembler && plan->spec.effective)
                input->assembler->review(input->assembler, &plan->spec);
        }
        plan->hold = choose_hold(plan, may_call && scripts == SCRIPTS_WILL_RUN);
    }
    render_if_complete(plan, &reading);
    findings_sort(&plan->findings);
}

Plan *plan_new(Arena *parent, const Facts *facts, Purpose purpose) {
    Arena *arena = arena_new_child(parent);
    Plan *plan = ARENA_NEW(arena, Plan);
    plan->findings.arena = arena;
    plan->spec = (Spec){arena, &plan->findings, facts, &plan->needs, purpose};
    plan->spec.merged.findings = &plan->findings;
    return plan;
}

Plan *plan_make(Arena *arena, const Inputs *inputs, const Facts *facts, Purpose purpose,
                ScriptState scripts) {
    Plan *plan = plan_new(arena, facts, purpose), *refusal = plan_new(arena, facts, purpose);
    bool is_whole = budget_run(&refusal->findings, fill_plan, &(Planning){plan, inputs, scripts});
    plan_free(is_whole ? refusal : plan);
    return is_whole ? plan : refusal;
}

void plan_free(const Plan *plan) {
    if (plan)
        arena_free(plan->spec.arena);
}

bool plan_names_a_cluster(const Inputs *inputs) {
    SCOPED_ARENA Arena *arena = arena_new();
    Facts facts = facts_example(arena);
    const Spec *spec = &plan_make(arena, inputs, &facts, PURPOSE_CHECK, SCRIPTS_HAVE_RUN)->spec;
    return layers_name_a_cluster(&spec->layers);
}

typedef struct {
    Reading reading;
    const Inputs *inputs;
    AgentSettings settings;
} SettingsReading;

static void read_agent_settings(void *context) {
    SettingsReading *work = context;
    VECTOR_EACH (input, work->inputs) {
        if (input->kind == INPUT_AGENT_SETTINGS)
            read_input(&work->reading, input, &work->settings);
    }
}

bool plan_agent_settings(Arena *arena, const Inputs *inputs, AgentSettings *ret_settings) {
    Findings findings = {arena};
    SettingsReading work = {{arena, &findings}, inputs};
    bool is_whole = budget_run(&(Findings){arena}, read_agent_settings, &work);
    *ret_settings = work.settings;
    return is_whole && !findings_errors(&findings);
}

static void set_position(Doc *item, const char *key, unsigned number) {
    if (number)
        doc_set_int(item, key, number);
    else
        doc_set_string(item, key, NULL);
}

Doc *findings_to_doc(Arena *arena, const Findings *findings) {
    Doc *list = doc_new(arena, DOC_LIST, (Origin){0});
    VECTOR_EACH (finding, &findings->list) {
        const Source *source = origin_resolve(finding->origin).source;
        unsigned part = source ? origin_as_written(finding->origin).source->part : 0;
        Doc *item = doc_new_map(arena);
        doc_set_string(item, "severity", severity_name(finding->severity));
        doc_set_string(item, "code", finding_code_name(finding->code));
        doc_set_string(item, "source", source ? arena_strdup(arena, source->name) : NULL);
        set_position(item, "part", part);
        set_position(item, "line", origin_line(finding->origin));
        set_position(item, "column", origin_column(finding->origin));
        doc_set_string(item, "message", arena_strdup(arena, finding->message));
        doc_set_string(item, "help", arena_strdup(arena, finding->help));
        doc_append(list, item);
    }
    return list;
}
