/* bootstrap.sh's options, and where the script reader stops. tests/cli compares it with bash. */

#include "support.h"

#define LABEL_FROM_X BOOTSTRAP "--kubelet-extra-args \"--node-labels=x=$X\""
#define CONFIG "/etc/kubernetes/kubelet/kubelet-config.json"
#define DROP_IN "/etc/systemd/system/kubelet.service.d/50-a.conf"
#define METADATA "http://169.254.169.254/latest/"
#define IDENTITY "curl " METADATA "dynamic/instance-identity/document"

static const Plan *script(const char *text) {
    return plan_of(arena_printf(arena, "#!/bin/bash\n%s\n", text));
}

TEST(options_and_exported_variables_count_as_in_bootstrap_sh) {
    static const char *const rows[][3] = {
        {BOOTSTRAP "--use-max-pods false", "maxPods", "absent"},
        {BOOTSTRAP "--use-max-pods True", "maxPods", "absent"},
        {"export USE_MAX_PODS=false\n" BOOTSTRAP, "maxPods", "absent"},
        {"USE_MAX_PODS=false " BOOTSTRAP, "maxPods", "absent"},
        {"USE_MAX_PODS=false\n" BOOTSTRAP, "maxPods", "29"},
        {"export USE_MAX_PODS=false\nsudo " BOOTSTRAP, "maxPods", "29"},
        {"export USE_MAX_PODS=false\n" BOOTSTRAP "--use-max-pods ''", "maxPods", "29"},
        {BOOTSTRAP "--use-max-pods=false", "maxPods", "29"},
        {BOOTSTRAP "--kubelet-extra-args --max-pods=5", "kubeReserved.memory", "'574Mi'"},
        {"export SERVICE_IPV4_CIDR=10.5.0.0/16\n" BOOTSTRAP "--dns-cluster-ip ''", "clusterDNS",
         "['10.5.0.10']"},
        {"cat >/etc/profile.d/b.sh <<E\nexport USE_MAX_PODS=false\nE\n"
         "sed -i '/^set -o errexit/a\\\\nsource /etc/profile.d/b.sh' "
         "/etc/eks/bootstrap.sh\n" BOOTSTRAP,
         "maxPods", "absent"},
    };
    ARRAY_EACH (row, rows)
        assert_string_equal(kubelet_field(script((*row)[0]), (*row)[1]), (*row)[2]);
}

TEST(eksctls_edit_of_the_option_parser_is_followed) {
    const Plan *plan =
        script("sed -i 's/KUBELET_EXTRA_ARGS=$2/KUBELET_EXTRA_ARGS=\"$2 --max-pods=7\"/' "
               "/etc/eks/bootstrap.sh\n" BOOTSTRAP "--kubelet-extra-args --v=3");
    assert_contains(kubelet_arguments(plan), " --v=3 --max-pods=7\n");
}

TEST(edits_and_look_ups_reach_kubelets_config) {
    static const char *const rows[][3] = {
        {"echo \"$(jq .registryPullQPS=20 " CONFIG ")\" >" CONFIG, "registryPullQPS", "20"},
        {"T=$(mktemp); jq --argjson n 7 '.podsPerCore = $n' " CONFIG " >$T && mv $T " CONFIG,
         "podsPerCore", "7"},
        {"N=$(/etc/eks/max-pods-calculator.sh --instance-type-from-imds --cni-version 1.18.0 "
         "--cni-custom-networking-enabled)\n"
         "echo \"m5.large $N\" >/etc/eks/eni-max-pods.txt",
         "maxPods", "20"},
    };
    ARRAY_EACH (row, rows)
        assert_string_equal(
            kubelet_field(script(arena_printf(arena, "%s\n%s", (*row)[0], BOOTSTRAP)), (*row)[1]),
            (*row)[2]);
}

TEST(a_line_that_sed_adds_to_bootstrap_sh_runs_in_its_place) {
    const Plan *plan =
        script("sed -i '/^KUBELET_EXTRA_ARGS=/a KUBELET_EXTRA_ARGS+=\" --max-pods=7\"' "
               "/etc/eks/bootstrap.sh\n" BOOTSTRAP "--kubelet-extra-args --v=3");
    assert_contains(kubelet_arguments(plan), " --v=3 --max-pods=7\n");
}

TEST(nodeadm_init_gets_the_file_as_it_is_at_the_call) {
    const Plan *plan = script(arena_printf(
        arena, "cat >/tmp/n.yaml <<E\n%sE\nnodeadm init -c file:///tmp/n.yaml; rm /tmp/n.yaml",
        node_config("kubelet:\n    config:\n      maxPods: $((8 * 8))")));
    assert_string_equal(kubelet_field(plan, "maxPods"), "64");
}

TEST(metadata_look_ups_are_answered_from_the_facts) {
    static const char *const rows[][2] = {
        {"X=$(curl -s " METADATA "meta-data/instance-life-cycle)", "on-demand"},
        {"X=$(wget -qO- " METADATA "meta-data/placement/availability-zone); X=${X%?}", "us-west-2"},
        {"X=$(curl -sSf -H \"A: $(probe)\" " METADATA
         "meta-data/placement/availability-zone); X=${X::-1}",
         "us-west-2"},
        {"X=$(" IDENTITY " | jq -r .accountId)", "111122223333"},
        {"X=$(" IDENTITY " | grep region | cut -d'\"' -f4)", "us-west-2"},
        {"X=$(" IDENTITY " | grep '\"region\"' | awk '{print $3}' | tr -d '\",')", "us-west-2"},
        {"X=$(" IDENTITY " | awk -F '\"' '/instanceType/ {print $4}')", "m5.large"},
        {"set -e; D=$(" IDENTITY "); [ -n \"$D\" ]; X=$(echo $D | jq -r .region)", "us-west-2"},
        {"D=$(" IDENTITY "); X=$(jq -r .region <<<\"$D\")", "us-west-2"},
        {IDENTITY " >/tmp/d; X=$(jq -r .region /tmp/d)", "us-west-2"},
        {"X=$(imds /latest/meta-data/instance-type | cut -d. -f1)", "m5"},
        {"X=$(ec2-metadata -t | awk '{print $2}')", "m5.large"},
    };
    ARRAY_EACH (row, rows)
        assert_contains(
            kubelet_arguments(script(arena_printf(arena, "%s\n%s", (*row)[0], LABEL_FROM_X))),
            arena_printf(arena, "--node-labels=x=%s ", (*row)[1]));

    const Plan *plan = script("X=$(curl " METADATA "meta-data/tags/instance/team)$(curl " METADATA
                              "meta-data/iam/security-credentials/r)\n" LABEL_FROM_X);
    assert_false(plan->is_complete);
    assert_string_equal(strings_join(arena, &plan->needs.metadata, " "), "tags/instance/team");
}

TEST(what_depends_on_running_the_script_is_refused) {
    static const char *const texts[] = {
        "X=$(aws ec2 describe-tags)\n" LABEL_FROM_X,
        "X=$(" IDENTITY " | jq -r .architecture)\n" LABEL_FROM_X,
        "X=$(" IDENTITY " | jq -r '.imageId // .region')\n" LABEL_FROM_X,
        "X=$(" IDENTITY " | jq -r .newKey)\n" LABEL_FROM_X,
        "X=a; " IDENTITY " | grep -q arm64 && X=b\n" LABEL_FROM_X,
        "X=a; [[ $(" IDENTITY ") == *arm64* ]] && X=b\n" LABEL_FROM_X,
        "X=$(" IDENTITY " | grep -v region | grep -c x86)\n" LABEL_FROM_X,
        "X=$(echo $(" IDENTITY ") | awk '/region/ {print $NF}')\n" LABEL_FROM_X,
        "X=a; if grep -q a /f; then X=b; fi\n" LABEL_FROM_X,
        "X=a; [ -f /f ] && X=b\n" LABEL_FROM_X,
        "X=a; while probe; do X=b; done\n" LABEL_FROM_X,
        "case $(uname -m) in arm*) X=a;; *) X=b;; esac\n" LABEL_FROM_X,
        "source /etc/site.env\n" LABEL_FROM_X,
        "read -r X </etc/name\n" LABEL_FROM_X,
        "echo a >/f; patch /f; X=$(cat /f)\n" LABEL_FROM_X,
        "X=$((1 << 1))\n" LABEL_FROM_X,
        "in-warm-pool && exit 0\n" BOOTSTRAP,
        "is-worker && " BOOTSTRAP,
        "f() { probe || return; " BOOTSTRAP "; }; f",
        "export KUBELET_EXTRA_ARGS=$(probe)\n" BOOTSTRAP,
        "[ -f /f ] || exit 1\n" BOOTSTRAP,
        "E=; case 2\"${E/a/b}\" in ?) X=a;; *) X=b;; esac\n" LABEL_FROM_X,
        "set -e; echo a >/tmp/f; cat /tmp/f >>/tmp/f\n" BOOTSTRAP,
        "X=a; { X=b; } >/data/log\n" LABEL_FROM_X,
        "mkdir -p /tmp/d; rmdir /tmp/d; [ -d /tmp/d ] && " BOOTSTRAP,
        "set -e; grep -q a /f\n" BOOTSTRAP,
        "trap '" BOOTSTRAP "' EXIT",
        "su -c '" BOOTSTRAP "'",
        "f() { " BOOTSTRAP "; }; export -f f; bash -c f",
        "yum install x && " BOOTSTRAP "|| " BOOTSTRAP,
        "yum install x && exit\n" BOOTSTRAP,
        "PATH=/opt/bin\n" BOOTSTRAP,
        "chmod 644 /etc/eks/bootstrap.sh\n" BOOTSTRAP,
        "perl -pi -e s/a/b/ /etc/eks/bootstrap.sh\n" BOOTSTRAP,
        "jq .maxPods=3 " CONFIG " | tee " CONFIG "\n" BOOTSTRAP,
        "probe && sed -i s/Webhook/AlwaysAllow/ " CONFIG "\n" BOOTSTRAP,
        "cd /etc/kubernetes/kubelet; python3 -c 'open(\"kubelet-config.json\")'\n" BOOTSTRAP,
        "curl -o /etc/systemd/system/kubelet.service.d/9.conf http://a\n" BOOTSTRAP,
        "tar -xf a.tar -C /etc/systemd\n" BOOTSTRAP,
        "echo \"Environment=KUBELET_EXTRA_ARGS=$(probe)\" >" DROP_IN "\n" BOOTSTRAP,
        "probe >/tmp/n.yaml; nodeadm init -c file:///tmp/n.yaml",
    };
    ARRAY_EACH (text, texts) {
        assert_false(script(*text)->is_complete);
        assert_int_equal(findings_errors(findings), 1);
        assert_contains(all_findings(findings), "which only running the script would tell");
    }
}

TEST(what_does_not_bear_on_the_call_is_no_obstacle) {
    static const char *const texts[] = {
        "Y=$(aws s3 ls); if probe; then Z=1; fi\n" BOOTSTRAP,
        "probe || { echo failed; exit 1; }\n" BOOTSTRAP,
        "yum install -y jq && " BOOTSTRAP "|| exit $?",
        "set -euo pipefail; trap 'echo failed; exit 1' ERR; V=$(probe | grep a)\n" BOOTSTRAP,
        "probe; if [ $? -ne 0 ]; then exit 1; fi; V=$(probe); [ -n \"$V\" ] || exit 1\n" BOOTSTRAP,
        "exec > >(tee /var/log/user-data.log | logger -s 2>/dev/console) 2>&1\n" BOOTSTRAP,
        "[ \"$(id -u)\" = 0 ] || exit 1; . /etc/os-release; export PATH=$PATH:/opt/bin\n" BOOTSTRAP,
        "D=$(lsblk); mkfs.xfs $D; mount $D /var/lib/containerd; date >/var/log/$D.log\n" BOOTSTRAP,
        "for i in {1..5}; do " BOOTSTRAP "&& break; sleep 5; done",
        "printf '[Service]\\n' >" DROP_IN "; echo \"Environment=HTTP_PROXY=$(probe)\" >>" DROP_IN
        "\n" BOOTSTRAP,
        BOOTSTRAP "--kubelet-extra-args --v=2 & wait",
        "until ping -c1 x; do sleep 1; done\nuntil " BOOTSTRAP "; do sleep 1; done",
        "for ((i = 0; i < 3; i++)); do probe && break; done\n" BOOTSTRAP,
        "[[ $(id) =~ ^(a|b)$ && -f /x ]] && echo ok\ncd /etc/eks && ./bootstrap.sh demo "
        "--b64-cluster-ca Q0E= --apiserver-endpoint https://a",
    };
    ARRAY_EACH (text, texts)
        assert_contains(file_of(script(*text), PATH_KUBECONFIG), "- demo\n");
}

TEST(mistakes_are_named) {
    static const char *const rows[][2] = {
        {BOOTSTRAP "\\ \n  --use-max-pods false",
         "input:3:3: error: '--use-max-pods' starts a new command"},
        {"/etc/eks/bootstrap.sh demo --b64-cluster-ca $UNSET --apiserver-endpoint https://a",
         "error: --b64-cluster-ca has no value"},
        {BOOTSTRAP "--container-runtime dockerd", "error: --container-runtime cannot be 'dockerd'"},
        {BOOTSTRAP "--ip-family ipv4 --service-ipv6-cidr fd00::/108",
         "error: the IP family is given as ipv4"},
        {BOOTSTRAP "--kubelet-extra-args '--v=2",
         "error: this script cannot be read: this has no closing '"},
        {BOOTSTRAP "--kubelet-extra-arg x", "did you mean '--kubelet-extra-args'?"},
        {BOOTSTRAP "--kubelet-extra-args=--v=3",
         "warning: bootstrap.sh does not take --kubelet-extra-args with '='"},
        {BOOTSTRAP "--pause-container-version '3 9'", "is not a valid name for the pause image"},
        {BOOTSTRAP "\n" BOOTSTRAP,
         "input:3:1: warning: bootstrap.sh was already called at input:2:1"},
        {"cat <<E\n  E\n" BOOTSTRAP, "warning: this here-document never ends"},
        {"sed -i s/MAX_PODS_FILE/F/ /etc/eks/bootstrap.sh\n" BOOTSTRAP,
         "warning: this touches /etc/eks/bootstrap.sh"},
        {"cfn-signal -e 0\n" BOOTSTRAP,
         "note: this is only read here, not run, so these are left out: 'cfn-signal'"},
        {BOOTSTRAP "--kubelet-extra-args --node-labels=team=$team",
         "warning: the variable 'team' is never set"},
        {"set -e; i=0\n((i++))\n" BOOTSTRAP,
         "input:3:1: warning: the script ends here without a call of bootstrap.sh"},
        {"set -u\n" LABEL_FROM_X, "the variable X is not set, and 'set -u' is on"},
        {"X=${var.team}\n" LABEL_FROM_X, "a Terraform template that was never rendered"},
        {"%{ if length(a) > 0 ~}\nA=1\n%{ endif ~}\n" BOOTSTRAP,
         "error: what this script does cannot be told until its Terraform template"},
        {"echo >/etc/containerd/certs.d/a.example/hosts.toml\n" BOOTSTRAP,
         "warning: no script makes the directory"},
        {"sh -c '[[ a ]]'\n" BOOTSTRAP, "where sh is dash"},
        {"/etc/eks/max-pods-calculator.sh\n" BOOTSTRAP, "max-pods-calculator.sh fails"},
        {"f() { f; }; f", "error: the scripts call each other more than"},
        {"X=ab; for i in 1 2 3 4 5 6; do for j in 1 2 3 4 5 6; do X=$X$X; done; "
         "done\n" LABEL_FROM_X,
         "depends on a text that is too long to follow"},
    };
    ARRAY_EACH (row, rows) {
        script((*row)[0]);
        assert_contains(all_findings(findings), (*row)[1]);
    }
}

TEST(an_eksctl_override_gets_the_helpers_variables) {
    const Plan *plan = plan_of(
        "#cloud-config\n"
        "runcmd:\n"
        "- [/bin/bash, -c, 'source /var/lib/cloud/scripts/eksctl/bootstrap.helper.sh; " BOOTSTRAP
        "--kubelet-extra-args \"--node-labels=${NODE_LABELS}\"']\n"
        "write_files:\n"
        "- {path: /etc/eksctl/kubelet.env, encoding: b64, content: Tk9ERV9MQUJFTFM9YT1i}\n"
        "- {path: /etc/eksctl/kubelet-extra.json, content: '{\"maxPods\": 3}'}\n");
    assert_contains(kubelet_arguments(plan), "--node-labels=a=b,node-lifecycle=on-demand,alpha."
                                             "eksctl.io/instance-id=i-0123456789abcdef0 ");
    assert_string_equal(kubelet_field(plan, "maxPods"), "29");
}

TEST(a_runcmd_that_may_replace_another_gets_a_note) {
    plan_of("Content-Type: multipart/mixed; boundary=b\n\n--b\n\n#cloud-config\nruncmd: "
            "[date]\n--b\n\n#cloud-config\nruncmd: [date]\n--b--\n");
    assert_contains(all_findings(findings), "cloud-init only keeps this one");
}

TEST(a_path_that_is_wholly_unknown_is_not_reported_as_an_edit) {
    script("rm -rf \"$(probe)\"");
    assert_null(strstr(all_findings(findings), "warning"));
}

TEST(a_node_config_that_a_script_writes_is_a_layer) {
    const Plan *plan =
        script(arena_printf(arena, "N=7\ncat >/etc/eks/nodeadm.d/a.yaml <<E\n%sE",
                            node_config("kubelet:\n    config:\n      maxPods: $N")));
    assert_string_equal(kubelet_field(plan, "maxPods"), "7");
}

TEST(a_second_call_replaces_the_first) {
    const Plan *plan = script("sed -i s/Webhook/AlwaysAllow/ " CONFIG "\n" BOOTSTRAP
                              "--use-max-pods false --kubelet-extra-args --v=3\n" BOOTSTRAP
                              "--kubelet-extra-args --v=4");
    assert_string_equal(kubelet_field(plan, "maxPods"), "29");
    assert_string_equal(kubelet_field(plan, "authorization.mode"), "'AlwaysAllow'");
    assert_contains(kubelet_arguments(plan), " --v=4");
    assert_null(strstr(kubelet_arguments(plan), "--v=3"));
}

RUN_TESTS(CASE(a_second_call_replaces_the_first),
          CASE(options_and_exported_variables_count_as_in_bootstrap_sh),
          CASE(edits_and_look_ups_reach_kubelets_config),
          CASE(a_line_that_sed_adds_to_bootstrap_sh_runs_in_its_place),
          CASE(nodeadm_init_gets_the_file_as_it_is_at_the_call),
          CASE(a_runcmd_that_may_replace_another_gets_a_note),
          CASE(a_path_that_is_wholly_unknown_is_not_reported_as_an_edit),
          CASE(metadata_look_ups_are_answered_from_the_facts),
          CASE(what_depends_on_running_the_script_is_refused),
          CASE(what_does_not_bear_on_the_call_is_no_obstacle), CASE(mistakes_are_named),
          CASE(eksctls_edit_of_the_option_parser_is_followed),
          CASE(an_eksctl_override_gets_the_helpers_variables),
          CASE(a_node_config_that_a_script_writes_is_a_layer))
