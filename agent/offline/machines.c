#include "nodeboot/offline/machines.h"

#include <inttypes.h>

#include "nodeboot/doc/yaml.h"
#include "nodeboot/image/facts.h"
#include "nodeboot/offline/offline.h"
#include "nodeboot/offline/terminal.h"
#include "nodeboot/spec/instance_types.h"

enum { MAX_COMBINATIONS = 1000 };

ExitStatus machines_read_facts(const Invocation *invocation, const Doc **ret_facts) {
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
    print_findings(&findings);
    return findings_errors(&findings) ? EXIT_USAGE : EXIT_GOOD;
}

static Strings values_of(const MachineOptions *options, Option option) {
    Strings values = options->invocation->lists[option];
    /* As with any option that takes one value, the last use counts. */
    return options->takes_lists || !values.count ? values
                                                 : (Strings){values.items + values.count - 1, 1, 1};
}

static ExitStatus check_options(const MachineOptions *options) {
    static const struct {
        Option option;
        const char *example;
    } rows[] = {{OPTION_INSTANCE_TYPE},
                {OPTION_KUBELET_VERSION, "1.33"},
                {OPTION_CONTAINERD_VERSION, "2.1"}};
    const Invocation *invocation = options->invocation;
    size_t combinations = 1;
    ARRAY_EACH (row, rows) {
        const char *given = invocation->options[row->option];
        Strings values = values_of(options, row->option);
        if (given && (!values.count || (!options->takes_lists && strpbrk(given, ", "))))
            return fail_usage(invocation->command, "here --%s takes one value; check takes lists",
                              option_name(row->option));
        VECTOR_EACH (value, &values) {
            unsigned major, minor;
            if (row->example && (!version_parse(*value, &major, &minor) ||
                                 (row->option == OPTION_KUBELET_VERSION && major != 1)))
                return fail_usage(invocation->command, "--%s takes a version such as %s, not '%s'",
                                  option_name(row->option), row->example, *value);
        }
        combinations *= values.count ? values.count : 1;
    }
    return combinations <= MAX_COMBINATIONS
               ? EXIT_GOOD
               : fail_usage(invocation->command,
                            "these types and versions make %zu machines; the limit is %d",
                            combinations, MAX_COMBINATIONS);
}

ExitStatus machines_read_options(const Invocation *invocation, const char *root, bool takes_lists,
                                 MachineOptions *ret_options) {
    Arena *arena = invocation->arena;
    MachineOptions options = {.invocation = invocation, .takes_lists = takes_lists};
    ExitStatus status = machines_read_facts(invocation, &options.given);
    if (status != EXIT_GOOD || (status = check_options(&options)) != EXIT_GOOD)
        return status;

    /* What the file leaves out is the example's, unless it describes an instance of its own. */
    Facts example = facts_example(arena), *facts = &options.base;
    *facts = example;
    if (doc_get(options.given, "cloud") || doc_get(options.given, "instanceId"))
        *facts = (Facts){.cloud = example.cloud,
                         .cpus = example.cpus,
                         .kubelet_version = example.kubelet_version,
                         .containerd_version = example.containerd_version};
    if (root)
        image_read_facts(arena, root, facts);
    /* A directory that is no image says nothing about the programs that the node will have. */
    if (!doc_count(facts->credential_providers))
        facts->credential_providers = NULL;
    if (options.given)
        facts_read(&(Findings){arena}, options.given, facts);
    *ret_options = options;
    return EXIT_GOOD;
}

/* With no value, a list of one NULL, which leaves the fact as it is. */
static Strings choose(Arena *arena, const MachineOptions *options, Option option, const char *fact,
                      Strings named) {
    Strings given = values_of(options, option), chosen = {0};
    const Strings *values = given.count || doc_get(options->given, fact) ? &given : &named;
    VECTOR_EACH (value, values) {
        if (!strings_contain(&chosen, *value) && chosen.count < MAX_COMBINATIONS)
            VECTOR_PUSH(arena, &chosen, *value);
    }
    if (!chosen.count)
        VECTOR_PUSH(arena, &chosen, NULL);
    return chosen;
}

/* Figures in --facts hold, unless they are those of a type that the option replaces. */
static void keep_given_hardware(const MachineOptions *options, Facts *facts) {
    const Doc *given = options->given;
    if (doc_get(given, "instanceType") &&
        !text_equal(options->base.instance_type, facts->instance_type))
        return;
    facts->cpus = doc_get(given, "cpus") ? options->base.cpus : facts->cpus;
    facts->memory_mib = doc_get(given, "memoryMiB") ? options->base.memory_mib : facts->memory_mib;
    facts->nvidia_gpus =
        doc_get(given, "nvidiaGpus") ? options->base.nvidia_gpus : facts->nvidia_gpus;
}

Machines machines_for(Arena *arena, const MachineOptions *options, const Resource *resource) {
    const char *version = resource ? resource->kubelet_version : NULL;
    Strings types = choose(arena, options, OPTION_INSTANCE_TYPE, "instanceType",
                           resource ? resource->instance_types : (Strings){0}),
            kubelets = choose(arena, options, OPTION_KUBELET_VERSION, "kubeletVersion",
                              (Strings){&version, version != NULL}),
            containerds = choose(arena, options, OPTION_CONTAINERD_VERSION, "containerdVersion",
                                 (Strings){0});
    Machines machines = {0};
    VECTOR_EACH (type, &types) {
        ExampleMachine machine = {options->base};
        if (*type) {
            machine.facts.instance_type = *type;
            machine.facts.max_enis = machine.facts.ipv4_per_eni = 0;
            machine.lacks_hardware = !instance_type_hardware(*type, &machine.facts);
            keep_given_hardware(options, &machine.facts);
            machine.lacks_hardware &= !doc_get(options->given, "cpus");
        }
        VECTOR_EACH (kubelet, &kubelets) {
            VECTOR_EACH (containerd, &containerds) {
                machine.facts.kubelet_version = *kubelet ? *kubelet : options->base.kubelet_version;
                machine.facts.containerd_version =
                    *containerd ? *containerd : options->base.containerd_version;
                VECTOR_PUSH(arena, &machines, machine);
            }
        }
    }
    return machines;
}

void machine_report_unknown(const ExampleMachine *machine, Findings *findings, Origin origin) {
    if (!machine->lacks_hardware)
        return;
    findings_warn(findings, CODE_UNKNOWN_INSTANCE_TYPE, (Origin){origin.source},
                  "the hardware of the instance type '%s' is unknown, so %s assumed",
                  machine->facts.instance_type,
                  arena_printf(findings->arena, "%" PRId64 " CPUs are", machine->facts.cpus));
    findings_help(findings, "correct the name, or give 'cpus' and 'memoryMiB' in --facts");
}

const char *machine_describe_hardware(Arena *arena, const ExampleMachine *machine) {
    SCOPED_ARENA Arena *scratch = arena_new();
    const Facts *facts = &machine->facts;
    Buffer out = {arena};
    buffer_printf(&out, "%s %s%s with %s",
                  text_equal(facts->hostname, facts_example(scratch).hostname) ? "an example"
                                                                               : "this",
                  facts->instance_type ? facts->instance_type : "machine",
                  machine->lacks_hardware ? " (an unknown type)" : "",
                  counted(arena, (size_t)facts->cpus, "CPU"));
    if (!facts->architecture)
        return buffer_text(&out);
    buffer_printf(&out, " (%s), %g GiB", facts->architecture, (double)facts->memory_mib / 1024);
    if (facts->nvidia_gpus)
        buffer_printf(&out, ", %s", counted(arena, (size_t)facts->nvidia_gpus, "NVIDIA GPU"));
    if (facts->local_disks_gb)
        buffer_printf(&out, ", %" PRId64 " GB of local disks", facts->local_disks_gb);
    return buffer_text(&out);
}

const char *machine_describe(Arena *arena, const ExampleMachine *machine) {
    const Doc *doc = machine_to_doc(arena, machine);
    return arena_printf(arena, "%s, kubelet %s and containerd %s",
                        machine_describe_hardware(arena, machine),
                        doc_text_at(doc, "kubeletVersion"), doc_text_at(doc, "containerdVersion"));
}

static void set_number(Doc *doc, const char *key, int64_t number, bool is_known) {
    doc_set(doc, key,
            is_known ? doc_new_int(doc->arena, number, doc->origin)
                     : doc_new(doc->arena, DOC_NULL, doc->origin));
}

Doc *machine_to_doc(Arena *arena, const ExampleMachine *machine) {
    SCOPED_ARENA Arena *scratch = arena_new();
    const Facts *facts = &machine->facts, example = facts_example(scratch);
    Doc *doc = doc_new_map(arena);
    doc_set_string(doc, "instanceType", arena_strdup(arena, facts->instance_type));
    doc_set_bool(doc, "unknownType", machine->lacks_hardware);
    doc_set_string(doc, "architecture", facts->architecture);
    set_number(doc, "cpus", facts->cpus, true);
    set_number(doc, "memoryMiB", facts->memory_mib, facts->memory_mib);
    set_number(doc, "nvidiaGpus", facts->nvidia_gpus, facts->nvidia_gpus || facts->architecture);
    set_number(doc, "localDisksGB", facts->local_disks_gb, facts->architecture);
    doc_set_string(doc, "kubeletVersion",
                   arena_strdup(arena, facts->kubelet_version ? facts->kubelet_version
                                                              : example.kubelet_version));
    doc_set_string(doc, "containerdVersion",
                   arena_strdup(arena, facts->containerd_version ? facts->containerd_version
                                                                 : example.containerd_version));
    return doc;
}
