/* Judges a command with no step in the trace by its words as they are written. A branch that the
 * reader does not take may well be taken on the target. */

#include "statements.h"

/* The reader leaves a step for whatever these do beyond their own shell. */
#define FOLLOWED_PROGRAMS                                                                          \
    STRINGS("", ":", "[", "awk", "base64", "break", "cat", "cd", "continue", "declare", "echo",    \
            "exec", "exit", "export", "false", "grep", "head", "jq", "let", "local", "printf",     \
            "read", "readonly", "return", "sed", "set", "shift", "tail", "tee", "test", "true",    \
            "typeset", "unset")

/* NULL if the word has an expansion. */
static const char *literal(Arena *arena, const Word *word) {
    Buffer out = {arena};
    VECTOR_EACH (piece, &word->pieces) {
        if (piece->kind != PIECE_TEXT)
            return NULL;
        buffer_add(&out, piece->text);
    }
    return buffer_text(&out);
}

Doc *words_as_written(Arena *arena, const Command *command) {
    Doc *words = doc_new(arena, DOC_LIST, command->origin);
    VECTOR_EACH (word, &command->words) {
        const char *text = literal(arena, *word);
        if (words->count || !text_equal(text, "sudo"))
            doc_append(words, text ? doc_new_string(arena, text, (*word)->origin)
                                   : doc_new(arena, DOC_NULL, (*word)->origin));
    }
    return words;
}

const char *program_of(const Doc *words) {
    return words->count ? doc_string(words->first->value) : "";
}

void judge_file_tests(const Migration *migration, const Doc *words, bool is_in_loop,
                      Outcome *outcome) {
    DOC_EACH (word, words) {
        const char *option = doc_string(word->value);
        if (!word->next || !option || strlen(option) != 2 || *option != '-' ||
            !strchr("bcdefhLrsSwx", option[1]))
            continue;
        const char *path = doc_string(word->next->value),
                   *what =
                       arena_printf(migration->arena, "the test for %s", path ? path : "a file");
        if (is_in_loop && path && names_running_node(path))
            outcome_add(migration, outcome, verdict_waits(migration, what));
        else if (judge_read(migration, path).fate != FATE_IDLE)
            outcome_add(migration, outcome, verdict_unsure(migration, FATE_VARIES, what));
    }
}

static bool writes_file(const Redirection *redirection) {
    const Word *target = redirection->target;
    return TEXT_IN(redirection->operation, ">", ">>", ">|", "&>", "&>>") &&
           !(target->pieces.count && target->pieces.items[0].kind == PIECE_PROCESS);
}

void judge_as_written(const Migration *migration, const Command *command, bool is_function,
                      Outcome *outcome) {
    const Doc *words = words_as_written(migration->arena, command);
    const char *program = program_of(words);
    /* The reader knows eksctl's scripts by their paths, and they leave with the call. */
    bool sources_eksctl = TEXT_IN(program, ".", "source") &&
                          path_fate(migration, doc_string(words->last->value)) == FATE_SETTING;
    if (sources_eksctl || (program && text_ends_with(program, "/eks/bootstrap.sh")))
        outcome_add(migration, outcome, (Verdict){FATE_SETTING});
    else if (!text_in(program, FOLLOWED_PROGRAMS) && !is_function)
        outcome_add(migration, outcome, judge_run(migration, words));
    VECTOR_EACH (redirection, &command->redirections) {
        if (writes_file(*redirection) && !outcome->has_setting)
            outcome_add(migration, outcome,
                        judge_write(migration, literal(migration->arena, (*redirection)->target)));
    }
}
