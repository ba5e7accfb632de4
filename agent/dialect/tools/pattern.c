/* Each expression is rewritten in the extended syntax, piece by piece, so the C library sees only
 * what is in the list. The library has no limits of its own and cannot be stopped, so its work is
 * estimated from the shape of the expression, and counted before it is done. */

#include "pattern.h"

#include <ctype.h>

#include "nodeboot/base/cost.h"
#include "tool.h"

enum {
    POSITIONS_MAX = 400,
    CHOICES_MAX = 32,
    DEPTH_MAX = 4,
    /* glibc builds the states of an automaton as the text calls for them, and keeps them all. */
    STATES_MAX = 8192,
    STATE_BYTES = 4096,
    STATE_STEPS = 200,
};

/* The size of an expression, with counted repeats written out. */
typedef struct {
    size_t positions;
    size_t choices;   /* repeats and alternatives */
    size_t wildcards; /* positions after a choice that match several characters */
    size_t anchors;
} Shape;

enum { STRLEN_BYTES_PER_STEP = 256 };

struct Pattern {
    regex_t compiled;
    Shape shape;
    bool needs_ascii, is_anchored;
    size_t states, states_possible;
    Buffer line; /* the current one, since regexec needs a NUL at its end */
};

typedef enum { AFTER_START, AFTER_CHARACTER, AFTER_GROUP, AFTER_OTHER } After;

typedef struct {
    const char *at;
    bool is_extended, has_wildcard, has_outer_alternative;
    Buffer out;
    Shape shape, before_piece, before_group[DEPTH_MAX];
    size_t depth;
    After after;
} Rewriter;

/* The operator at `at`, or NUL. The basic syntax writes most of them with a backslash. */
static char operator_at(const Rewriter *rewriter, const char *at) {
    bool is_escaped = *at == '\\';
    char found = at[is_escaped];
    if (found && strchr("(){}|+?", found))
        return (char)(is_escaped == rewriter->is_extended ? '\0' : found);
    return (char)(*at == '*' ? '*' : '\0');
}

static void add_character(Rewriter *rewriter, Bytes text, bool is_wildcard) {
    rewriter->before_piece = rewriter->shape;
    rewriter->shape.positions++;
    rewriter->shape.wildcards += is_wildcard && rewriter->shape.choices;
    rewriter->has_wildcard |= is_wildcard;
    rewriter->after = AFTER_CHARACTER;
    buffer_add_bytes(&rewriter->out, text);
}

static void add_literal(Rewriter *rewriter, char character) {
    Bytes escaped = {(char[]){'\\', character}, 2};
    add_character(rewriter, bytes_from(escaped, !strchr("\\.[*^$(){|+?", character)), false);
}

/* Other ranges depend on the locale's order. */
static bool is_plain_range(unsigned char from, unsigned char to) {
    return from <= to && ((isdigit(from) && isdigit(to)) || (islower(from) && islower(to)) ||
                          (isupper(from) && isupper(to)));
}

static bool add_bracket(Rewriter *rewriter) {
    const char *start = rewriter->at, *first = start + 1 + (start[1] == '^'), *at = first;
    for (; *at != ']' || at == first; at++) {
        if (!*at || (*at == '\\' && isalnum((unsigned char)at[1])))
            return false;
        if (*at == '[' && at[1] && strchr(":.=", at[1])) {
            at += 2 + strspn(at + 2, TEXT_LOWER);
            if (*at++ != ':' || *at != ']')
                return false;
        } else if (*at == '-' && at != first && at[1] != ']' &&
                   !is_plain_range((unsigned char)at[-1], (unsigned char)at[1])) {
            return false;
        }
    }
    /* sed and grep take [:space:] for a mistake. */
    if (*first == ':' && at[-1] == ':' && at - 1 > first)
        return false;
    rewriter->at = at + 1;
    add_character(rewriter, (Bytes){start, (size_t)(rewriter->at - start)}, true);
    return true;
}

/* Reads "2}", "2,}" or "2,5}". */
static bool read_interval(Rewriter *rewriter, size_t *ret_least, size_t *ret_most) {
    if (!tool_take_count(&rewriter->at, ret_least))
        return false;
    *ret_most = *ret_least;
    if (*rewriter->at == ',') {
        rewriter->at++;
        if (!tool_take_count(&rewriter->at, ret_most))
            *ret_most = SIZE_MAX;
    }
    if (operator_at(rewriter, rewriter->at) != '}')
        return false;
    rewriter->at += rewriter->is_extended ? 1 : 2;
    return *ret_most && *ret_least <= *ret_most;
}

static bool add_repeat(Rewriter *rewriter, char sign) {
    size_t least = sign == '+', most = sign == '?' ? 1 : SIZE_MAX;
    if (sign == '{' && !read_interval(rewriter, &least, &most))
        return false;
    Shape *shape = &rewriter->shape, *before = &rewriter->before_piece;
    bool is_endless = most == SIZE_MAX;
    if (rewriter->after != AFTER_CHARACTER &&
        (rewriter->after != AFTER_GROUP || is_endless || shape->anchors > before->anchors))
        return false;

    size_t added = is_endless ? least : most - 1;
    shape->positions += added * (shape->positions - before->positions);
    shape->wildcards += added * (shape->wildcards - before->wildcards);
    shape->choices += added * (shape->choices - before->choices) + (is_endless ? 1 : most - least);
    buffer_printf(&rewriter->out, is_endless ? "{%zu,}" : "{%zu,%zu}", least, most);
    rewriter->after = AFTER_OTHER;
    return true;
}

static bool add_operator(Rewriter *rewriter, char sign) {
    rewriter->at += *rewriter->at == '\\' ? 2 : 1;
    if (strchr("*+?{", sign))
        return add_repeat(rewriter, sign);
    if (sign == '(' && rewriter->depth < DEPTH_MAX) {
        rewriter->before_group[rewriter->depth++] = rewriter->shape;
        rewriter->shape.positions++;
    } else if (sign == ')' && rewriter->depth && rewriter->after != AFTER_START) {
        rewriter->before_piece = rewriter->before_group[--rewriter->depth];
    } else if (sign == '|' && rewriter->after != AFTER_START) {
        rewriter->shape.choices++;
        rewriter->has_outer_alternative |= !rewriter->depth;
    } else if (sign == '}' && rewriter->is_extended) {
        add_literal(rewriter, sign);
        return true;
    } else {
        return false;
    }
    rewriter->after = sign == ')' ? AFTER_GROUP : AFTER_START;
    buffer_add_char(&rewriter->out, sign);
    return true;
}

/* In the middle of a basic expression, ^ and $ are plain characters. */
static bool add_anchor(Rewriter *rewriter) {
    char sign = *rewriter->at++, next = operator_at(rewriter, rewriter->at);
    if (sign == '^' ? rewriter->after != AFTER_START
                    : *rewriter->at && next != ')' && next != '|') {
        add_literal(rewriter, sign);
        /* grep has two matchers, which disagree on a $ before a plain ) or |. */
        return !rewriter->is_extended && !(sign == '$' && strchr(")|", *rewriter->at));
    }
    rewriter->after = AFTER_OTHER;
    buffer_add_char(&rewriter->out, sign);
    return ++rewriter->shape.anchors <= 4;
}

static bool add_piece(Rewriter *rewriter) {
    const char *at = rewriter->at;
    if (operator_at(rewriter, at))
        return add_operator(rewriter, operator_at(rewriter, at));
    if (*at == '[')
        return add_bracket(rewriter);
    if (*at == '^' || *at == '$')
        return add_anchor(rewriter);

    size_t size = *at == '\\' ? 2 : 1;
    char last = at[size - 1];
    if (size == 1 ? last == '.' : last && strchr("sSwW", last))
        add_character(rewriter, (Bytes){at, size}, true);
    else if (size == 1 || (last && !strchr(TEXT_ALNUM "<>`'", last)))
        add_literal(rewriter, last);
    else
        return false;
    rewriter->at += size;
    return true;
}

static void release(void *object) {
    Pattern *pattern = object;
    regfree(&pattern->compiled);
    cost_return_memory(pattern->states * STATE_BYTES);
}

/* Counts the library's states, up to as many as the expression can have. */
static bool add_states(Pattern *pattern, size_t count) {
    size_t left = pattern->states_possible - pattern->states;
    count = count < left ? count : left;
    if (pattern->states + count > STATES_MAX)
        return false;
    cost_steps(count * STATE_STEPS * (1 + pattern->shape.choices / 2));
    cost_take_memory(count * STATE_BYTES);
    pattern->states += count;
    return true;
}

Pattern *pattern_new(Arena *arena, const char *text, PatternSyntax syntax, bool ignores_case) {
    Rewriter rewriter = {.at = text, .is_extended = syntax == PATTERN_EXTENDED, .out = {arena}};
    const Shape *shape = &rewriter.shape;
    while (*rewriter.at) {
        if (syntax == PATTERN_FIXED)
            add_literal(&rewriter, *rewriter.at++);
        else if (!add_piece(&rewriter))
            return NULL;
        if (shape->positions > POSITIONS_MAX || shape->choices > CHOICES_MAX)
            return NULL;
    }
    if (rewriter.after == AFTER_START || rewriter.depth || !bytes_are_ascii(bytes_of(text)))
        return NULL;

    Pattern *pattern = ARENA_NEW(arena, Pattern);
    pattern->shape = *shape;
    pattern->line.arena = arena;
    pattern->needs_ascii = rewriter.has_wildcard || shape->choices || ignores_case;
    /* After a choice, each wildcard and each further choice can double the number of states. */
    size_t doublings = shape->choices + shape->wildcards;
    pattern->states_possible = (shape->positions + 2) << (doublings < 16 ? doublings : 16);
    /* What starts with .* matches at the start of a line or nowhere, and is cheaper if it says so.
     */
    const char *rewritten = buffer_text(&rewriter.out);
    if (!rewriter.has_outer_alternative && text_after(rewritten, ".{0,}"))
        rewritten = arena_printf(arena, "^%s", rewritten);
    pattern->is_anchored = !rewriter.has_outer_alternative && *rewritten == '^';
    cost_steps(500 +
               50 * (shape->positions + shape->choices * shape->choices) * (1 + shape->anchors));
    if (regcomp(&pattern->compiled, rewritten, REG_EXTENDED | (ignores_case ? REG_ICASE : 0)) != 0)
        return NULL;
    arena_defer(arena, release, pattern);
    add_states(pattern, 2);
    return pattern;
}

size_t pattern_group_count(const Pattern *pattern) {
    return pattern->compiled.re_nsub;
}

bool pattern_find(Pattern *pattern, Bytes line, size_t from, regmatch_t *ret_groups,
                  bool *gave_up) {
    if (!from) {
        pattern->line.size = 0;
        buffer_add_bytes(&pattern->line, line);
        buffer_add_char(&pattern->line, '\0');
        /* With no anchor, the library starts anew at each character, and may read to the end. */
        const Shape *shape = &pattern->shape;
        size_t reach =
            shape->choices || line.size < shape->positions ? line.size : shape->positions;
        size_t moves = pattern->is_anchored ? reach : line.size * (reach + 1) / 2;
        if ((pattern->needs_ascii && !bytes_are_ascii(line)) || !add_states(pattern, moves + 1))
            *gave_up = true;
        else
            cost_steps(moves + line.size / 8 +
                       (ret_groups && pattern_group_count(pattern)
                            ? line.size * 40 * (1 + shape->choices)
                            : 0));
    }
    if (*gave_up)
        return false;
    cost_steps(30 + (line.size - from) / STRLEN_BYTES_PER_STEP);
    size_t count = ret_groups ? PATTERN_GROUPS : 0;
    if (regexec(&pattern->compiled, buffer_text(&pattern->line) + from, count, ret_groups,
                from ? REG_NOTBOL : 0) != 0)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (ret_groups[i].rm_so >= 0)
            ret_groups[i] = (regmatch_t){ret_groups[i].rm_so + (regoff_t)from,
                                         ret_groups[i].rm_eo + (regoff_t)from};
    }
    return true;
}
