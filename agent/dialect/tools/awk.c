/* awk programs of one rule that prints fields and strings, as gawk and mawk both run them:
 *
 *     [/expression/ | NR == 2 | $1 == "text"] { print $1, $NF "text" }
 */

#include "nodeboot/base/cost.h"
#include "pattern.h"
#include "tool.h"

#define LAST_FIELD SIZE_MAX

typedef struct {
    const char *text; /* NULL for a field */
    size_t field;
} Item;

typedef struct {
    Pattern *pattern;
    size_t line_number;
    const char *wanted_text; /* in `tested_field` */
    size_t tested_field;
    VECTOR(Item) items;
} Rule;

static bool read_field(const char **at, size_t *ret_field) {
    *ret_field = LAST_FIELD;
    /* gawk takes a leading zero for octal. */
    if (**at == '0' && strspn(*at, TEXT_DIGITS) > 1)
        return false;
    return text_after(*at, "NF") ? tool_take(at, "NF") : tool_take_count(at, ret_field);
}

/* Reads up to and past `end`. NULL if there is a backslash on the way. */
static const char *read_until(Arena *arena, const char **at, char end) {
    size_t size = strcspn(*at, (char[]){end, '\\', '\n', '\0'});
    if ((*at)[size] != end)
        return NULL;
    *at += size + 1;
    return arena_copy(arena, *at - size - 1, size);
}

static bool read_condition(Arena *arena, const char **at, Rule *rule) {
    if (tool_take(at, "/")) {
        /* Older versions of mawk have neither counted repeats nor classes. */
        const char *text = read_until(arena, at, '/');
        if (text && !strpbrk(text, "{}") && !strstr(text, "[:"))
            rule->pattern = pattern_new(arena, text, PATTERN_EXTENDED, false);
        return rule->pattern;
    }
    if (tool_take(at, "NR"))
        return tool_take(at, "==") && tool_take(at, "") && **at != '0' &&
               tool_take_count(at, &rule->line_number);
    if (tool_take(at, "$"))
        return read_field(at, &rule->tested_field) && tool_take(at, "==") && tool_take(at, "\"") &&
               (rule->wanted_text = read_until(arena, at, '"'));
    return true;
}

static bool read_items(Arena *arena, const char **at, Rule *rule) {
    for (bool needs_item = false;;) {
        Item item = {0};
        if (tool_take(at, "$")) {
            if (!read_field(at, &item.field))
                return false;
        } else if (tool_take(at, "\"")) {
            if (!(item.text = read_until(arena, at, '"')))
                return false;
        } else {
            return !needs_item;
        }
        VECTOR_PUSH(arena, &rule->items, item);
        needs_item = tool_take(at, ",");
        if (needs_item)
            VECTOR_PUSH(arena, &rule->items, (Item){.text = " "});
    }
}

static bool read_rule(Arena *arena, const char *at, Rule *rule) {
    /* mawk has a small buffer for each token. */
    if (strlen(at) > 1000 || !bytes_are_ascii(bytes_of(at)) || !read_condition(arena, &at, rule) ||
        !tool_take(&at, "{") || !tool_take(&at, "print") || !read_items(arena, &at, rule))
        return false;
    if (!rule->items.count)
        VECTOR_PUSH(arena, &rule->items, (Item){.field = 0});
    tool_take(&at, ";");
    return tool_take(&at, "}") && tool_take(&at, "") && !*at;
}

/* A space as the separator stands for any run of blanks, and makes no empty fields. */
static Bytes field_of(Bytes line, char separator, size_t wanted) {
    cost_steps(line.size / 2);
    Bytes field = {"", 0};
    for (size_t start = 0, end = 0, number = 0; wanted && end <= line.size; end++) {
        if (end < line.size && line.data[end] != separator &&
            (separator != ' ' || line.data[end] != '\t'))
            continue;
        if (separator != ' ' || end > start) {
            field = (Bytes){line.data + start, end - start};
            if (++number == wanted)
                return field;
        }
        start = end + 1;
    }
    /* With no fields, $NF is $0. */
    if (!wanted || (wanted == LAST_FIELD && separator == ' ' && !field.size))
        return line;
    return wanted == LAST_FIELD ? field : bytes_of("");
}

bool tool_awk(Tool *tool) {
    Rule rule = {0};
    if (!tool_read_options(tool, "+F:", NULL) || !tool->operands.count ||
        !read_rule(tool->arena, tool->operands.items[0], &rule))
        return false;
    const char *separator = tool->options['F'] ? tool->options['F'] : " ";
    separator = text_equal(separator, "\\t") ? "\t" : separator;
    /* An operand with = is an assignment. Some versions take -Ft for a tab. */
    if (strlen(separator) != 1 || strchr("t\\\n", *separator) ||
        !bytes_are_ascii(bytes_of(separator)) ||
        (tool->operands.count > 1 &&
         (!*tool->operands.items[1] || strchr(tool->operands.items[1], '='))))
        return false;
    const char *rest = tool_input(tool, 1);
    /* Only mawk takes these for blanks. */
    if (!rest || (*separator == ' ' && strpbrk(rest, "\r\f\v")))
        return false;

    bool gave_up = false;
    Bytes line;
    for (size_t number = 1; !gave_up && tool_take_line(&rest, &line); number++) {
        if ((rule.line_number && number != rule.line_number) ||
            (rule.pattern && !pattern_find(rule.pattern, line, 0, NULL, &gave_up)) ||
            (rule.wanted_text && !bytes_equal(field_of(line, *separator, rule.tested_field),
                                              bytes_of(rule.wanted_text))))
            continue;
        VECTOR_EACH (item, &rule.items)
            buffer_add_bytes(&tool->out, item->text ? bytes_of(item->text)
                                                    : field_of(line, *separator, item->field));
        buffer_add_char(&tool->out, '\n');
    }
    return !gave_up;
}
