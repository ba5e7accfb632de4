"""diff below a root, where `render` stands in for the tool that has booted the node."""

import json

import pytest

CONFIG, ENVIRONMENT = "etc/kubernetes/kubelet/config.json", "etc/eks/kubelet/environment"


@pytest.fixture
def diff(nodeboot, example, tmp_path):
    """diff(edits) makes each edit, a path with an old and a new text, in the node's files."""
    def run(*edits, change=lambda user_data: user_data):
        (tmp_path / "user-data").write_bytes(change(example("nodeadm")))
        (tmp_path / "facts.json").write_text(json.dumps({
            "cloud": "aws", "instanceId": "i-1", "instanceType": "m5.large", "region": "us-west-2",
            "zone": "us-west-2a", "hostname": "pear", "ipv4": "10.0.0.7", "cpus": 2,
            "kubeletVersion": "1.34.1", "containerdVersion": "2.1.4",
            "image": {"nodeboot": "/usr/bin/nodeboot",
                      "credentialProviders": ["ecr-credential-provider"]}}))
        options = ("--root=root", "--facts=facts.json")
        assert nodeboot("render", "user-data", *options).returncode == 0
        for path, old, new in edits:
            text = (tmp_path / "root" / path).read_text()
            assert old in text
            (tmp_path / "root" / path).write_text(text.replace(old, new))
        result = nodeboot("diff", "--user-data=user-data", "--json", *options)
        report = json.loads(result.out)
        assert result.returncode == (0 if report["ok"] else 1)
        assert "unexplained" in nodeboot("diff", "--user-data=user-data", *options).out
        return {each["key"]: "on purpose" if each["onPurpose"] else (each["node"], each["nodeboot"])
                for each in report["differences"]}
    return run


def flag(text):
    return ENVIRONMENT, "--config=", f"{text} --config="


def test_another_spelling_is_no_difference(diff):
    assert diff((CONFIG, '"maxPods": 58', '"maxPods": 1'), flag("--max-pods 58"),
                ("etc/containerd/config.toml", " = ", "="), (CONFIG, "\n", "")) == {}


@pytest.mark.parametrize("edit, expected", [
    (flag("--max-pods=7"), {"kubelet.config.maxPods": ("7", "58")}),
    (flag("--cluster-dns=10.0.0.1"),
     {"kubelet.config.clusterDNS": ('["10.0.0.1"]', '["169.254.20.10","10.96.0.10"]')}),
    (flag("--node-labels=a=b"), {"node.labels.a": ("b", None)}),
    (("var/lib/kubelet/kubeconfig", "api.example", "other.example"),
     {"kubeconfig.server": ("https://other.example", "https://api.example")}),
    (("etc/containerd/config.toml", "SystemdCgroup = true", "SystemdCgroup = false"),
     {"containerd.config.plugins.io.containerd.cri.v1.runtime.containerd.runtimes.runc.options."
      "SystemdCgroup": ("false", "true")}),
])
def test_a_planted_difference_is_shown(diff, edit, expected):
    assert diff(edit) == expected


def test_a_dns_address_from_the_cidrs_text_is_on_purpose_and_no_other_is(diff):
    def odd_cidr(user_data):
        return user_data.replace(b"0.0/16", b"0.64/26").replace(b"clusterDNS", b"#")
    key = "kubelet.config.clusterDNS"
    assert diff((CONFIG, "10.96.0.74", "10.96.0.10"), change=odd_cidr) == {key: "on purpose"}
    assert diff((CONFIG, "10.96.0.74", "10.96.0.11"), change=odd_cidr)[key] != "on purpose"


def test_a_taint_is_only_missing_on_purpose_where_a_flag_has_wiped_it_out(diff):
    key = "node.taints.dedicated:NoSchedule"
    assert diff(flag("--register-with-taints=a:NoExecute"))[key] == "on purpose"
    assert diff((CONFIG, '"dedicated"', '"other"'))[key] == (None, "search")
