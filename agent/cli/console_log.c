/* The kernel writes to a serial port whenever it likes, even in the middle of our line, and so does
 * the journal. Each such line starts with a time in brackets and runs to its own line break, so
 * taking it out puts ours together again. */

#include "console_log.h"

#include "nodeboot/base/encoding.h"
#include "nodeboot/base/problem.h"
#include "nodeboot/base/redact.h"
#include "nodeboot/doc/json.h"

#define MARK "nodeboot: "

/* "[  102.974594]". `text` ends in a NUL. */
static bool starts_kernel_line(const char *text) {
    const char *seconds = text + 1 + strspn(text + 1, " "),
               *dot = seconds + strspn(seconds, TEXT_DIGITS);
    return *text == '[' && dot > seconds && *dot == '.' && strspn(dot + 1, TEXT_DIGITS) == 6 &&
           dot[7] == ']';
}

/* Only colours and cursor movements, as "ESC [ 1 ; 32 m". No other sequence comes within our lines.
 */
static size_t escape_size(const char *text) {
    if (!text_after(text, "\033["))
        return 0;
    size_t size = 2 + strspn(text + 2, TEXT_DIGITS ";?!");
    return size + (text[size] >= '@' && text[size] <= '~');
}

/* A terminal may double the CR of a CRLF, and some keep the CR alone. */
static size_t line_break_size(const char *text) {
    size_t returns = strspn(text, "\r");
    return text[returns] == '\n' ? returns + 1 : returns != 0;
}

static const char *without_noise(Arena *arena, Bytes log) {
    char *text = arena_copy(arena, log.data, log.size), *end = text + log.size, *out = text;
    for (const char *at = text; at < end;) {
        if (*at == '[' && starts_kernel_line(at)) {
            at += strcspn(at, "\r\n");
            at += line_break_size(at);
        } else if (*at == '\033' && escape_size(at)) {
            at += escape_size(at);
        } else if (*at == '\r') {
            at += strspn(at, "\r");
            at += *at == '\n';
            *out++ = '\n';
        } else if (!*at) {
            at++;
        } else {
            *out++ = *at++;
        }
    }
    *out = '\0';
    return text;
}

static const char *shown(Arena *arena, const char *text) {
    return redact_message(arena, text_trim(arena, text));
}

static Doc *verdict_new(Arena *arena) {
    Doc *verdict = doc_new_map(arena);
    doc_set_string(verdict, "node", NULL);
    doc_set_bool(verdict, "ready", false);
    doc_set_string(verdict, "phase", NULL);
    doc_set_string(verdict, "time", NULL);
    doc_set_bool(verdict, "atShutdown", false);
    doc_ensure(verdict, "problems", DOC_LIST);
    return verdict;
}

/* "NAME is NOT READY (joining, TIME, at shutdown)". NULL if the text is not that. */
static Doc *read_heading(Arena *arena, const char *text, bool has_name) {
    const char *not_ready = strstr(text, "NOT READY ("),
               *state = not_ready ? not_ready : strstr(text, "Ready (");
    if (!state)
        return NULL;
    Strings details = text_split(arena, strchr(state, '(') + 1, ",)");
    if (!has_name && (details.count < 2 || !text_made_of(details.items[1], TEXT_DIGITS "-T:Z")))
        return NULL;
    Doc *verdict = verdict_new(arena);
    const char *name =
        text_without_suffix(arena, arena_copy(arena, text, (size_t)(state - text)), " is ");
    if (has_name && !text_equal(name, "this node"))
        doc_set_string(verdict, "node", shown(arena, name));
    doc_set_bool(verdict, "ready", !not_ready);
    doc_set_string(verdict, "phase", details.count ? shown(arena, details.items[0]) : NULL);
    doc_set_string(verdict, "time", details.count > 1 ? shown(arena, details.items[1]) : NULL);
    doc_set_bool(verdict, "atShutdown", strings_contain(&details, "at shutdown"));
    return verdict;
}

static void set_label(Doc *problem, const char *label) {
    const char *code, *cause = text_cut(problem->arena, label, '/', &code);
    doc_set_string(problem, "code", code);
    doc_set_string(problem, "cause", cause);
}

static Doc *add_problem(Doc *verdict) {
    Doc *problem = doc_new_map(verdict->arena);
    for (const char *const *key = STRINGS("code", "cause", "evidence", "remedy"); *key; key++)
        doc_set_string(problem, *key, NULL);
    doc_append(doc_get(verdict, "problems"), problem);
    return problem;
}

/* For a log that starts after the problem's own line. A remedy that several share tells nothing. */
static void name_by_remedy(Doc *problem) {
    const char *label = NULL;
    unsigned count = 0;
    for (ProblemCode code = 0; code < PROBLEM_COUNT; code++) {
        if (text_equal(problem_kind(code)->remedy, doc_text_at(problem, "remedy")) && ++count)
            label = problem_label(problem->arena, code);
    }
    if (count == 1)
        set_label(problem, label);
}

/* Takes what follows our mark in a line. */
static Doc *read_line(Arena *arena, Doc *verdict, const char *text) {
    const char *heading = text_after(text, "== "), *key, *value = text_cut(arena, text, ':', &key);
    /* Even if the log's end has cut it short, the block before it is out of date. */
    if (heading)
        return read_heading(arena, heading, true);
    if (!value || !TEXT_IN(key, "problem", "evidence", "remedy"))
        return verdict;
    verdict = verdict ? verdict : verdict_new(arena);
    const DocEntry *last = doc_get(verdict, "problems")->last;
    bool is_label = text_equal(key, "problem");
    Doc *problem = is_label || !last || doc_is_set(doc_get(last->value, "remedy"))
                       ? add_problem(verdict)
                       : last->value;
    if (is_label)
        set_label(problem, shown(arena, value));
    else
        doc_set_string(problem, key, shown(arena, value));
    if (!doc_is_set(doc_get(problem, "code")))
        name_by_remedy(problem);
    return verdict;
}

Doc *console_log_verdict(Arena *arena, Bytes log) {
    SCOPED_ARENA Arena *scratch = arena_new();
    const char *text = without_noise(scratch, log),
               *first_line = arena_copy(scratch, text, strcspn(text, "\n"));
    /* A cloud keeps only the end of the log, so it may start within a heading. */
    Doc *verdict = read_heading(arena, first_line, false);
    for (const char *at = text; (at = strstr(at, MARK));) {
        at += strlen(MARK);
        size_t size = strcspn(at, "\n");
        verdict = read_line(arena, verdict, arena_copy(arena, at, size));
        at += size;
    }
    return verdict;
}

/* The size of the JSON object that starts the text, or 0 if it does not end. */
static size_t object_size(Bytes text) {
    size_t depth = 0;
    bool is_in_string = false;
    for (size_t at = 0; at < text.size; at++) {
        char character = text.data[at];
        at += is_in_string && character == '\\';
        is_in_string ^= character == '"';
        depth += !is_in_string && character == '{';
        if (!is_in_string && character == '}' && !--depth)
            return at + 1;
    }
    return 0;
}

/* The AWS CLI decodes `Output`, and the SDKs do not. gcloud's key is `contents`. */
static ConsoleLog log_of_reply(Arena *arena, const Doc *reply) {
    const Doc *output = doc_get(reply, doc_get(reply, "contents") ? "contents" : "Output");
    ConsoleLog log = {doc_string(doc_get(reply, "InstanceId")),
                      doc_is(output, DOC_STRING) ? (Bytes){output->text, output->text_size}
                                                 : bytes_of("")};
    Bytes decoded;
    if (!memchr(log.text.data, ' ', log.text.size) && base64_decode(arena, log.text, &decoded))
        log.text = decoded;
    return log;
}

static Bytes after_separators(Bytes text) {
    while (text.size && *text.data && strchr(TEXT_SPACE "[],", *text.data))
        text = bytes_from(text, 1);
    return text;
}

bool console_logs_open(Arena *arena, Bytes file, ConsoleLogs *logs) {
    Bytes rest =
        after_separators(bytes_start_with(file, "\xEF\xBB\xBF") ? bytes_from(file, 3) : file);
    if (!bytes_start_with(rest, "{") || !bytes_start_with(bytes_trim(bytes_from(rest, 1)), "\"")) {
        /* Our line after an escaped line break shows JSON with something else before it. */
        if (memmem(file.data, file.size, "\\n" MARK, strlen("\\n" MARK)))
            return false;
        VECTOR_PUSH(arena, logs, {NULL, file});
        return true;
    }
    while (rest.size) {
        size_t size = *rest.data == '{' ? object_size(rest) : 0;
        const Doc *reply = size ? json_parse_unmarked(arena, (Bytes){rest.data, size}) : NULL;
        if (!reply)
            return false;
        VECTOR_PUSH(arena, logs, log_of_reply(arena, reply));
        rest = after_separators(bytes_from(rest, size));
    }
    return true;
}
