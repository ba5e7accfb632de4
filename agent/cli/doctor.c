#include "nodeboot/doc/json.h"
#include "nodeboot/host/inspect.h"
#include "offline.h"
#include "terminal.h"

static ExitStatus run(const Invocation *invocation) {
    Arena *arena = invocation->arena;
    if (!invocation->options[OPTION_IMAGE])
        return fail_usage(invocation->command,
                          "doctor needs --image; for a running node, see 'nodeboot status'");

    ImageChecks checks =
        image_inspect(arena, offline_root(arena, invocation->options[OPTION_ROOT]));
    Doc *result = doc_new_map(arena), *list = doc_new(arena, DOC_LIST, result->origin);
    bool can_boot = true;
    VECTOR_EACH (check, &checks) {
        const char *verdict = check->is_there ? "ok" : check->is_essential ? "error" : "warning";
        Doc *item = doc_new_map(arena);
        doc_set_string(item, "name", check->name);
        doc_set_string(item, "result", verdict);
        doc_set_string(item, "remedy", check->is_there ? NULL : check->advice);
        doc_append(list, item);
        can_boot &= check->is_there || !check->is_essential;
        if (!invocation->options[OPTION_JSON])
            printf("%s %s%s%s\n",
                   styled(arena, stdout, check->is_there ? STYLE_GREEN : severity_style(verdict),
                          arena_printf(arena, "%7s", verdict)),
                   check->name, check->is_there ? "" : ": ", check->is_there ? "" : check->advice);
    }
    doc_set_bool(result, "ok", can_boot);
    doc_set(result, "checks", list);
    if (invocation->options[OPTION_JSON])
        fputs(json_write(arena, result, JSON_INDENTED), stdout);
    return can_boot ? EXIT_GOOD : EXIT_REFUSED;
}

const Command command_doctor = {
    "doctor",
    "--image",
    "list what an image still lacks",
    "Ends a bake by listing what the image lacks. Exits 1 if a node could not boot from it.",
    TAKES(OPTION_IMAGE) | TAKES(OPTION_ROOT) | TAKES(OPTION_JSON),
    .run = run,
};
