"""A Ready node, and what happens to it afterwards. Each test leaves it Ready."""

import json
import os
import signal
import time

import pytest

from tests.support import examples, interface
from tests.support.fake_ec2 import NODE_NAME
from tests.support.waiting import until

USER_DATA = examples.template("nodeadm")


@pytest.fixture(scope="module")
def booted(boot):
    with boot(USER_DATA) as node:
        node.wait_ready()
        yield node


@pytest.fixture
def node(booted):
    booted.set_user_data(USER_DATA)
    booted.run("nodeboot", "reload")
    booted.wait_ready()
    return booted


def process(node, unit):
    return node.show(unit, "MainPID"), node.show(unit, "InvocationID")


def starts(node, unit):
    return node.journal(unit).count(f"Started {unit}.service")


def files(node):
    paths = [*node.ask("/v1/config")["files"], "/var/lib/nodeboot/state.json"]
    return node.out("stat", "--format=%n %i %y %z", *paths)


def test_a_reload_with_unchanged_input_writes_and_restarts_nothing(node):
    def snapshot():
        return files(node), process(node, "kubelet"), process(node, "containerd")
    before = snapshot()
    phases = node.journal("nodeboot").count("ready: ")

    node.run("systemctl", "reload", "nodeboot")
    revision = node.ask("/v1/status")["revision"]
    node.run("systemctl", "kill", "--signal=HUP", "nodeboot")
    until("SIGHUP has been dealt with",
          lambda: (s := node.ask("/v1/status"))["revision"] > revision and not s["reloading"])

    assert snapshot() == before
    assert node.ask("/v1/status")["phase"] == "ready"
    assert node.journal("nodeboot").count("ready: ") == phases


def test_a_changed_max_pods_restarts_kubelet_once_and_containerd_never(node):
    kubelet_starts, containerd = starts(node, "kubelet"), process(node, "containerd")
    node.set_user_data(USER_DATA.replace(b"maxPods: 58", b"maxPods: 41"))
    node.run("nodeboot", "reload")
    node.wait_ready()

    until("the Node shows it",
          lambda: node.get("node", NODE_NAME)["status"]["capacity"]["pods"] == "41")
    assert starts(node, "kubelet") == kubelet_starts + 1
    assert process(node, "containerd") == containerd


def test_killing_nodeboot_leaves_kubelet_untouched(node):
    kubelet, daemon = process(node, "kubelet"), process(node, "nodeboot")
    node.run("kill", "-9", daemon[0])
    until("systemd has restarted nodeboot",
          lambda: process(node, "nodeboot")[0] not in (daemon[0], "0"))
    node.wait_ready()
    assert process(node, "kubelet") == kubelet


def test_stopping_nodeboot_leaves_kubelet_untouched_and_the_socket_starts_it(node):
    kubelet = process(node, "kubelet")
    node.run("systemctl", "stop", "nodeboot.service")
    assert node.show("nodeboot", "Result") == "success"
    node.wait_ready()
    assert process(node, "kubelet") == kubelet


def test_the_watchdog_restarts_a_frozen_daemon(node):
    kubelet, daemon = process(node, "kubelet"), process(node, "nodeboot")
    assert "Watchdog timeout" not in node.journal("nodeboot")
    node.run("kill", "-STOP", daemon[0])
    until("systemd has restarted nodeboot",
          lambda: process(node, "nodeboot")[0] not in (daemon[0], "0"))
    node.wait_ready()
    assert "Watchdog timeout" in node.journal("nodeboot")
    assert process(node, "kubelet") == kubelet


def test_bad_input_is_refused_and_the_node_left_alone(node):
    before = files(node), process(node, "kubelet")
    node.set_user_data(USER_DATA.replace(b"maxPods: 58", b"maxPods: many"))
    assert node.run("nodeboot", "reload", check=False).returncode == 1
    assert "user-data:11:16" in node.wait_for_problem("user-data-invalid")["evidence"]
    assert "user-data-invalid" in node.show("nodeboot", "StatusText")

    node.run("systemctl", "restart", "nodeboot")
    node.wait_ready()
    assert (files(node), process(node, "kubelet")) == before


def test_a_stopped_kubelet_is_reported_even_after_systemd_has_executed_itself_again(node):
    node.run("systemctl", "daemon-reexec")
    node.run("systemctl", "stop", "kubelet")
    node.wait_for_problem("kubelet-down")
    assert node.run("nodeboot", "status", check=False).returncode == 1
    node.run("systemctl", "start", "kubelet")
    node.wait_ready()
    assert node.ask("/v1/status")["problems"] == []


def test_a_stale_ready_is_not_believed(node):
    # This kubelet cannot reach the API server, which still calls the Node Ready.
    node.disk.put("/etc/lost.kubeconfig", node.out("cat", "/var/lib/kubelet/kubeconfig")
                  .replace(":6443", ":6444"))
    node.set_user_data(USER_DATA + b"      - --kubeconfig=/etc/lost.kubeconfig\n")
    node.run("nodeboot", "reload")
    assert "lease" in node.wait_for_problem("node-not-ready")["evidence"]
    assert "True" in [c["status"] for c in node.get("node", NODE_NAME)["status"]["conditions"]
                      if c["type"] == "Ready"]


def test_text_arrives_unchanged_through_systemd(node):
    text = "a \"b\" 'c' \\d %h $HOME ${X} `e` ;#é\""
    word = "--container-hints=" + text
    flag = "".join("\\\\\\" + c if c in " \"'\\" else c for c in word)
    node.set_user_data(USER_DATA + f"""      - {json.dumps(flag)}
  instance:
    environment:
      kubelet: {{OWN: {json.dumps(text + chr(10) + "EVIL=1")}}}
      default: {{SHARED: {json.dumps(text)}}}
""".encode())
    node.run("nodeboot", "reload")
    node.wait_ready()

    pid = node.show("kubelet", "MainPID")
    environment = node.out("cat", f"/proc/{pid}/environ").split("\0")
    assert f"OWN={text}\nEVIL=1" in environment
    assert f"SHARED={text}" in environment
    assert word in node.out("cat", f"/proc/{pid}/cmdline").split("\0")


def test_another_user_may_read_the_status_and_no_more(node):
    nobody = ("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups")
    assert node.run(*nobody, "nodeboot", "status").returncode == 0
    assert node.run(*nobody, "nodeboot", "reload", check=False).returncode == 3
    assert "only root" in node.out(*nobody, "curl", "-s", "--unix-socket",
                                   "/run/nodeboot/status.sock", "http://node/v1/config")


def test_a_ready_node_has_the_keys_and_metrics_of_each_release(node, tmp_path):
    metrics = node.out("curl", "-s", "--unix-socket", node.SOCKET, "http://n/metrics")
    found = interface.keys(node.ask("/v1/status")) | interface.metrics(metrics)
    (tmp_path / "interface.json").write_text(json.dumps({"ready-node": sorted(found)}, indent=1))
    for release in interface.RELEASES:
        released = json.loads((release / "interface.json").read_text())
        assert set(released["ready-node"]) - found == set(), release.name


def test_a_lease_from_before_a_step_back_of_the_clock_is_not_believed(node):
    node.run("systemctl", "stop", "kubelet")
    lease = {"apiVersion": "coordination.k8s.io/v1", "kind": "Lease",
             "metadata": {"name": NODE_NAME, "namespace": "kube-node-lease"},
             "spec": {"renewTime": "2099-01-01T00:00:00.000000Z"}}
    node.run("kubectl", "apply", "--server-side", "--force-conflicts", "--filename=-",
             stdin=json.dumps(lease))
    test_a_stale_ready_is_not_believed(node)


def test_while_systemd_does_not_answer_the_socket_and_the_watchdog_go_on(node):
    def status():
        return json.loads(node.out("curl", "-sf", "--max-time", "4", "--unix-socket", node.SOCKET,
                                   "http://n/v1/status"))

    daemon = process(node, "nodeboot")
    node.set_user_data(USER_DATA.replace(b"maxPods: 58", b"maxPods: 43"))
    os.kill(int(node.init_pid), signal.SIGSTOP)
    try:
        node.run("curl", "-sf", "-XPOST", "--unix-socket", node.SOCKET, "http://n/v1/reload")
        problem, = until("it is reported", lambda: status()["problems"])
        assert problem["code"] == "systemd-failed" and not status()["ready"]
        # This time it waits for the handshake of a new connection, until past the watchdog's 30 s.
        since = time.monotonic()
        until("that has timed out too", lambda: status() and time.monotonic() > since + 12)
    finally:
        os.kill(int(node.init_pid), signal.SIGCONT)
    node.wait_well()
    until("the restart was not lost",
          lambda: node.get("node", NODE_NAME)["status"]["capacity"]["pods"] == "43")
    assert process(node, "nodeboot") == daemon


def test_one_exit_over_a_disk_that_was_not_measured_is_no_problem(node):
    """This is kubelet's own line, from a boot on which cAdvisor took a mount that had gone."""
    line = ('"Failed to start ContainerManager" err="invalid Node Allocatable configuration. '
            'Resource \\"ephemeral-storage\\" has a reservation of {{1073741824 0} {<nil>}  '
            'BinarySI} but capacity of {{0 0} {<nil>}  BinarySI}."')
    node.wait_well()
    before = len(node.problems_logged())
    node.disk.put("/etc/exit-once",
                  f"#!/bin/sh\nmkdir /run/exited || exit 0\necho '{line}'\nexit 1", 0o755)
    node.disk.put("/etc/systemd/system/kubelet.service.d/once.conf",
                  "[Service]\nExecStart=\n"
                  "ExecStart=sh -c '/etc/exit-once && exec kubelet $$NODEADM_KUBELET_ARGS'\n")
    node.run("sh", "-ec", "systemctl daemon-reload; systemctl restart kubelet")
    until("it has exited", lambda: node.show("kubelet", "NRestarts") == "1")
    node.wait_well()
    node.run("rm", "/etc/systemd/system/kubelet.service.d/once.conf")
    node.run("systemctl", "daemon-reload")
    assert node.problems_logged()[before:] == []
