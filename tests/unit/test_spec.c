/* Layers, defaults and the checks that keep kubelet from exiting. */

#include "support.h"

static const char *mime(const char *const *parts) {
    Buffer out = {arena};
    buffer_add(&out, "Content-Type: multipart/mixed; boundary=B\n\n");
    for (; *parts; parts++)
        buffer_printf(&out, "--B\nContent-Type: text/plain\n\n%s\n", *parts);
    return buffer_text(&out);
}

static const Plan *with_kubelet(const char *settings) {
    return plan_of(node_config(arena_printf(arena, "kubelet: {%s}", settings)));
}

TEST(arguments_labels_and_taints_add_up_across_dialects) {
    const char *script =
        "#!/bin/sh\n" BOOTSTRAP "--kubelet-extra-args '--max-pods=7 --register-with-taints='";
    const Plan *plan = plan_of(mime(
        STRINGS(node_config("kubelet: {flags: [--v 4, --node-labels=a=1, --node-labels=b=1, "
                            "'--register-with-taints=t=1:NoSchedule']}"),
                bottlerocket("node-labels.b = '2'\nnode-taints.t = ['2:NoSchedule', ':NoExecute']"),
                script, node_config("kubelet: {config: {registerWithTaints: null}}"))));
    assert_contains(kubelet_arguments(plan), " --node-labels=a=1,b=2 ");
    assert_contains(kubelet_arguments(plan), " --v=4 --max-pods=7\n");
    assert_string_equal(
        kubelet_field(plan, "registerWithTaints"),
        "[{'key':'t','value':'2','effect':'NoSchedule'},{'key':'t','effect':'NoExecute'}]");
}

TEST(the_dialect_that_names_the_cluster_gives_the_defaults) {
    const Plan *plan = plan_of(
        mime(STRINGS(bottlerocket(""), "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: "
                                       "{kubelet: {config: {maxPods: 10, hairpinMode: null}}}")));
    assert_string_equal(kubelet_field(plan, "podPidsLimit"), "1048576");
    assert_string_equal(kubelet_field(plan, "kubeReserved.memory"), "'365Mi'");
    assert_string_equal(kubelet_field(plan, "hairpinMode"), "absent");
}

TEST(cluster_dns_is_one_ordered_list) {
    static const char *const rows[][2] = {
        {"", "['10.96.0.10']"},
        {"config: {clusterDNS: []}", "[]"},
        {"config: {clusterDNS: '1.1.1.1, FD00::0a,1.1.1.1'}", "['1.1.1.1','fd00::a']"},
        {"config: {clusterDNS: [9.9.9.9]}, flags: [--cluster-dns=1.1.1.1, --cluster-dns 2.2.2.2]",
         "['1.1.1.1','2.2.2.2']"},
    };
    ARRAY_EACH (row, rows) {
        const Plan *plan = with_kubelet((*row)[0]);
        assert_string_equal(kubelet_field(plan, "clusterDNS"), (*row)[1]);
        assert_null(strstr(kubelet_arguments(plan), "cluster-dns"));
    }
    const Plan *plan =
        plan_of(arena_printf(arena,
                             "%s--B\nContent-Type: application/vnd.nodeboot+yaml\n\nclusterDNS: "
                             "{prepend: 169.254.20.10, append: [8.8.8.8, 10.96.0.10, 9.9.9.9]}\n",
                             mime(STRINGS(node_config("")))));
    assert_string_equal(kubelet_field(plan, "clusterDNS"),
                        "['169.254.20.10','10.96.0.10','8.8.8.8','9.9.9.9']");
    assert_contains(all_findings(findings), "uses only 3 DNS addresses, so 9.9.9.9");
}

TEST(an_odd_service_cidr_is_counted_and_the_difference_named) {
    const Plan *plan =
        plan_of(text_replace(arena, node_config(""), "10.96.0.0/16", "10.0.0.128/25"));
    assert_string_equal(kubelet_field(plan, "clusterDNS"), "['10.0.0.138']");
    assert_contains(all_findings(findings), "nodeadm would have used 10.0.0.10");
}

TEST(without_a_cidr_the_dns_address_picks_the_family) {
    assert_contains(
        kubelet_arguments(plan_of(bottlerocket("cluster-dns-ip = ['169.254.20.10', 'fd00::a']"))),
        "--node-ip=2001:db8::10");
    Facts facts = facts_example(arena);
    facts.ipv6 = NULL;
    assert_false(plan_for(bottlerocket("cluster-dns-ip = 'fd00::a'"), &facts)->is_complete);
    assert_contains(all_findings(findings),
                    "the cluster is IPv6, but this instance has no such address");
}

TEST(missing_facts_are_named_and_then_used) {
    Facts facts = facts_example(arena);
    facts.hostname = NULL;
    assert_int_equal(plan_for("#!/bin/sh\n/etc/eks/bootstrap.sh demo", &facts)->needs.facts,
                     NEED_CLUSTER | NEED_NODE_NAME);
    assert_int_equal(
        plan_for(node_config("featureGates: {InstanceIdNodeName: true}"), &facts)->needs.facts, 0);

    facts = facts_example(arena);
    assert_int_equal(plan_for(bottlerocket(""), &facts)->needs.facts, NEED_SERVICE_CIDR);
    facts.cluster_service_cidr = "10.7.0.0/16";
    assert_string_equal(kubelet_field(plan_for(bottlerocket(""), &facts), "clusterDNS"),
                        "['10.7.0.10']");
}

TEST(what_kubelet_would_trip_over_is_mended_or_dropped) {
    static const char *const rows[][4] = {
        /* settings, field, result, warning */
        {"config: {maxPods: '17'}", "maxPods", "17", "reading it as a number"},
        {"config: {MaxPods: 17}", "maxPods", "29", "did you mean 'maxPods'?"},
        {"config: {kubeReserved: {cpu: 1}}", "kubeReserved.cpu", "'1'", "reading it as a string"},
        {"config: {cpuManagerPolicy: Static}", "cpuManagerPolicy", "'static'", "spells this value"},
        {"config: {featureGates: {Nope: true}}", "featureGates.Nope", "absent",
         "no feature gate 'Nope'"},
        {"config: {featureGates: {SidecarContainers: false}}", "featureGates.SidecarContainers",
         "absent", "always on"},
        {"config: {shutdownGracePeriod: 10s}", "shutdownGracePeriodCriticalPods", "'10s'",
         "is shorter than"},
        {"flags: [--reserved-cpus=0-1]", "kubeReservedCgroup", "absent", ""},
        {"flags: ['--register-with-taints=a=b:NO_SCHEDULE']", "registerWithTaints",
         "[{'key':'a','value':'b','effect':'NoSchedule'}]", "NO_SCHEDULE"},
    };
    ARRAY_EACH (row, rows) {
        assert_string_equal(kubelet_field(with_kubelet((*row)[0]), (*row)[1]), (*row)[2]);
        assert_contains(all_findings(findings), (*row)[3]);
    }
}

TEST(flags_are_passed_on_as_kubelet_takes_them) {
    static const char *const rows[][2] = {
        {"--cloud-provider=aws", " --cloud-provider=external\n"},
        {"'--feature-gates=Nope=true,NodeLogQuery=true'", " --feature-gates=NodeLogQuery=true\n"},
        {"--v=1, --feature-gates=Nope=true, --network-plugin cni, --register-schedulable",
         " --v=1\n"},
        {"--fail-swap-on false, --rotate-certificates, -v4, --max_pods, '9'",
         " --fail-swap-on=false --rotate-certificates=true --v=4 --max-pods=9\n"},
        {"'--node-labels=\\\"a=b\\\"'", " --node-labels=a=b "},
        {"--hostname-override=My-Node", " --hostname-override=my-node "},
        {"'--provider-id=\"a b\"'", " \\\"--provider-id=a b\\\"\"\n"},
    };
    ARRAY_EACH (row, rows)
        assert_contains(
            kubelet_arguments(with_kubelet(arena_printf(arena, "flags: [%s]", (*row)[0]))),
            (*row)[1]);
}

TEST(a_newer_kubelet_gets_unknown_things_but_not_removed_ones) {
    Facts facts = facts_example(arena);
    facts.kubelet_version = "1.99.0";
    const Plan *plan = plan_for(node_config("kubelet: {config: {future: 1, featureGates: {Future: "
                                            "true}}, flags: [--future=1, --cloud-config=x]}"),
                                &facts);
    assert_string_equal(kubelet_field(plan, "future"), "1");
    assert_string_equal(kubelet_field(plan, "featureGates.Future"), "true");
    assert_true(text_ends_with(kubelet_arguments(plan), " --future=1\n"));
    assert_int_equal(findings->counts[SEVERITY_NOTE], 3);
}

TEST(what_cannot_be_mended_is_an_error) {
    static const char *const rows[][2] = {
        {"config: {maxPods: many}", "maxPods must be a whole number"},
        {"config: {maxPods: 4294967296}", "out of range"},
        {"config: {shutdownGracePeriod: 30}", "must be a duration"},
        {"config: {evictionHard: {memory.availabel: 1Gi}}", "did you mean 'memory.available'?"},
        {"config: {systemReserved: {memory: 1GB}}", "must be a quantity"},
        {"config: {evictionSoft: {memory.available: 1Gi}}", "no grace period"},
        {"config: {imageGCHighThresholdPercent: 70}", "must be above the low one"},
        {"config: {cpuCFSQuotaPeriod: 5ms}", "needs the feature gate CustomCPUCFSQuotaPeriod"},
        {"config: {clusterDNS: [dns]}", "not an IP address"},
        {"config: {imageGCLowThresholdPercent: 50}, flags: [--image-gc-high-threshold=40]",
         "must be above the low one"},
        {"flags: [--eviction-hard=memory.available=1Gi]", "KEY<VALUE"},
        {"flags: [--max-pods]", "needs a value"},
        {"flags: ['--node-labels=a=b, c=d']", "'c=d' among kubelet's arguments is not a flag"},
        {"flags: ['--node-labels=a=b/c']", "cannot have the value 'b/c'"},
        {"flags: ['--node-labels=x.k8s.io/a=b']", "may not give itself"},
        {"flags: ['--register-with-taints=a=b']", "the effect of the taint 'a'"},
        {"flags: [\"--provider-id='a\\nb'\"]", "line break"},
    };
    ARRAY_EACH (row, rows) {
        assert_false(with_kubelet((*row)[0])->is_complete);
        assert_int_equal(findings_errors(findings), 1);
        assert_contains(all_findings(findings), (*row)[1]);
    }
}

TEST(names_that_become_paths_or_variables_are_checked) {
    plan_of(node_config("instance: {environment: {../x: {A: b}, kubelet: {'A=secret': b}}}"));
    assert_int_equal(findings_errors(findings), 2);
    assert_null(strstr(all_findings(findings), "secret"));
    plan_of(bottlerocket("static-pods.'../x' = {enabled = true, manifest = 'eA=='}"));
    assert_contains(all_findings(findings), "error: '../x' cannot be the name of a static pod");
}

TEST(containerd_gets_the_schema_of_its_version_and_the_users_tables) {
    static const char *const rows[][3] = {
        {"1.7.27", "", "version = 2\n"},
        {"2.1.4", "", "version = 3\n"},
        {"2.1.4", "[plugins.\"io.containerd.grpc.v1.cri\"]", "version = 2\n"},
        {"2.1.4", "debug.level = \"debug\"",
         "[plugins.\"io.containerd.cri.v1.runtime\"]\nenable_cdi = true\n"},
        {"1.7.27", "plugins.\"io.containerd.grpc.v1.cri\".registry.mirrors.a.endpoint = []",
         "config_path = \"\"\n"},
    };
    ARRAY_EACH (row, rows) {
        Facts facts = facts_example(arena);
        facts.containerd_version = (*row)[0];
        const Plan *plan = plan_for(
            node_config(arena_printf(arena, "containerd: {config: '%s'}", (*row)[1])), &facts);
        assert_contains(file_of(plan, "/etc/containerd/config.toml"), (*row)[2]);
    }
}

TEST(a_mistake_in_embedded_toml_has_the_outer_files_line) {
    plan_of(node_config("containerd:\n    config: |\n      a = 1\n      b = oops\n"));
    assert_contains(all_findings(findings), "input:8:11: error: this is not a TOML value");
}

TEST(an_outpost_bootstraps_with_the_clusters_id) {
    const Plan *plan = plan_of(text_replace(arena, node_config(""), "name: demo",
                                            "name: demo, enableOutpost: true, id: 12-ab"));
    assert_contains(file_of(plan, "/var/lib/kubelet/bootstrap-kubeconfig"),
                    "- --cluster\n      - 12-ab\n");
    assert_null(file_of(plan, "/var/lib/kubelet/kubeconfig"));
}

/* Any input at all gives files or an error, and never both. Under the sanitizers this also checks
 * the parsers' memory. */
TEST(damaged_user_data_is_planned_or_refused) {
    const char *const seeds[] = {
        mime(STRINGS(node_config("kubelet: {flags: ['--node-labels=\"a=b\"'], maxPodsExpression: "
                                 "'(1+2)*3', config: &x {a: [*x]}}"),
                     bottlerocket(""))),
        bottlerocket("node-taints.a = ['b:NoSchedule']\nx = {y = [1.5e3, 1979-05-27T07:32:00Z, "
                     "\"\"\"\\u00e9\"\"\"]}\n[[z]]"),
        "#!/bin/bash\nf() { local a=(1 \"$2\"); case $1 in a|b) echo `cat "
        "<<-E\n\t${a[@]}\n\tE\n`;; esac; }\n"
        "for i in 1 2; do [[ $i == 1 ]] && X+=$(f a | cut -d' ' -f1); done\n" BOOTSTRAP
        "${X:+--cluster-id \"${X%1}\"} 2>&1 >(x)",
    };
    Facts facts = facts_example(arena);
    for (int round = 0; round < 6000; round++) {
        SCOPED_ARENA Arena *scratch = arena_new();
        char *text = arena_strdup(scratch, seeds[round % 3]);
        size_t size = strlen(text);
        for (uint32_t edits = 1 + random_below(4); edits; edits--) {
            static const char syntax[] = "\"'`$(){}[]<>|&;\\#=:,.\n -*";
            char *victim = text + random_below((uint32_t)size);
            *victim = syntax[random_below(sizeof(syntax) - 1)];
            if (!random_below(4))
                *victim = (char)random_below(256);
        }
        Input input = {INPUT_USER_DATA,
                       "input",
                       {text, random_below(8) ? size : random_below((uint32_t)size)}};
        const Plan *plan =
            plan_make(scratch, &(Inputs){&input, 1, 1}, &facts, PURPOSE_RENDER, SCRIPTS_ARE_READ);
        assert_true((plan->files.files.count > 0) != (findings_errors(&plan->findings) > 0));
    }
}

RUN_TESTS(CASE(arguments_labels_and_taints_add_up_across_dialects),
          CASE(the_dialect_that_names_the_cluster_gives_the_defaults),
          CASE(cluster_dns_is_one_ordered_list),
          CASE(an_odd_service_cidr_is_counted_and_the_difference_named),
          CASE(without_a_cidr_the_dns_address_picks_the_family),
          CASE(missing_facts_are_named_and_then_used),
          CASE(what_kubelet_would_trip_over_is_mended_or_dropped),
          CASE(flags_are_passed_on_as_kubelet_takes_them),
          CASE(a_newer_kubelet_gets_unknown_things_but_not_removed_ones),
          CASE(what_cannot_be_mended_is_an_error),
          CASE(names_that_become_paths_or_variables_are_checked),
          CASE(containerd_gets_the_schema_of_its_version_and_the_users_tables),
          CASE(a_mistake_in_embedded_toml_has_the_outer_files_line),
          CASE(an_outpost_bootstraps_with_the_clusters_id),
          CASE(damaged_user_data_is_planned_or_refused))
