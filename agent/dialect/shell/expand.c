/* From words to arguments: variables, command substitution and field splitting. */

#include <ctype.h>
#include <fnmatch.h>

#include "shell.h"

/* Trimming by a pattern tries every length, so it is left to values of a usual size. */
enum { TRIM_MAX_BYTES = 512 };

typedef struct {
    Shell *shell;
    bool splits, as_pattern;
    VECTOR(Doc *) fields;
    /* The field being built. */
    Buffer text;
    bool started;
    const Doc *unknown;
    Origin origin;
} Expansion;

static void end_field(Expansion *expansion) {
    Arena *arena = expansion->shell->arena;
    if (expansion->started && shell_spend(expansion->shell, expansion->origin, 1, 0))
        VECTOR_PUSH(arena, &expansion->fields,
                    expansion->unknown
                        ? doc_copy(arena, expansion->unknown)
                        : doc_new_string(arena, buffer_text(&expansion->text), expansion->origin));
    expansion->text = (Buffer){arena};
    expansion->started = false;
    expansion->unknown = NULL;
}

static void add_text(Expansion *expansion, const char *text, bool quoted) {
    if (!shell_spend(expansion->shell, expansion->origin, 0, strlen(text)))
        return;
    expansion->started |= quoted;
    for (; *text; text++) {
        if (!quoted && expansion->splits && strchr(" \t\n", *text)) {
            end_field(expansion);
            continue;
        }
        if (quoted && expansion->as_pattern && strchr("*?[\\", *text))
            buffer_add_char(&expansion->text, '\\');
        buffer_add_char(&expansion->text, *text);
        expansion->started = true;
    }
}

static void add_value(Expansion *expansion, const Doc *value, bool quoted) {
    if (!is_unknown(value)) {
        add_text(expansion, value->text, quoted);
        return;
    }
    expansion->started = true;
    expansion->unknown = expansion->unknown ? expansion->unknown : value;
}

static const Doc *look_up_positional(const Shell *shell, const char *name, Origin origin) {
    int64_t number;
    if (text_to_int(name, &number))
        return number >= 1 && (size_t)number <= shell->positional.count
                   ? shell->positional.items[number - 1]
                   : NULL;
    if (*name == '#')
        return doc_new_string(shell->arena,
                              arena_printf(shell->arena, "%zu", shell->positional.count), origin);
    Doc *list = doc_new(shell->arena, DOC_LIST, origin);
    for (size_t i = 0; i < shell->positional.count; i++)
        doc_append(list, shell->positional.items[i]);
    return list;
}

/* NULL if it is not set. cloud-init gives scripts next to no environment. */
static const Doc *look_up(const Shell *shell, const char *name, Origin origin) {
    const Doc *value = doc_get(shell->variables, name);
    if (value)
        return value;
    if (strchr("123456789#@*", *name))
        return look_up_positional(shell, name, origin);
    if (!isalpha((unsigned char)*name) ||
        text_in(name, STRINGS("HOME", "HOSTNAME", "PATH", "PWD", "RANDOM", "SECONDS", "UID", "EUID",
                              "USER", "INSTANCE_ID")))
        return *name == '_' && name[1] ? shell->foreign : shell_unknown(shell, origin, "$%s", name);
    return shell->foreign;
}

static const Doc *trim(Shell *shell, const Doc *value, const Piece *piece) {
    const Doc *pattern = shell_expand_word(shell, piece->operand, true);
    size_t size = value->text_size;
    if (is_unknown(pattern) || size > TRIM_MAX_BYTES || pattern->text_size > TRIM_MAX_BYTES)
        return shell_unknown(shell, pattern->origin, "a part of $%s", piece->text);

    bool from_end = *piece->operation == '%', longest = piece->operation[1];
    char head[TRIM_MAX_BYTES + 1];
    shell_spend(shell, value->origin, size / 16, 0);
    for (size_t i = 0; i <= size; i++) {
        size_t cut = from_end == longest ? i : size - i;
        memcpy(head, value->text, cut);
        head[cut] = '\0';
        if (fnmatch(pattern->text, from_end ? value->text + cut : head, 0) == 0)
            return doc_new_string(shell->arena,
                                  from_end ? arena_strdup(shell->arena, head) : value->text + cut,
                                  value->origin);
    }
    return value;
}

static const Doc *change_case(Shell *shell, const Doc *value, bool to_upper) {
    char *text = arena_strdup(shell->arena, value->text);
    for (char *at = text; *at; at++)
        *at = (char)(to_upper ? toupper((unsigned char)*at) : tolower((unsigned char)*at));
    return doc_new_string(shell->arena, text, value->origin);
}

static void add_word(Expansion *expansion, const Word *word);

static void add_items(Expansion *expansion, const Piece *piece, const Doc *list) {
    bool separate = expansion->splits && (piece->items == '@' || *piece->text == '@');
    DOC_EACH (item, list) {
        add_value(expansion, item->value, piece->quoted);
        if (item->next && separate)
            end_field(expansion);
        else if (item->next)
            add_text(expansion, " ", piece->quoted);
    }
}

static void add_variable(Expansion *expansion, const Piece *piece, bool is_whole_word) {
    Shell *shell = expansion->shell;
    const Doc *value = look_up(shell, piece->text, expansion->origin);
    bool all_items = piece->items || strchr("@*", *piece->text);
    if (doc_is(value, DOC_LIST) && (!all_items || !value->count))
        value = value->count ? value->first->value : NULL;

    const char *operation = piece->operation && !is_unknown(value) ? piece->operation : "";
    bool is_set = value && (*operation != ':' || value->count || *value->text);
    operation += *operation == ':';

    if (*operation == '=' && !is_set) {
        value = shell_expand_word(shell, piece->operand, false);
        shell_set(shell, piece->text, value);
    } else if ((*operation == '-' && !is_set) || (*operation == '+' && is_set)) {
        value = NULL;
        add_word(expansion, piece->operand);
    } else if (*operation == '?' && !is_set) {
        value = shell_unknown(shell, expansion->origin, "$%s, which is not set", piece->text);
    } else if (doc_is(value, DOC_STRING) && *operation && strchr("%#", *operation)) {
        value = trim(shell, value, piece);
    } else if (doc_is(value, DOC_STRING) && *operation && strchr(",^", *operation)) {
        value = change_case(shell, value, *operation == '^');
    }

    /* A finding about the value is best shown where it was assigned. */
    if (value && is_whole_word && value->origin.source)
        expansion->origin = value->origin;
    if (doc_is(value, DOC_LIST))
        add_items(expansion, piece, value);
    else if (value)
        add_value(expansion, value, piece->quoted);
    else if (!all_items)
        add_text(expansion, "", piece->quoted);
}

static const Doc *substitute(Shell *shell, const Command *command, Origin origin) {
    Shell child = shell_fork(shell, false);
    Output output = {{shell->arena}};
    child.output = &output;
    shell_follow(&child, command);
    if (output.unknown)
        return output.unknown;
    Bytes text = buffer_bytes(&output.text);
    while (text.size && text.data[text.size - 1] == '\n')
        text.size--;
    return doc_new_bytes(shell->arena, text, origin);
}

static void add_word(Expansion *expansion, const Word *word) {
    Shell *shell = expansion->shell;
    VECTOR_EACH (piece, &word->pieces) {
        if (piece->kind == PIECE_TEXT)
            add_text(expansion, piece->text, piece->quoted);
        else if (piece->kind == PIECE_VARIABLE)
            add_variable(expansion, piece, word->pieces.count == 1);
        else if (piece->kind == PIECE_COMMAND)
            add_value(expansion, substitute(shell, piece->command, word->origin), piece->quoted);
        else
            add_value(
                expansion,
                shell_unknown(shell, word->origin, "an expansion that the reader does not follow"),
                piece->quoted);
    }
}

/* File name patterns and brace lists depend on the disk, or are not worth following. */
static bool is_glob(const Word *word) {
    VECTOR_EACH (piece, &word->pieces) {
        const char *brace =
            piece->kind == PIECE_TEXT && !piece->quoted ? strchr(piece->text, '{') : NULL;
        if (brace && strchr(brace, '}') && (strchr(brace, ',') || strstr(brace, "..")))
            return true;
        if (piece->kind == PIECE_TEXT && !piece->quoted && strstr(piece->text, "/*"))
            return true;
    }
    return false;
}

Arguments shell_expand_words(Shell *shell, const Words *words) {
    Expansion expansion = {shell, .splits = true, .text = {shell->arena}};
    VECTOR_EACH (word, words) {
        expansion.origin = (*word)->origin;
        if (is_glob(*word))
            add_value(&expansion, shell_unknown(shell, expansion.origin, "what a pattern matches"),
                      true);
        else
            add_word(&expansion, *word);
        end_field(&expansion);
    }
    return (Arguments){expansion.fields.items, expansion.fields.count};
}

Doc *shell_expand_word(Shell *shell, const Word *word, bool as_pattern) {
    Expansion expansion = {shell, .as_pattern = as_pattern, .text = {shell->arena}, .started = true,
                           .origin = word->origin};
    add_word(&expansion, word);
    end_field(&expansion);
    return expansion.fields.count ? expansion.fields.items[0]
                                  : shell_unknown(shell, word->origin, "too much text");
}
