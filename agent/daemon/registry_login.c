/* The providers come from the file that kubelet reads, since the user data may name one of its own.
 * Those that match the image are asked in their order, until one has a login for it. */

#include "registry_login.h"

#include <unistd.h>

#include "nodeboot/base/limits.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/json.h"
#include "nodeboot/doc/yaml.h"
#include "nodeboot/host/child.h"
#include "nodeboot/spec/images.h"

#define PROVIDER_TIMEOUT_USEC (60 * USEC_PER_SEC) /* kubelet's */

typedef struct {
    Loop *loop;
    Arena *arena;
    const Spec *spec;
    const char *repository;
    LoginDone *done;
    void *owner;
    VECTOR(const Doc *) providers;
    size_t asked;
    const char *failure;
} Search;

static bool serves(const Search *search, const Doc *provider) {
    bool matches = false;
    Strings patterns = doc_strings(search->arena, doc_get(provider, "matchImages"));
    VECTOR_EACH (pattern, &patterns)
        matches |= image_matches(search->arena, *pattern, search->repository);
    /* There is no pod yet, and so no service account. */
    return matches && !doc_bool(doc_at(provider, "tokenAttributes.requireServiceAccount"), false);
}

static void add_providers_of_file(Search *search, const char *path) {
    Bytes text;
    Error error;
    if (disk_read(search->arena, "", path, LIMIT_INPUT_BYTES, &text, &error) < 0) {
        search->failure = arena_strdup(search->arena, error.message);
        return;
    }
    const Doc *config =
        yaml_read(&(Findings){search->arena}, source_new(search->arena, path, text));
    if (!config)
        search->failure = arena_printf(search->arena, "%s is neither YAML nor JSON", path);
    DOC_EACH (provider, doc_get(config, "providers")) {
        if (serves(search, provider->value))
            VECTOR_PUSH(search->arena, &search->providers, provider->value);
    }
}

static void find_providers(Search *search) {
    const char *path = spec_flag(search->spec, "image-credential-provider-config");
    if (!path && doc_count(spec_get(search->spec, SETTING_CREDENTIAL_PROVIDERS)))
        path = PATH_PROVIDER_CONFIG;
    if (!path || !*path)
        return;
    /* From 1.34 on, kubelet also takes a directory. */
    Strings names = {0};
    if (disk_list(search->arena, "", path, &names, &(Error){0}) < 0 || !names.count)
        add_providers_of_file(search, path);
    VECTOR_EACH (name, &names) {
        if (TEXT_IN(strrchr(*name, '.'), ".json", ".yaml", ".yml"))
            add_providers_of_file(search, arena_printf(search->arena, "%s/%s", path, *name));
    }
}

/* As near to kubelet's as we know, less what systemd tells this daemon alone. */
static Strings environment_for(const Search *search, const Doc *provider) {
    Arena *arena = search->arena;
    Doc *variables = doc_new_map(arena);
    for (char **variable = environ; *variable; variable++) {
        const char *name, *value = text_cut(arena, *variable, '=', &name);
        if (!text_after(name, "LISTEN_") && !text_after(name, "WATCHDOG_") &&
            !text_equal(name, "NOTIFY_SOCKET"))
            doc_set_string(variables, name, value);
    }
    DOC_EACH (variable, spec_environment(arena, search->spec, "kubelet"))
        doc_set_string(variables, variable->key, doc_string(variable->value));
    DOC_EACH (variable, doc_get(provider, "env"))
        doc_set_string(variables, doc_text_at(variable->value, "name"),
                       doc_text_at(variable->value, "value"));
    Strings environment = {0};
    DOC_EACH (variable, variables) {
        if (doc_string(variable->value))
            VECTOR_PUSH(arena, &environment,
                        arena_printf(arena, "%s=%s", variable->key, variable->value->text));
    }
    return environment;
}

static void ask_next(Search *search);

static void on_reply(void *object, Bytes output, bool has_timed_out) {
    Search *search = object;
    const Doc *reply = json_parse(search->arena, output);
    const DocEntry *best = NULL;
    /* The key that sorts last is the most specific, and the one that kubelet tries first. */
    const Doc *logins = doc_get(reply, "auth");
    DOC_EACH (entry, doc_is(logins, DOC_MAP) ? logins : NULL) {
        if (image_matches(search->arena, entry->key, search->repository) &&
            (!best || strcmp(entry->key, best->key) > 0))
            best = entry;
    }
    if (best) {
        RegistryLogin login = {doc_text_at(best->value, "username"),
                               doc_text_at(best->value, "password")};
        search->done(search->owner, &login, NULL);
        return;
    }
    search->failure = arena_printf(search->arena, "the credential provider %s %s",
                                   doc_text_at(search->providers.items[search->asked - 1], "name"),
                                   has_timed_out ? "did not answer" : "gave no login");
    ask_next(search);
}

static ChildCommand command_for(const Search *search, const Doc *provider) {
    Arena *arena = search->arena;
    const char *directory = spec_flag(search->spec, "image-credential-provider-bin-dir");
    Doc *request = doc_new_map(arena);
    doc_set_string(request, "apiVersion", doc_text_at(provider, "apiVersion"));
    doc_set_string(request, "kind", "CredentialProviderRequest");
    doc_set_string(request, "image", search->repository);
    ChildCommand command = {.environment = environment_for(search, provider),
                            .input = json_write(arena, request, JSON_ONE_LINE),
                            .hides_errors = true,
                            .timeout_usec = PROVIDER_TIMEOUT_USEC};
    VECTOR_PUSH(arena, &command.words,
                arena_printf(arena, "%s/%s", directory ? directory : PATH_CREDENTIAL_PROVIDERS,
                             doc_text_at(provider, "name")));
    Strings arguments = doc_strings(arena, doc_get(provider, "args"));
    VECTOR_EACH (argument, &arguments)
        VECTOR_PUSH(arena, &command.words, *argument);
    return command;
}

static void ask_next(Search *search) {
    while (search->asked < search->providers.count) {
        ChildCommand command = command_for(search, search->providers.items[search->asked++]);
        int result =
            child_start(loop_event(search->loop), search->arena, &command, on_reply, search);
        if (result >= 0)
            return;
        search->failure = arena_printf(search->arena, "cannot run %s: %s", command.words.items[0],
                                       strerror(-result));
    }
    search->done(search->owner, &(RegistryLogin){0}, search->failure);
}

void registry_log_in(Loop *loop, Arena *arena, const Spec *spec, const char *image, LoginDone *done,
                     void *owner) {
    Search *search = ARENA_NEW(arena, Search);
    *search = (Search){loop, arena, spec, image_repository(arena, image), done, owner};
    find_providers(search);
    ask_next(search);
}
