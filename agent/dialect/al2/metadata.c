/* A script's look-ups at the metadata service, answered from the facts. */

#include "al2.h"

/* In EC2's own layout, since scripts take it apart with grep and awk as well as with jq. */
static const Value *identity_document(Shell *shell, const Facts *facts) {
    const char *const entries[][2] = {
        {"accountId", facts->account_id},
        {"architecture"},
        {"availabilityZone", facts->zone},
        {"billingProducts"},
        {"devpayProductCodes"},
        {"marketplaceProductCodes"},
        {"imageId"},
        {"instanceId", facts->instance_id},
        {"instanceType", facts->instance_type},
        {"kernelId"},
        {"pendingTime"},
        {"privateIp", facts->ipv4},
        {"ramdiskId"},
        {"region", facts->region},
        {"version"},
    };
    Buffer text = {shell->arena};
    ARRAY_EACH (entry, entries) {
        const char *value = (*entry)[1];
        buffer_printf(&text, "%s\n  \"%s\" : \"%s\"", entry == entries ? "{" : ",", (*entry)[0],
                      value && text_made_of(value, TEXT_ALNUM ".-") ? value : "*");
    }
    buffer_add(&text, "\n}");
    const Value *why = shell_unknown(shell, "a part of the instance's identity document", NULL);
    return value_because(shell->arena, why, buffer_text(&text), HAS_KNOWN_ENTRIES);
}

static const char *from_facts(const Facts *facts, const char *path) {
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
    return NULL;
}

const Value *metadata_look_up(Shell *shell, const char *path) {
    Reading *reading = scripts_of(shell)->reading;
    Strings segments = text_split(shell->arena, path, "/");
    path = strings_join(shell->arena, &segments, "/");
    if (text_equal(path, "dynamic/instance-identity/document"))
        return identity_document(shell, reading->facts);

    const char *item = text_after(path, "meta-data/");
    const Doc *fetched = item ? doc_get(reading->facts->metadata, item) : NULL;
    const char *value = fetched ? doc_string(fetched) : from_facts(reading->facts, path);
    if (value)
        return shell_text(shell, value);

    if (item && !fetched && metadata_may_be_kept(item))
        needs_add_metadata(shell->arena, reading->needs, reading->facts, item);
    return shell_unknown(shell, "the metadata item '%s'", item ? item : path);
}

static const char *path_in_url(const char *url) {
    const char *rest = text_after(url, "http://") ? text_after(url, "http://") : url;
    const char *slash = strchr(rest, '/');
    bool is_metadata = text_after(rest, "169.254.169.254/") ||
                       text_after(rest, "[fd00:ec2::254]/") || text_after(rest, "instance-data/");
    slash = is_metadata ? strchr(slash + 1, '/') : NULL; /* past the version */
    return slash ? slash + 1 : NULL;
}

/* How many arguments the option takes up, with itself. 0 if it may change what is printed. */
static size_t curl_option(const char *word) {
    if (TEXT_IN(word, "--silent", "--show-error", "--fail", "--location", "--insecure", "--globoff",
                "--verbose", "--retry-connrefused", "--retry-all-errors"))
        return 1;
    if (TEXT_IN(word, "--header", "--request", "--retry", "--retry-delay", "--retry-max-time",
                "--connect-timeout", "--max-time", "--noproxy"))
        return 2;
    const char *rest = word + 1 + strspn(word + 1, "sSfLkgvq46");
    return !*rest ? 1 : !strchr("HXm", *rest) ? 0 : rest[1] ? 1 : 2;
}

static size_t wget_option(const char *word) {
    if (TEXT_IN(word, "-q", "--quiet", "-O-", "-qO-") || text_after(word, "--header=") ||
        text_after(word, "--timeout=") || text_after(word, "--tries="))
        return 1;
    return TEXT_IN(word, "-O", "-qO", "--header", "-T", "-t") ? 2 : 0;
}

/* NULL unless the command prints one item and nothing else. */
static const char *path_of_download(Arguments arguments, bool is_wget) {
    const char *path = NULL;
    bool prints = !is_wget;
    for (size_t i = 1, size; i < arguments.count; i += size) {
        const char *word = arguments.items[i]->text;
        size = *word != '-' ? 1 : is_wget ? wget_option(word) : curl_option(word);
        if (!size || i + size > arguments.count ||
            arguments_unknown(arguments_from(arguments, i), size, MAY_BE_WORDS))
            return NULL;
        if (is_wget && TEXT_IN(word, "-O", "-qO", "-O-", "-qO-"))
            prints = text_ends_with(arguments.items[i + size - 1]->text, "O-") ||
                     text_equal(argument_text(arguments, i + 1), "-");
        if (*word == '-')
            continue;
        if (path || !argument_text(arguments, i) || !(path = path_in_url(word)))
            return NULL;
    }
    return prints ? path : NULL;
}

static void print_item(Shell *shell, const char *path) {
    const Value *value = metadata_look_up(shell, path);
    shell_print(shell, value);
    if (is_unknown(value) && !has_trait(value, HAS_KNOWN_ENTRIES) && !text_equal(path, "api/token"))
        shell_expect(shell, EXPECT_SUCCESS, value);
    else
        shell_set_status(shell, 0);
}

static bool run_ec2_metadata(Shell *shell, Arguments arguments) {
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
        shell_print(
            shell, shell_text(shell, quiet ? "" : arena_printf(shell->arena, "%s: ", item->label)));
        print_item(shell, item->path);
        shell_print(shell, shell_text(shell, "\n"));
        return true;
    }
    return false;
}

/* Only the table of instance types tells these, and not the example machine. */
static bool run_hardware_question(Shell *shell, const char *program, Arguments arguments) {
    const Facts *facts = scripts_of(shell)->reading->facts;
    bool asks_cpus = text_equal(program, "nproc") && arguments.count == 1,
         asks_architecture = (text_equal(program, "arch") && arguments.count == 1) ||
                             (text_equal(program, "uname") && arguments.count == 2 &&
                              text_equal(argument_text(arguments, 1), "-m"));
    if (!facts->architecture || (!asks_cpus && !asks_architecture))
        return false;
    shell_print(shell,
                shell_text(shell, asks_cpus
                                      ? arena_printf(shell->arena, "%d\n", (int)facts->cpus)
                                      : arena_printf(shell->arena, "%s\n", facts->architecture)));
    shell_set_status(shell, 0);
    return true;
}

bool metadata_run(Shell *shell, const char *program, Arguments arguments, UNUSED bool is_sourced) {
    const char *path = NULL, *only = arguments.count == 2 ? argument_text(arguments, 1) : NULL;
    if (run_hardware_question(shell, program, arguments))
        return true;
    if (TEXT_IN(program, "curl", "wget"))
        path = path_of_download(arguments, *program == 'w');
    else if (text_equal(program, "imds") && only)
        path = text_after(only + strspn(only, "/"), "latest/");
    if (path)
        print_item(shell, path);
    else if (!text_equal(program, "ec2-metadata") || !run_ec2_metadata(shell, arguments))
        return false;
    scripts_add_step(shell, (Step){STEP_LOOK_UP}, arguments);
    return true;
}
