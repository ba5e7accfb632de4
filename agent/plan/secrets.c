/* Listing a node's secrets. Only quoting another program needs them, so no plan keeps the list. */

#include "nodeboot/base/budget.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/plan/plan.h"
#include "nodeboot/userdata/userdata.h"

typedef struct {
    Arena *arena;
    const Spec *spec;
    const Inputs *inputs;
    Strings *secrets;
} Search;

static void learn_values(const Search *search, const Doc *doc, bool is_secret) {
    if (doc_string(doc) && (is_secret || doc->origin.secret)) {
        redact_learn_value(search->arena, search->secrets, doc->text);
        redact_learn_text(search->arena, search->secrets, bytes_of(doc->text));
    }
    DOC_EACH (entry, doc)
        learn_values(search, entry->value, is_secret);
}

static void learn_all(void *context) {
    const Search *search = context;
    for (Setting setting = 0; search->spec && setting < SETTING_COUNT; setting++)
        learn_values(search, spec_get(search->spec, setting), setting_is_secret(setting));
    /* A node runs its scripts and does not read them, so their variables have no marks. */
    VECTOR_EACH (input, search->inputs) {
        SCOPED_ARENA Arena *scratch = arena_new();
        Parts parts = userdata_open(&(Findings){scratch}, input->name, input->data);
        VECTOR_EACH (part, &parts)
            redact_learn_text(search->arena, search->secrets, part->source->text);
    }
}

bool plan_learn_secrets(Arena *arena, const Spec *spec, const Inputs *inputs, Strings *secrets) {
    return budget_try(learn_all, &(Search){arena, spec, inputs, secrets});
}
