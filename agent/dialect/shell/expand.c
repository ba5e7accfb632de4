/* From words to values. A word is first expanded into parts, which remember their quoting. The
 * parts are then joined, or split into fields. */

#include <inttypes.h>
#include <stdlib.h>

#include "shell.h"

#define DEFAULT_SEPARATORS " \t\n"

const char *shell_separators(const Shell *shell) {
    const Value *value = variable_get(shell, "IFS");
    const char *text = !value           ? DEFAULT_SEPARATORS
                       : is_text(value) ? value_text(shell->arena, value)
                                        : NULL;
    /* bash counts some more characters as white space. */
    return text && is_ascii(text) && !strpbrk(text, "\r\v\f") ? text : NULL;
}

void expand_add(Shell *shell, PartOfWordKind kind, const Value *value) {
    VECTOR_PUSH(shell->arena, &shell->machine->parts, {kind, value});
}

static const Value *expand_text(Shell *shell, const Word *word, const Piece *piece) {
    Arena *arena = shell->arena;
    const char *text = piece->text;
    if (piece->quoted || !strchr(text, '~'))
        return value_of(arena, text, word->origin);
    if (piece == word->pieces.items && text_after(text, "~/"))
        return value_join(arena, variable_item(shell, variable_get(shell, "HOME"), 0),
                          value_of(arena, text + 1, word->origin));
    if ((piece == word->pieces.items && *text == '~') || strstr(text, "=~") || strstr(text, ":~"))
        return shell_unknown(shell, "a home directory", NULL);
    return value_of(arena, text, word->origin);
}

void expand_pieces(Shell *shell, const Word *word, bool is_operand) {
    Origin outer = shell->at;
    shell->at = word->origin;
    shell->machine->depth++;
    VECTOR_EACH (piece, &word->pieces) {
        PartOfWordKind kind = piece->quoted ? PART_QUOTED : PART_SPLIT;
        cost_steps(20);
        switch (piece->kind) {
        case PIECE_TEXT:
            expand_add(shell, piece->quoted || is_operand ? kind : PART_LITERAL,
                       expand_text(shell, word, piece));
            break;
        case PIECE_VARIABLE:
            expand_parameter(shell, piece);
            break;
        case PIECE_COMMAND:
        case PIECE_PROCESS:
            expand_add(shell, kind, shell_substitute(shell, piece));
            break;
        case PIECE_ARITHMETIC:
            expand_add(shell, kind, shell_calculate(shell, piece->operand));
            break;
        case PIECE_ESCAPE:
            expand_add(shell, kind, shell_unknown(shell, "an escape in $'...'", NULL));
            break;
        case PIECE_OPAQUE:
            /* bash rejects ${var.name} and ${function(...)}. */
            shell_lose_at(
                shell,
                piece->text && !piece->operation && piece->operand &&
                        strchr(".(", *piece->operand->written.data)
                    ? "what looks like part of a Terraform template that was never rendered"
                    : "an expansion that the reader does not follow",
                NULL);
            expand_add(shell, kind, shell->state.lost);
        }
    }
    shell->machine->depth--;
    shell->at = outer;
}

/* A value that has several parts is reported at the word that joined them. */
static const Value *placed(Shell *shell, const Value *value, Origin origin) {
    if (!is_text(value) || value->text)
        return value;
    Value *copy = value_copy(shell->arena, value);
    copy->origin = origin;
    copy->origin.secret |= value->origin.secret;
    return copy;
}

static const Value *escaped(Shell *shell, const Value *value, const char *special) {
    Buffer out = {shell->arena};
    for (const char *at = value_text(shell->arena, value); *at; at++) {
        buffer_add(&out, strchr(special, *at) ? "\\" : "");
        buffer_add_char(&out, *at);
    }
    return value_of(shell->arena, buffer_text(&out), value->origin);
}

const Value *shell_expand_pattern(Shell *shell, const Word *word, const char *special) {
    __auto_type parts = &shell->machine->parts;
    size_t first = parts->count;
    const Value *joined = NULL;
    if (word)
        expand_pieces(shell, word, false);
    for (size_t i = first; i < parts->count; i++) {
        PartOfWord part = parts->items[i];
        const char *separators = part.kind == PART_BREAK ? shell_separators(shell) : " ";
        if (!separators || *separators != ' ')
            part.value = shell_unknown(shell, "a list that is joined by IFS", NULL);
        if (special && part.kind == PART_QUOTED && is_text(part.value))
            part.value = escaped(shell, part.value, special);
        joined = value_join(shell->arena, joined, part.value);
    }
    parts->count = first;
    if (has_trait(joined, MAY_BE_WORDS))
        return value_because(shell->arena, joined, value_text(shell->arena, joined), 0);
    return joined && word ? placed(shell, joined, word->origin) : shell_text(shell, "");
}

const Value *shell_expand_word(Shell *shell, const Word *word) {
    return shell_expand_pattern(shell, word, NULL);
}

typedef struct {
    Shell *shell;
    Values *done;
    Origin origin;
    const Value *field; /* NULL until one has begun */
    bool has_wildcard, has_bracket, has_no_items;
    bool follows_blank; /* white space has ended the last field */
} Fields;

static void add_to_field(Fields *fields, const Value *value, bool is_quoted) {
    const char *text = is_quoted ? "" : value_text(fields->shell->arena, value);
    fields->has_bracket |= strchr(text, '[') != NULL;
    fields->has_wildcard |= strpbrk(text, fields->has_bracket ? "*?]" : "*?") != NULL;
    fields->field = value_join(fields->shell->arena, fields->field, value);
    fields->follows_blank = false;
}

static void end_field(Fields *fields) {
    Shell *shell = fields->shell;
    const Value *field = fields->field;
    if (field) {
        field = placed(shell, field, fields->origin);
        const char *text = value_text(shell->arena, field);
        /* No file has a URL's name. Whether "$@$EMPTY" is a word depends on its quotes. */
        if ((fields->has_wildcard && !strstr(text, "://") && !shell_option(shell, "noglob")) ||
            (fields->has_no_items && !*text))
            field = value_because(
                shell->arena,
                is_unknown(field) ? field
                                  : value_unknown(shell->arena, fields->origin,
                                                  "the words that a pattern expands to", NULL),
                *text ? text : "*", MAY_BE_WORDS | (field->traits & (USUALLY_ZERO | USUALLY_TEXT)));
        VECTOR_PUSH(shell->arena, fields->done, field);
    }
    *fields = (Fields){shell, fields->done, fields->origin};
}

static void split(Fields *fields, const Value *value) {
    Arena *arena = fields->shell->arena;
    const char *separators = shell_separators(fields->shell), *text = value_text(arena, value);
    if (has_trait(value, HAS_NAME) && text_equal(separators, DEFAULT_SEPARATORS) &&
        !strpbrk(text, separators)) {
        add_to_field(fields, value, false);
        return;
    }
    if (is_unknown(value) || (!separators && *text)) {
        const Value *why =
            is_unknown(value) ? value : shell_unknown(fields->shell, "the value of IFS", NULL);
        unsigned kept = value->traits & (USUALLY_ZERO | USUALLY_TEXT);
        /* The words of `echo $JSON` are still that JSON, on one line. */
        if (has_trait(value, HAS_KNOWN_ENTRIES) && text_equal(separators, DEFAULT_SEPARATORS)) {
            text = text_replace(arena, text, "\n", " ");
            kept |= HAS_KNOWN_ENTRIES;
        }
        add_to_field(fields,
                     value_because(arena, why, separators ? text : "*", MAY_BE_WORDS | kept), true);
        return;
    }
    for (size_t size; *text; text += size ? size : 1, cost_steps(1)) {
        size = strcspn(text, separators);
        if (size) {
            add_to_field(fields,
                         size == value->size
                             ? value
                             : value_of(arena, arena_copy(arena, text, size), value->origin),
                         false);
            continue;
        }
        bool is_blank = strchr(DEFAULT_SEPARATORS, *text),
             ended = fields->field || fields->follows_blank;
        if (!is_blank && !ended)
            fields->field = value_of(arena, "", value->origin);
        end_field(fields);
        fields->follows_blank = is_blank && ended;
    }
}

static void add_fields(Shell *shell, const Word *word, Values *done) {
    __auto_type parts = &shell->machine->parts;
    size_t first = parts->count;
    expand_pieces(shell, word, false);
    Fields fields = {shell, done, word->origin};
    for (size_t i = first; i < parts->count; i++) {
        PartOfWord part = parts->items[i];
        if (part.kind == PART_BREAK)
            end_field(&fields);
        else if (part.kind == PART_NO_ITEMS)
            fields.has_no_items = true;
        else if (part.kind == PART_SPLIT)
            split(&fields, part.value);
        else
            add_to_field(&fields, part.value, part.kind == PART_QUOTED || is_unknown(part.value));
    }
    end_field(&fields);
    parts->count = first;
}

/* Whether an unquoted { is followed by a comma or two dots, and then by a }. */
static bool has_braces(const Word *word) {
    int seen = 0;
    VECTOR_EACH (piece, &word->pieces) {
        for (const char *at = piece->kind == PIECE_TEXT && !piece->quoted ? piece->text : ""; *at;
             at++)
            seen += seen == 0   ? *at == '{'
                    : seen == 1 ? *at == ',' || text_after(at, "..")
                                : *at == '}';
    }
    return seen >= 3;
}

/* What {a,b} or {1..3} stands for. None if `inside` is neither. */
static Strings alternatives(Arena *arena, const char *inside) {
    Strings found = {0};
    const char *head, *rest = strchr(inside, ',') ? inside : NULL;
    while (rest) {
        rest = text_cut(arena, rest, ',', &head);
        VECTOR_PUSH(arena, &found, head);
    }
    int64_t from, to;
    rest = text_cut(arena, inside, '.', &head);
    if (found.count || !rest || *rest != '.' || !text_to_int(head, &from) ||
        !text_to_int(rest + 1, &to) || from < 0 || to > INT32_MAX ||
        !text_equal(inside, arena_printf(arena, "%" PRId64 "..%" PRId64, from, to)))
        return found;
    for (; from <= to; from++)
        VECTOR_PUSH(arena, &found, arena_printf(arena, "%" PRId64, from));
    return found;
}

/* Follows one pair of braces that has only plain text in it. */
static bool expand_braces(Shell *shell, const Word *word, Values *done) {
    Arena *arena = shell->arena;
    Word copy = {.written = word->written, .origin = word->origin};
    size_t index = 0, openings = 0;
    VECTOR_EACH (piece, &word->pieces) {
        for (const char *at = piece->kind == PIECE_TEXT && !piece->quoted ? piece->text : ""; *at;
             at++) {
            openings += *at == '{';
            index = *at == '{' ? copy.pieces.count : index;
        }
        VECTOR_PUSH(arena, &copy.pieces, *piece);
    }
    if (openings != 1 || !copy.pieces.items)
        return false;
    Piece *piece = &copy.pieces.items[index];
    const char *before, *inside;
    const char *after = text_cut(arena, text_cut(arena, piece->text, '{', &before), '}', &inside);
    Strings choices = after ? alternatives(arena, inside) : (Strings){0};
    VECTOR_EACH (choice, &choices) {
        piece->text = arena_printf(arena, "%s%s%s", before, *choice, after);
        /* In $A{b,c} the letters would become part of the variable's name. */
        if (index && !*before && !piece[-1].quoted && strspn(piece->text, TEXT_ALNUM "_"))
            return false;
        Word chosen = copy;
        if (!*piece->text && index + 1 < copy.pieces.count)
            return false;
        chosen.pieces.count -= !*piece->text;
        add_fields(shell, &chosen, done);
    }
    return choices.count;
}

Arguments shell_expand_words(Shell *shell, const Words *words) {
    Values done = {0};
    VECTOR_EACH (word, words) {
        if (!has_braces(*word)) {
            add_fields(shell, *word, &done);
        } else if (!expand_braces(shell, *word, &done)) {
            shell_lose(shell, value_unknown(shell->arena, (*word)->origin,
                                            "the expansion of these braces", NULL));
            VECTOR_PUSH(shell->arena, &done,
                        value_because(shell->arena, shell->state.lost, "*", MAY_BE_WORDS));
        }
    }
    return (Arguments){done.items, done.count};
}
