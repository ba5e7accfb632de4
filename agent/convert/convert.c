/* The steps of a conversion, in their order. */

#include "nodeboot/base/budget.h"
#include "steps.h"

/* EC2 refuses more. */
enum { USER_DATA_MAX_BYTES = 16384 };

const Plan *plan_of(Arena *arena, const Input *input, const Facts *facts) {
    Input copy = *input;
    return plan_make(arena, &(Inputs){&copy, 1, 1}, facts, PURPOSE_EXPLAIN, SCRIPTS_ARE_TRACED);
}

Input input_of_result(const Job *job, const char *text) {
    const Assembler *launch = job->input->assembler;
    const Source *source = source_new(job->arena, "the result", bytes_of(text));
    return (Input){INPUT_USER_DATA, source->name, source->text,
                   launch ? launch->with_fragment(launch, job->arena, source, job->target->system)
                          : NULL};
}

static bool is_written_for(const Spec *spec, const Target *target) {
    VECTOR_EACH (layer, &spec->layers) {
        if ((*layer)->dialect && !text_equal((*layer)->dialect->id, target->name))
            return false;
    }
    return true;
}

/* Scripts for the target's own system stay as they are, unless they have a hand in the settings. */
static bool needs_migration(const Job *job) {
    bool is_needed = !is_written_for(&job->plan->spec, job->target);
    VECTOR_EACH (step, &job->plan->trace)
        is_needed |= step->kind == STEP_CALL || step->is_setting;
    return is_needed;
}

static const char *rewrite(Job *job) {
    const Spec *spec = &job->plan->spec;
    job->given = given_settings(spec, job->losses);
    job->given->is_fragment = input_of_result(job, "").assembler;
    const Trace *trace = instance_separate(job);
    Migration *migration =
        needs_migration(job) ? migration_new(job->given, job->target, trace) : NULL;

    /* Only a draft shows what the target's defaults would change. The writer takes what it writes
     * out of the layer, so it gets a copy. */
    const char *draft = job->target->write(layer_copy(job->given, &(Findings){job->arena}), spec);
    compare_keep_defaults(job, draft);

    Layer *left = layer_copy(job->given, job->losses);
    const char *settings = job->target->write(left, spec);
    given_report_left(job, left);
    compare_report(job, settings);
    if (job->plan->has_foreign_commands)
        findings_warn(job->losses, CODE_CONVERSION_LOSS, (Origin){spec->merged.origin.source},
                      "the script's other PowerShell commands are not carried over");
    return parts_assemble(job, migration, settings);
}

static void convert(void *context) {
    Job *job = context;
    job->plan = plan_of(job->arena, job->input, job->facts);
    if (findings_errors(&job->plan->findings) && target_runs_scripts(job->target))
        labels_assume_items(job);
    const Spec *spec = &job->plan->spec;
    if (spec->merged.dialect && spec->merged.dialect->is_kubeadms)
        findings_error(spec->findings, CODE_CANNOT_CONVERT, spec->merged.origin,
                       "a kubeadm join cannot be converted: its CA and kubelet's config are in the "
                       "cluster, and its token soon expires");
    if (findings_errors(&job->plan->findings))
        return;
    job->parts = input_open(&(Findings){job->arena}, job->input, job->facts);
    job->named_fields = doc_new_map(job->arena);

    /* A script for bootstrap.sh is that node already, and can say more than any settings. */
    if (job->target->system == SYSTEM_AL2 && is_written_for(&job->plan->spec, job->target))
        job->text = parts_copy_scripts(job);
    if (!job->text)
        job->text = rewrite(job);
    job->result = input_of_result(job, job->text);
    if (strlen(job->text) > USER_DATA_MAX_BYTES && facts_on_aws(job->facts))
        findings_note(job->losses, CODE_CONVERSION_NOTE,
                      (Origin){job->plan->spec.merged.origin.source},
                      "the result has more than the %d bytes that EC2 takes; pack it with gzip",
                      USER_DATA_MAX_BYTES);
}

Conversion *convert_user_data(Arena *arena, const Input *input, const Facts *facts,
                              const Target *target) {
    Conversion *conversion = ARENA_NEW(arena, Conversion);
    Plan *refusal = plan_new(arena, facts, PURPOSE_EXPLAIN);
    Job job = {.arena = arena_new_child(arena),
               .input = input,
               .facts = facts,
               .target = target,
               .losses = &conversion->losses};
    conversion->losses.arena = job.arena;
    if (budget_run(&refusal->findings, convert, &job)) {
        conversion->plan = job.plan;
        conversion->text = job.text;
        conversion->result = job.result;
    } else {
        arena_free(job.arena);
        *conversion = (Conversion){refusal, {arena}};
    }
    return conversion;
}
