/* Edits of AL2's files, as a real call of bootstrap.sh finds them. */

#include "nodeboot/dialect/call.h"
#include "nodeboot/dialect/max_pods.h"
#include "nodeboot/doc/json.h"
#include "support.h"

#define TEMPLATE "/etc/eks/containerd/containerd-config.toml"
#define UNIT "/etc/eks/containerd/kubelet-containerd.service"
#define TABLE "/etc/eks/eni-max-pods.txt"
#define DROP_INS "/etc/systemd/system/kubelet.service.d/"
#define CRI "[plugins.\"io.containerd.grpc.v1.cri\""
#define EXTRA(flags) "[Service]\nEnvironment=\"KUBELET_EXTRA_ARGS=" flags "\"\n"

/* Each list holds pairs of a name and a text. */
typedef struct {
    const char *const *options, *const *environment, *const *at_call, *const *drop_ins;
} Node;

static Doc *map_of(const char *const *pairs) {
    Doc *map = doc_new_map(arena);
    for (; pairs && *pairs; pairs += 2)
        doc_set_string(map, pairs[0], pairs[1]);
    return map;
}

static const Plan *boot(Node node) {
    Doc *call = doc_new_map(arena);
    Strings words = text_split(arena, text_after(BOOTSTRAP, "/etc/eks/bootstrap.sh"), " ");
    for (; node.options && *node.options; node.options++)
        VECTOR_PUSH(arena, &words, *node.options);
    doc_set_strings(call, "arguments", &words);
    doc_set(call, "environment", map_of(node.environment));
    doc_set(call, "files", map_of(node.at_call));

    Inputs inputs = {0};
    VECTOR_PUSH(arena, &inputs,
                {INPUT_CALL, "call", bytes_of(json_write(arena, call, JSON_ONE_LINE))});
    DOC_EACH (file, map_of(node.drop_ins))
        VECTOR_PUSH(arena, &inputs, {INPUT_DELIVERED, file->key, bytes_of(file->value->text)});
    Facts *facts = ARENA_NEW(arena, Facts);
    *facts = facts_example(arena);
    Plan *plan = plan_make(arena, &inputs, facts, PURPOSE_RENDER, SCRIPTS_HAVE_RUN);
    findings = &plan->findings;
    return plan;
}

static const char *replaced(const char *path, const char *from, const char *to) {
    assert_contains(call_shipped_text(arena, path), from);
    return text_replace(arena, call_shipped_text(arena, path), from, to);
}

static const char *appended(const char *path, const char *more) {
    return arena_printf(arena, "%s%s", call_shipped_text(arena, path), more);
}

static const char *field(const Plan *plan, const char *path) {
    assert_true(plan->is_complete);
    const Doc *value =
        doc_at(json_parse(arena, bytes_of(file_of(plan, PATH_AL2_KUBELET_CONFIG))), path);
    return value ? compact(value) : "absent";
}

/* The value that kubelet takes, which is the last. */
static const char *flag(const Plan *plan, const char *name) {
    const char *value = "absent", *prefix = arena_printf(arena, "--%s=", name);
    Strings words = text_split(arena, kubelet_arguments(plan), " \"\n");
    VECTOR_EACH (word, &words)
        value = text_after(*word, prefix) ? text_after(*word, prefix) : value;
    return value;
}

static void assert_said(const char *text) {
    assert_contains(all_findings(findings), text);
}

static void assert_not_said(const char *text) {
    assert_null(strstr(all_findings(findings), text));
}

TEST(files_that_are_only_reformatted_change_nothing) {
    const Plan *plain = boot((Node){0});
    const char *said = all_findings(findings), *path;
    for (size_t i = 0; (path = call_shipped_path(i)); i++) {
        const Plan *plan = boot((Node){.at_call = STRINGS(path, appended(path, "\n"))});
        assert_string_equal(all_findings(findings), said);
        assert_int_equal(plan->files.files.count, plain->files.files.count);
        VECTOR_EACH (file, &plain->files.files)
            assert_string_equal(file_of(plan, file->path), file->content.data);
    }
}

static const char *containerd_with(const char *template) {
    return file_of(boot((Node){.at_call = STRINGS(TEMPLATE, template)}), PATH_CONTAINERD_CONFIG);
}

TEST(the_template_reaches_containerd) {
    const char *config = containerd_with(appended(
        TEMPLATE, CRI ".registry.configs.\"r.example\".tls]\ninsecure_skip_verify = true\n"));
    assert_contains(config, "insecure_skip_verify = true");
    assert_contains(config, "version = 2");
    assert_contains(config, "/eks/pause:3.5");

    assert_contains(containerd_with(replaced(TEMPLATE, "layers = true", "layers = false")),
                    "discard_unpacked_layers = false");
    assert_contains(containerd_with(replaced(TEMPLATE, "discard_unpacked_layers = true", "")),
                    "discard_unpacked_layers = false");
    assert_contains(containerd_with(replaced(TEMPLATE, "config_path", "#")), "config_path = \"\"");
    assert_null(strstr(containerd_with(replaced(TEMPLATE, "SystemdCgroup", "#")), "SystemdCgroup"));
    assert_string_equal(containerd_with("version = 2\nroot = '/data'\n"),
                        "version = 2\nroot = \"/data\"\n");

    const char *broken = appended(TEMPLATE, "[grpc]\nuid = 1\n");
    assert_false(boot((Node){.at_call = STRINGS(TEMPLATE, broken)})->is_complete);
    assert_said(TEMPLATE ":");
}

TEST(a_pause_image_in_the_template_is_the_one_that_is_pulled) {
    const char *image = "111122223333.dkr.ecr.us-west-2.amazonaws.com/pause:1";
    const Plan *plan =
        boot((Node){.at_call = STRINGS(TEMPLATE, replaced(TEMPLATE, "SANDBOX_IMAGE", image))});
    assert_contains(file_of(plan, PATH_CONTAINERD_CONFIG), image);
    assert_contains(file_of(plan, DROP_INS "pause-image.conf"), image);
}

TEST(a_config_file_replaces_even_a_broken_template) {
    const Plan *plan = boot((Node){.options = STRINGS("--containerd-config-file", "own.toml"),
                                   .at_call = STRINGS(TEMPLATE, "[", "own.toml", "version = 2")});
    assert_string_equal(file_of(plan, PATH_CONTAINERD_CONFIG), "version = 2\n");
}

TEST(the_table_gives_max_pods_and_reserved_memory) {
    const struct {
        const char *table, *use, *pods, *memory, *said;
    } cases[] = {
        {replaced(TABLE, "\nm5.large 29", "\nm5.large\t40 # more"), "true", "40", "'695Mi'", ""},
        {replaced(TABLE, "\nm5.large 29", "\nm5.large 40"), "false", "absent", "'695Mi'", ""},
        {replaced(TABLE, "\nc5.large 29", "\nc5.large 40"), "true", "29", "'574Mi'", ""},
        {replaced(TABLE, "\nc5.large 29", "\nc5.large x"), "true", "29", "'574Mi'", "c5.large"},
        {"", "true", "29", "'574Mi'", ""},
        {appended(TABLE, "m5.large 40\n"), "true", "40", "'695Mi'", "two lines for"},
        {appended(TABLE, "m5.large 40\n"), "false", "absent", "'574Mi'", ""},
    };
    ARRAY_EACH (each, cases) {
        const Plan *plan = boot((Node){.options = STRINGS("--use-max-pods", each->use),
                                       .at_call = STRINGS(TABLE, each->table)});
        assert_string_equal(field(plan, "maxPods"), each->pods);
        assert_string_equal(field(plan, "kubeReserved.memory"), each->memory);
        assert_said(each->said);
    }
    assert_false(boot((Node){.at_call = STRINGS(TABLE, "m5.large 0\n")})->is_complete);
    assert_said(TABLE ":1: error");
}

TEST(a_copy_of_al2s_kubelet_config_keeps_what_the_call_sets) {
    const Plan *plan = boot((Node){
        .at_call = STRINGS(PATH_AL2_KUBELET_CONFIG,
                           "{\"kind\": \"KubeletConfiguration\", \"cgroupDriver\": \"cgroupfs\", "
                           "\"apiVersion\": \"kubelet.config.k8s.io/v1beta1\", \"eventBurst\": 9, "
                           "\"kubeReservedCgroup\": \"/mine\"}")});
    assert_string_equal(field(plan, "eventBurst"), "9");
    assert_string_equal(field(plan, "hairpinMode"), "absent");
    assert_string_equal(field(plan, "cgroupDriver"), "'systemd'");
    assert_string_equal(field(plan, "kubeReservedCgroup"), "'/runtime'");
    assert_string_equal(field(plan, "logging.verbosity"), "2");
    assert_said("kubeReservedCgroup is overwritten");
    assert_not_said("cgroupDriver");
}

TEST(credential_providers_are_taken_from_their_config) {
    const char *path = PATH_AL2_PROVIDER_CONFIG;
    const char *edited = text_replace(
        arena, replaced(path, "\"public.ecr.aws\"", "\"cache.example\""), "\"defaultCache",
        "\"args\": [], \"env\": [{\"name\": \"AWS_PROFILE\", \"value\": \"pull\"}], "
        "\"defaultCache");
    const char *config = file_of(boot((Node){.at_call = STRINGS(path, edited)}), path);
    assert_contains(config, "cache.example");
    assert_contains(config, "AWS_PROFILE");
    assert_null(strstr(config, "public.ecr.aws"));
    assert_said("'args' has no effect");

    assert_null(file_of(boot((Node){.at_call = STRINGS(path, "{\"providers\": []}")}), path));
}

TEST(the_last_drop_in_that_sets_the_variable_wins) {
    const struct {
        const char *const *drop_ins, *with_option, *without;
    } cases[] = {
        {STRINGS(DROP_INS "20-a.conf", EXTRA("--event-qps=2")), "1", "2"},
        {STRINGS(DROP_INS "30-a.conf", EXTRA("--event-qps=2")), "1", "2"},
        {STRINGS(DROP_INS "4.conf", EXTRA("--event-qps=2")), "2", "2"},
        {STRINGS(DROP_INS "z.conf", EXTRA("--event-qps=2"), DROP_INS "95-a.conf",
                 EXTRA("--event-qps=3")),
         "2", "2"},
        {STRINGS(DROP_INS "50-a.conf", EXTRA("--event-qps=2"),
                 "/run/systemd/system/kubelet.service.d/50-a.conf", EXTRA("--event-qps=3")),
         "2", "2"},
        {STRINGS(DROP_INS "50-a.conf", EXTRA("")), "absent", "absent"},
        {STRINGS(DROP_INS "50-a.conf", "[Service]\nEnvironment=\n"), "absent", "absent"},
        {STRINGS(DROP_INS "50-a.txt", EXTRA("--event-qps=2")), "1", "absent"},
        {STRINGS(DROP_INS "50-a.conf", "Environment=KUBELET_EXTRA_ARGS=--event-qps=2"), "1",
         "absent"},
        {STRINGS((DROP_INS "05-a.conf"), "[Service]\nEnvironmentFile=-/etc/flags", "/etc/flags",
                 "# Ours.\nKUBELET_EXTRA_ARGS='--v=3 --event-qps=2'\n"),
         "2", "2"},
        {STRINGS(DROP_INS "50-kubeadm.conf",
                 EXTRA("--event-qps=2") "ExecStart=\nExecStart=kubelet $KUBELET_KUBEADM_ARGS"),
         "1", "absent"},
    };
    ARRAY_EACH (each, cases) {
        Node node = {.drop_ins = each->drop_ins};
        assert_string_equal(flag(boot(node), "event-qps"), each->without);
        assert_not_said("replaces the call's");
        node.options = STRINGS("--kubelet-extra-args", "--event-qps=1");
        assert_string_equal(flag(boot(node), "event-qps"), each->with_option);
        assert_int_equal(!strstr(all_findings(findings), "replaces the call's"),
                         text_equal(each->with_option, "1"));
    }
}

TEST(the_call_replaces_its_own_drop_in_unless_that_is_written_later) {
    const char *const *before = STRINGS(CALL_EXTRA_DROP_IN, EXTRA("--event-qps=2"));
    Node node = {.at_call = before, .drop_ins = before};
    assert_string_equal(flag(boot(node), "event-qps"), "2");
    node.options = STRINGS("--kubelet-extra-args", "--event-qps=1");
    assert_string_equal(flag(boot(node), "event-qps"), "1");
    node.drop_ins = STRINGS(CALL_EXTRA_DROP_IN, EXTRA("--event-qps=3"));
    assert_string_equal(flag(boot(node), "event-qps"), "3");
}

TEST(the_calls_own_drop_in_is_there_to_be_edited) {
    assert_null(file_of(boot((Node){0}), CALL_EXTRA_DROP_IN));
    Node node = {.options = STRINGS("--kubelet-extra-args", "--node-labels=\"a=b\"\n--v=3")};
    const char *written = file_of(boot(node), CALL_EXTRA_DROP_IN);
    assert_string_equal(
        written, "[Service]\nEnvironment='KUBELET_EXTRA_ARGS=--node-labels=\"a=b\" --v=3'\n");

    node.drop_ins = STRINGS(CALL_EXTRA_DROP_IN, text_replace(arena, written, "a=b", "a=b,c=d"));
    const Plan *plan = boot(node);
    assert_string_equal(flag(plan, "node-labels"), "a=b,c=d");
    assert_string_equal(file_of(plan, CALL_EXTRA_DROP_IN), written);
    assert_not_said("are lost");

    node.drop_ins = STRINGS(CALL_EXTRA_DROP_IN, text_replace(arena, written, "a=b", "c=d"));
    assert_string_equal(flag(boot(node), "node-labels"), "c=d");
    assert_said("are lost");
}

static const Plan *boot_with_drop_in(const char *text) {
    return boot((Node){.drop_ins = STRINGS(DROP_INS "50-a.conf", text)});
}

TEST(a_drop_ins_flags_are_read_as_systemd_reads_them_and_checked) {
    const Plan *plan = boot_with_drop_in(EXTRA(
        "--node-labels=\\\"a=b\\\" \\\n --eviction-hard=memory.available<5%%,nodefs.available<6%"));
    assert_contains(kubelet_arguments(plan), "--node-labels=a=b");
    assert_string_equal(flag(plan, "eviction-hard"), "memory.available<5%,nodefs.available<6%");

    plan = boot_with_drop_in("[Service]\nEnvironment=KUBELET_EXTRA_ARGS=--v=3 --event-qps=2");
    assert_string_equal(flag(plan, "event-qps"), "absent");
    assert_said("ends the value at its first space");

    assert_false(boot_with_drop_in(EXTRA("--max-pods=many"))->is_complete);
    assert_said(DROP_INS "50-a.conf:2");
    assert_false(boot_with_drop_in(EXTRA("--node-labels=host=%H"))->is_complete);
    assert_said("%H");
}

TEST(kubelet_args_come_first_and_leave_the_nodes_identity) {
    const Plan *plan =
        boot((Node){.options = STRINGS("--kubelet-extra-args", "--event-qps=1"),
                    .drop_ins = STRINGS(
                        DROP_INS "50-a.conf",
                        "[Service]\nEnvironment='KUBELET_ARGS=--event-qps=2 --event-burst=3'")});
    assert_string_equal(flag(plan, "event-qps"), "1");
    assert_string_equal(flag(plan, "event-burst"), "3");
    assert_contains(kubelet_arguments(plan), "--cloud-provider=external");
    assert_said("replaces the KUBELET_ARGS");
}

TEST(flags_in_kubelets_command_count) {
    const Plan *plan = boot((Node){
        .at_call = STRINGS(UNIT, replaced(UNIT, "$KUBELET_EXTRA_ARGS\n",
                                          "$KUBELET_EXTRA_ARGS --event-qps 4 $MORE\nNice=1\n")),
        .drop_ins = STRINGS(DROP_INS "50-a.conf", "[Service]\nEnvironment=MORE=--event-burst=5")});
    assert_string_equal(flag(plan, "event-qps"), "4");
    assert_string_equal(flag(plan, "event-burst"), "5");
    assert_said("Nice= has no effect");

    const char *command = "[Service]\nExecStart=\nExecStart=kubelet $KUBELET_ARGS --event-qps=6";
    assert_string_equal(flag(boot_with_drop_in(command), "event-qps"), "6");
    boot((Node){.drop_ins = STRINGS(DROP_INS "99-a.conf", command)});
    assert_said("replaces nodeboot's");
}

TEST(a_variable_that_the_call_overrides_is_a_warning) {
    const struct {
        const char *const *environment, *const *options, *said;
    } cases[] = {
        {STRINGS("KUBELET_EXTRA_ARGS", "--v=3"), STRINGS("--kubelet-extra-args", "--v=35"),
         "KUBELET_EXTRA_ARGS had is lost"},
        {STRINGS("KUBELET_EXTRA_ARGS", "--v=3"), STRINGS("--kubelet-extra-args", ""),
         "KUBELET_EXTRA_ARGS had is lost"},
        {STRINGS("KUBELET_EXTRA_ARGS", "--v=3"),
         STRINGS("--kubelet-extra-args", "--event-qps=1 --v=3")},
        {STRINGS("KUBELET_EXTRA_ARGS", "--v=3", "replaced_kubelet_extra_args", "--v=4"), NULL,
         "KUBELET_EXTRA_ARGS had is lost"},
        {STRINGS("DNS_CLUSTER_IP", "10.96.0.1"), NULL, "DNS_CLUSTER_IP had is lost"},
        {STRINGS("DNS_CLUSTER_IP", "10.96.0.10")},
        {STRINGS("MAX_PODS", "35"), NULL, "MAX_PODS has no effect"},
        {STRINGS("MAX_PODS", "35"), STRINGS("--kubelet-extra-args", "--max-pods=35")},
        {STRINGS("KUBELET_ARGS", "--v=3"), NULL, "KUBELET_ARGS has no effect"},
    };
    ARRAY_EACH (each, cases) {
        boot((Node){.options = each->options, .environment = each->environment});
        if (each->said)
            assert_said(each->said);
        else
            assert_not_said(each->environment[0]);
    }
}

enum { USAGE = -1, CANNOT_TELL = -2 };

static int64_t calculate(const char *options, const char *const *environment) {
    Strings words = text_split(arena, options, " ");
    Facts facts = facts_example(arena);
    MaxPodsQuestion question;
    int64_t pods;
    if (!max_pods_parse(&words, map_of(environment), &question))
        return USAGE;
    return max_pods_answer(&question, &facts, &pods) ? pods : CANNOT_TELL;
}

#define OWN "--instance-type-from-imds --cni-version 1.18.0-eksbuild.1 "
#define PREFIXES "--cni-version 1.9 --cni-prefix-delegation-enabled --instance-type "

TEST(the_calculator_answers_from_the_table_or_not_at_all) {
    assert_int_equal(calculate(OWN, NULL), 29);
    assert_int_equal(calculate(OWN "--cni-custom-networking-enabled true", NULL), 20);
    assert_int_equal(calculate(OWN "--cni-max-eni 1 --instance-type c5.4xlarge", NULL), 11);
    assert_int_equal(calculate(OWN, STRINGS("CNI_PREFIX_DELEGATION_ENABLED", "true")), 110);
    assert_int_equal(calculate(PREFIXES "m5.large --show-max-allowed", NULL), 434);
    assert_int_equal(calculate(PREFIXES "m4.large", NULL), 20);
    assert_int_equal(calculate(PREFIXES "m5.metal --show-max-allowed", NULL), 737);
    assert_int_equal(calculate(PREFIXES "c5.large", NULL), CANNOT_TELL);
    assert_int_equal(calculate(PREFIXES "z99.large", NULL), CANNOT_TELL);
    assert_int_equal(calculate(PREFIXES, NULL), USAGE);
    assert_int_equal(calculate("--instance-type-from-imds", NULL), USAGE);
    assert_int_equal(calculate(OWN "--help", NULL), USAGE);
}

RUN_TESTS(CASE(files_that_are_only_reformatted_change_nothing),
          CASE(the_template_reaches_containerd),
          CASE(a_pause_image_in_the_template_is_the_one_that_is_pulled),
          CASE(a_config_file_replaces_even_a_broken_template),
          CASE(the_table_gives_max_pods_and_reserved_memory),
          CASE(a_copy_of_al2s_kubelet_config_keeps_what_the_call_sets),
          CASE(credential_providers_are_taken_from_their_config),
          CASE(the_last_drop_in_that_sets_the_variable_wins),
          CASE(the_call_replaces_its_own_drop_in_unless_that_is_written_later),
          CASE(the_calls_own_drop_in_is_there_to_be_edited),
          CASE(a_drop_ins_flags_are_read_as_systemd_reads_them_and_checked),
          CASE(kubelet_args_come_first_and_leave_the_nodes_identity),
          CASE(flags_in_kubelets_command_count),
          CASE(a_variable_that_the_call_overrides_is_a_warning),
          CASE(the_calculator_answers_from_the_table_or_not_at_all))
