#include "nodeboot/offline/offline.h"

#include <unistd.h>

#include "nodeboot/base/limits.h"
#include "nodeboot/disk/disk.h"
#include "nodeboot/doc/yaml.h"
#include "nodeboot/image/facts.h"
#include "nodeboot/offline/terminal.h"

int offline_read_bytes(Arena *arena, const char *path, size_t max_bytes, Bytes *ret_content,
                       Error *error) {
    if (!text_equal(path, "-"))
        return disk_read_stream(arena, path, max_bytes, ret_content, error);
    int result = disk_read_fd(arena, STDIN_FILENO, max_bytes, ret_content);
    return result < 0 ? error_set(error, result, "cannot read standard input") : result;
}

ExitStatus offline_read(Arena *arena, const char *path, Input *ret_input) {
    Input input = {INPUT_USER_DATA, text_equal(path, "-") ? "<stdin>" : path};
    Error error;
    if (offline_read_bytes(arena, path, LIMIT_INPUT_BYTES, &input.data, &error) < 0)
        return fail_cannot(error.message);
    *ret_input = input;
    return EXIT_GOOD;
}

ExitStatus offline_read_facts(const Invocation *invocation, const Doc **ret_facts) {
    Arena *arena = invocation->arena;
    Findings findings = {arena};
    Input input = {0};
    *ret_facts = NULL;
    if (!invocation->options[OPTION_FACTS])
        return EXIT_GOOD;
    if (offline_read(arena, invocation->options[OPTION_FACTS], &input) != EXIT_GOOD)
        return EXIT_CANNOT;

    /* As YAML, of which JSON is a part, so that a finding has its line. */
    *ret_facts = yaml_read(&findings, source_new(arena, input.name, input.data));
    if (*ret_facts)
        facts_read(&findings, *ret_facts, &(Facts){0});
    print_findings(arena, &findings);
    return findings_errors(&findings) ? EXIT_USAGE : EXIT_GOOD;
}

static ExitStatus apply_options(const Invocation *invocation, Facts *facts) {
    const char *type = invocation->options[OPTION_INSTANCE_TYPE],
               *version = invocation->options[OPTION_KUBELET_VERSION];
    unsigned major, minor;
    if (version && (!version_parse(version, &major, &minor) || major != 1))
        return fail_usage(invocation->command,
                          "--kubelet-version takes a version such as 1.33, not '%s'", version);
    facts->kubelet_version = version ? version : facts->kubelet_version;
    if (type) {
        facts->instance_type = type;
        facts->max_enis = facts->ipv4_per_eni = 0;
    }
    return EXIT_GOOD;
}

ExitStatus offline_facts(const Invocation *invocation, const char *root, Facts *ret_facts,
                         const char **ret_description) {
    Arena *arena = invocation->arena;
    const Doc *given;
    ExitStatus status = offline_read_facts(invocation, &given);
    if (status != EXIT_GOOD)
        return status;

    /* Whatever the file leaves out is the example's, if it is about an instance like the example.
     */
    Facts example = facts_example(arena), facts = example;
    if (given && (doc_get(given, "cloud") || doc_get(given, "instanceId")))
        facts = (Facts){.cloud = example.cloud,
                        .cpus = example.cpus,
                        .kubelet_version = example.kubelet_version,
                        .containerd_version = example.containerd_version};
    if (root)
        image_read_facts(arena, root, &facts);
    /* A directory that is no image says nothing about the programs that the node will have. */
    if (!doc_count(facts.credential_providers))
        facts.credential_providers = NULL;
    if (given)
        facts_read(&(Findings){arena}, given, &facts);
    if ((status = apply_options(invocation, &facts)) != EXIT_GOOD)
        return status;

    const char *machine = facts.instance_type ? facts.instance_type : "machine";
    *ret_description = arena_printf(
        arena, "%s %s with %s, kubelet %s and containerd %s",
        text_equal(facts.hostname, example.hostname) ? "an example" : "this", machine,
        counted(arena, (size_t)facts.cpus, "CPU"),
        facts.kubelet_version ? facts.kubelet_version : example.kubelet_version,
        facts.containerd_version ? facts.containerd_version : example.containerd_version);
    *ret_facts = facts;
    return EXIT_GOOD;
}

Doc *offline_report(Arena *arena, const Input *input, const Plan *plan, bool ok) {
    const Dialect *dialect = plan->spec.merged.dialect;
    Doc *report = doc_new_map(arena);
    doc_set_string(report, "file", input->name);
    doc_set_bool(report, "ok", ok);
    doc_set_string(report, "dialect", dialect ? dialect->id : NULL);
    doc_set_string(report, "cluster",
                   arena_strdup(arena, spec_text(&plan->spec, SETTING_CLUSTER_NAME)));
    doc_set(report, "findings", findings_to_doc(arena, &plan->findings));
    return report;
}

const char *offline_root(Arena *arena, const char *path) {
    size_t size = path ? strlen(path) : 0;
    while (size && path[size - 1] == '/')
        size--;
    return arena_copy(arena, path, size);
}
