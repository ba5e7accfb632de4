"""User data in Karpenter's, eksctl's and Cluster API's manifests."""

import json
import random

import pytest
import yaml

from tests.support.documents import (FRAGMENTS, NODE_CONFIG, SCRIPT, TOML, as_json, cluster_config,
                                     encoded, indented, kubeadm_config, mime, node_class, place_of)

KUBELET = "kubelet.config."
SPEC_KUBELET = """\
    kubelet:
      maxPods: 40
      clusterDNS: [169.254.20.10]
      evictionHard:
        memory.available: 5%
        nodefs.available: 7%
    instanceStorePolicy: RAID0
    """
GROUP = """\
    labels:
      team: search
      name: workers
    taints:
      - {key: dedicated, value: search, effect: NoSchedule}
    maxPodsPerNode: 40
    """
OVERRIDE = """\
amiFamily: AmazonLinux2
overrideBootstrapCommand: |
  #!/bin/bash
  source /var/lib/cloud/scripts/eksctl/bootstrap.helper.sh
  /etc/eks/bootstrap.sh $CLUSTER_NAME --kubelet-extra-args "$KUBELET_EXTRA_ARGS"
"""
JOIN = """\
    joinConfiguration:
      nodeRegistration:
        name: '{{ ds.meta_data["local_hostname"] }}'
        kubeletExtraArgs:
          cloud-provider: external
          node-labels: team=search
    files:
      - path: /etc/default/kubelet
        content: |
          KUBELET_EXTRA_ARGS=--max-pods=40
    preKubeadmCommands:
      - swapoff -a
    """
SAMPLES = {
    "karpenter": node_class("al2023", NODE_CONFIG, SPEC_KUBELET),
    "karpenter-bottlerocket": node_class("bottlerocket", TOML, SPEC_KUBELET),
    "eksctl": cluster_config(indented(GROUP, 0) + OVERRIDE),
    "cluster-api": kubeadm_config(JOIN),
}


@pytest.mark.parametrize("family", FRAGMENTS)
def test_an_ec2_node_class_has_its_user_data_and_spec_kubelet(read, family):
    text = node_class(family, FRAGMENTS[family], SPEC_KUBELET)
    assert read.codes(text) == []
    settings = read.settings(text)
    assert [settings[key] for key in (
        KUBELET + "registryPullQPS", KUBELET + "maxPods", KUBELET + "evictionHard.nodefs.available",
        "cluster.dns[0]", "host.localDisks.strategy",
        "node.taints.karpenter.sh/unregistered:NoExecute")] == [
            20, 40, "7%", "169.254.20.10", "RAID0", ""]
    # Karpenter's flag and its table replace the whole map, and a NodeConfig merges with it.
    assert (KUBELET + "evictionHard.nodefs.inodesFree" in settings) == (family == "al2023")


@pytest.mark.parametrize("family, fragment", [
    ("al2", SCRIPT.replace("registryPullQPS", "maxPods")),
    ("al2023", NODE_CONFIG.replace("registryPullQPS", "maxPods")),
    ("bottlerocket", TOML.replace("registry-qps", "max-pods"))])
def test_spec_kubelet_wins_over_the_user_data(read, family, fragment):
    text = node_class(family, fragment, SPEC_KUBELET)
    finding = read.only(text, "20\n" if family != "al2" else "=20")
    assert finding["message"].endswith("since <stdin>:%d:%d replaces it" % place_of(text, "40"))
    assert read.settings(text)[KUBELET + "maxPods"] == 40


@pytest.mark.parametrize("text, word, code", [
    (node_class("al2", NODE_CONFIG), "apiVersion: node", "misplaced-settings"),
    (node_class("al2", mime(NODE_CONFIG, "application/node.eks.aws")), "apiVersion: node",
     "wrong-image-family"),
    (node_class("bottlerocket", "#!/bin/sh\necho hello\n"), "echo", "syntax-error"),
    (node_class("al2", more="kubelet: {registryPullQPS: 5}\n"), "registry", "refused-at-launch"),
    (node_class("al2", more="kubelet: {clusterDNS: [10.0.0.1, 10.0.0.2]}\n"), "clusterDNS",
     "refused-at-launch"),
    (node_class("al2023", more="kubelet: {maxPods: many}\n"), "many", "wrong-type"),
    (node_class("al2023", more="userdata: hello\n"), "userdata", "unknown-setting"),
    (node_class("al2023", more=f"userData: {encoded(NODE_CONFIG)}\n"), "userData", "bad-encoding"),
    (node_class("al2024"), "al2024", "refused-at-launch"),
    (node_class("al2").replace("NodeClass", "Nodeclass"), "kind", "wrong-kind"),
    (node_class("al2").replace("kind:", "kind\u00a0:"), "apiVersion", "wrong-kind"),
    (node_class("al2").split("\n", 1)[1], "kind", "wrong-kind"),
    (node_class("al2", more="amiFamily: Custom\n"), "kind", "not-checked"),
    (cluster_config("overrideBootstrapCommand: /etc/eks/bootstrap.sh demo\n"), "override",
     "refused-at-launch"),
    (cluster_config("amiFamily: Bottlerocket\npreBootstrapCommands: [ls]\n"), "preBoot",
     "refused-at-launch"),
    (cluster_config("kubeletExtraConfig: {clusterDomain: a}\n"), "clusterDomain",
     "refused-at-launch"),
    (cluster_config("amiFamily: AmazonLinux2\n", metadata="version: '1.33'\n"), "amiFamily",
     "refused-at-launch"),
    (cluster_config("kubeletExtraConfig: {clusterDNS: [192.0.2.53]}\n"), "clusterDNS",
     "merge-override"),
    (cluster_config(OVERRIDE + "kubeletExtraConfig: {maxPods: 9}\n"), "maxPods", "merge-override"),
    (cluster_config(OVERRIDE.replace("KUBELET_EXTRA_ARGS", "{NONE:-}") + "labels: {a: b}\n"),
     "labels", "merge-override"),
    (cluster_config(OVERRIDE.replace("$KUBELET_EXTRA_ARGS", "") + "taints: {a: 'b:NoSchedule'}\n"),
     "taints", "merge-override"),
    (cluster_config("labels: {kubernetes.io/role: a}\n"), "labels", "invalid-label"),
    (kubeadm_config("preKubeadmCommands: ['echo ${#PATH}']\n"), "PATH", "jinja-template"),
], ids=lambda value: value if len(value) < 30 else "")
def test_a_mistake_is_found_in_its_line(read, text, word, code):
    assert read.only(text, word)["code"] == code


@pytest.mark.parametrize("text, right, wrong", [
    (SAMPLES["karpenter"], "registryPullQPS", "registryPulQPS"),
    (SAMPLES["karpenter"], "maxPods", "maxPod"),
    (SAMPLES["karpenter"], "nodefs.available", "nodfs.available"),
    (node_class("al2", SCRIPT, SPEC_KUBELET), "nodefs.available", "nodfs.available"),
    (node_class("al2", SCRIPT, SPEC_KUBELET), "maxPods", "maxPod"),
    (SAMPLES["karpenter-bottlerocket"], "registry-qps", "registry-qsp"),
    (node_class("bottlerocket", TOML + "[settings.kernel.sysctl]\na = 'b'\n"), "sysctl", "sysclt"),
    (SAMPLES["eksctl"], "--kubelet-extra-args", "--kubelet-extra-arg"),
    (SAMPLES["eksctl"], "maxPodsPerNode", "maxPodPerNode"),
    (cluster_config(OVERRIDE + "kubeletExtraConfig:\n  podPidsLimit: 9\n"), "podPidsLimit",
     "podPidLimit"),
    (cluster_config("kubeletExtraConfig:\n  podPidsLimit: 9\n"), "podPidsLimit", "podPidLimit"),
    (cluster_config("amiFamily: Bottlerocket\nbottlerocket:\n  settings:\n    motd: a\n"), "motd",
     "mtod"),
    (SAMPLES["cluster-api"], "nodeRegistration", "nodeRegistraton"),
    (SAMPLES["cluster-api"], "cloud-provider", "cloud-provder"),
    (SAMPLES["cluster-api"], "--max-pods", "--max-pod"),
    (SAMPLES["cluster-api"], "preKubeadmCommands", "preKubeadmCommand"),
], ids=lambda value: value if len(value) < 30 else "")
@pytest.mark.parametrize("form", [str, as_json])
def test_a_misspelt_setting_is_found_where_it_stands(read, text, right, wrong, form):
    text = form(text.replace(right, wrong))
    line, column = place_of(text, wrong)
    found = [each for each in read.findings(text) if each["line"] == line]
    assert found and all(each["resource"] and each["source"] == "<stdin>" for each in found)
    # A finding about a pair may point at its value.
    assert any(column - 1 <= (each["column"] or column) <= column + len(wrong) + 3
               for each in found)


def test_a_column_counts_in_the_file_however_the_string_is_written(read):
    """PyYAML folds, quotes and escapes the text in each way that it has."""
    chance = random.Random(1)
    for style in (None, "|", ">", "'", '"') * 4:
        comment = "".join(chance.choices(["it's", ' "é" ', "\\", "\t", "😀", " ", "word "], k=30))
        manifest = yaml.safe_load(node_class("bottlerocket"))
        manifest["spec"]["userData"] = f"# {comment}.\n{TOML}mistaken = 1\n"
        for text in (json.dumps(manifest, ensure_ascii=style is None),
                     yaml.dump(manifest, default_style=style, width=chance.randrange(30, 90),
                               allow_unicode=chance.random() < 0.5, indent=chance.randrange(2, 6))):
            finding, = read.findings(text)
            assert (finding["line"], finding["column"]) == place_of(text, "mistaken"), text


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "comments": lambda text: "# Ours.\n\n---\n" + text.replace("\nmetadata:", " # a\nmetadata:"),
    "indented": lambda text: indented(text, 3),
    "wider": lambda text: yaml.dump(yaml.safe_load(text), indent=6),
    "flow": lambda text: yaml.dump(yaml.safe_load(text), default_flow_style=True),
    "json": lambda text: "\ufeff" + as_json(text).replace("\n", "\r\n"),
    "list": lambda text: yaml.dump({"apiVersion": "v1", "kind": "List",
                                    "items": [yaml.safe_load(text)]}),
    "json-list": lambda text: json.dumps({"apiVersion": "v1", "kind": "List",
                                          "items": [yaml.safe_load(text)]}, indent="\t"),
    "among-others": lambda text: ("apiVersion: v1\nkind: ConfigMap\ndata: {{ broken }}: [\n---\n"
                                  f"{text}--- # Next.\napiVersion: karpenter.sh/v1\n"
                                  "kind: NodePool\n...\n"),
}


@pytest.mark.parametrize("kind", SAMPLES)
def test_each_way_of_saving_gives_the_clean_result(read, kind):
    clean = read.settings(SAMPLES[kind])
    assert clean
    for name, save in SAVED.items():
        assert read.settings(save(SAMPLES[kind])) == clean, name


@pytest.mark.parametrize("key", ["nodeGroups", "managedNodeGroups"])
@pytest.mark.parametrize("family, dialect", [
    ("AmazonLinux2023", "nodeadm"), ("AmazonLinux2", "al2"), ("Ubuntu2404", "al2"),
    ("Bottlerocket", "bottlerocket"), ("WindowsServer2022CoreContainer", "windows")])
def test_a_node_group_has_its_labels_taints_and_max_pods(read, key, family, dialect):
    text = cluster_config(indented(GROUP, 0) + f"amiFamily: {family}\n", key)
    report, = read.report(text, "--strict")["files"]
    assert (report["ok"], report["dialect"]) == (True, dialect)
    settings = read.settings(text)
    assert [settings[key] for key in (
        "node.labels.team", "node.labels.alpha.eksctl.io/cluster-name",
        "node.taints.dedicated:NoSchedule", KUBELET + "maxPods")] == [
            "search", "demo", "search", 40]


def test_on_al2023_the_override_comes_last(read):
    text = cluster_config(
        "kubeletExtraConfig: {registryPullQPS: 20, registryBurst: 30}\nmaxPodsPerNode: 40\n"
        f"overrideBootstrapCommand: |\n{indented(NODE_CONFIG, 2)}        maxPods: 50\n")
    settings = read.settings(text)
    assert (settings[KUBELET + "registryBurst"], settings[KUBELET + "maxPods"]) == (30, 50)


def test_a_node_group_names_its_machines(read):
    report = read.report(cluster_config("instanceTypes: [c7g.large, m6i.32xlarge]\n",
                                        "managedNodeGroups", "version: '1.31'\n"))
    assert [(each["cpus"], each["kubeletVersion"]) for each in report["machines"]] == [
        (2, "1.31"), (128, "1.31")]


@pytest.mark.parametrize("version", ["1.30", "1.34"])
@pytest.mark.parametrize("arguments", ["{max-pods: '40'}", "[{name: max-pods, value: '40'}]"])
def test_cluster_api_writes_the_arguments_for_the_version(read, version, arguments):
    text = kubeadm_config("joinConfiguration:\n"
                          f"  nodeRegistration: {{kubeletExtraArgs: {arguments}}}\n"
                          "  timeouts: {discoverySeconds: 30}\n")
    assert read.codes(text, "--kubelet-version", version) == []
    assert "--max-pods=40" in read.settings(text, "--kubelet-version", version).values()


def test_a_template_for_clusterctl_is_checked_but_for_its_placeholders(read):
    text = kubeadm_config("""\
        joinConfiguration:
          nodeRegistration:
            name: '@@name@@'
            kubeletExtraArgs:
              cloud-provider: ${PROVIDER:=external}
              node-ip: '{{ ds.meta_data.unheard_of }}'
              node-labels: zone=${ZONE}
        preKubeadmCommands:
          - sed -i "s/@@name@@/$$(hostname)/" /run/kubeadm/kubeadm-join-config.yaml
          - echo ${GREETING} {{ v1.unheard_of }}
        """, name="${CLUSTER_NAME}-md-0")
    assert read.codes(text) == []
    assert "--cloud-provider=external" in read.settings(text).values()
    assert "not-checked" in [each["code"] for each in read.findings(text, severities=["note"])]


def test_each_resource_has_a_verdict_and_can_be_chosen(nodeboot, read):
    text = "---\n".join([node_class("al2", SCRIPT, name="old"),
                         node_class("al2023", more="kubelet: {maxPods: many}\n", name="new"),
                         cluster_config("launchTemplate: {id: lt-1}\n", "managedNodeGroups")])
    result = nodeboot("check", "-", stdin=text.encode())
    assert result.out.splitlines()[:3] == [
        "<stdin>: EC2NodeClass/old: ok: no warnings (al2)",
        "<stdin>: EC2NodeClass/new: refused: 1 error",
        "<stdin>: managedNodeGroup/workers: not checked: no warnings"]
    assert "error: EC2NodeClass/new: maxPods must be" in result.err and result.returncode == 1
    assert read.report(text, "--resource=old")["ok"]
    assert read.codes(text, "--resource=older") == ["no-user-data"]
    result = nodeboot("convert", "-", "--to=nodeadm", stdin=text.encode())
    assert result.returncode == 2 and "EC2NodeClass/old, EC2NodeClass/new" in result.err


@pytest.mark.parametrize("target", ["nodeadm", "bottlerocket", "al2"])
@pytest.mark.parametrize("family", ["AmazonLinux2023", "AmazonLinux2", "Bottlerocket"])
def test_a_node_group_converts_to_a_fragment_with_all_that_it_sets(nodeboot, read, family, target):
    text = cluster_config(indented(GROUP, 0) + f"amiFamily: {family}\n")
    fragment = nodeboot("convert", "-", "--to", target, stdin=text.encode()).out
    settings = read.settings(fragment, "--partial")
    assert "demo" not in fragment
    assert [settings[key] for key in ("node.labels.team", "node.labels.name", KUBELET + "maxPods",
                                      "node.taints.dedicated:NoSchedule")] == [
        "search", "workers", 40, "search"]


def test_no_secret_shows_in_an_excerpt_of_the_manifest(nodeboot):
    secrets = "  instance:\n    environment:\n      default: {A: [S3CR3T]}\n"
    credentials = "[[settings.container-registry.credentials]]\npassword = ['S3CR3T']\n"
    for text in (node_class("al2023", NODE_CONFIG + secrets),
                 node_class("bottlerocket", TOML + credentials),
                 cluster_config("amiFamily: Bottlerocket\nbottlerocket:\n  settings:\n"
                                "    container-registry:\n      credentials:\n"
                                "        - password: [S3CR3T]\n")):
        for form in (text, as_json(text)):
            result = nodeboot("check", "-", stdin=form.encode())
            assert result.returncode == 1 and "S3CR3T" not in result.err + result.out
