/* GNU sed over one file, a line at a time. */

#include "nodeboot/base/cost.h"
#include "sed_script.h"
#include "tool.h"

typedef struct {
    Tool *tool;
    Buffer line, spare, appended;
    size_t number;
    bool is_last, has_newline;
    /* A last line with no line break is printed with none, unless something follows it. */
    bool owes_newline;
    bool gave_up;
} Sed;

static void clear(Buffer *buffer) {
    buffer->size = 0;
    if (buffer->data)
        *buffer->data = '\0';
}

static void print(Sed *sed, Bytes text) {
    if (sed->owes_newline)
        buffer_add_char(&sed->tool->out, '\n');
    sed->owes_newline = false;
    buffer_add_bytes(&sed->tool->out, text);
}

static void print_line(Sed *sed) {
    print(sed, buffer_bytes(&sed->line));
    if (sed->has_newline)
        buffer_add_char(&sed->tool->out, '\n');
    sed->owes_newline = !sed->has_newline;
}

static bool is_at(Sed *sed, const SedAddress *address) {
    if (address->pattern)
        return pattern_find(address->pattern, buffer_bytes(&sed->line), 0, NULL, &sed->gave_up);
    return address->is_last ? sed->is_last : !address->line || address->line == sed->number;
}

static bool is_selected(Sed *sed, SedCommand *command) {
    const SedAddress *from = &command->from, *to = &command->to;
    if (!sed_address_is_set(to))
        return is_at(sed, from);

    bool opens = command->range != RANGE_OPEN;
    /* Versions disagree on a range whose numbered line an earlier command has skipped. */
    if (opens ? command->range == RANGE_AHEAD && from->line && sed->number > from->line
              : to->line && sed->number > to->line)
        sed->gave_up = true;
    if (opens && !is_at(sed, from))
        return false;
    bool closes = to->line ? sed->number >= to->line : !(opens && to->pattern) && is_at(sed, to);
    command->range = closes ? RANGE_CLOSED : RANGE_OPEN;
    return true;
}

static void add_span(Sed *sed, size_t start, size_t end) {
    buffer_add_bytes(&sed->spare, (Bytes){buffer_text(&sed->line) + start, end - start});
}

static void add_replacement(Sed *sed, const char *text, const regmatch_t *groups) {
    for (; *text; text++) {
        cost_steps(1);
        if (*text != '\\' || *++text == '\\')
            buffer_add_char(&sed->spare, *text);
        else if (groups[*text - '0'].rm_so >= 0)
            add_span(sed, (size_t)groups[*text - '0'].rm_so, (size_t)groups[*text - '0'].rm_eo);
    }
}

static bool substitute(Sed *sed, const SedCommand *command) {
    Bytes line = buffer_bytes(&sed->line);
    regmatch_t groups[PATTERN_GROUPS];
    size_t copied = 0, from = 0;
    bool has_matched = false;
    clear(&sed->spare);
    while (from <= line.size && pattern_find(command->pattern, line, from, groups, &sed->gave_up)) {
        size_t start = (size_t)groups[0].rm_so, end = (size_t)groups[0].rm_eo;
        /* An empty match does not count just after another match. */
        if (!has_matched || end > copied) {
            add_span(sed, copied, start);
            add_replacement(sed, command->text, groups);
            copied = end;
            has_matched = true;
        }
        if (!command->is_global)
            break;
        from = end + (start == end);
    }
    if (!has_matched)
        return false;
    add_span(sed, copied, line.size);
    Buffer old = sed->line;
    sed->line = sed->spare;
    sed->spare = old;
    return true;
}

/* False if the line is deleted. */
static bool edit_line(Sed *sed, const SedScript *script) {
    VECTOR_EACH (command, script) {
        char name = command->name;
        if (!is_selected(sed, command))
            continue;
        if (name == 'p' || (name == 's' && substitute(sed, command) && command->prints))
            print_line(sed);
        else if (name == 'a')
            buffer_add(&sed->appended, command->text);
        else if (name == 'i')
            print(sed, bytes_of(command->text));
        else if (name == 'c' || name == 'd') {
            if (name == 'c' && command->range != RANGE_OPEN)
                print(sed, bytes_of(command->text));
            return false;
        }
    }
    return true;
}

static bool read_in_place(Tool *tool, size_t index) {
    const char *suffix = tool->options['i'];
    if (index == tool->operands.count || text_equal(tool->operands.items[index], "-") ||
        strpbrk(suffix, "*/"))
        return false;
    ToolRun *run = tool->run;
    run->edited_path = arena_strdup(run->arena, tool->operands.items[index]);
    run->backup_path = *suffix ? arena_printf(run->arena, "%s%s", run->edited_path, suffix) : NULL;
    return true;
}

bool tool_sed(Tool *tool) {
    if (!tool_read_options(
            tool, "nErse:i::",
            STRINGS("n--quiet", "n--silent", "E--regexp-extended", "e--expression", "i--in-place")))
        return false;
    size_t first_file = tool->expressions.count ? 0 : 1;
    if (tool->operands.count < first_file)
        return false;
    if (first_file)
        VECTOR_PUSH(tool->arena, &tool->expressions, tool->operands.items[0]);

    /* sed compiles each -e as it meets it, so an -E after one comes too late for it. */
    bool is_extended = tool->options['E'] || tool->options['r'];
    if (is_extended && !first_file && tool->has_option_after_expression)
        return false;
    SedScript script = {0};
    VECTOR_EACH (expression, &tool->expressions) {
        if (!sed_script_add(tool->arena, &script, *expression,
                            is_extended ? PATTERN_EXTENDED : PATTERN_BASIC))
            return false;
    }
    const char *rest = tool_input(tool, first_file);
    if (!rest || (tool->options['i'] && !read_in_place(tool, first_file)))
        return false;

    Sed sed = {
        .tool = tool, .line = {tool->arena}, .spare = {tool->arena}, .appended = {tool->arena}};
    for (Bytes line; !sed.gave_up && tool_take_line(&rest, &line);) {
        clear(&sed.line);
        clear(&sed.appended);
        buffer_add_bytes(&sed.line, line);
        sed.number++;
        sed.is_last = !*rest;
        sed.has_newline = line.data[line.size] == '\n';
        if (edit_line(&sed, &script) && !tool->options['n'])
            print_line(&sed);
        if (sed.appended.size)
            print(&sed, buffer_bytes(&sed.appended));
    }
    return !sed.gave_up;
}
