"""Each dialect, from power-on to a pod."""

import json

import pytest

from tests.support import examples, packages
from tests.support.fake_ec2 import NODE_NAME
from tests.support.waiting import until

EKS_UNIT = """[Service]
EnvironmentFile=/etc/eks/kubelet/environment
ExecStart=/usr/bin/kubelet $NODEADM_KUBELET_ARGS
Restart=on-failure
"""
KUBEADM_DROP_IN = """[Service]
Environment="KUBELET_CONFIG_ARGS=--config=/var/lib/kubelet/config.yaml"
ExecStart=
ExecStart=/usr/bin/kubelet $KUBELET_CONFIG_ARGS
"""


def only_the_binary(node):
    for program in ("kubelet", "containerd"):
        node.disk.path(f"/etc/eks/{program}-version.txt").unlink()


def with_eks_unit(node):
    node.disk.put("/etc/systemd/system/kubelet.service", EKS_UNIT)


def with_kubeadm_unit_enabled(node):
    node.disk.add_service("kubelet", "simple", ["/usr/bin/kubelet"])
    node.disk.put("/etc/systemd/system/kubelet.service.d/10-kubeadm.conf", KUBEADM_DROP_IN)


# Each boot also tries another kind of image, or the other metadata address.
BOOTS = {
    "nodeadm": (with_eks_unit, "169.254.169.254"),
    "bottlerocket": (only_the_binary, "fd00:ec2::254"),
    "al2": (with_kubeadm_unit_enabled, "169.254.169.254"),
    "bottlerocket-token": (only_the_binary, "169.254.169.254"),
}


@pytest.fixture(scope="module", params=BOOTS)
def node(request, boot):
    image, address = BOOTS[request.param]
    with boot(examples.template(request.param), image, metadata_address=address) as node:
        node.example = request.param
        node.wait_ready()
        yield node


def test_the_node_is_ready_with_its_labels_and_taints(node):
    found = node.get("node", NODE_NAME)
    conditions = {c["type"]: c["status"] for c in found["status"]["conditions"]}
    assert conditions["Ready"] == "True"
    assert found["metadata"]["labels"]["team"] == "search"
    assert found["metadata"]["labels"]["example.com/dialect"] == node.example
    taint = {"key": "dedicated", "value": "search", "effect": "NoSchedule"}
    assert taint in found["spec"]["taints"]
    assert found["status"]["capacity"]["pods"] == "58"


def test_kubelet_authenticates_as_the_user_data_says(node):
    as_node = ("kubectl", "--kubeconfig=/var/lib/kubelet/kubeconfig")
    user = json.loads(node.out(*as_node, "config", "view", "--output=json"))["users"][0]["user"]
    if node.example == "bottlerocket-token":
        assert user["client-certificate"].endswith("kubelet-client-current.pem")
        requesters = [request["spec"]["username"] for request in node.get("csr")["items"]]
        assert "system:bootstrap:demo00" in requesters
    else:
        assert [user["exec"]["command"], user["exec"]["args"][0]] == ["/usr/bin/nodeboot", "token"]
    whoami = json.loads(node.out(*as_node, "auth", "whoami", "--output=json"))
    assert whoami["status"]["userInfo"]["username"] == f"system:node:{NODE_NAME}"


def test_a_pod_has_both_dns_addresses_in_order(node):
    lines = node.read_in_pod(NODE_NAME, "/etc/resolv.conf").splitlines()
    servers = [line.split()[1] for line in lines if line.startswith("nameserver")]
    assert servers == ["169.254.20.10", "10.96.0.10"]


def test_systemctl_the_command_and_the_socket_agree(node):
    status = node.ask("/v1/status")
    assert (status["phase"], status["problems"]) == ("ready", [])
    assert json.loads(node.out("nodeboot", "status", "--json")) == status
    assert status["summary"] in node.out("nodeboot", "status")
    assert f'Status: "{status["summary"]}"' in node.out("systemctl", "status", "nodeboot")
    assert str(status["units"]["kubelet"]["pid"]) == node.show("kubelet", "MainPID")


def test_the_metrics_count_restarts_and_pass_promtool(node):
    metrics = node.out("curl", "-s", "--unix-socket", node.SOCKET, "http://node/metrics") + "\n"
    assert 'nodeboot_unit_restarts_total{unit="kubelet",by="systemd"} 0' in metrics
    assert 'nodeboot_timeline_seconds{step="ready"} ' in metrics
    packages.assert_promtool_accepts(metrics)


def test_the_boot_is_clean_and_calls_no_aws_api(node):
    until("the wait unit has succeeded",
          lambda: node.show("nodeboot-wait-ready", "ActiveState") == "active")
    assert node.out("systemctl", "--failed", "--no-legend") == ""
    assert "ordering cycle" not in node.journal()
    assert node.show("kubelet", "NRestarts") == "0", node.out(
        "sh", "-c", "journalctl -u kubelet | grep -B3 exited")
    assert node.show("kubelet", "Slice") == node.show("containerd", "Slice") == "runtime.slice"
    assert node.api_calls() == []


def test_no_secret_is_in_the_journal_or_on_the_socket(node):
    shown = node.journal() + json.dumps([node.ask("/v1/status"), node.ask("/v1/config")])
    assert examples.BOOTSTRAP_TOKEN.split(".")[1] not in shown
    assert "k8s-aws-v1." not in shown
