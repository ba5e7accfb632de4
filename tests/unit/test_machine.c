/* What is rendered for the machine around kubelet: disks, runtimes, proxies and host settings. */

#include "nodeboot/doc/json.h"
#include "support.h"

#define CONTAINERD "/etc/containerd/config.toml"
#define ORDERS "/run/nodeboot/host/"
#define PROXY "/etc/systemd/system/kubelet.service.d/nodeboot-proxy.conf"

TEST(each_dialect_orders_local_disks) {
    const char *const user_data[] = {
        node_config("instance: {localStorage: {strategy: RAID0}}"),
        bottlerocket("[settings.bootstrap-commands.a]\nessential = true\nmode = 'always'\n"
                     "commands = [['apiclient', 'ephemeral-storage', 'init']]"),
        "#!/bin/bash\n" BOOTSTRAP "--local-disks raid0",
    };
    ARRAY_EACH (text, user_data)
        assert_contains(file_of(plan_of(*text), ORDERS "disks"), "RAID0 /mnt/k8s-disks");
    assert_null(file_of(plan_of(node_config("")), ORDERS "disks"));
}

static const Plan *plan_volumes(const char *volumes, const char *local_storage) {
    return plan_of(
        node_config(arena_printf(arena, "instance: {storage: {volumes: [%s]}, localStorage: {%s}}",
                                 volumes, local_storage)));
}

TEST(volumes_become_a_task_in_either_spelling) {
    const Plan *plan =
        plan_volumes("{device: /dev/xvdb, mountTarget: /var/lib/containerd/, fsType: ''}, "
                     "{device: /dev/xvdc, mountTargets: [/data, /data/a], fsType: ext4}",
                     "strategy: RAID0");
    assert_string_equal(file_of(plan, ORDERS "disks"), "RAID0 /mnt/k8s-disks Containerd\n");
    assert_contains(all_findings(findings), "does not move to the local disks");
    assert_string_equal(file_of(plan, ORDERS "volumes"),
                        "/dev/xvdb xfs /var/lib/containerd\n/dev/xvdc ext4 /data /data/a\n");
    assert_true(plan_volumes("{device: /dev/b, mountTarget: /var/lib/kubelet/a}", "strategy: Mount")
                    ->is_complete);
    assert_null(file_of(plan_volumes("", ""), ORDERS "volumes"));
}

TEST(a_volume_that_cannot_be_mounted_is_refused) {
    static const char *const rows[][2] = {
        {"/dev/b", "must be a map"},
        {"{device: /dev/b}", "has no 'mountTarget'"},
        {"{devise: /dev/b, mountTarget: /a}", "did you mean 'device'"},
        {"{device: /dev/b, mountTarget: /a, fsType: btrfs}", "xfs"},
        {"{device: xvdb, mountTarget: /a}", "cannot be a volume's device"},
        {"{device: /dev/../a, mountTarget: /a}", "cannot be a volume's device"},
        {"{device: /dev/b, mountTarget: '/a /b'}", "cannot be a volume's mount target"},
        {"{device: /dev/b, mountTarget: /a/..}", "cannot be a volume's mount target"},
        {"{device: /dev/b, mountTarget: /}", "cannot be a volume's mount target"},
        {"{device: /dev/b, mountTarget: /etc/kubernetes}", "would hide files in /etc"},
        {"{device: /dev/b, mountTarget: /var/lib}", "would hide files in /var/lib/nodeboot"},
        {"{device: /dev/b, mountTargets: [/a/b, /a]}", "list the outer one first"},
        {"{device: /dev/b, mountTarget: /a}, {device: /dev/c, mountTarget: /a/}",
         "/a is given twice"},
        {"{device: /dev/b, mountTarget: /a}, {device: /dev/b, mountTarget: /b}",
         "/dev/b is given twice"},
        {"{device: /dev/b, mountTarget: /var/lib/kubelet/pods}", "moves to the local disks"},
        {"{device: /dev/b, mountTarget: /mnt/k8s-disks/0}", "local disks are mounted in"},
    };
    ARRAY_EACH (row, rows) {
        if (plan_volumes((*row)[0], "strategy: RAID0")->is_complete)
            fail_msg("accepted: %s", (*row)[0]);
        assert_contains(all_findings(findings), (*row)[1]);
    }
}

TEST(host_settings_land_in_their_files) {
    static const char *const rows[][3] = {
        {"[settings.kernel.sysctl]\n'a.b' = '1 2'", ORDERS "sysctls", "a.b = 1 2\n"},
        {"[settings.kernel.modules.a]\nallowed = true\nautoload = true", ORDERS "modules", "a\n"},
        {"[settings.kernel.modules.a]\nallowed = false", "/etc/modprobe.d/nodeboot.conf",
         "install a /bin/true\n"},
        {"[settings.kernel.hugepages.static]\n2Mi.count = '0:1,1:2'\n1Gi.count = 3",
         ORDERS "huge_pages",
         "kernel/mm/hugepages/hugepages-1048576kB/nr_hugepages 3\n"
         "devices/system/node/node0/hugepages/hugepages-2048kB/nr_hugepages 1\n"
         "devices/system/node/node1/hugepages/hugepages-2048kB/nr_hugepages 2\n"},
        {"[settings.kernel.hugepages.static]\nessential = true\n2Mi.count = '08'",
         ORDERS "essential_huge_pages", "hugepages-2048kB/nr_hugepages 8\n"},
        {"[settings.kernel.hugepages.transparent]\nenabled = 'always'", ORDERS "huge_pages",
         "enabled always\nkernel/mm/transparent_hugepage/defrag madvise\n"},
        {"[settings.kernel.hugepages.transparent]\nenabled = 'never'", ORDERS "huge_pages",
         "defrag never\n"},
        {"[settings.ntp]\ntime-servers = ['a.example']", ORDERS "ntp", "pool a.example iburst\n"},
        {"[settings.ntp.time-servers.a]\naddress = '10.0.0.1'\noptions = ['prefer', 'minpoll -4']",
         ORDERS "ntp", "server 10.0.0.1 prefer minpoll -4\n"},
        {"[settings.container-runtime]\nlog-level = 'debug'", CONTAINERD,
         "[debug]\nlevel = \"debug\""},
        {"[settings.dns]\nname-servers = ['10.0.0.2']", "/run/systemd/resolved.conf.d/40-eks.conf",
         "10.0.0.2"},
        {"[[settings.container-registry.mirrors]]\nregistry = '*'\nendpoint = ['https://m/v2/x']",
         "/etc/containerd/certs.d/_default/hosts.toml", "override_path = true"},
        {"[[settings.container-registry.credentials]]\nregistry = 'r.example'\npassword = 'pw'",
         CONTAINERD, "password = \"pw\""},
        {"[settings.oci-defaults.capabilities]\nsys-admin = true",
         "/etc/containerd/base-runtime-spec.json", "CAP_SYS_ADMIN"},
    };
    ARRAY_EACH (row, rows)
        assert_contains(file_of(plan_of(bottlerocket((*row)[0])), (*row)[1]), (*row)[2]);
}

TEST(text_cannot_leave_its_line_or_directory) {
    static const char *const rows[] = {
        "[settings.kernel.sysctl]\n'../../etc/x' = '1'",
        "[settings.kernel.sysctl]\n'a.b' = \"1\\nc.d = 2\"",
        "[settings.kernel.modules.'a b']\nallowed = false",
        "[settings.network]\nhosts = [['10.0.0.1', [\"a\\nb\"]]]",
        "[settings.ntp.time-servers.a]\naddress = 'a b'",
        "[settings.network]\nhostname = '-F'",
        "[[settings.container-registry.mirrors]]\nregistry = '../x'\nendpoint = ['https://m']",
    };
    ARRAY_EACH (row, rows) {
        if (plan_of(bottlerocket(*row))->is_complete)
            fail_msg("accepted: %s", *row);
    }
}

TEST(huge_pages_follow_bottlerockets_rules) {
    static const char *const rows[][2] = {
        {"2M.count = '1'", "error: '2M' is not the size"},
        {"3Mi.count = '1'", "error: '3Mi' is not the size"},
        {"0Mi.count = '1'", "error: '0Mi' is not the size"},
        {"2Mi.count = '1'\n2048Ki.count = '1'",
         "error: huge pages of the size 2048Ki are given twice"},
        {"1Gi.count = '0:600,1:600'", "warning: these huge pages take 1228800 MiB"},
    };
    Facts facts = facts_example(arena);
    facts.memory_mib = 8192;
    ARRAY_EACH (row, rows) {
        plan_for(
            bottlerocket(arena_printf(arena, "[settings.kernel.hugepages.static]\n%s", (*row)[0])),
            &facts);
        assert_contains(all_findings(findings), (*row)[1]);
    }
    for (const char *const *count =
             STRINGS("", "-1", "1.5", "0:", ":1", "0:1,", "0:1,1", "1,0:1", "0:1:2", "1;a");
         *count; count++) {
        plan_of(bottlerocket(
            arena_printf(arena, "[settings.kernel.hugepages.static]\n2Mi.count = '%s'", *count)));
        assert_contains(all_findings(findings), "is not a count of huge pages");
    }
}

TEST(soci_needs_a_large_instance_and_the_snapshotter) {
    const char *user_data = node_config("featureGates: {FastImagePull: true}");
    Facts facts = facts_example(arena);
    assert_string_equal(kubelet_field(plan_for(user_data, &facts), "imageServiceEndpoint"),
                        "absent");
    assert_contains(all_findings(findings), "SOCI is left off");

    facts.cpus = 4;
    facts.memory_mib = 16384;
    const Plan *plan = plan_for(user_data, &facts);
    assert_contains(kubelet_field(plan, "imageServiceEndpoint"), "soci-snapshotter-grpc.sock");
    assert_contains(file_of(plan, CONTAINERD), "snapshotter = \"soci\"");

    facts.missing_units = json_parse(arena, bytes_of("[\"soci-snapshotter.service\"]"));
    assert_false(plan_for(user_data, &facts)->is_complete);
}

TEST(nvidias_runtime_is_the_default_and_a_gpu_gets_its_label) {
    Facts facts = facts_example(arena);
    facts.nvidia_runtime = "/usr/bin/nvidia-container-runtime";
    facts.nvidia_gpus = 1;
    facts.kubelet_version = "1.35.0";
    const Plan *plan = plan_for(node_config(""), &facts);
    assert_contains(file_of(plan, CONTAINERD), "default_runtime_name = \"nvidia\"");
    assert_contains(kubelet_arguments(plan), "nvidia.com/gpu.present=true");
}

TEST(al2s_options_reach_the_machine) {
    const Plan *plan = plan_of("#!/bin/bash\n" BOOTSTRAP "--pause-container-version 3.9 "
                               "--mount-bpf-fs true --enable-local-outpost true --cluster-id c");
    assert_contains(file_of(plan, CONTAINERD), ".dkr.ecr.us-west-2.amazonaws.com/eks/pause:3.9");
    assert_string_equal(file_of(plan, ORDERS "bpf"), "required\n");
    assert_string_equal(file_of(plan, ORDERS "outpost"), "api.example\n");

    plan =
        plan_of("#!/bin/bash\ncat >/etc/mine.toml <<E\nversion = 2\nroot = '/data'\nE\n" BOOTSTRAP
                "--containerd-config-file /etc/mine.toml");
    assert_string_equal(file_of(plan, CONTAINERD), "version = 2\nroot = \"/data\"\n");
}

TEST(metadata_always_bypasses_a_proxy) {
    const char *text =
        file_of(plan_of(node_config("instance: {environment: {default: {https_proxy: 'http://p:1', "
                                    "no_proxy: mine}}}")),
                PROXY);
    assert_contains(text, "HTTPS_PROXY=http://p:1");
    assert_contains(text, "NO_PROXY=mine,localhost,127.0.0.1,::1,169.254.169.254,fd00:ec2::254");
    assert_null(file_of(plan_of(node_config("")), PROXY));
}

TEST(an_edit_is_carried_over_to_new_content) {
    File file = {"/config.json", bytes_of("{\"a\": 2, \"b\": 1, \"c\": 1}")};
    Bytes base = bytes_of("{\"a\": 1, \"b\": 1, \"c\": 1}"), content;
    assert_true(render_carry_edit(arena, &file, base, bytes_of("{\"a\": 9, \"b\": 9}"), &content));
    assert_string_equal(compact(json_parse(arena, content)), "{'a':2,'b':9}");
    assert_false(render_carry_edit(arena, &file, base, bytes_of("broken"), &content));
}

RUN_TESTS(CASE(each_dialect_orders_local_disks), CASE(volumes_become_a_task_in_either_spelling),
          CASE(a_volume_that_cannot_be_mounted_is_refused), CASE(host_settings_land_in_their_files),
          CASE(text_cannot_leave_its_line_or_directory),
          CASE(huge_pages_follow_bottlerockets_rules),
          CASE(soci_needs_a_large_instance_and_the_snapshotter),
          CASE(nvidias_runtime_is_the_default_and_a_gpu_gets_its_label),
          CASE(al2s_options_reach_the_machine), CASE(metadata_always_bypasses_a_proxy),
          CASE(an_edit_is_carried_over_to_new_content))
