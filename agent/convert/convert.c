#include "steps.h"

Conversion *convert_user_data(Arena *arena, const Input *input, const Facts *facts,
                              const Target *target) {
    Conversion *conversion = ARENA_NEW(arena, Conversion);
    Input copy = *input;
    const Plan *plan =
        plan_make(arena, &(Inputs){&copy, 1, 1}, facts, PURPOSE_EXPLAIN, SCRIPTS_ARE_READ);
    *conversion = (Conversion){plan, {arena}};
    Findings *losses = &conversion->losses;
    if (findings_errors(&plan->findings))
        return conversion;

    Layer *given = given_settings(input, plan, losses);
    const char *settings = target->write(given, &plan->spec);
    given_report_rest(given, target);
    if (plan->has_foreign_commands)
        findings_warn(losses, (Origin){given->origin.source},
                      "the script's other PowerShell commands are not carried over");
    conversion->text = parts_assemble(input, target, settings, losses);

    /* The result is checked by reading it as a node would. */
    Input result = {INPUT_USER_DATA, "the result", bytes_of(conversion->text)};
    const Finding *flaw = findings_first_error(
        &plan_make(arena, &(Inputs){&result, 1, 1}, facts, PURPOSE_EXPLAIN, SCRIPTS_ARE_READ)
             ->findings);
    if (flaw) {
        findings_warn(losses, (Origin){given->origin.source},
                      "the result does not boot as it stands: %s", flaw->message);
        if (flaw->help)
            findings_help(losses, "%s", flaw->help);
    }
    return conversion;
}
