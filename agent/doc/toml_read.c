/* TOML's structure. What may add to a table depends on how it came to be, which its mark keeps. */

#include "nodeboot/doc/toml.h"

#include "nodeboot/base/limits.h"
#include "nodeboot/doc/secrets.h"
#include "toml_scan.h"

enum {
    CLOSED,      /* a value, an inline table or an array */
    IMPLIED,     /* only named on the way to a deeper header */
    BY_HEADER,   /* has had its [header] */
    BY_DOTS,     /* made by a dotted key */
    TABLE_ARRAY, /* made by [[header]] */
};

typedef struct {
    TomlScanner scanner;
    TomlMode mode;
    Arena *arena;
    Doc *root, *table;
    size_t table_depth, nodes;
} Reader;

static Bytes name_of(const Doc *piece) {
    return (Bytes){piece->text, piece->text_size};
}

static const char *key_text(const Reader *reader, const Doc *key) {
    Strings pieces = doc_strings(reader->arena, key);
    return strings_join(reader->arena, &pieces, ".");
}

static bool refuse_repeat(Reader *reader, const Doc *key, const DocEntry *earlier) {
    Findings *findings = reader->scanner.findings;
    findings_error(findings, CODE_DUPLICATE_KEY, key->origin, "'%s' is already defined, on line %u",
                   key_text(reader, key), origin_line(earlier->origin));
    findings_help(findings, "keep one of the two");
    return false;
}

static bool within_limits(Reader *reader, size_t depth, size_t new_nodes) {
    reader->nodes += new_nodes;
    if (depth > LIMIT_NESTING)
        toml_fail(&reader->scanner, "the document is nested more than %d levels deep",
                  LIMIT_NESTING);
    else if (reader->nodes > LIMIT_NODES)
        toml_fail(&reader->scanner, "the document has more than %d nodes", LIMIT_NODES);
    else
        return true;
    reader->scanner.at = reader->scanner.end;
    return false;
}

static Doc *add_table(Reader *reader, Doc *parent, const Doc *piece, DocKind kind, uint8_t mark) {
    Doc *table = doc_new(reader->arena, kind, piece->origin);
    table->mark = mark;
    doc_put(parent, name_of(piece), piece->origin, table);
    reader->nodes++;
    return table;
}

/* Finds or makes the table that holds the key's last piece. `mark` is IMPLIED or BY_DOTS. */
static Doc *descend(Reader *reader, Doc *table, const Doc *key, uint8_t mark) {
    for (const DocEntry *piece = key->first; piece != key->last; piece = piece->next) {
        const DocEntry *entry = doc_find(table, name_of(piece->value));
        if (!entry) {
            table = add_table(reader, table, piece->value, DOC_MAP, mark);
            continue;
        }
        table = entry->value;
        bool by_dots_only = mark == BY_DOTS && reader->mode == TOML_STRICT;
        if (table->mark == CLOSED || (by_dots_only && table->mark != BY_DOTS) ||
            (mark == BY_DOTS && table->mark == TABLE_ARRAY)) {
            refuse_repeat(reader, key, entry);
            return NULL;
        }
        if (table->mark == TABLE_ARRAY)
            table = table->last->value;
    }
    return table;
}

static Doc *read_value(Reader *reader, size_t depth);

static bool read_pair(Reader *reader, Doc *table, size_t depth) {
    TomlScanner *scanner = &reader->scanner;
    const Doc *key = toml_scan_key(scanner);
    if (!key)
        return false;
    /* The key is not quoted, since it may be the second line of a secret. */
    if (!toml_accept(scanner, "="))
        return toml_fail(scanner, "expected '=' after this key");
    toml_skip_spaces(scanner);

    Doc *value = read_value(reader, depth + key->count);
    if (!value || !(table = descend(reader, table, key, BY_DOTS)))
        return false;
    const Doc *last = key->last->value;
    const DocEntry *earlier = doc_find(table, name_of(last));
    if (earlier)
        return refuse_repeat(reader, key, earlier);
    doc_put(table, name_of(last), last->origin, value);
    return true;
}

static bool skip_blank_lines(TomlScanner *scanner) {
    do {
        if (!toml_skip_comment(scanner))
            return false;
    } while (toml_accept_newline(scanner));
    return true;
}

static bool read_array(Reader *reader, Doc *array, size_t depth) {
    TomlScanner *scanner = &reader->scanner;
    while (skip_blank_lines(scanner)) {
        if (toml_accept(scanner, "]"))
            return true;
        Doc *item = read_value(reader, depth + 1);
        if (!item || !skip_blank_lines(scanner))
            return false;
        doc_append(array, item);
        if (!toml_accept(scanner, ",") && *scanner->at != ']')
            return toml_fail(scanner, "expected ',' or ']' in the array that starts on line %u",
                             origin_line(array->origin));
    }
    return false;
}

static bool read_inline_table(Reader *reader, Doc *table, size_t depth) {
    TomlScanner *scanner = &reader->scanner;
    toml_skip_spaces(scanner);
    if (toml_accept(scanner, "}"))
        return true;
    do {
        if (!read_pair(reader, table, depth))
            return false;
        toml_skip_spaces(scanner);
    } while (toml_accept(scanner, ","));
    return toml_accept(scanner, "}") ||
           toml_fail(scanner, "expected ',' or '}'; an inline table stays on one line");
}

static Doc *read_value(Reader *reader, size_t depth) {
    TomlScanner *scanner = &reader->scanner;
    const char *start = scanner->at;
    if (!within_limits(reader, depth, 1))
        return NULL;
    if (!toml_accept(scanner, "[") && !toml_accept(scanner, "{"))
        return toml_scan_scalar(scanner);

    Doc *value =
        doc_new(reader->arena, *start == '[' ? DOC_LIST : DOC_MAP, toml_span(scanner, start));
    return (*start == '[' ? read_array : read_inline_table)(reader, value, depth) ? value : NULL;
}

static bool open_table(Reader *reader, Doc *parent, const Doc *key) {
    DocEntry *entry = doc_find(parent, name_of(key->last->value));
    if (!entry) {
        reader->table = add_table(reader, parent, key->last->value, DOC_MAP, BY_HEADER);
        return true;
    }
    uint8_t mark = entry->value->mark;
    if (mark == CLOSED || mark == TABLE_ARRAY || (mark != IMPLIED && reader->mode == TOML_STRICT))
        return refuse_repeat(reader, key, entry);
    if (mark == IMPLIED) {
        entry->origin = key->last->origin;
    } else {
        findings_warn(reader->scanner.findings, CODE_DUPLICATE_KEY, key->origin,
                      "[%s] was already opened on line %u, which TOML forbids; merging the two",
                      key_text(reader, key), origin_line(entry->origin));
        findings_help(reader->scanner.findings, "move these keys under the first header");
    }
    reader->table = entry->value;
    reader->table->mark = BY_HEADER;
    return true;
}

static bool open_array_item(Reader *reader, Doc *parent, const Doc *key) {
    const DocEntry *entry = doc_find(parent, name_of(key->last->value));
    if (entry && entry->value->mark != TABLE_ARRAY)
        return refuse_repeat(reader, key, entry);
    doc_append(entry ? entry->value
                     : add_table(reader, parent, key->last->value, DOC_LIST, TABLE_ARRAY),
               reader->table);
    return true;
}

static bool read_header(Reader *reader) {
    TomlScanner *scanner = &reader->scanner;
    bool is_array = toml_accept(scanner, "[");
    /* Also takes the keys under a bad header, which would otherwise look like repeats. */
    reader->table = doc_new(reader->arena, DOC_MAP, toml_span(scanner, scanner->at));

    const Doc *key = toml_scan_key(scanner);
    if (!key || !within_limits(reader, key->count, 1))
        return false;
    if (!toml_accept(scanner, is_array ? "]]" : "]"))
        return toml_fail(scanner, "expected %s to close the table's header",
                         is_array ? "']]'" : "']'");
    reader->table_depth = key->count;
    Doc *parent = descend(reader, reader->root, key, IMPLIED);
    return parent && (is_array ? open_array_item : open_table)(reader, parent, key);
}

static bool read_line(Reader *reader) {
    TomlScanner *scanner = &reader->scanner;
    bool read = toml_accept(scanner, "[") ? read_header(reader)
                                          : read_pair(reader, reader->table, reader->table_depth);
    return read && toml_skip_comment(scanner) &&
           (scanner->at == scanner->end || toml_accept_newline(scanner) ||
            toml_fail(scanner, "expected the end of the line"));
}

/* Goes on at the next line that looks like a header or a pair, not like the rest of a value. */
static void recover(TomlScanner *scanner) {
    while (scanner->at < scanner->end) {
        if (!toml_accept_newline(scanner)) {
            scanner->at++;
            continue;
        }
        toml_skip_spaces(scanner);
        const char *equals = scanner->at + strcspn(scanner->at, "=\n");
        if ((*equals == '=' && !strchr("=\r\n\"'", equals[1])) || *scanner->at == '[')
            return;
    }
}

Doc *toml_read(Findings *findings, const Source *source, TomlMode mode) {
    Bytes text = source->text;
    size_t valid = bytes_utf8_prefix(text), errors = findings_errors(findings);
    if (valid < text.size) {
        findings_error(findings, CODE_BAD_ENCODING, source_locate(source, text.data + valid, 1),
                       "this is not UTF-8");
        findings_help(findings, "save the file as UTF-8");
        return NULL;
    }

    Reader reader = {
        {findings, source, text.data, text.data + text.size, text.data, 1}, mode, findings->arena};
    TomlScanner *scanner = &reader.scanner;
    reader.root = reader.table = doc_new(reader.arena, DOC_MAP, (Origin){.source = source});
    toml_accept(scanner, "\xEF\xBB\xBF");
    while (scanner->at < scanner->end) {
        if (!skip_blank_lines(scanner) || (scanner->at < scanner->end && !read_line(&reader)))
            recover(scanner);
    }
    doc_mark_secrets(reader.root);
    return findings_errors(findings) == errors ? reader.root : NULL;
}
