/* Cluster API's Ignition form has no kubelet.service, but a kubeadm.service that runs a script. Its
 * files and that unit's commands become the cloud-config that does the same, which is then read, or
 * run, as any other. */

#include "../unit_file.h"
#include "ignition.h"
#include "nodeboot/base/encoding.h"

#define UNIT "kubeadm.service"
#define METADATA_PREFIX "COREOS_"

typedef struct {
    Ignition *ignition;
    Doc *commands;
    Buffer texts; /* of all the files and of the unit */
    bool reads_metadata;
} Translation;

static void add_command(Translation *work, const char *text) {
    doc_append(work->commands, doc_new_string(work->ignition->arena, text, work->ignition->origin));
}

static void add_export(Translation *work, const char *assignment) {
    Arena *arena = work->ignition->arena;
    add_command(work, arena_printf(arena, "export %s", text_shell_quote(arena, assignment)));
}

static void add_files(Translation *work, Doc *list) {
    Ignition *ignition = work->ignition;
    Arena *arena = ignition->arena;
    DOC_EACH (entry, ignition->files) {
        int64_t mode = doc_int(doc_get(entry->value, "mode"), 0644);
        bool appends = !doc_get(entry->value, "contents");
        const Source *source =
            doc_get(entry->value, "hasOwner") ? NULL : ignition_take_file(ignition, entry->key);
        if (!source)
            continue;
        Doc *file = doc_new(arena, DOC_MAP, ignition->origin);
        doc_set_string(file, "path", entry->key);
        doc_set_string(file, "encoding", "b64");
        doc_set_string(file, "content", base64_encode(arena, source->text));
        doc_set_int(file, "permissions", mode & 0777);
        doc_set_bool(file, "append", appends);
        doc_append(list, file);
        buffer_printf(&work->texts, "%s\n", source->text.data);
    }
}

/* Flatcar's coreos-metadata.service gives these. */
static const char *metadata_value(const Facts *facts, const char *name) {
    const char *whole_name = doc_string(doc_get(facts->metadata, "hostname"));
    whole_name = whole_name ? whole_name : facts->hostname;
    const char *const variables[][2] = {
        {"CUSTOM_HOSTNAME", whole_name},
        {"EC2_AVAILABILITY_ZONE", facts->zone},
        {"EC2_HOSTNAME", whole_name},
        {"EC2_INSTANCE_ID", facts->instance_id},
        {"EC2_INSTANCE_TYPE", facts->instance_type},
        {"EC2_IPV4_LOCAL", facts->ipv4},
        {"EC2_REGION", facts->region},
        {"OPENSTACK_HOSTNAME", whole_name},
        {"OPENSTACK_INSTANCE_UUID", facts->instance_id},
    };
    ARRAY_EACH (variable, variables) {
        if (text_equal((*variable)[0], text_after(name, METADATA_PREFIX)))
            return (*variable)[1];
    }
    return NULL;
}

static void add_metadata(Translation *work) {
    Reading *reading = work->ignition->reading;
    Arena *arena = reading->arena;
    const char *texts = buffer_text(&work->texts);
    Doc *seen = doc_new_map(arena);
    for (const char *at = texts; (at = strstr(at, METADATA_PREFIX)); at++) {
        const char *name = arena_copy(arena, at, strspn(at, TEXT_ALNUM "_")),
                   *value = metadata_value(reading->facts, name);
        if (doc_get(seen, name))
            continue;
        doc_set_bool(seen, name, true);
        cost_bytes(work->texts.size);
        if (value) {
            add_export(work, arena_printf(arena, "%s=%s", name, value));
        } else if (!strstr(texts, arena_printf(arena, "%s=", name))) {
            findings_error(reading->findings, CODE_IGNITION_CONFIG, work->ignition->origin,
                           "the variable '%s' comes from Flatcar's metadata, and nodeboot does not "
                           "know its value",
                           name);
            reading->partial = true;
        }
    }
}

static Directives directives_of(Translation *work, const Doc *unit) {
    Arena *arena = work->ignition->arena;
    Buffer text = {arena};
    Strings names = doc_keys(arena, doc_get(unit, "dropins"));
    strings_sort(&names);
    buffer_printf(&text, "%s\n", doc_text_at(unit, "contents"));
    VECTOR_EACH (name, &names)
        buffer_printf(&text, "%s\n", doc_get(doc_get(unit, "dropins"), *name)->text);
    buffer_add(&work->texts, buffer_text(&text));
    return unit_file_read(arena, source_new(arena, UNIT, buffer_bytes(&text)));
}

static void add_environment(Translation *work, const Directive *directive) {
    Arena *arena = work->ignition->arena;
    const char *path = directive->value + (*directive->value == '-');
    if (text_equal(directive->key, "Environment")) {
        Strings assignments = unit_split_words(arena, directive->value);
        VECTOR_EACH (assignment, &assignments)
            add_export(work, *assignment);
    } else if (text_equal(directive->key, "EnvironmentFile") &&
               text_after(path, "/run/metadata/")) {
        work->reads_metadata = true;
    } else if (text_equal(directive->key, "EnvironmentFile")) {
        findings_warn(work->ignition->reading->findings, CODE_IGNITION_CONFIG,
                      work->ignition->origin,
                      "the variables in '%s' are not given to the commands of " UNIT, path);
    }
}

static void add_commands(Translation *work, const Directives *directives, const char *key) {
    Arena *arena = work->ignition->arena;
    Strings lines = {0};
    VECTOR_EACH (directive, directives) {
        if (text_equal(directive->key, key) && *directive->value)
            VECTOR_PUSH(arena, &lines, directive->value);
        else if (text_equal(directive->key, key))
            lines.count = 0;
    }
    VECTOR_EACH (line, &lines) {
        Strings words = unit_split_words(arena, *line + strspn(*line, "-+!:"));
        VECTOR_EACH (word, &words)
            *word = text_shell_quote(arena, text_replace(arena, *word, "$$", "$"));
        add_command(work, arena_printf(arena, "%s%s", strings_join(arena, &words, " "),
                                       **line == '-' ? "" : " || exit"));
    }
}

bool cluster_api_read(Ignition *ignition) {
    Reading *reading = ignition->reading;
    Arena *arena = ignition->arena;
    const Doc *unit = doc_get(ignition->units, UNIT);
    if (!*doc_text_at(unit, "contents") || doc_bool(doc_get(unit, "mask"), false))
        return false;
    doc_take(ignition->units, UNIT);

    Doc *config = doc_new(arena, DOC_MAP, ignition->origin);
    Translation work = {ignition, doc_ensure(config, "runcmd", DOC_LIST), {arena}};
    add_files(&work, doc_ensure(config, "write_files", DOC_LIST));
    Directives directives = directives_of(&work, unit);
    VECTOR_EACH (directive, &directives)
        add_environment(&work, directive);
    if (work.reads_metadata)
        add_metadata(&work);
    add_commands(&work, &directives, "ExecStartPre");
    add_commands(&work, &directives, "ExecStart");

    Scripts *scripts = scripts_new(reading);
    scripts_add(scripts, ignition->origin.source, config);
    scripts_finish(scripts);
    reading->has_scripts = reading->has_own_scripts = reading->names_kubeadm = true;
    return true;
}
