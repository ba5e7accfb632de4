"""Settings in another dialect. test_convert_scripts.py has what becomes of commands."""

import json
import random
import tomllib

import pytest

from tests.support import examples, target_rules
from tests.support.conversions import CALL, TARGETS, converter, parts_of, unnamed_differences


@pytest.fixture
def convert(nodeboot, authority):
    return converter(nodeboot, authority)


def call_with(arguments):
    return f"#!/bin/bash\n{CALL} --kubelet-extra-args '{arguments}'\n"


def node_config(**spec):
    cluster = {"name": "demo", "apiServerEndpoint": "https://api.example",
               "certificateAuthority": "$CA", "cidr": "10.96.0.0/16"} | spec.pop("cluster", {})
    return json.dumps({"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig",
                       "spec": {"cluster": cluster, **spec}})


def bottlerocket(more):
    return ("[settings.kubernetes]\ncluster-name = 'demo'\napi-server = 'https://api.example'\n"
            f"cluster-certificate = '$CA'\ncluster-dns-ip = '10.96.0.10'\n{more}\n")


def kubelet_config_of(result):
    assert result.losses == []
    return target_rules.node_config_of(result.out)["spec"]["kubelet"]["config"]


def test_only_what_the_user_set_is_written_in_the_targets_idiom(convert):
    script = ("#!/bin/bash\nset -e\nL=a=1\n"
              f'{CALL} --kubelet-extra-args "--registry-qps=9 --node-labels=$L"')
    result = convert(script, "--strict")
    assert (result.returncode, result.out) == (0, """\
apiVersion: node.eks.aws/v1alpha1
kind: NodeConfig
spec:
  cluster:
    name: demo
    apiServerEndpoint: https://api.example
    certificateAuthority: $CA
    cidr: 10.96.0.0/16
  kubelet:
    config:
      registryPullQPS: 9
    flags:
    - --node-labels=a=1
""")
    assert convert(script, "--strict", to="bottlerocket").out == """\
[settings.kubernetes]
api-server = "https://api.example"
cluster-certificate = "$CA"
cluster-name = "demo"
registry-qps = 9
cluster-dns-ip = "10.96.0.10"

[settings.kubernetes.node-labels]
a = "1"

[settings.kubernetes.eviction-hard]
"memory.available" = "100Mi"
"nodefs.available" = "10%"
"nodefs.inodesFree" = "5%"
"""
    assert "other defaults" in result.err and "shutdownGracePeriod" in result.err


@pytest.mark.parametrize("more, loss", [
    (" --kubelet-extra-args --node-labels=zone="
     "$(imds /latest/meta-data/placement/availability-zone)",
     "node.labels.zone is carried over as labels.fromMetadata, which only nodeboot reads"),
    ("\ncfn-signal --exit-code $?", "$? is no longer the status of bootstrap.sh"),
    (" --pause-container-version 3.9", "containerd.pauseImageParts.version is not carried over"),
])
def test_a_loss_is_named_and_fails_strict(convert, more, loss):
    result = convert(f"#!/bin/bash\n{CALL}{more}\n")
    assert result.returncode == 0 and loss in result.err and "us-west" not in result.out
    report = json.loads(convert(f"#!/bin/bash\n{CALL}{more}\n", "--strict", "--json").out)
    assert (report["ok"], report["userData"]) == (False, None) and loss in str(report["losses"])


@pytest.mark.parametrize("target, lacking", [
    ("nodeadm", ["API server endpoint", "certificate authority", "service CIDR"]),
    ("bottlerocket", ["API server endpoint", "certificate authority"]), ("al2", [])])
def test_only_bootstrap_sh_asks_eks_for_the_cluster(convert, authority, tmp_path, target, lacking):
    script = "#!/bin/bash\n/etc/eks/bootstrap.sh demo\n"
    result = convert(script, to=target)
    assert len(result.losses) == len(lacking)
    assert all(f"has no {name}" in loss for name, loss in zip(lacking, result.losses))
    assert bool(target_rules.faults(result.out, target)) == bool(lacking)

    (tmp_path / "facts").write_text(json.dumps({"cluster": {
        "endpoint": "https://api.example", "certificateAuthority": authority.base64,
        "serviceCidr": "10.96.0.0/16"}}))
    assert convert(script, "--strict", "--facts", "facts", to=target).returncode == 0


def test_a_node_local_dns_address_gives_no_service_cidr(convert):
    script = "#!/bin/bash\n" + CALL.replace("service-ipv4-cidr 10.96.0.0/16",
                                            "dns-cluster-ip 169.254.20.10")
    assert "no service CIDR" in convert(script).losses[0]
    assert convert(script, to="bottlerocket").losses == []


def test_reserved_memory_does_not_follow_the_targets_formula_unsaid(convert):
    loss, = convert(call_with("--max-pods=110"), to="bottlerocket").losses
    assert "kubeReserved.memory" in loss and "574Mi" in loss and "1465Mi" in loss
    # 29 is the formula's own figure for the example instance, but not for others.
    result = convert(call_with("--max-pods=29"), to="bottlerocket")
    loss, = result.losses
    assert "kubeReserved.memory changes on other instance types" in loss
    assert "another formula" in loss and result.err.startswith("<stdin>:2:")
    assert convert(call_with("--max-pods=110")).losses == []
    reserved = "--kube-reserved=cpu=1,memory=1Gi,ephemeral-storage=2Gi"
    assert convert(call_with(f"--max-pods=110 {reserved}"), to="bottlerocket").losses == []

    # The other way round it is one figure, which can be written out.
    config = kubelet_config_of(convert(bottlerocket("max-pods = 110")))
    assert (config["maxPods"], config["kubeReserved"]) == (110, {"memory": "1465Mi"})


def test_a_map_that_replaces_the_defaults_is_not_one_that_adds_to_them(convert):
    losses = convert(call_with("--kube-reserved=memory=1Gi"), to="bottlerocket").losses
    assert [loss.split()[0] for loss in losses] == [
        "kubelet.config.kubeReserved.cpu", "kubelet.config.kubeReserved.ephemeral-storage"]

    data = node_config(kubelet={"config": {"evictionHard": {"memory.available": "1Gi"}}})
    result = convert(data, to="bottlerocket")
    assert result.losses == []
    assert tomllib.loads(result.out)["settings"]["kubernetes"]["eviction-hard"] == {
        "memory.available": "1Gi", "nodefs.available": "10%", "nodefs.inodesFree": "5%"}
    assert "nodefs.available<10%" in convert(data, to="al2").out

    data = bottlerocket("eviction-hard.'memory.available' = '1Gi'")
    assert "evictionHard.nodefs.available changes" in convert(data).losses[0]


def test_a_default_of_nodeadms_that_kubelet_would_refuse_is_cleared(convert):
    config = kubelet_config_of(convert(call_with("--reserved-cpus=0")))
    assert (config["kubeReservedCgroup"], config["systemReservedCgroup"]) == ("", "")
    config = kubelet_config_of(convert(bottlerocket("shutdown-grace-period = '20s'")))
    assert config["shutdownGracePeriodCriticalPods"] == "0s"


def test_a_deleted_default_stays_deleted_or_is_named(convert):
    data = node_config(kubelet={"config": {"tlsCipherSuites": None}})
    assert kubelet_config_of(convert(data)) == {"tlsCipherSuites": None}
    assert "tlsCipherSuites changes" in convert(data, to="bottlerocket").losses[0]


def test_the_hosts_that_bypass_a_proxy_stay(convert):
    result = convert(bottlerocket("[settings.network]\nhttps-proxy = 'http://proxy.example'"))
    variables = target_rules.node_config_of(result.out)["spec"]["instance"]["environment"]
    assert {"169.254.169.254", "api.example"} < set(variables["default"]["NO_PROXY"].split(","))
    data = node_config(instance={"environment": {"default": {"HTTPS_PROXY": "http://p.example"}}})
    assert "API server through the proxy" in convert(data, to="bottlerocket").losses[0]
    assert "does not pass it on" in convert(data, to="al2").losses[0]


@pytest.mark.parametrize("spec, key", [
    ({"cluster": {"name": "n" * 64}}, "cluster-name"),
    ({"kubelet": {"config": {"evictionHard": {"nodefs.available": "100%"}}}}, "eviction-hard"),
    ({"kubelet": {"config": {"evictionHard": {"containerfs.available": "9%"}}}}, "eviction-hard"),
    ({"kubelet": {"config": {"imageMinimumGCAge": "30s2m"}}}, "image-minimum-gc-age"),
    ({"kubelet": {"config": {"systemReserved": {"cpu": "1E0"}}}}, "system-reserved"),
    ({"kubelet": {"flags": ["--node-ip=10.0.0.1,2001:db8::1"]}}, "node-ip"),
    ({"kubelet": {"flags": ["--v=300"]}}, "log-level"),
    ({"instance": {"network": {"domains": ["~corp.example"]}}}, "search-list"),
    ({"instance": {"network": {"nameservers": ["10.0.0.2#dns.example"]}}}, "name-servers"),
])
def test_what_bottlerockets_model_refuses_is_a_loss(convert, authority, spec, key):
    result = convert(node_config(**spec), to="bottlerocket")
    loss, = result.losses
    fault, = target_rules.faults(result.out.replace("$CA", authority.base64), "bottlerocket")
    assert "Bottlerocket refuses" in loss and key in loss and key in fault


def test_a_bootstrap_token_cannot_become_a_node_config(nodeboot, example):
    result = nodeboot("convert", "-", "--to=nodeadm", stdin=example("bottlerocket-token"))
    assert "authentication.bootstrapToken is not carried over" in result.err
    assert "does not boot as it stands" in result.err and "0123456789abcdef" not in result.err


def test_volumes_are_carried_over_to_nodeadm_alone(convert):
    data = ("apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n"
            "  cluster: {name: demo, apiServerEndpoint: 'https://a', certificateAuthority: $CA}\n"
            "  instance: {storage: {volumes: [{device: /dev/b, mountTargets: [/a], fsType: ext4},\n"
            "                                 {device: /dev/c, mountTargets: [/b, /c]}]}}\n")
    assert " ".join(convert(data).out.split()).endswith(
        "volumes: - device: /dev/b fsType: ext4 mountTarget: /a "
        "- device: /dev/c mountTargets: - /b - /c")
    assert "nodeadm itself ignores it" in convert(data).err
    for target in ("al2", "bottlerocket"):
        assert "host.volumes is not carried over" in convert(data, to=target).err


NEWER_BOTTLEROCKET = {
    "kernel.hugepages.static.2Mi.count = '0:8,1:8'": "host.hugePages.2Mi",
    "kernel.hugepages.static.essential = true": "host.hugePagePolicy.essential",
    "kernel.hugepages.transparent.enabled = 'never'": "host.hugePagePolicy.transparent",
    "container-runtime.max-concurrent-unpacks = 4": "containerd.concurrentUnpacks",
    "container-runtime.concurrent-download-chunk-size = 4096": "concurrent_layer_fetch_buffer",
    "container-runtime-plugins.soci-snapshotter.parallel-pull-unpack."
    "concurrent-download-chunk-size = '8mib'": "containerd.sociTuning.concurrent_download",
    "ntp.time-servers.a = {address = 'a.example', directive = 'pool'}": "host.ntp.servers",
}


def test_bottlerockets_newer_settings_are_carried_over_or_named(convert):
    data = "\n".join(["[settings]", "kubernetes.cluster-name = 'demo'",
                      "container-runtime.snapshotter = 'soci'", *NEWER_BOTTLEROCKET])
    assert tomllib.loads(convert(data, to="bottlerocket").out) == tomllib.loads(data)
    for target in ("nodeadm", "al2"):
        said = convert(data, to=target).err
        assert [name for name in NEWER_BOTTLEROCKET.values() if name not in said] == []


def test_our_own_settings_keep_their_part(nodeboot, example):
    data = examples.with_own_settings(example("al2"), "clusterDNS: {append: 10.0.0.2}")
    result = nodeboot("convert", "-", "--to=nodeadm", stdin=data)
    parts = parts_of(result.out)
    assert "nodeadm itself does not read them" in result.err
    assert parts[1] == "clusterDNS: {append: 10.0.0.2}" and "10.0.0.2" not in parts[0]


# The first set has a place in every dialect.
EVERYWHERE = {
    "maxPods": lambda r: r.randint(1, 250), "cpuCFSQuota": lambda r: r.random() < 0.5,
    "registryPullQPS": lambda r: r.randint(0, 50), "containerLogMaxSize": lambda r: "20Mi",
    "kubeReserved": lambda r: {"cpu": f"{r.randint(1, 900)}m", "memory": "1Gi"},
    "evictionHard": lambda r: {"memory.available": f"{r.randint(1, 20)}%",
                               "nodefs.available": "9%"},
    "allowedUnsafeSysctls": lambda r: r.sample(["net.*", "kernel.msg*"], r.randint(1, 2)),
    "clusterDomain": lambda r: r.choice(["on", "a.example"]), "podPidsLimit": lambda r: 4096,
}
SOMEWHERE = {"imageMaximumGCAge": lambda r: "9h", "featureGates": lambda r: {"MemoryQoS": True},
             "nodeLeaseDurationSeconds": lambda r: r.randint(20, 60)}
VALUES = ("", "true", "010", "1.10", "null", "a-b_c.d")


def generate(r, fields, ca):
    config = {name: make(r) for name, make in fields.items() if r.random() < 0.5}
    if r.random() < 0.5:
        config["clusterDNS"] = r.sample(["169.254.20.10", "10.96.0.10", "10.96.0.11"], 2)
    flags = [f"--node-labels={r.choice(['', 'a.example/'])}k{n}={r.choice(VALUES)}"
             for n in range(r.randint(0, 3))]
    flags += [f"--register-with-taints={r.choice(['t', 'a.example/t'])}={r.choice(VALUES)}:"
              + r.choice(["NoSchedule", "NoExecute"]) for _ in range(r.randint(0, 3))]
    flags += r.sample(["--max-pods=77", "--v=3", "--kube-reserved=cpu=1"], r.randint(0, 2))
    if "featureGates" in fields:
        flags.append("--container-hints=" + "".join(
            "\\\\\\" + c if c in " \"'\\" else c for c in r.choices("a \"'\\%$`h", k=6)))
    return json.dumps({
        "apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig",
        "spec": {"cluster": {"name": "demo", "apiServerEndpoint": "https://api.example",
                             "certificateAuthority": ca,
                             "cidr": r.choice(["10.96.0.0/16", "fd00:1::/108"])},
                 "kubelet": {"config": config, "flags": flags}}}).encode()


@pytest.mark.parametrize("target", TARGETS)
def test_generated_specs_come_out_the_same_or_with_each_loss_named(nodeboot, authority, target):
    r = random.Random(6)
    passed = 0
    for _ in range(12):
        data = generate(r, EVERYWHERE, authority.base64)
        # By way of another dialect too, so that each is also a source.
        other = nodeboot("convert", "-", "--to", r.choice(TARGETS), stdin=data).stdout
        for each in (data, other, generate(r, EVERYWHERE | SOMEWHERE, authority.base64)):
            faults, passes = unnamed_differences(each, target)
            assert faults == [], each
            passed += passes
    assert passed >= 8
