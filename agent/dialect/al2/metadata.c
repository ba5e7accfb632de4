/* A script's look-ups at the metadata service, answered from the facts. */

#include "al2.h"
#include "nodeboot/doc/json.h"

/* Each of these costs the node a request. */
enum { MAX_ITEMS_TO_FETCH = 32 };

static const char *identity_document(Arena *arena, const Facts *facts) {
    Doc *document = doc_new_map(arena);
    doc_set_string(document, "accountId", facts->account_id);
    doc_set_string(document, "availabilityZone", facts->zone);
    doc_set_string(document, "instanceId", facts->instance_id);
    doc_set_string(document, "instanceType", facts->instance_type);
    doc_set_string(document, "privateIp", facts->ipv4);
    doc_set_string(document, "region", facts->region);
    return json_write(arena, document, JSON_INDENTED);
}

static const char *from_facts(Arena *arena, const Facts *facts, const char *path) {
    const struct {
        const char *path, *value;
    } items[] = {
        {"meta-data/instance-id", facts->instance_id},
        {"meta-data/instance-type", facts->instance_type},
        {"meta-data/placement/region", facts->region},
        {"meta-data/placement/availability-zone", facts->zone},
        {"meta-data/local-ipv4", facts->ipv4},
        {"meta-data/ipv6", facts->ipv6},
        {"meta-data/mac", facts->mac},
        {"meta-data/hostname", facts->hostname},
        {"meta-data/local-hostname", facts->hostname},
    };
    ARRAY_EACH (item, items) {
        if (text_equal(path, item->path))
            return item->value;
    }
    return text_equal(path, "dynamic/instance-identity/document") ? identity_document(arena, facts)
                                                                  : NULL;
}

Doc *metadata_look_up(Scripts *scripts, Shell *shell, const char *path, Origin origin) {
    Reading *reading = scripts->reading;
    Strings segments = text_split(shell->arena, path, "/");
    path = strings_join(shell->arena, &segments, "/");

    const char *item = text_after(path, "meta-data/");
    const Doc *fetched = item ? doc_get(reading->facts->metadata, item) : NULL;
    const char *value =
        fetched ? doc_string(fetched) : from_facts(shell->arena, reading->facts, path);
    if (value)
        return doc_new_string(shell->arena, value, origin);

    /* Credentials are never fetched for a script: they would end up in the state record. */
    Strings *wanted = &reading->needs->metadata;
    if (item && !fetched && !strstr(item, "credentials") && !strstr(item, "..") &&
        text_made_of(item, TEXT_ALNUM "/:._-") &&
        wanted->count + doc_count(reading->facts->metadata) < MAX_ITEMS_TO_FETCH &&
        !strings_contain(wanted, item))
        VECTOR_PUSH(shell->arena, wanted, item);
    return shell_unknown(shell, origin, "the metadata item '%s'", item ? item : path);
}

static const char *path_in_url(const char *url) {
    const char *rest = text_after(url, "http://") ? text_after(url, "http://") : url;
    const char *slash = strchr(rest, '/');
    bool is_metadata = text_after(rest, "169.254.169.254/") ||
                       text_after(rest, "[fd00:ec2::254]/") || text_after(rest, "instance-data/");
    slash = is_metadata ? strchr(slash + 1, '/') : NULL; /* past the version */
    return slash ? slash + 1 : NULL;
}

/* NULL unless the command prints one item and nothing else. */
static const char *path_of_download(Arguments arguments, bool is_wget) {
    const char *path = NULL;
    bool prints = !is_wget;
    for (size_t i = 1; i < arguments.count; i++) {
        const char *text = argument_text(arguments, i);
        if (!text)
            continue; /* most likely the header with the session token */
        if (path_in_url(text) && path)
            return NULL;
        path = path_in_url(text) ? path_in_url(text) : path;
        if (is_wget)
            prints |= text_ends_with(text, "O-") || text_equal(text, "-");
        else if (text_in(text, STRINGS("-o", "--output", "-O", "-w", "--write-out", "-I", "-i")))
            return NULL;
    }
    return prints ? path : NULL;
}

static bool run_ec2_metadata(Scripts *scripts, Shell *shell, Arguments arguments) {
    static const struct {
        const char *letter, *name, *label, *path;
    } items[] = {
        {"-i", "--instance-id", "instance-id", "meta-data/instance-id"},
        {"-t", "--instance-type", "instance-type", "meta-data/instance-type"},
        {"-z", "--availability-zone", "placement", "meta-data/placement/availability-zone"},
        {"-R", "--region", "region", "meta-data/placement/region"},
        {"-o", "--local-ipv4", "local-ipv4", "meta-data/local-ipv4"},
        {"-h", "--local-hostname", "local-hostname", "meta-data/local-hostname"},
        {"-a", "--ami-id", "ami-id", "meta-data/ami-id"},
    };
    size_t option_at = text_equal(argument_text(arguments, 1), "--quiet") ? 2 : 1;
    bool quiet = option_at == 2 || text_equal(argument_text(arguments, 2), "--quiet");

    ARRAY_EACH (item, items) {
        if (arguments.count != (quiet ? 3 : 2) ||
            !text_in(argument_text(arguments, option_at), STRINGS(item->letter, item->name)))
            continue;
        shell_print_text(shell, quiet ? "" : arena_printf(shell->arena, "%s: ", item->label));
        shell_print(shell,
                    metadata_look_up(scripts, shell, item->path, arguments.items[0]->origin));
        shell_print_text(shell, "\n");
        return true;
    }
    return false;
}

bool metadata_run(Scripts *scripts, Shell *shell, Arguments arguments, Status *ret_status) {
    const char *program = text_base_name(arguments.items[0]->text), *path = NULL;
    *ret_status = STATUS_YES;

    if (text_equal(program, "ec2-metadata"))
        return run_ec2_metadata(scripts, shell, arguments);
    if (text_in(program, STRINGS("curl", "wget")))
        path = path_of_download(arguments, *program == 'w');
    else if (text_equal(program, "imds") && arguments.count == 2 && argument_text(arguments, 1))
        path =
            text_after(arguments.items[1]->text + strspn(arguments.items[1]->text, "/"), "latest/");
    if (!path)
        return false;

    const Doc *value = metadata_look_up(scripts, shell, path, arguments.items[0]->origin);
    shell_print(shell, value);
    *ret_status = is_unknown(value) && !text_equal(path, "api/token") ? STATUS_UNKNOWN : STATUS_YES;
    return true;
}
