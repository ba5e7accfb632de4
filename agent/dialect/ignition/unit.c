/* kubelet.service, read as systemd would read it. It is no shell: there are only quotes and
 * variables. */

#include "../unit_file.h"
#include "ignition.h"
#include "nodeboot/base/limits.h"

typedef struct {
    Ignition *ignition;
    Arena *arena;
    Doc *variables, *from_files;
    Doc *commands[2]; /* ExecStart, then ExecStartPre */
} Service;

/* What Afterburn would have put in a file that an ordinary host does not have. */
static const struct {
    const char *name;
    size_t fact;
} metadata_variables[] = {
    {"AFTERBURN_AWS_AVAILABILITY_ZONE", offsetof(Facts, zone)},
    {"COREOS_EC2_AVAILABILITY_ZONE", offsetof(Facts, zone)},
    {"AFTERBURN_AWS_INSTANCE_ID", offsetof(Facts, instance_id)},
    {"COREOS_EC2_INSTANCE_ID", offsetof(Facts, instance_id)},
    {"AFTERBURN_DIGITALOCEAN_IPV4_PRIVATE_0", offsetof(Facts, ipv4)},
    {"COREOS_DIGITALOCEAN_IPV4_PRIVATE_0", offsetof(Facts, ipv4)},
};

static void read_directive(Service *service, const Directive *directive) {
    Arena *arena = service->arena;
    const char *key = directive->key, *value = directive->value;
    Origin origin = directive->origin;
    if (text_equal(key, "Environment")) {
        Strings words = unit_split_words(arena, value);
        service->variables = words.count ? service->variables : doc_new_map(arena);
        VECTOR_EACH (word, &words) {
            const char *name, *text = text_cut(arena, *word, '=', &name);
            doc_set_string(service->variables, name, text);
        }
    } else if (text_equal(key, "EnvironmentFile")) {
        const Source *file = ignition_take_file(service->ignition, value + (*value == '-'));
        if (file)
            unit_read_environment_file(file, service->from_files);
    } else if (TEXT_IN(key, "ExecStart", "ExecStartPre")) {
        Doc **list = &service->commands[text_equal(key, "ExecStartPre")];
        if (!*value || !*list)
            *list = doc_new(arena, DOC_LIST, origin);
        if (*value)
            doc_append(*list, doc_new_string(arena, value + strspn(value, "-@+!:"), origin));
    }
}

static void read_text(Service *service, const char *name, const char *text) {
    Arena *arena = service->arena;
    const Source *source = source_new(
        arena, arena_printf(arena, "%s (%s)", service->ignition->origin.source->name, name),
        bytes_of(text));
    Directives directives = unit_file_read(arena, source);
    VECTOR_EACH (directive, &directives)
        read_directive(service, directive);
}

static void read_unit(Service *service, Doc *unit) {
    Ignition *ignition = service->ignition;
    Doc *drop_ins = doc_ensure(unit, "dropins", DOC_MAP);
    DOC_EACH (file, ignition->files) {
        const char *name = text_after(file->key, KUBELET_DROP_INS);
        const Source *source =
            name && text_ends_with(name, ".conf") ? ignition_take_file(ignition, file->key) : NULL;
        if (source)
            doc_set_string(drop_ins, name, source->text.data);
    }
    Strings names = doc_keys(service->arena, drop_ins);
    strings_sort(&names);
    read_text(service, "kubelet.service", doc_text_at(unit, "contents"));
    VECTOR_EACH (name, &names)
        read_text(service, *name, doc_get(drop_ins, *name)->text);
}

/* NULL if it is not set. */
static const char *look_up(const Service *service, const char *name) {
    const Doc *value = doc_get(service->from_files, name);
    value = value ? value : doc_get(service->variables, name);
    ARRAY_EACH (row, metadata_variables) {
        if (!value && text_equal(row->name, name))
            return *(const char *const *)((const char *)service->ignition->reading->facts +
                                          row->fact);
    }
    return doc_string(value);
}

/* Gives what `${NAME}`, `$$`, `%%` or `%H` at `*at` stands for, and moves past it. NULL if there is
 * none. */
static const char *take_reference(const Service *service, const char **at,
                                  const char **ret_unknown) {
    const char *text = *at, *end = text_after(text, "${") ? strchr(text, '}') : NULL, *value = NULL;
    if (!end && text_after(text, "${"))
        cost_bytes(strlen(text));
    if (text_after(text, "$$") || text_after(text, "%%"))
        value = *text == '$' ? "$" : "%";
    else if (text_after(text, "%H"))
        value = service->ignition->reading->facts->hostname;
    else if (end && !(value = look_up(
                          service, arena_copy(service->arena, text + 2, (size_t)(end - text - 2)))))
        *ret_unknown = text;
    if (value)
        *at = end ? end + 1 : text + 2;
    return value;
}

/* A word with a variable that is not set is null, and its text is that variable. */
static Doc *expand(Service *service, const Doc *command) {
    Arena *arena = service->arena;
    Doc *words = doc_new(arena, DOC_LIST, command->origin);
    Strings written = unit_split_words(arena, command->text);
    size_t *budget = &service->ignition->budget_bytes;
    VECTOR_EACH (word, &written) {
        bool is_list = **word == '$' && text_made_of(*word + 1, TEXT_ALNUM "_");
        const char *unknown = NULL, *list = is_list ? look_up(service, *word + 1) : NULL;
        Buffer out = {arena};
        for (const char *at = is_list ? "" : *word; *at && !unknown && out.size <= *budget;) {
            const char *value = take_reference(service, &at, &unknown);
            buffer_add_bytes(&out, value ? bytes_of(value) : (Bytes){at++, 1});
        }
        size_t size = out.size + (list ? strlen(list) : 0);
        if (size > *budget || words->count > LIMIT_NODES) {
            findings_error(service->ignition->reading->findings, CODE_TOO_LARGE, command->origin,
                           "the unit expands to more than %zu MiB, or %d words",
                           LIMIT_EXPANDED_BYTES / MIB, LIMIT_NODES);
            return NULL;
        }
        *budget -= size;
        Strings items = is_list ? unit_split_words(arena, list ? list : "")
                                : strings_of(arena, STRINGS(unknown ? unknown : buffer_text(&out)));
        VECTOR_EACH (item, &items) {
            doc_append(words, doc_new_string(arena, *item, command->origin));
            words->last->value->kind = unknown ? DOC_NULL : DOC_STRING;
        }
    }
    return words;
}

static bool is_kubelet_image(const char *word) {
    const char *name = text_base_name(word);
    return *word != '-' && *word != '/' && !strchr(word, '=') && strchr(word, '/') &&
           (text_after(name, "kubelet") || text_after(name, "hyperkube"));
}

/* The word before kubelet's first argument, or NULL. What precedes the image is the engine's. */
static const DocEntry *find_start(const Doc *words, const char **ret_image) {
    if (!words->first)
        return NULL;
    const char *program = text_base_name(words->first->value->text);
    if (TEXT_IN(program, "kubelet", "kubelet-wrapper"))
        return words->first;
    if (!TEXT_IN(program, "docker", "podman", "rkt", "nerdctl") || !words->first->next ||
        !text_equal(words->first->next->value->text, "run"))
        return NULL;
    const DocEntry *start = NULL;
    DOC_EACH (word, words) {
        /* Whatever its name, the image is the word between the container engine's options and
         * kubelet's first flag.
         */
        const DocEntry *before = word->previous;
        if (!start &&
            (is_kubelet_image(word->value->text) || text_equal(word->value->text, *ret_image))) {
            *ret_image = word->value->text;
            start = word;
        } else if (start && ((before == start && text_equal(word->value->text, "kubelet")) ||
                             (text_equal(word->value->text, "--") && text_equal(program, "rkt")))) {
            start = word;
        }
    }
    return start;
}

static Doc *words_after(Service *service, const DocEntry *start) {
    Doc *words = doc_new(service->arena, DOC_LIST, start->origin);
    for (const DocEntry *word = start->next; word; word = word->next) {
        const char *text = word->value->text;
        if (!doc_is_set(word->value))
            findings_error(service->ignition->reading->findings, CODE_KUBELET_UNIT, word->origin,
                           "%.*s} is not set by the unit, nor is it a fact of this machine",
                           (int)strcspn(text, "}"), text);
        else if (!text_is_plain(text))
            findings_error(service->ignition->reading->findings, CODE_KUBELET_ARGUMENT,
                           word->origin,
                           "an argument for kubelet holds a control character, or is not UTF-8");
        else
            doc_append(words, word->value);
    }
    return words;
}

Doc *unit_kubelet_words(Ignition *ignition, const char **ret_image) {
    Service service = {ignition, ignition->arena, doc_new_map(ignition->arena),
                       doc_new_map(ignition->arena)};
    read_unit(&service, doc_take(ignition->units, "kubelet.service"));
    const char *tag = look_up(&service, "KUBELET_IMAGE_TAG");
    *ret_image = tag ? tag : look_up(&service, "KUBELET_IMAGE");
    ARRAY_EACH (list, service.commands) {
        DOC_EACH (command, *list) {
            const Doc *words = expand(&service, command->value);
            const DocEntry *start = words ? find_start(words, ret_image) : NULL;
            if (!words || start)
                return words ? words_after(&service, start) : NULL;
        }
    }
    findings_error(
        ignition->reading->findings, CODE_KUBELET_UNIT, ignition->origin,
        "no command of kubelet.service starts kubelet, itself or by docker, podman or rkt");
    return NULL;
}
