/* The two edits with sed by which users reach a managed node group's call: one makes bootstrap.sh
 * source a file, and the other rewrites how it takes --kubelet-extra-args. */

#include "al2.h"

#define OPTION_ASSIGNMENT "KUBELET_EXTRA_ARGS=$2"

static const char *sourced_path(Arena *arena, const char *expression) {
    const char *path = strstr(expression, "source /");
    path = path ? path + strlen("source ") : NULL;
    return path ? arena_copy(arena, path, strspn(path, TEXT_ALNUM "/._-")) : NULL;
}

/* The replacement in s/KUBELET_EXTRA_ARGS=$2/REPLACEMENT/, if it is plain text. */
static const char *new_assignment(Arena *arena, const char *expression) {
    const char *text = text_replace(arena, expression, "\\$", "$"), *replacement;
    const char *rest = text[0] == 's' && text[1] ? text_after(text + 2, OPTION_ASSIGNMENT) : NULL;
    if (!rest || *rest != text[1] || !text_cut(arena, rest + 1, text[1], &replacement))
        return NULL;
    return strpbrk(replacement, "\\&") ? NULL : replacement;
}

bool bootstrap_edit_notice(Scripts *scripts, Shell *shell, Arguments arguments) {
    Arena *arena = shell->arena;
    const char *expression = argument_text(arguments, 2);
    if (arguments.count != 4 || !expression || !text_equal(argument_text(arguments, 0), "sed") ||
        !text_equal(argument_text(arguments, 1), "-i") ||
        !text_equal(argument_text(arguments, 3), BOOTSTRAP_PATH))
        return false;

    Origin origin = arguments.items[2]->origin;
    const char *path = sourced_path(arena, expression),
               *assignment = new_assignment(arena, expression);
    if (path)
        VECTOR_PUSH(arena, &scripts->preludes, doc_new_string(arena, path, origin));
    else if (assignment)
        scripts->option_assignment = doc_new_string(arena, assignment, origin);
    else
        return false;

    if (shell_doubt(shell))
        scripts_refuse(scripts, origin, "whether bootstrap.sh is edited", shell_doubt(shell));
    findings_note(scripts->reading->findings, origin, "this edit of bootstrap.sh is read as: %s",
                  path ? arena_printf(arena, "the variables in %s reach the call", path)
                       : "it changes the value of --kubelet-extra-args");
    return true;
}

void bootstrap_edit_apply(Scripts *scripts, Shell *script, Arguments arguments) {
    script->exports_all = true;
    VECTOR_EACH (prelude, &scripts->preludes) {
        const Doc *content = shell_read_file(script, *prelude);
        if (is_unknown(content))
            scripts_refuse(scripts, arguments.items[0]->origin, "what bootstrap.sh does", content);
        shell_follow_text(script, content, (*prelude)->text);
    }
    for (size_t i = 1; scripts->option_assignment && i + 1 < arguments.count; i++) {
        if (!text_equal(argument_text(arguments, i), "--kubelet-extra-args"))
            continue;
        script->positional = arguments_from(arguments, i++);
        shell_follow_text(script, scripts->option_assignment, "sed");
        Doc *value = shell_getenv(script, "KUBELET_EXTRA_ARGS");
        arguments.items[i] = value ? value : arguments.items[i];
    }
}
