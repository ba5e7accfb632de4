/* The files and commands of a script that become settings of the target.
 *
 * Each converter takes all of a file or none of it. What only AL2's own files hold, such as
 * kubelet's config, is among the settings already, since a node of ours reads it too. */

#include <fnmatch.h>

#include "../unit_file.h"
#include "nodeboot/base/address.h"
#include "nodeboot/base/cost.h"
#include "nodeboot/doc/merge.h"
#include "nodeboot/doc/toml.h"
#include "verdict.h"

#define CERTS_D "/etc/containerd/certs.d/"

typedef struct {
    Migration *migration;
    Arena *arena;
    const char *path, *text;
    Origin origin;    /* of the command that wrote it last */
    Layer *settings;  /* they only count if the whole file is taken */
    const char *lost; /* why a part is lost all the same, or "" */
} Written;

static void set_origins(Doc *doc, Origin origin) {
    origin.secret |= doc->origin.secret;
    doc->origin = origin;
    DOC_EACH (entry, doc) {
        entry->origin = origin;
        set_origins(entry->value, origin);
    }
}

static Doc *read_toml(const Written *file) {
    return toml_read(&(Findings){file->arena},
                     source_new(file->arena, file->path, bytes_of(file->text)), TOML_STRICT);
}

/* Without comments and empty lines. */
static Strings lines_of(const Written *file) {
    Strings all = text_split(file->arena, file->text, "\n"), lines = {0};
    VECTOR_EACH (line, &all) {
        if (!strchr("#;", **line))
            VECTOR_PUSH(file->arena, &lines, *line);
    }
    return lines;
}

/* AL2's config imports these files, and nodeadm's does not. */
static bool take_containerd_import(Written *file) {
    Doc *config = read_toml(file);
    if (doc_int(doc_get(config, "version"), 0) == 2)
        doc_take(config, "version");
    layer_set(file->settings, SETTING_CONTAINERD_CONFIG, config);
    return config && !doc_get(config, "imports");
}

/* Bottlerocket has only endpoints and one list of capabilities for all of them, and sets
 * override_path for each endpoint that has a path. */
static bool is_plain_host(const DocEntry *host, Doc *mirror) {
    const char *scheme = strstr(host->key, "://"), *path = strchr(scheme ? scheme + 3 : "", '/');
    Doc *keys = host->value, *capabilities = doc_take(keys, "capabilities");
    Strings names = doc_strings(mirror->arena, capabilities);
    bool overrides = doc_bool(doc_take(keys, "override_path"), false),
         resolves = !capabilities || strings_contain(&names, "resolve"),
         did_resolve = !doc_get(mirror, "capabilities");
    if (!resolves)
        doc_set(mirror, "capabilities", capabilities);
    return scheme && doc_is(keys, DOC_MAP) && !keys->count && overrides == (path && path[1]) &&
           (!capabilities || strings_contain(&names, "pull")) &&
           (!host->previous || resolves == did_resolve);
}

static bool is_own_server(const char *registry, const char *server) {
    const char *host = text_after(server, "https://");
    return text_equal(host, registry) ||
           (text_equal(registry, "docker.io") && text_equal(host, "registry-1.docker.io"));
}

static bool take_registry_hosts(Written *file) {
    const char *registry;
    text_cut(file->arena, text_after(file->path, CERTS_D), '/', &registry);
    Doc *config = read_toml(file), *mirror = doc_new_map(file->arena);
    const Doc *server = doc_take(config, "server"), *hosts = doc_take(config, "host");
    bool is_plain = config && !config->count && doc_is(hosts, DOC_MAP) && hosts->count &&
                    (!server || is_own_server(registry, server->text));
    DOC_EACH (host, is_plain ? hosts : NULL) {
        is_plain &= is_plain_host(host, mirror);
        doc_append(doc_ensure(mirror, "endpoints", DOC_LIST),
                   doc_new_string(file->arena, host->key, host->origin));
    }
    doc_set(layer_ensure(file->settings, SETTING_REGISTRY_MIRRORS, DOC_MAP),
            text_equal(registry, "_default") ? "*" : registry, mirror);
    return is_plain;
}

/* With two values for one name, the result would depend on when each is applied. */
static bool add_sysctl(const Migration *migration, Layer *settings, const char *assignment) {
    const char *name, *value = text_cut(migration->arena, assignment, '=', &name);
    name = text_trim(migration->arena, name);
    if (!value || !text_made_of(name, TEXT_ALNUM "._-") || *name == '-')
        return false;
    value = text_trim(migration->arena, value);
    const char *other = doc_string(doc_get(migration->given->settings[SETTING_SYSCTLS], name));
    doc_set_string(layer_ensure(settings, SETTING_SYSCTLS, DOC_MAP), name, value);
    return !other || text_equal(other, value);
}

/* Whether the command loads the kernel settings in `path`. */
static bool applies_sysctls(const Step *step, const char *path) {
    Strings words = doc_strings(step->words->arena, step->words);
    const char *last = words.count == step->words->count ? words.items[words.count - 1] : "",
               *program = system_program(step->words);
    if (text_equal(program, "systemctl"))
        return strings_contain(&words, "restart") && text_after(last, "systemd-sysctl");
    return text_equal(program, "sysctl") &&
           (strings_contain(&words, "--system") ||
            (strings_contain(&words, "-p") &&
             text_equal(*last == '-' ? "/etc/sysctl.conf" : last, path)));
}

static bool take_sysctl_file(Written *file) {
    Strings lines = lines_of(file);
    bool is_plain = true, is_applied = false;
    VECTOR_EACH (line, &lines)
        is_plain &= add_sysctl(file->migration, file->settings, *line);
    VECTOR_EACH (step, file->migration->trace) {
        if (step->kind == STEP_WRITE && text_equal(step->path, file->path))
            is_applied = false;
        else if (step->kind == STEP_RUN && !step->in_doubt)
            is_applied |= applies_sysctls(step, file->path);
    }
    if (is_plain && !is_applied)
        findings_warn(file->migration->given->findings, CODE_CONVERSION_LOSS, file->origin,
                      "no command applies %s, so the input only has its settings after a reboot, "
                      "and the result at once",
                      file->path);
    return is_plain;
}

static bool take_proc_file(Written *file) {
    const char *name = text_after(file->path, "/proc/sys/");
    return !strchr(name, '.') && !strchr(text_trim(file->arena, file->text), '\n') &&
           add_sysctl(file->migration, file->settings,
                      arena_printf(file->arena, "%s=%s", text_replace(file->arena, name, "/", "."),
                                   file->text));
}

static bool add_module(Layer *settings, const char *name) {
    Doc *module = doc_ensure(layer_ensure(settings, SETTING_MODULES, DOC_MAP), name, DOC_MAP);
    doc_set_bool(module, "allowed", true);
    doc_set_bool(module, "autoload", true);
    return text_made_of(name, TEXT_ALNUM "_-") && *name != '-';
}

static bool take_module_list(Written *file) {
    Strings lines = lines_of(file);
    bool is_plain = true;
    VECTOR_EACH (line, &lines)
        is_plain &= add_module(file->settings, *line);
    return is_plain;
}

static bool take_hosts(Written *file) {
    Strings lines = lines_of(file);
    VECTOR_EACH (line, &lines) {
        Strings words =
            text_split(file->arena, arena_copy(file->arena, *line, strcspn(*line, "#")), " \t");
        if (words.count < 2 || !address_is_valid(words.items[0]))
            return false;
        Doc *names = doc_ensure(layer_ensure(file->settings, SETTING_HOSTS, DOC_MAP),
                                words.items[0], DOC_LIST);
        for (size_t i = 1; i < words.count; i++)
            doc_append(names, doc_new_string(file->arena, words.items[i], file->origin));
    }
    return true;
}

/* NULL for another directive. */
static const char *environment_file(const Directive *directive) {
    return text_equal(directive->key, "EnvironmentFile")
               ? directive->value + (*directive->value == '-')
               : NULL;
}

/* False if the directive does anything but set variables to known values. */
static bool add_variables(const Written *file, const Directive *directive, Doc *variables) {
    Arena *arena = file->arena;
    const char *path = environment_file(directive),
               *text = doc_string(look_up(file->migration->files, path));
    if (text)
        unit_read_environment_file(source_new(arena, path, bytes_of(text)), variables);
    if (!text_equal(directive->key, "Environment"))
        return text != NULL;

    Strings words = unit_split_words(arena, text_replace(arena, directive->value, "%%", "%"));
    VECTOR_EACH (word, &words) {
        const char *name, *value = text_cut(arena, *word, '=', &name);
        if (value)
            doc_set_string(variables, name, value);
    }
    /* An empty value undoes the others. The reader has judged the specifiers in kubelet's flags. */
    bool has_specifier = strchr(text_replace(arena, directive->value, "%%", ""), '%');
    return words.count && (!has_specifier || strstr(directive->value, "KUBELET_"));
}

/* Whether the reader has taken kubelet's flags from the file as it ends up. */
static bool has_reached_layers(const Written *file) {
    bool is_marked = false;
    VECTOR_EACH (step, file->migration->trace) {
        if (step->kind == STEP_WRITE && text_equal(step->path, file->path))
            is_marked = step->is_setting;
    }
    return is_marked;
}

/* kubelet's flags are among the settings already, and nodeadm has a place for other variables. A
 * drop-in with flags has to go even if it has other lines, since AL2023 would not read them. */
static bool take_drop_in(Written *file) {
    Arena *arena = file->arena;
    bool is_kubelets = text_after(file->path, KUBELET_DROP_INS), has_flags = false;
    Doc *variables = doc_new_map(arena);
    Directives directives =
        unit_file_read(arena, source_new(arena, file->path, bytes_of(file->text)));
    const char *other_lines = strstr(file->text, "[Unit]") ? "[Unit]" : NULL;
    VECTOR_EACH (directive, &directives) {
        if (is_kubelets && text_equal(directive->key, "ExecStart"))
            has_flags = true;
        else if (!add_variables(file, directive, variables))
            other_lines = text_made_of(directive->key, TEXT_ALNUM) ? directive->key : "other";
    }
    has_flags |= doc_take(variables, "KUBELET_ARGS") != NULL;
    has_flags |= doc_take(variables, "KUBELET_EXTRA_ARGS") != NULL;
    if (has_flags ? !has_reached_layers(file)
                  : other_lines || doc_get(variables, "NODEADM_KUBELET_ARGS"))
        return false;

    if (variables->count)
        doc_set(layer_ensure(file->settings, SETTING_ENVIRONMENT, DOC_MAP),
                is_kubelets ? "kubelet" : "containerd", variables);
    if (other_lines)
        file->lost = arena_printf(arena, "no setting stands for its %s lines", other_lines);
    VECTOR_EACH (directive, &directives) {
        /* Login shells read /etc/environment too. */
        const char *path = environment_file(directive);
        if (path && !text_equal(path, "/etc/environment"))
            doc_set_string(file->migration->taken, path, "");
    }
    return true;
}

/* AL2023 reads the files that only Bottlerocket needs settings for, so there they stay files. */
static const struct {
    const char *pattern;
    unsigned systems;
    bool (*take)(Written *file);
} converters[] = {
    {"/etc/containerd/config.d/*.toml", SYSTEM_AL2023 | SYSTEM_BOTTLEROCKET,
     take_containerd_import},
    {KUBELET_DROP_INS "*.conf", SYSTEM_AL2023 | SYSTEM_BOTTLEROCKET, take_drop_in},
    {CONTAINERD_DROP_INS "*.conf", SYSTEM_AL2023 | SYSTEM_BOTTLEROCKET, take_drop_in},
    {CERTS_D "*/hosts.toml", SYSTEM_BOTTLEROCKET, take_registry_hosts},
    {"/etc/hosts", SYSTEM_BOTTLEROCKET, take_hosts},
    {"/etc/modules-load.d/*.conf", SYSTEM_BOTTLEROCKET, take_module_list},
    {"/etc/sysctl.conf", SYSTEM_BOTTLEROCKET, take_sysctl_file},
    {"/etc/sysctl.d/*.conf", SYSTEM_BOTTLEROCKET, take_sysctl_file},
    {"/proc/sys/*/*", SYSTEM_BOTTLEROCKET, take_proc_file},
    {"/proc/sys/*/*/*", SYSTEM_BOTTLEROCKET, take_proc_file},
};

static void add_settings(Migration *migration, Layer *settings, Origin origin) {
    for (Setting setting = 0; setting < SETTING_COUNT; setting++) {
        if (settings->settings[setting])
            set_origins(settings->settings[setting], origin);
        layer_set(migration->given, setting, settings->settings[setting]);
    }
}

static void take_file(Migration *migration, const char *path, const Doc *text) {
    ARRAY_EACH (converter, converters) {
        cost_bytes(strlen(path));
        if (!(converter->systems & migration->target->system) ||
            fnmatch(converter->pattern, path, FNM_PATHNAME) != 0)
            continue;
        Written file = {.migration = migration,
                        .arena = migration->arena,
                        .path = path,
                        .text = text->text,
                        .origin = text->origin,
                        .settings = layer_new(&(Findings){migration->arena}, NULL, text->origin),
                        .lost = ""};
        if (!converter->take(&file))
            return;
        add_settings(migration, file.settings, text->origin);
        doc_set_string(migration->taken, path, file.lost);
    }
}

/* Of a file that scripts only append to, the text is what they add. */
static void collect_files(Migration *migration) {
    Doc *pieces = doc_new_map(migration->arena);
    VECTOR_EACH (step, migration->trace) {
        if (step->kind != STEP_WRITE || !step->path)
            continue;
        if (!step->appends)
            doc_take(pieces, step->path);
        Origin origin = step_origin(step);
        origin.secret = true;
        doc_append(doc_ensure(pieces, step->path, DOC_LIST),
                   doc_string(step->text) && !step->in_doubt
                       ? doc_new_string(migration->arena, step->text->text, origin)
                       : doc_new(migration->arena, DOC_NULL, origin));
    }
    DOC_EACH (file, pieces) {
        Strings texts = doc_strings(migration->arena, file->value);
        Origin origin = file->value->last->value->origin;
        doc_set(migration->files, file->key,
                texts.count == file->value->count
                    ? doc_new_string(migration->arena, strings_join(migration->arena, &texts, ""),
                                     origin)
                    : doc_new(migration->arena, DOC_NULL, origin));
    }
}

static void note_systemd_files(Migration *migration, const char *path, const Doc *text) {
    Arena *arena = migration->arena;
    doc_set_bool(migration->systemd_files, path, true);
    Directives directives = unit_file_read(arena, source_new(arena, path, bytes_of(text->text)));
    VECTOR_EACH (directive, &directives) {
        if (environment_file(directive))
            doc_set_bool(migration->systemd_files, environment_file(directive), true);
    }
}

void settings_take_files(Migration *migration) {
    collect_files(migration);
    DOC_EACH (file, migration->files) {
        if (strstr(file->key, ".service.d/"))
            note_systemd_files(migration, file->key, file->value);
    }
    /* Programs read a directory's files in this order. */
    Strings paths = doc_keys(migration->arena, migration->files);
    strings_sort(&paths);
    VECTOR_EACH (path, &paths) {
        if (doc_string(doc_get(migration->files, *path)))
            take_file(migration, *path, doc_get(migration->files, *path));
    }
}

bool settings_take_command(Migration *migration, const Step *step) {
    Strings words = doc_strings(migration->arena, step->words);
    if (migration->target->system != SYSTEM_BOTTLEROCKET || step->in_doubt || words.count < 2 ||
        words.count != step->words->count)
        return false;
    const char *program = system_program(step->words), *last = words.items[words.count - 1];
    if (applies_sysctls(step, *last == '/' ? last : "/etc/sysctl.conf"))
        /* Each file that it loads has its own verdict. */
        return *last != '/' || doc_get(migration->files, last);

    Layer *settings = layer_new(&(Findings){migration->arena}, NULL, step_origin(step));
    bool is_plain = TEXT_IN(program, "modprobe", "sysctl");
    for (size_t i = 1; is_plain && i < words.count; i++) {
        if (text_equal(program, "modprobe"))
            is_plain = words.count == 2 && add_module(settings, words.items[i]);
        else if (!TEXT_IN(words.items[i], "-w", "-q", "--write"))
            is_plain = add_sysctl(migration, settings, words.items[i]);
    }
    if (is_plain)
        add_settings(migration, settings, step_origin(step));
    return is_plain;
}
