/* Bottlerocket's bootstrap commands and containers, which need its own API and runtime. */

#include "readers.h"

static bool only_sets_up_storage(Arena *arena, const Doc *commands) {
    DOC_EACH (command, commands) {
        Strings words = doc_strings(arena, command->value);
        if (words.count < 3 || !text_equal(words.items[0], "apiclient") ||
            !text_equal(words.items[1], "ephemeral-storage"))
            return false;
    }
    return doc_count(commands) > 0;
}

static void read_steps(Layer *layer, Doc *settings, const char *table) {
    Findings *findings = layer->findings;
    Doc *steps = doc_get(settings, table);

    DOC_EACH (step, doc_is(steps, DOC_MAP) ? steps : NULL) {
        const char *name = arena_printf(findings->arena, "settings.%s.%s", table, step->key);
        Doc *essential = doc_get(step->value, "essential");
        if (text_equal(doc_string(doc_get(step->value, "mode")), "off"))
            continue;

        if (only_sets_up_storage(findings->arena, doc_get(step->value, "commands"))) {
            doc_set(layer_ensure(layer, SETTING_LOCAL_DISKS, DOC_MAP), "strategy",
                    doc_new_string(findings->arena, "RAID0", step->origin));
        } else if (essential && doc_bool(expect_bool(findings, essential, "essential"), false)) {
            findings_error(findings, CODE_BOTTLEROCKET_ONLY, step->origin,
                           "%s is essential, but only Bottlerocket can run it", name);
            findings_help(findings,
                          "bake its work into the image and remove it, or set essential = false");
        } else {
            findings_warn(findings, CODE_BOTTLEROCKET_ONLY, step->origin,
                          "%s is not run: only Bottlerocket can do that", name);
        }
    }
}

void bootstrap_steps_read(Layer *layer, Doc *settings) {
    read_steps(layer, settings, "bootstrap-commands");
    read_steps(layer, settings, "bootstrap-containers");
}
