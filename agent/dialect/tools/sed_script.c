#include "sed_script.h"

#include <ctype.h>

#include "tool.h"

typedef struct {
    Arena *arena;
    const char *at;
    PatternSyntax syntax;
} Parser;

static bool is_delimiter(char character) {
    return ispunct((unsigned char)character) && !strchr("\\[]", character);
}

/* False for each ] that could be a member, as in []a], or the end of a class, as in [:digit:]. */
static bool is_bracket_end(const char *at) {
    return *at == ']' && !strchr("[^", at[-1]) &&
           !(at[-1] == ':' && islower((unsigned char)at[-2]));
}

/* A regular expression, up to and past its delimiter. NULL if that never comes. */
static const char *read_expression(Parser *parser, char delimiter) {
    const char *special = parser->syntax == PATTERN_BASIC ? ".*^$" : ".*^$(){}|+?";
    Buffer text = {parser->arena};
    for (bool may_be_in_bracket = false; *parser->at != delimiter; parser->at++) {
        bool is_escaped = *parser->at == '\\';
        parser->at += is_escaped;
        char character = *parser->at;
        /* Versions disagree on whether an escaped delimiter has its special meaning, and on whether
         * it keeps its backslash within brackets. */
        if (!character || character == '\n' ||
            (character == delimiter && (may_be_in_bracket || strchr(special, delimiter))))
            return NULL;
        if (character == '[' && !is_escaped)
            may_be_in_bracket = true;
        else if (may_be_in_bracket && is_bracket_end(parser->at))
            may_be_in_bracket = false;
        if (is_escaped && tool_escape(character, "nrt"))
            character = tool_escape(character, "nrt");
        else if (is_escaped && character != delimiter)
            buffer_add_char(&text, '\\');
        buffer_add_char(&text, character);
    }
    parser->at++;
    return buffer_text(&text);
}

/* The character after a backslash in a text or a replacement. NUL if it is outside the list. */
static char unescape(char character) {
    if (isalnum((unsigned char)character))
        return tool_escape(character, "nrt");
    return character;
}

static const char *read_replacement(Parser *parser, char delimiter, size_t *ret_last_group) {
    Buffer text = {parser->arena};
    *ret_last_group = 0;
    for (; *parser->at != delimiter; parser->at++) {
        char character = *parser->at;
        if (!character || character == '\n' || delimiter == '&')
            return NULL;
        if (character == '&') {
            buffer_add(&text, "\\0");
            continue;
        }
        if (character == '\\') {
            character = *++parser->at;
            bool is_group = isdigit((unsigned char)character);
            if (is_group && (size_t)(character - '0') > *ret_last_group)
                *ret_last_group = (size_t)(character - '0');
            if (is_group || character == '\\')
                buffer_add_char(&text, '\\');
            else if (!(character = unescape(character)))
                return NULL;
        }
        buffer_add_char(&text, character);
    }
    parser->at++;
    return buffer_text(&text);
}

static bool read_substitution(Parser *parser, SedCommand *command) {
    char delimiter = *parser->at;
    if (!is_delimiter(delimiter))
        return false;
    parser->at++;
    size_t last_group;
    const char *expression = read_expression(parser, delimiter);
    if (!expression || !(command->text = read_replacement(parser, delimiter, &last_group)))
        return false;

    bool ignores_case = false;
    for (; *parser->at && strchr("gpiI", *parser->at); parser->at++) {
        bool *flag = *parser->at == 'g'   ? &command->is_global
                     : *parser->at == 'p' ? &command->prints
                                          : &ignores_case;
        if (*flag)
            return false;
        *flag = true;
    }
    command->pattern = pattern_new(parser->arena, expression, parser->syntax, ignores_case);
    return command->pattern && last_group <= pattern_group_count(command->pattern);
}

/* The text of a, i or c, which runs to the end of the line. GNU sed drops one backslash in front of
 * it, and never takes the next character for the start of an escape when it looks for the end. */
static bool read_text(Parser *parser, SedCommand *command) {
    bool has_backslash = tool_take(&parser->at, "\\");
    if (has_backslash && *parser->at == '\n') {
        parser->at++;
        has_backslash = false;
    }
    if (!*parser->at || *parser->at == '\n')
        return false;
    const char *start = parser->at, *end = start + has_backslash;
    for (; *end && *end != '\n'; end++) {
        if (*end == '\\' && !*++end)
            return false;
    }
    parser->at = end;

    Buffer text = {parser->arena};
    for (const char *at = start; at < end; at++) {
        char character = *at;
        if (character == '\\' && (++at == end || !(character = unescape(*at))))
            return false;
        buffer_add_char(&text, character);
    }
    buffer_add_char(&text, '\n');
    command->text = buffer_text(&text);
    return true;
}

/* True also if there is no address. */
static bool read_address(Parser *parser, SedAddress *address) {
    address->is_last = tool_take(&parser->at, "$");
    if (address->is_last)
        return true;
    if (tool_take_count(&parser->at, &address->line))
        return address->line > 0;
    bool has_backslash = *parser->at == '\\' && is_delimiter(parser->at[1]);
    if (*parser->at != '/' && !has_backslash)
        return true;
    char delimiter = parser->at[has_backslash];
    parser->at += 1 + has_backslash;
    const char *expression = read_expression(parser, delimiter);
    if (expression)
        address->pattern = pattern_new(parser->arena, expression, parser->syntax, false);
    return address->pattern;
}

static bool read_command(Parser *parser, SedCommand *command) {
    if (!read_address(parser, &command->from))
        return false;
    if (sed_address_is_set(&command->from) && tool_take(&parser->at, ",") &&
        !(read_address(parser, &command->to) && sed_address_is_set(&command->to)))
        return false;
    tool_take(&parser->at, "");
    command->name = *parser->at;
    if (!command->name || !strchr("saicdp", command->name))
        return false;
    parser->at++;

    if (strchr("aic", command->name))
        return read_text(parser, command);
    if (command->name == 's' && !read_substitution(parser, command))
        return false;
    tool_take(&parser->at, "");
    return strchr(";\n", *parser->at);
}

bool sed_script_add(Arena *arena, SedScript *script, const char *expression, PatternSyntax syntax) {
    Parser parser = {arena, expression, syntax};
    while (*(parser.at += strspn(parser.at, " \t\n;"))) {
        SedCommand command = {0};
        if (!read_command(&parser, &command))
            return false;
        VECTOR_PUSH(arena, script, command);
    }
    return true;
}
