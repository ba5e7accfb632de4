/* Variables, arrays and the scopes of functions. */

#include "shell.h"

/* bash keeps changing these, or acts on them. Names that start with BASH count too. */
static const char *const own_variables[] = {
    "CDPATH",   "DIRSTACK",   "EPOCHREALTIME",   "EPOCHSECONDS", "EUID",    "EXECIGNORE",
    "FUNCNAME", "FUNCNEST",   "GLOBIGNORE",      "GROUPS",       "HISTCMD", "LINENO",
    "OLDPWD",   "PIPESTATUS", "POSIXLY_CORRECT", "PPID",         "PWD",     "RANDOM",
    "SECONDS",  "SHELLOPTS",  "SRANDOM",         "TMOUT",        "UID",     "_",
    NULL,
};

/* bash, systemd or cloud-init may have set these. */
static const char *const inherited_variables[] = {
    "COLUMNS",
    "COMP_WORDBREAKS",
    "HOSTNAME",
    "HOSTTYPE",
    "INSTANCE_ID",
    "INVOCATION_ID",
    "JOURNAL_STREAM",
    "LANG",
    "LANGUAGE",
    "LC_ALL",
    "LINES",
    "LOGNAME",
    "MACHTYPE",
    "MAIL",
    "OPTERR",
    "OPTIND",
    "OSTYPE",
    "PS4",
    "SHELL",
    "SHLVL",
    "SYSTEMD_EXEC_PID",
    "TERM",
    "USER",
    NULL,
};

bool is_variable_name(const char *text) {
    return text && text_made_of(text, TEXT_ALNUM "_") && !strchr(TEXT_DIGITS, *text);
}

static bool is_bashs_own(const char *name) {
    return text_after(name, "BASH") || text_in(name, own_variables);
}

const Value *variable_get(const Shell *shell, const char *name) {
    Arena *arena = shell->arena;
    const Value *value = shell_get(shell, TABLE_VARIABLES, name);
    const Value *attribute = shell_get(shell, TABLE_ATTRIBUTES, name);
    if (shell->state.lost || is_unknown(attribute))
        return value_because(arena, shell->state.lost ? shell->state.lost : attribute, "*",
                             MAY_BE_LIST);
    if (value)
        return value;

    if (TEXT_IN(name, "UID", "EUID"))
        return shell_text(shell, "0");
    const Value *unknown = shell_unknown(shell, "the variable %s", name);
    if (text_equal(name, "HOME"))
        return value_because(arena, unknown, "/root", HAS_NAME);
    bool is_given =
        is_bashs_own(name) || text_in(name, inherited_variables) || text_after(name, "SUDO_");
    return is_given ? unknown : NULL;
}

const Value *variable_item(const Shell *shell, const Value *value, size_t index) {
    if (is_unknown(value))
        return index ? value_because(shell->arena, value, "*", value->traits & MAY_BE_UNSET)
                     : value;
    if (!is_list(value))
        return index ? NULL : value;
    const Value *words = arguments_unknown(list_items(value), index + 1, MAY_BE_WORDS);
    if (words)
        return value_because(shell->arena, words, "*", 0);
    return index < value->count ? value->items[index] : NULL;
}

static const Value *as_list(const Shell *shell, const Value *value) {
    if (is_list(value) || is_unknown(value))
        return value;
    const Value *list = list_of(shell->arena, (Arguments){0}, shell->at);
    return value ? list_append(shell->arena, list, value) : list;
}

/* Arrays with gaps are not followed. */
static const Value *with_item(const Shell *shell, const Value *old, const Value *index,
                              const Value *item) {
    Arena *arena = shell->arena;
    const Value *list = as_list(shell, old);
    int64_t at = 0;
    if (is_unknown(list) || is_unknown(index))
        return value_because(arena, is_unknown(list) ? list : index, "*", MAY_BE_LIST);
    if ((index && !text_to_int(index->text, &at)) || at < 0 || (size_t)at > list->count ||
        arguments_unknown(list_items(list), (size_t)at + 1, MAY_BE_WORDS))
        return value_because(arena, shell_unknown(shell, "an item of an array", NULL), "*",
                             MAY_BE_LIST);
    if ((size_t)at == list->count)
        return list_append(arena, list, item);

    Values items = {0};
    value_text(arena, item);
    for (size_t i = 0; i < list->count; i++)
        VECTOR_PUSH(arena, &items, i == (size_t)at ? item : list->items[i]);
    return list_of(arena, (Arguments){items.items, items.count}, list->origin);
}

static void store(Shell *shell, const char *name, const Value *value) {
    const Value *attribute = shell_get(shell, TABLE_ATTRIBUTES, name);
    if (is_bashs_own(name) && !text_equal(name, "_"))
        shell_lose_at(shell, "what bash makes of a change to %s", name);
    else if (attribute == &value_yes || has_trait(attribute, MAY_BE_UNSET))
        shell_lose_at(shell, "a change to the read-only variable %s", name);
    else if (!text_equal(name, "_"))
        shell_put(shell, TABLE_VARIABLES, name, value);
    if (!is_list(value) && shell_option(shell, "allexport"))
        shell_put(shell, TABLE_EXPORTED, name, &value_yes);
}

void variable_set(Shell *shell, const char *name, const Value *value) {
    const Value *old = shell_get(shell, TABLE_VARIABLES, name);
    bool is_item = !is_list(value) && (is_list(old) || has_trait(old, MAY_BE_LIST));
    store(shell, name, is_item ? with_item(shell, old, NULL, value) : value);
}

const Value *assignment_value(Shell *shell, const Assignment *assignment) {
    Arena *arena = shell->arena;
    if (!assignment->is_array)
        return shell_expand_word(shell,
                                 assignment->values.count ? assignment->values.items[0] : NULL);
    shell_note_if_posix(shell, "an array");
    const Value *list =
        list_of(arena, shell_expand_words(shell, &assignment->values), assignment->origin);
    VECTOR_EACH (word, &assignment->values) {
        if (*(*word)->written.data == '[')
            return value_because(arena, shell_unknown(shell, "an array with keys", NULL), "*",
                                 MAY_BE_LIST);
    }
    return list;
}

void variable_assign(Shell *shell, const Assignment *assignment, const Value *value) {
    Arena *arena = shell->arena;
    const Value *old = variable_get(shell, assignment->name);
    if (assignment->index && (assignment->appends || assignment->is_array)) {
        shell_lose_at(shell, "this change to the array %s", assignment->name);
    } else if (assignment->index) {
        bool has_keys = is_unknown(shell_get(shell, TABLE_ATTRIBUTES, assignment->name));
        const Value *index = has_keys ? shell_expand_word(shell, assignment->index)
                                      : shell_calculate(shell, assignment->index);
        store(shell, assignment->name, with_item(shell, old, index, value));
    } else if (!assignment->appends) {
        variable_set(shell, assignment->name, value);
    } else if (!assignment->is_array) {
        const Value *start = variable_item(shell, old, 0);
        start = is_unknown(start) ? value_because(arena, start, "*", 0) : start;
        variable_set(shell, assignment->name, value_join(arena, start, value));
    } else if (is_unknown(old) || is_unknown(value)) {
        store(shell, assignment->name,
              value_because(arena, is_unknown(old) ? old : value, "*", MAY_BE_LIST));
    } else {
        const Value *list = as_list(shell, old);
        for (size_t i = 0; i < value->count; i++)
            list = list_append(arena, list, value->items[i]);
        store(shell, assignment->name, list);
    }
}

const Value *variable_exported(const Shell *shell, const char *name) {
    const Value *is_exported = shell_get(shell, TABLE_EXPORTED, name);
    if (!is_exported || is_unknown(is_exported))
        return is_exported;
    const Value *value = variable_get(shell, name);
    return is_list(value) ? NULL : value;
}

static Shadowed *find_shadowed(const Frame *frame, const char *name) {
    VECTOR_EACH (shadowed, &frame->shadowed) {
        if (text_equal(shadowed->name, name))
            return shadowed;
    }
    return NULL;
}

bool frame_has(const Frame *frame, const char *name) {
    return find_shadowed(frame, name);
}

bool frame_shadow(Shell *shell, const char *name) {
    if (shell_get(shell, TABLE_LOCAL, name) == &value_yes)
        return false;
    Frame *frame = shell->frame;
    Shadowed now = {name}, *before = find_shadowed(frame, name);
    for (TableKind kind = 0; kind < TABLE_LOCAL; kind++) {
        now.outer[kind] = shell_get(shell, kind, name);
        /* Another branch has declared it too. */
        if (before)
            before->outer[kind] = value_merge(shell->arena, before->outer[kind], now.outer[kind],
                                              shell_unknown(shell, "where %s becomes local", name));
    }
    if (!before)
        VECTOR_PUSH(shell->arena, &frame->shadowed, now);
    shell_put(shell, TABLE_LOCAL, name, &value_yes);
    return true;
}

void frame_end(Shell *shell, const Table *outer_locals) {
    VECTOR_EACH (shadowed, &shell->frame->shadowed) {
        const Value *is_local = shell_get(shell, TABLE_LOCAL, shadowed->name);
        for (TableKind kind = 0; is_local && kind < TABLE_LOCAL; kind++) {
            const Value *outer = shadowed->outer[kind];
            if (is_unknown(is_local))
                outer = value_merge(shell->arena, outer, shell_get(shell, kind, shadowed->name),
                                    is_local);
            shell_put(shell, kind, shadowed->name, outer);
        }
    }
    shell->state.tables[TABLE_LOCAL] = outer_locals;
    shell->frame = shell->frame->outer;
}
