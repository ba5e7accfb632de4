/* jq's command line. It has a parser of its own, in which --arg takes two words. */

#include "jq_filter.h"
#include "jq_json.h"
#include "tool.h"

static const struct {
    const char *letter, *name;
} flags[] = {
    {"-r", "--raw-output"}, {"-c", "--compact-output"},    {"-s", "--slurp"},
    {"-n", "--null-input"}, {"-M", "--monochrome-output"},
};

/* Versions disagree on which of two variables of one name counts. */
static bool add_variable(Tool *tool, Doc *variables, const char *const *words) {
    const char *text = words[2];
    if (doc_get(variables, words[1]) || text[bytes_utf8_prefix(bytes_of(text))])
        return false;
    bool is_json = text_equal(words[0], "--argjson");
    Doc *value = is_json ? jq_read_value(tool->arena, &text)
                         : doc_new_string(tool->arena, text, (Origin){0});
    if (!value || (is_json && *text))
        return false;
    doc_set(variables, words[1], value);
    return true;
}

static bool add_flags(Tool *tool, const char *word) {
    ARRAY_EACH (flag, flags) {
        if (text_equal(word, flag->name))
            word = flag->letter;
    }
    if (!text_made_of(word + 1, "rcsnM"))
        return false;
    while (*++word)
        tool->options[(size_t)*word] = "";
    return true;
}

static bool read_options(Tool *tool, Doc *variables) {
    const Strings *words = &tool->run->words;
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        if (TEXT_IN(word, "--arg", "--argjson")) {
            if (i + 2 >= words->count || !add_variable(tool, variables, &words->items[i]))
                return false;
            i += 2;
        } else if (*word != '-') {
            VECTOR_PUSH(tool->arena, &tool->operands, word);
        } else if (!add_flags(tool, word)) {
            return false;
        }
    }
    return tool->operands.count > 0;
}

/* The values in all the files, which jq reads as one stream. */
static Doc *read_values(Tool *tool) {
    Buffer stream = {tool->arena};
    for (size_t i = 1; i == 1 || i < tool->operands.count; i++) {
        const char *text = tool->run->read(
            tool->run->owner, i < tool->operands.count ? tool->operands.items[i] : NULL);
        if (!text)
            return NULL;
        buffer_add(&stream, text);
    }
    Doc *values = doc_new(tool->arena, DOC_LIST, (Origin){0});
    const char *at = buffer_text(&stream);
    for (at += strspn(at, TEXT_SPACE); *at;) {
        Doc *value = jq_read_value(tool->arena, &at);
        if (!value)
            return NULL;
        doc_append(values, value);
    }
    return values;
}

static bool print_result(Tool *tool, Doc *input, const Doc *variables) {
    const Doc *result = jq_filter(tool->arena, tool->operands.items[0], input, variables);
    if (tool->options['r'] && doc_string(result))
        buffer_add(&tool->out, result->text);
    else if (!result || !jq_write(&tool->out, result, tool->options['c']))
        return false;
    buffer_add_char(&tool->out, '\n');
    return true;
}

bool tool_jq(Tool *tool) {
    Doc *variables = doc_new_map(tool->arena), *null = doc_new(tool->arena, DOC_NULL, (Origin){0});
    if (!read_options(tool, variables))
        return false;
    if (tool->options['n'])
        return tool->operands.count == 1 && print_result(tool, null, variables);
    Doc *values = read_values(tool);
    if (!values)
        return false;
    if (tool->options['s'])
        return print_result(tool, values, variables);
    /* With no input nothing is printed, but the filter still has to be valid. */
    if (!values->count)
        return jq_filter(tool->arena, tool->operands.items[0], null, variables);
    DOC_EACH (entry, values) {
        if (!print_result(tool, entry->value, variables))
            return false;
    }
    return true;
}
