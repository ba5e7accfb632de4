/* A script's call of kubeadm. */

#include "../kubeadm/kubeadm.h"
#include "al2.h"

static void read_join(Shell *shell, const Doc *words, Origin origin) {
    Scripts *scripts = scripts_of(shell);
    Reading *reading = scripts->reading;
    /* A loop that tries again comes to the same call, and so may a script after `kubeadm reset`. */
    if (scripts->joined && origin_line(scripts->joined->origin) == origin_line(origin))
        return;
    if (scripts->joined) {
        findings_warn(reading->findings, CODE_REPEATED_CALL, origin,
                      "kubeadm join was already called at %s; only this call is read",
                      origin_describe(shell->arena, scripts->joined->origin));
        *scripts->joined = *layer_new(reading->findings, NULL, origin);
    }
    scripts->joined = reading_add_layer(reading, NULL, origin);
    Join join = {
        .reading = reading,
        .arena = shell->arena,
        .findings = reading->findings,
        .layer = scripts->joined,
        .files = {shell->arena, scripts_changed_files(shell),
                  value_text(shell->arena, shell_get(shell, TABLE_SETTINGS, "directory"))}};
    join_read(&join, words);
}

bool kubeadm_run(Shell *shell, const char *program, Arguments arguments, bool is_sourced) {
    Scripts *scripts = scripts_of(shell);
    if (is_sourced || !text_equal(text_base_name(program), "kubeadm"))
        return false;
    Origin origin = shell->at;
    Doc *words = doc_new(shell->arena, DOC_LIST, origin);
    for (size_t i = 1; i < arguments.count; i++)
        doc_append(words, doc_new_string(shell->arena, arguments.items[i]->text,
                                         arguments.items[i]->origin));

    /* Its other commands change none of the files that they name. */
    const char *verb = command_verb(words);
    if (!TEXT_IN(verb, "join", "init") && !strchr(verb, '*')) {
        shell->machine->hooks->skipped(shell, arguments);
        shell_print(shell, shell_unknown(shell, "the output of '%s'", "kubeadm"));
        shell_expect(shell, EXPECT_ROUTINE,
                     shell_unknown(shell, "the exit status of '%s'", "kubeadm"));
        return true;
    }
    if (!calls_begin(shell, origin, "kubeadm", NULL))
        return true;
    const Value *unknown = arguments_unknown(arguments, arguments.count, 0);
    if (unknown)
        scripts_refuse(scripts, origin, "an argument of kubeadm", unknown);
    else
        read_join(shell, words, origin);
    scripts->just_called = "kubeadm";
    return true;
}
