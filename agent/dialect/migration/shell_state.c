/* What a statement does to its own shell, which decides whether other statements need it. */

#include "statements.h"

static void note_definition(Arena *arena, Statement *statement, const char *name) {
    VECTOR_PUSH(arena, &statement->defines, name);
    /* The shell and programs read these, though no command names them. */
    statement->changes_shell |= TEXT_IN(name, "HOME", "IFS", "LANG", "OPTIND", "PATH", "TMPDIR") ||
                                text_after(name, "BASH") || text_after(name, "LC_");
}

/* For whatever may set variables that are not known by name. */
static void note_hidden_change(Statement *statement) {
    statement->changes_shell = statement->runs_once = true;
}

static void note_simple_command(Arena *arena, Statement *statement, const Command *command) {
    const Doc *words = words_as_written(arena, command);
    const char *program = program_of(words);
    bool declares = TEXT_IN(program, "declare", "export", "local", "readonly", "typeset", "unset");
    VECTOR_EACH (assignment, &command->assignments) {
        if (declares || !words->count)
            note_definition(arena, statement, assignment->name);
    }
    for (size_t i = 1; declares && i < command->words.count; i++) {
        const char *text = command->words.items[i]->written.data;
        text += strspn(text, "\"'");
        if (*text == '$')
            note_hidden_change(statement);
        note_definition(arena, statement, arena_copy(arena, text, strspn(text, TEXT_ALNUM "_")));
    }
    bool prints_to_variable = text_equal(program, "printf") && words->count > 1 &&
                              text_equal(doc_string(words->first->next->value), "-v");
    if (!program || prints_to_variable ||
        TEXT_IN(program, ".", "eval", "exec", "getopts", "let", "mapfile", "read", "readarray",
                "source", "trap"))
        note_hidden_change(statement);
    statement->changes_shell |= TEXT_IN(program, "cd", "set", "shift", "shopt", "umask");
    statement->runs_once |= TEXT_IN(program, "date", "mktemp");
    statement->exports |= TEXT_IN(program, "declare", "export", "typeset", "unset");
    statement->exits |= text_equal(program, "exit");
}

void statement_note_command(Arena *arena, Statement *statement, const Command *command) {
    if (command->kind == COMMAND_SIMPLE)
        note_simple_command(arena, statement, command);
    if (command->name)
        note_definition(arena, statement, command->name);
    statement->has_function |= command->kind == COMMAND_FUNCTION;

    bool computes =
        command->kind == COMMAND_ARITHMETIC || (command->kind == COMMAND_FOR && !command->name);
    /* A match with =~ sets BASH_REMATCH. */
    bool matches =
        command->kind == COMMAND_TEST && strstr(bytes_text(arena, command->written), "=~");
    if (computes || matches)
        note_hidden_change(statement);
}

static bool may_assign(Arena *arena, Bytes expression) {
    const char *text = bytes_text(arena, expression);
    return strchr(text, '=') || strstr(text, "++") || strstr(text, "--");
}

void statement_note_piece(Arena *arena, Statement *statement, const Piece *piece) {
    if (piece->text && TEXT_IN(piece->operation, "=", ":="))
        note_definition(arena, statement, piece->text);
    if (piece->kind == PIECE_OPAQUE ||
        (piece->kind == PIECE_ARITHMETIC && may_assign(arena, piece->operand->written)))
        note_hidden_change(statement);
}
