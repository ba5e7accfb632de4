#include "support.h"

TEST(settings_become_kubelets_fields) {
    static const char *const rows[][3] = {
        {"image-gc-high-threshold-percent = '90'", "imageGCHighThresholdPercent", "90"},
        {"registry-qps = 0", "registryPullQPS", "0"},
        {"max-parallel-image-pulls = 0", "maxParallelImagePulls", "absent"},
        {"ids-per-pod = 65_536", "userNamespaces", "{'idsPerPod':65536}"},
        {"cpu-manager-policy = 'static'\ncpu-manager-policy-options = ['full-pcpus-only']",
         "cpuManagerPolicyOptions", "{'full-pcpus-only':'true'}"},
        {"topology-manager-policy-options.max-allowable-numa-nodes = 9",
         "topologyManagerPolicyOptions", "{'max-allowable-numa-nodes':'9'}"},
        {"eviction-hard.memory.available = '5%'", "evictionHard", "{'memory.available':'5%'}"},
        {"max-pods = 110\nkube-reserved.cpu = '1'", "kubeReserved",
         "{'cpu':'1','memory':'1465Mi','ephemeral-storage':'1Gi'}"},
        {"", "systemReservedCgroup", "absent"},
        {"system-reserved.cpu = '1'", "systemReservedCgroup", "'/system'"},
        {"reserved-cpus = '0'", "kubeReservedCgroup", "absent"},
        {"cluster-dns-ip = []", "clusterDNS", "[]"},
        {"memory-manager-policy = 'static'", "memoryManagerPolicy", "absent"},
        {"memory-manager-policy = 'static'\nmemory-manager-reserved-memory.0 = {enabled = true, "
         "memory = '1Gi'}",
         "memoryManagerPolicy", "'Static'"},
        {"memory-manager-reserved-memory = {0 = {enabled = false}, 1 = {enabled = true, memory = "
         "'1Gi'}}",
         "reservedMemory", "[{'numaNode':1,'limits':{'memory':'1Gi'}}]"},
        {"server-certificate = 'eA=='\nserver-key = 'eQ=='", "tlsPrivateKeyFile",
         "'" PATH_SERVER_KEY "'"},
        {"server-key = 'eQ=='", "tlsPrivateKeyFile", "absent"},
    };
    ARRAY_EACH (row, rows)
        assert_string_equal(kubelet_field(plan_of(bottlerocket((*row)[0])), (*row)[1]), (*row)[2]);
}

TEST(a_bootstrap_token_goes_in_a_secret_file_and_kubelet_writes_the_other) {
    const Plan *plan = plan_of(
        bottlerocket("authentication-mode = 'tls'\nbootstrap-token = 'abcdef.0123456789abcdef'"));
    assert_null(file_of(plan, PATH_KUBECONFIG));
    assert_contains(file_of(plan, "/var/lib/kubelet/bootstrap-kubeconfig"),
                    "token: abcdef.0123456789abcdef\n");
    VECTOR_EACH (file, &plan->files.files)
        assert_int_equal(file->mode, strstr(file->content.data, "0123456789abcdef\n")
                                         ? MODE_SECRET
                                         : MODE_PUBLIC);

    plan_of(bottlerocket("authentication-mode = 'tls'\nbootstrap-token = 'hunter2'"));
    assert_int_equal(findings_errors(findings), 1);
    assert_null(strstr(all_findings(findings), "hunter2"));
}

TEST(standalone_mode_needs_no_cluster) {
    const Plan *plan = plan_of("settings.kubernetes.standalone-mode = true");
    assert_string_equal(kubelet_field(plan, "authorization.mode"), "'AlwaysAllow'");
    assert_string_equal(kubelet_field(plan, "address"), "'127.0.0.1'");
    assert_null(strstr(kubelet_arguments(plan), "kubeconfig"));
    assert_null(strstr(kubelet_arguments(plan), "cloud-provider"));
}

TEST(only_enabled_static_pods_are_written) {
    const Plan *plan = plan_of(bottlerocket(
        "static-pods = {on = {enabled = true, manifest = 'cG9k'}, off = {enabled = false}}"));
    assert_string_equal(file_of(plan, PATH_STATIC_PODS "on"), "pod");
    assert_null(file_of(plan, PATH_STATIC_PODS "off"));
    plan_of(bottlerocket("static-pods = {a = {enabled = true}, b = {manifest = 'cG9k'}}"));
    assert_int_equal(findings_errors(findings), 2);
}

TEST(a_credential_provider_is_only_listed_if_its_program_is_there) {
    const char *data = bottlerocket("credential-providers.mine = {enabled = true, image-patterns = "
                                    "['*.example'], environment.A = 'b'}");
    const char *path = PATH_CREDENTIAL_PROVIDERS "/config.json";
    assert_contains(file_of(plan_of(data), path), "\"*.example\"");
    assert_null(strstr(file_of(plan_of(data), path), "ecr"));

    Facts facts = facts_example(arena);
    Doc *programs = doc_new(arena, DOC_LIST, (Origin){0});
    doc_append(programs, doc_new_string(arena, "ecr-credential-provider", programs->origin));
    facts.credential_providers = programs;
    const char *config = file_of(plan_for(data, &facts), path);
    assert_contains(config, "\"*.dkr.ecr.*.amazonaws.com\"");
    assert_null(strstr(config, "mine"));
    assert_contains(all_findings(findings),
                    "warning: the image has no " PATH_CREDENTIAL_PROVIDERS "/mine");
}

TEST(nothing_is_ignored_silently) {
    static const char *const rows[][2] = {
        {"max_pods = 1", "warning: unknown setting 'settings.kubernetes.max_pods'; it is ignored; "
                         "did you mean 'max-pods'?"},
        {"[settings.kernel]\nnode-ip = ''", "did you mean 'settings.kubernetes.node-ip'?"},
        {"[settings.aws]\nprofile = 'a'", "warning: settings.aws.profile is not applied"},
        {"[settings.updates]\nignore-waves = true",
         "warning: settings.updates.ignore-waves only has a meaning on Bottlerocket"},
        {"[other]\na = 1", "warning: unknown setting 'other'"},
        {"[settings.bootstrap-containers.a]\nessential = true\nmode = 'once'",
         "error: settings.bootstrap-containers.a is essential"},
        {"[settings.bootstrap-containers.a]\nmode = 'once'",
         "warning: settings.bootstrap-containers.a is not run"},
    };
    ARRAY_EACH (row, rows) {
        plan_of(bottlerocket((*row)[0]));
        assert_contains(all_findings(findings), (*row)[1]);
    }
}

RUN_TESTS(CASE(settings_become_kubelets_fields),
          CASE(a_bootstrap_token_goes_in_a_secret_file_and_kubelet_writes_the_other),
          CASE(standalone_mode_needs_no_cluster), CASE(only_enabled_static_pods_are_written),
          CASE(a_credential_provider_is_only_listed_if_its_program_is_there),
          CASE(nothing_is_ignored_silently))
