#include "unit_file.h"

static Directive directive_of(Arena *arena, const char *line, Origin origin) {
    const char *key, *value = text_cut(arena, line, '=', &key);
    return (Directive){text_trim(arena, key), text_trim(arena, value ? value : ""), origin};
}

Directives unit_file_read(Arena *arena, const Source *source) {
    Directives directives = {0};
    Origin origin = {source};
    Buffer joined = {arena};
    bool is_service = false;
    unsigned number = 0;
    /* The blank line ends a last line that is continued. */
    for (Bytes rest = bytes_of(arena_printf(arena, "%s\n\n", source->text.data)), line;
         bytes_take_line(&rest, &line);) {
        line = bytes_trim(line);
        number++;
        if (line.size ? strchr("#;", *line.data) != NULL : !joined.size)
            continue;
        origin = joined.size ? origin : origin_new(source, number, 0, 0);
        buffer_add_bytes(&joined, line);
        if (line.size && line.data[line.size - 1] == '\\') {
            joined.data[joined.size - 1] = ' ';
            continue;
        }
        if (*buffer_text(&joined) == '[')
            is_service = text_equal(buffer_text(&joined), "[Service]");
        else if (is_service)
            VECTOR_PUSH(arena, &directives, directive_of(arena, buffer_text(&joined), origin));
        joined = (Buffer){arena};
    }
    return directives;
}

Strings unit_split_words(Arena *arena, const char *text) {
    Strings words = {0};
    while (*(text += strspn(text, TEXT_SPACE))) {
        Buffer word = {arena};
        for (char quote = '\0'; *text && (quote || !strchr(TEXT_SPACE, *text)); text++) {
            if (*text == '\\' && text[1])
                buffer_add_char(&word, *++text);
            else if (*text == quote || (!quote && strchr("\"'", *text)))
                quote = (char)(quote ? '\0' : *text);
            else
                buffer_add_char(&word, *text);
        }
        VECTOR_PUSH(arena, &words, buffer_text(&word));
    }
    return words;
}

void unit_read_environment_file(const Source *file, Doc *variables) {
    Arena *arena = variables->arena;
    Origin origin = {file};
    for (Bytes rest = file->text, line; bytes_take_line(&rest, &line);) {
        origin.line++;
        if (!memchr(line.data, '=', line.size))
            continue;
        Directive variable = directive_of(arena, bytes_text(arena, line), origin);
        /* Quotes only count in a value that starts with one. */
        const char *value = variable.value;
        if (*value == '"' || *value == '\'') {
            Strings words = unit_split_words(arena, value);
            value = strings_join(arena, &words, " ");
        }
        doc_set(variables, variable.key, doc_new_string(arena, value, origin));
    }
}
