#include "shell.h"

#include "nodeboot/base/limits.h"

Shell shell_start(Machine *machine) {
    Arena *arena = machine->arena;
    Output *output = ARENA_NEW(arena, Output);
    output->text.arena = arena;
    return (Shell){machine,          arena,           doc_new_map(arena), doc_new_map(arena),
                   .directory = "/", .output = output};
}

Shell shell_fork(const Shell *shell, bool is_new_program) {
    Shell child = *shell;
    child.doubt = shell_doubt(shell);
    memset(child.may_have_left, 0, sizeof(child.may_have_left));
    child.shadowed = NULL;
    child.functions.capacity =
        child.functions.count; /* so that adding one copies the array first */

    size_t size = shell->exported->count;
    DOC_EACH (variable, shell->variables)
        size += 1 + variable->value->count;
    shell_spend(shell, shell->command ? shell->command->origin : (Origin){0}, size / 8, 0);
    child.variables = doc_copy(shell->arena, shell->variables);
    child.exported = doc_copy(shell->arena, shell->exported);
    if (!is_new_program)
        return child;

    child.functions.count = child.functions.capacity = 0;
    child.exports_all = false;
    DOC_EACH (variable, child.variables) {
        if (!doc_get(child.exported, variable->key))
            doc_remove(child.variables, variable);
    }
    return child;
}

Doc *shell_unknown(const Shell *shell, Origin origin, const char *format, ...) {
    Doc *unknown = doc_new(shell->arena, DOC_NULL, origin);
    va_list args;
    va_start(args, format);
    unknown->text = arena_vprintf(shell->arena, format, args);
    va_end(args);
    return unknown;
}

const Doc *shell_doubt(const Shell *shell) {
    ARRAY_EACH (doubt, shell->may_have_left) {
        if (*doubt)
            return *doubt;
    }
    return shell->doubt;
}

bool shell_spend(const Shell *shell, Origin origin, size_t steps, size_t bytes) {
    Machine *machine = shell->machine;
    machine->steps += steps;
    machine->bytes += bytes;
    if (machine->gave_up)
        return false;

    if (machine->steps > LIMIT_NODES)
        findings_error(machine->findings, origin, "following the scripts takes more than %d steps",
                       LIMIT_NODES);
    else if (machine->bytes > LIMIT_EXPANDED_BYTES)
        findings_error(machine->findings, origin, "the scripts expand to more than %zu MiB",
                       LIMIT_EXPANDED_BYTES / MIB);
    else if (machine->depth > 4 * LIMIT_NESTING)
        findings_error(machine->findings, origin,
                       "the scripts call each other more than %d levels deep", LIMIT_NESTING);
    else
        return true;
    machine->gave_up = true;
    return false;
}

void shell_export(Shell *shell, const char *name) {
    doc_set_bool(shell->exported, name, true);
}

void shell_set(Shell *shell, const char *name, const Doc *value) {
    const Doc *doubt = shell_doubt(shell);
    doc_set(shell->variables, name, doc_copy(shell->arena, doubt ? doubt : value));
    if (shell->exports_all)
        shell_export(shell, name);
}

Doc *shell_getenv(const Shell *shell, const char *name) {
    Doc *value = doc_get(shell->variables, name);
    return doc_get(shell->exported, name) && !doc_is(value, DOC_LIST) ? value : NULL;
}

void shell_print(Shell *shell, const Doc *value) {
    Output *output = shell->output;
    const Doc *unknown = is_unknown(value) ? value : shell_doubt(shell);
    if (!output->origin.source)
        output->origin = value->origin;
    if (unknown && !output->unknown)
        output->unknown = unknown;
    if (!output->unknown && shell_spend(shell, value->origin, 0, value->text_size))
        buffer_add(&output->text, value->text);
}

void shell_print_text(Shell *shell, const char *text) {
    shell_print(shell, doc_new_string(shell->arena, text, shell->command->origin));
}

Doc *output_value(const Output *output) {
    Arena *arena = output->text.arena;
    return output->unknown ? doc_copy(arena, output->unknown)
                           : doc_new_string(arena, buffer_text(&output->text), output->origin);
}

const char *shell_path(const Shell *shell, const char *path) {
    while (text_after(path, "./"))
        path += 2;
    if (*path == '/')
        return path;
    return arena_printf(shell->arena, "%s%s%s", shell->directory,
                        text_ends_with(shell->directory, "/") ? "" : "/", path);
}

Doc *shell_read_file(const Shell *shell, const Doc *path) {
    Doc *content =
        is_unknown(path) ? NULL : doc_get(shell->machine->files, shell_path(shell, path->text));
    if (content)
        return content;
    return shell_unknown(shell, path->origin, "the content of %s",
                         is_unknown(path) ? "a file" : path->text);
}

void shell_write_file(Shell *shell, const Doc *path, const Doc *content, bool append) {
    if (is_unknown(path) || text_after(path->text, "/dev/"))
        return;
    const char *name = shell_path(shell, path->text);
    const Doc *old = doc_get(shell->machine->files, name);

    Output file = {{shell->arena}}, *saved = shell->output;
    shell->output = &file;
    /* Appending to a file of the image keeps only our lines: they come last, so they count. */
    if (append && old)
        shell_print(shell, old);
    shell_print(shell, content);
    shell->output = saved;

    doc_set(shell->machine->files, name, output_value(&file));
    shell->machine->wrote(shell, doc_new_string(shell->arena, name, path->origin));
}

Arguments arguments_from(Arguments arguments, size_t first) {
    return first < arguments.count ? (Arguments){arguments.items + first, arguments.count - first}
                                   : (Arguments){0};
}

const char *argument_text(Arguments arguments, size_t index) {
    return index < arguments.count ? doc_string(arguments.items[index]) : NULL;
}

Program *program_find(const ProgramRow *rows, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++) {
        if (text_equal(rows[i].name, name))
            return rows[i].run;
    }
    return NULL;
}
