/* The table of tools, and how they take their options and their input. */

#include "nodeboot/base/cost.h"
#include "tool.h"

static const struct {
    const char *name;
    bool (*run)(Tool *tool);
} tools[] = {
    {"awk", tool_awk},       {"base64", tool_base64},   {"basename", tool_basename},
    {"cut", tool_cut},       {"dirname", tool_dirname}, {"echo", tool_echo},
    {"grep", tool_grep},     {"head", tool_head},       {"jq", tool_jq},
    {"printf", tool_printf}, {"sed", tool_sed},         {"seq", tool_seq},
    {"tail", tool_tail},     {"tr", tool_tr},
};

bool tool_run(ToolRun *run) {
    ARRAY_EACH (row, tools) {
        if (strcmp(row->name, run->words.items[0]) != 0)
            continue;
        VECTOR_EACH (word, &run->words)
            cost_steps(strlen(*word));

        SCOPED_ARENA Arena *scratch = arena_new();
        ToolRun result = *run;
        Tool tool = {.run = &result, .arena = scratch, .out = {scratch}};
        if (!row->run(&tool))
            return false;
        *run = result;
        run->output = bytes_text(run->arena, buffer_bytes(&tool.out));
        return true;
    }
    return false;
}

/* "--name=value" as "-nvalue". NULL if the name is not listed, or should not have a value. */
static const char *short_form(Tool *tool, const char *word, const char *letters,
                              const char *const *long_names) {
    const char *name, *value = text_cut(tool->arena, word, '=', &name);
    for (; long_names && *long_names; long_names++) {
        char letter = **long_names;
        if (text_equal(*long_names + 1, name) &&
            (!value || (*value && strchr(letters, letter)[1] == ':')))
            return arena_printf(tool->arena, "-%c%s", letter, value ? value : "");
    }
    return NULL;
}

/* Reads a word such as "-ne". Advances `index` if an option takes the next word as its value. */
static bool read_letters(Tool *tool, const char *word, const char *letters, size_t *index) {
    const Strings *words = &tool->run->words;
    for (const char *at = word + 1; *at; at++) {
        const char *row = *at == ':' ? NULL : strchr(letters, *at);
        if (!row || (tool->options[(size_t)*at] && *at != 'e'))
            return false;
        const char *value = row[1] == ':' ? at + 1 : "";
        if (row[1] == ':' && row[2] != ':' && !*value) {
            if (++*index == words->count)
                return false;
            value = words->items[*index];
        }
        tool->options[(size_t)*at] = value;
        if (*at == 'e')
            VECTOR_PUSH(tool->arena, &tool->expressions, value);
        else if (tool->expressions.count)
            tool->has_option_after_expression = true;
        if (row[1] == ':')
            break;
    }
    return true;
}

bool tool_read_options(Tool *tool, const char *letters, const char *const *long_names) {
    const Strings *words = &tool->run->words;
    bool stops_at_operand = *letters == '+', has_ended = false;
    letters += stops_at_operand;
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        if (has_ended || word[0] != '-' || !word[1]) {
            VECTOR_PUSH(tool->arena, &tool->operands, word);
            has_ended |= stops_at_operand;
        } else if (text_equal(word, "--")) {
            has_ended = true;
        } else {
            word = word[1] == '-' ? short_form(tool, word, letters, long_names) : word;
            if (!word || !read_letters(tool, word, letters, &i))
                return false;
        }
    }
    return true;
}

const char *tool_input(Tool *tool, size_t first) {
    if (tool->operands.count > first + 1)
        return NULL;
    const char *path = tool->operands.count > first ? tool->operands.items[first] : "-";
    const char *text = tool->run->read(tool->run->owner, text_equal(path, "-") ? NULL : path);
    /* A tool may look through all of it, and then refuse it. */
    cost_steps(text ? strlen(text) / 8 : 0);
    return text;
}

bool tool_take_line(const char **rest, Bytes *ret_line) {
    if (!**rest)
        return false;
    const char *end = *rest + strcspn(*rest, "\n");
    *ret_line = (Bytes){*rest, (size_t)(end - *rest)};
    *rest = *end ? end + 1 : end;
    cost_steps(2 + ret_line->size / 4);
    return true;
}

bool tool_take_count(const char **at, size_t *ret_count) {
    size_t digits = strspn(*at, TEXT_DIGITS);
    if (!digits || digits > 9)
        return false;
    for (*ret_count = 0; digits--; ++*at)
        *ret_count = *ret_count * 10 + (size_t)(**at - '0');
    return true;
}

bool tool_take(const char **at, const char *token) {
    *at += strspn(*at, " \t");
    const char *rest = text_after(*at, token);
    *at = rest ? rest : *at;
    return rest;
}

char tool_escape(char letter, const char *letters) {
    static const char known[] = "abefnrtv\\\"/", meanings[] = "\a\b\033\f\n\r\t\v\\\"/";
    if (!letter || !strchr(letters, letter))
        return '\0';
    return meanings[strchr(known, letter) - known];
}

void tool_print_line(Tool *tool, Bytes line) {
    buffer_add_bytes(&tool->out, line);
    buffer_add_char(&tool->out, '\n');
}
