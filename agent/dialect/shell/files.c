/* The machine's files. One that no script has touched is not in the table, and is unknown. */

#include "shell.h"

static const Value as_shipped = {.kind = VALUE_MARK, .text = ""},
                   removed = {.kind = VALUE_MARK, .text = ""};

static const char *parent_of(Arena *arena, const char *path) {
    size_t size = (size_t)(text_base_name(path) - path);
    return arena_copy(arena, path, size > 1 ? size - 1 : size);
}

static const char *text_below(const char *path, const char *directory) {
    const char *rest = text_after(path, text_equal(directory, "/") ? "" : directory);
    return rest && *rest == '/' ? rest + 1 : NULL;
}

void directory_add(Shell *shell, const char *path) {
    for (; shell_get(shell, TABLE_DIRECTORIES, path) != &value_yes;
         path = parent_of(shell->arena, path))
        shell_put(shell, TABLE_DIRECTORIES, path, &value_yes);
}

bool is_directory(const Shell *shell, const Value *path) {
    return is_text(path) && shell_get(shell, TABLE_DIRECTORIES, path->text) == &value_yes;
}

bool has_directory(const Shell *shell, const Value *path) {
    return is_text(path) &&
           shell_get(shell, TABLE_DIRECTORIES, parent_of(shell->arena, path->text)) == &value_yes;
}

bool is_device(const Value *path) {
    return text_after(path->text, "/dev/") && !text_after(path->text, "/dev/shm/");
}

void machine_add_directories(Machine *machine, const char *const *paths) {
    Shell shell = {machine, machine->arena, machine->state};
    for (; *paths; paths++)
        directory_add(&shell, *paths);
    machine->state = shell.state;
}

void machine_ship(Machine *machine, const char *path) {
    Shell shell = {machine, machine->arena, machine->state};
    shell_put(&shell, TABLE_FILES, path, &as_shipped);
    shell_put(&shell, TABLE_EXECUTABLE, path, text_ends_with(path, ".sh") ? &value_yes : NULL);
    directory_add(&shell, parent_of(shell.arena, path));
    machine->state = shell.state;
}

static const char *without_dots(Arena *arena, const char *path) {
    if (!strstr(path, "/.") && !strstr(path, "//") && !text_ends_with(path, "/"))
        return path;
    Strings kept = {0};
    for (const char *name; path;) {
        path = text_cut(arena, path, '/', &name);
        if (text_equal(name, ".."))
            kept.count -= kept.count > 0;
        else if (*name && !text_equal(name, "."))
            VECTOR_PUSH(arena, &kept, name);
    }
    return arena_printf(arena, "/%s", strings_join(arena, &kept, "/"));
}

const Value *file_path(const Shell *shell, const Value *word) {
    Arena *arena = shell->arena;
    const char *text = value_text(arena, word);
    const Value *whole = word;
    if (*text != '/' && !(is_unknown(word) && *text == '*')) {
        const Value *directory = shell_get(shell, TABLE_SETTINGS, "directory");
        whole = value_join(arena, value_join(arena, directory, shell_text(shell, "/")), word);
    }
    text = without_dots(arena, value_text(arena, whole));
    if (is_unknown(whole) && !has_trait(whole, HAS_NAME))
        return value_because(arena, whole, text, 0);
    return is_text(word) && text == word->text ? word : value_of(arena, text, word->origin);
}

static const Value *why_shared(const Shell *shell, const char *path) {
    const Machine *machine = shell->machine;
    const Value *why = table_get(machine->names, machine->shared_files, path);
    while (!why && machine->shared_files && path[1]) {
        path = parent_of(shell->arena, path);
        why = table_get(machine->names, machine->shared_files, path);
    }
    return why;
}

bool file_is_as_shipped(const Shell *shell, const char *path) {
    return shell_get(shell, TABLE_FILES, path) == &as_shipped && !why_shared(shell, path) &&
           (!text_ends_with(path, ".sh") || shell_get(shell, TABLE_EXECUTABLE, path) == &value_yes);
}

const Value *file_content(const Shell *shell, const Value *path) {
    Arena *arena = shell->arena;
    const Value *why = is_unknown(path) ? path : why_shared(shell, path->text);
    if (why)
        return value_because(arena, why, "*", MAY_BE_UNSET);
    const Value *content = shell_get(shell, TABLE_FILES, path->text);
    if (content == &as_shipped)
        return value_of(arena, shell->machine->hooks->shipped_text(arena, path->text),
                        path->origin);
    if (text_equal(path->text, "/dev/null"))
        return value_of(arena, "", path->origin);
    if (content && !text_after(path->text, "/proc/") && !text_after(path->text, "/sys/"))
        return content == &removed ? NULL : content;
    return value_because(arena, value_unknown(arena, path->origin, "the content of %s", path->text),
                         "*", MAY_BE_UNSET);
}

static void log_access(Shell *shell, const char *path, bool writes) {
    if (shell->machine->pipeline_depth)
        VECTOR_PUSH(shell->arena, &shell->machine->accesses, {path, writes});
}

/* These names stand for the process's own descriptors. */
static bool is_descriptor(const Value *path) {
    return TEXT_IN(path->text, "/dev/stdin", "/dev/stdout") || text_after(path->text, "/dev/fd/") ||
           text_after(path->text, "/proc/self/fd/");
}

const Value *file_read(Shell *shell, const Value *word) {
    const Value *path = file_path(shell, word), *content = file_content(shell, path);
    if (is_descriptor(path))
        shell_take_input(shell);
    else if (!is_device(path))
        shell->machine->hooks->read(shell, path);
    for (const Channel *open = shell->open_files; open; open = open->outer, cost_steps(1)) {
        if (content && content->size && text_equal(open->path->text, path->text))
            shell_lose_at(shell, "a file that is read while it is written", NULL);
    }
    if (is_text(content))
        log_access(shell, path->text, false);
    if (!content)
        shell_lose_at(shell, "reading %s, which has been removed", path->text);
    return shell->state.lost ? shell->state.lost : content;
}

static void share(Shell *shell, const char *path, const Value *why) {
    Machine *machine = shell->machine;
    machine->shared_files = table_set(machine->names, machine->shared_files, path, why);
}

static void put_file(Shell *shell, const char *path, const Value *content) {
    if (shell->race)
        share(shell, path, shell->race);
    if (shell->state.lost)
        content = value_because(shell->arena, shell->state.lost, "*", MAY_BE_UNSET);
    log_access(shell, path, true);
    shell_put(shell, TABLE_FILES, path, content);
}

/* A directory of drop-ins gets a file named *, if unknown files may have come into it. */
static const char *unknown_drop_in(Arena *arena, const char *directory) {
    return text_ends_with(directory, ".d") ? arena_printf(arena, "%s/*", directory) : NULL;
}

/* Scripts append to files of their own in these places, and to the image's files elsewhere. */
static bool starts_empty(const Shell *shell, const char *path) {
    const char *marker = unknown_drop_in(shell->arena, parent_of(shell->arena, path));
    return !shell_get(shell, TABLE_FILES, path) &&
           (marker ? !shell_get(shell, TABLE_FILES, marker)
                   : text_below(path, "/tmp") || text_below(path, "/var/tmp"));
}

void file_set(Shell *shell, const Value *path, const Value *content, bool appends) {
    if (is_descriptor(path)) {
        shell_lose_at(shell, "writing to %s", path->text);
    } else if (is_unknown(path)) {
        file_disturb(shell, path, path, false);
    } else if (!is_device(path)) {
        const Value *old =
            appends && !starts_empty(shell, path->text) ? file_content(shell, path) : NULL;
        content = content ? value_join(shell->arena, old, content) : &removed;
        if (has_trait(content, MAY_BE_UNSET | MAY_BE_WORDS))
            content = value_because(shell->arena, content, value_text(shell->arena, content), 0);
        put_file(shell, path->text, content);
        if (content == &removed)
            shell_put(shell, TABLE_EXECUTABLE, path->text, NULL);
        else
            directory_add(shell, parent_of(shell->arena, path->text));
    }
}

void file_tell_written(Shell *shell, const Value *path, const Value *text, bool appends) {
    if (is_device(path))
        return;
    shell->machine->hooks->wrote(shell, path, shell->state.lost ? shell->state.lost : text,
                                 appends);
    if (is_text(path))
        shell->machine->hooks->changed(shell, path->text);
}

void file_write(Shell *shell, const Value *word, const Value *content, bool appends) {
    const Value *path = file_path(shell, word);
    file_share_if_open(shell, path);
    file_set(shell, path, content, appends);
    file_tell_written(shell, path, content, appends);
}

void file_share(Shell *shell, const Value *path, const Value *why) {
    if (is_text(path) && !is_device(path))
        share(shell, path->text, why);
}

void file_share_if_open(Shell *shell, const Value *path) {
    for (const Channel *open = shell->open_files; open; open = open->outer, cost_steps(1)) {
        if (text_equal(open->path->text, path->text))
            file_share(shell, path,
                       shell_unknown(shell, "a change to a file that is still open", NULL));
    }
}

/* A word that is wholly unknown may be any file, which is no reason to warn of each. */
static void disturb(Shell *shell, const Value *named, const char *path, const Value *unknown) {
    file_share_if_open(shell, shell_text(shell, path));
    put_file(shell, path, unknown);
    if (strpbrk(named->text, TEXT_ALNUM))
        shell->machine->hooks->changed(shell, path);
}

static bool is_hit(Shell *shell, const Value *path, const char *name, bool is_deep) {
    if (is_unknown(path))
        return shape_may_be(shell->arena, path->text, name);
    const char *rest = text_below(name, path->text);
    return rest && (is_deep || !strchr(rest, '/'));
}

void file_disturb(Shell *shell, const Value *path, const Value *why, bool is_deep) {
    Arena *arena = shell->arena;
    if (is_device(path))
        return;
    const Value *unknown = value_because(arena, why, "*", MAY_BE_UNSET);
    bool has_files = is_unknown(path) || shell_get(shell, TABLE_DIRECTORIES, path->text);
    if (is_deep && is_unknown(path))
        path = value_because(arena, path, arena_printf(arena, "%s*", path->text), 0);
    TABLE_EACH(file, has_files ? shell->state.tables[TABLE_FILES] : NULL) {
        if (!has_trait(file.value, MAY_BE_UNSET) && is_hit(shell, path, file.name, is_deep))
            disturb(shell, path, file.name, unknown);
    }
    TABLE_EACH(directory, has_files && is_deep ? shell->state.tables[TABLE_DIRECTORIES] : NULL) {
        if (text_ends_with(directory.name, ".d") && is_hit(shell, path, directory.name, true))
            disturb(shell, path, unknown_drop_in(arena, directory.name), unknown);
    }
    const char *marker =
        unknown_drop_in(arena, is_unknown(path) ? parent_of(arena, path->text) : path->text);
    if (marker ? *marker == '/' : !has_files)
        disturb(shell, path, marker ? marker : path->text, unknown);
}

void file_disturb_mentioned(Shell *shell, const char *text, const Value *why) {
    static const char path_characters[] = TEXT_ALNUM "/._-+@";
    cost_bytes(strlen(text));
    for (const char *at = text; (at = strchr(at, '/'));) {
        bool is_url = at > text && at[-1] == ':' && at[1] == '/' && at[2] != '/';
        /* An option's value may be joined to it, as in -o/path. */
        bool is_start =
            at == text || !strchr(path_characters, at[-1]) || (at == text + 2 && *text == '-');
        size_t size = strspn(at, path_characters);
        if (is_start && !is_url && size > 1)
            file_disturb(shell,
                         file_path(shell, shell_text(shell, arena_copy(shell->arena, at, size))),
                         why, false);
        at += size;
    }
}
