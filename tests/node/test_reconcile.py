"""Our files on a running node: which changes stay, and which units start again."""


import pytest

from tests.support import examples
from tests.support.waiting import until

USER_DATA = examples.template("nodeadm")
KUBECONFIG = "/var/lib/kubelet/kubeconfig"
CONTAINERD = "/etc/containerd/config.toml"


@pytest.fixture(scope="module")
def node(boot):
    with boot(USER_DATA) as node:
        node.wait_ready()
        yield node


def runs(node):
    return [node.show(unit, "InvocationID") for unit in ("containerd", "kubelet")]


def test_a_broken_kubeconfig_is_restored_and_nothing_restarts(node, record_property):
    ours, before = node.out("cat", KUBECONFIG), runs(node)
    broken = float(node.out("sh", "-c", f"date +%s.%N; echo broken >{KUBECONFIG}"))
    until("it is restored", lambda: node.out("cat", KUBECONFIG) == ours)
    seconds = float(node.out("stat", "--format=%.9Z", KUBECONFIG)) - broken
    record_property("seconds", seconds)
    assert seconds < 2
    assert node.out("cat", node.ask("/v1/status")["drift"][KUBECONFIG]["keptAs"]) == "broken"
    assert runs(node) == before


def test_a_deleted_file_returns_in_both_modes(node):
    ours = node.out("cat", KUBECONFIG, CONTAINERD)
    node.run("rm", KUBECONFIG, CONTAINERD)
    until("both are back", lambda: node.out("cat", KUBECONFIG, CONTAINERD, check=False) == ours)


def test_a_kubelet_that_has_read_an_edit_starts_again_and_containerd_does_not(node):
    node.run("nodeboot", "reload")
    containerd, _ = runs(node)
    node.run("sh", "-ec", "systemctl kill --signal=STOP nodeboot;"
             "sed -i 's/team=search/team=other/' /etc/eks/kubelet/environment;"
             "systemctl restart kubelet; systemctl kill --signal=CONT nodeboot")

    def command_line():
        return node.out("cat", f"/proc/{node.show('kubelet', 'MainPID')}/cmdline", check=False)
    until("kubelet has our arguments", lambda: "team=search" in command_line())
    node.wait_ready()
    assert runs(node)[0] == containerd


def test_a_loop_ends_in_a_problem_and_at_most_three_restarts(node):
    node.run("nodeboot", "reload")
    before = node.ask("/v1/status")["units"]["kubelet"]["restarts"]["nodeboot"]
    node.run("systemd-run", "--unit=fighter", "sh", "-c",
             "while :; do f=/etc/eks/kubelet/environment; grep -q other $f || { "
             "sed -i s/team=search/team=other/ $f; systemctl restart kubelet; }; sleep 0.1; done")
    assert "/etc/eks/kubelet/environment" in node.wait_for_problem("file-contested")["evidence"]
    node.wait_ready()
    status = node.ask("/v1/status")
    assert status["units"]["kubelet"]["restarts"]["nodeboot"] - before <= 3
    assert status["drift"]["/etc/eks/kubelet/environment"]["state"] == "contested"
    node.run("systemctl", "stop", "fighter")
    node.run("nodeboot", "reload")
    node.wait_well()


def test_an_edit_of_containerds_config_outlasts_a_reload_a_reboot_and_our_change(node):
    node.run("sed", "-i", "1i oom_score = 7", CONTAINERD)
    before = runs(node)
    node.run("nodeboot", "reload")
    assert node.out("head", "-1", CONTAINERD) == "oom_score = 7" and runs(node) == before

    node.reboot()
    node.wait_ready()
    assert node.out("head", "-1", CONTAINERD) == "oom_score = 7"
    until("it shows as drift", lambda: CONTAINERD in node.ask("/v1/status")["drift"])

    containerd, kubelet = runs(node)
    node.set_user_data(USER_DATA + b"  containerd: {config: 'debug.level = \"warn\"'}\n")
    node.run("nodeboot", "reload")
    node.wait_ready()
    dump = node.out("containerd", "config", "dump")
    assert "oom_score = 7" in dump and 'level = "warn"' in dump
    assert runs(node)[0] != containerd and runs(node)[1] == kubelet
