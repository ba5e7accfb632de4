"""The supervisor against the real systemd: merged jobs, failing units, a shutdown and the clock."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.node.test_scripts import mime, script
from tests.support import examples
from tests.support.examples import STANDALONE
from tests.support.waiting import until

# Of the node's own network namespace, so setting it changes nothing on the host.
SYSCTL = "/proc/sys/net/ipv4/tcp_keepalive_time"


def with_sysctl(value):
    return STANDALONE + b"[settings.kernel.sysctl]\n'net.ipv4.tcp_keepalive_time' = '%d'" % value


def with_gates(node):
    """The host unit fails while /run/fail exists, and does not end while /run/wait does."""
    node.disk.put("/etc/systemd/system/nodeboot-host.service.d/gates.conf",
                  "[Service]\nExecStartPost=sh -c 'while [ -e /run/wait ]; do sleep 0.1; done; "
                  "[ ! -e /run/fail ]'\n")
    node.disk.put("/etc/systemd/system/nodeboot.service.d/debug.conf",
                  "[Service]\nEnvironment=NODEBOOT_LOG_LEVEL=debug\n")


@pytest.fixture(scope="module")
def booted(boot):
    with boot(STANDALONE, with_gates, cluster=False) as node:
        yield node


@pytest.fixture
def node(booted):
    booted.run("rm", "-f", "/run/wait", "/run/fail")
    reload_with(booted, with_sysctl(100))
    wait_until_done(booted)
    return booted


def reload_with(node, user_data):
    node.set_user_data(user_data)
    node.run("nodeboot", "reload")


def wait_until_done(node):
    until("nothing is pending",
          lambda: not json.loads((node.var_lib / "nodeboot/state.json").read_text())["pending"])
    until("all is well", lambda: (s := node.ask("/v1/status"))["ready"] and not s["problems"])


def evidence(node):
    return " ".join(problem["evidence"] for problem in node.ask("/v1/status")["problems"])


@pytest.mark.parametrize("restarts", [False, True])
def test_a_sysctl_that_changes_while_the_host_unit_runs_is_not_lost(node, restarts):
    node.run("touch", "/run/wait")
    reload_with(node, with_sysctl(200))
    until("the unit has read its tasks", lambda: node.out("cat", SYSCTL) == "200")
    reload_with(node, with_sysctl(300))
    if restarts:
        node.run("systemctl", "restart", "nodeboot")
    node.run("rm", "/run/wait")
    until("it has run again", lambda: node.out("cat", SYSCTL) == "300", timeout=60)
    wait_until_done(node)


def test_a_kubelet_that_dies_while_the_host_unit_fails_is_not_ready(node):
    node.run("touch", "/run/fail")
    reload_with(node, with_sysctl(200))
    node.wait_for_problem("host-failed")
    node.run("systemctl", "stop", "kubelet")
    until("it is not Ready", lambda: not node.ask("/v1/status")["ready"], timeout=60)
    node.wait_for_problem("kubelet-down")
    log = node.journal("nodeboot")
    assert "state: supervisor: preparing-host -> prepare-backoff" in log
    assert "-> inactive/dead" in log and "state: join: ready -> off" in log


def test_a_job_that_systemd_refuses_is_a_problem_until_it_is_taken(node):
    node.run("systemctl", "mask", "--now", "kubelet")
    containerd = node.show("containerd", "InvocationID")
    node.run("nodeboot", "reload")
    assert "kubelet.service is masked" in node.wait_for_problem("systemd-failed")["evidence"]
    node.run("systemctl", "unmask", "kubelet")
    wait_until_done(node)
    assert node.show("containerd", "InvocationID") == containerd


def test_success_once_earned_is_what_cloudformation_gets(node):
    node.change_instance(denied=["SignalResource"])
    reload_with(node, with_sysctl(100) + b"\n[settings.cloudformation]\nshould-signal = true\n"
                                         b"stack-name = 'stack'\nlogical-resource-id = 'Group'\n")
    node.wait_for_problem("aws-denied")
    node.run("systemctl", "stop", "kubelet")
    node.wait_for_problem("kubelet-down")
    node.change_instance(denied=[])
    until("the signal has arrived", (node.var_lib / "nodeboot/signalled").exists)
    assert set(node.api_calls()) == {"SignalResource:SUCCESS"}


@pytest.mark.xdist_group("problem-causes")
def test_each_problem_follows_its_own_cause(boot):
    settings = STANDALONE.decode() + ("[settings]\nntp.time-servers = ['ntp.example']\n"
                                      "kernel.sysctl.'net.ipv4.conf.later.forwarding' = '1'\n"
                                      "dns.name-servers = ['192.0.2.53']\n")
    causes = {
        "exited with status 3": "systemctl reset-failed nodeboot-scripts",
        "setting up ntp failed": "mkdir -p /etc/chrony/sources.d; nodeboot reload",
        "setting up sysctls failed": "ip link add later type bridge; nodeboot reload",
        "need systemd-resolved": "systemd-run --unit=systemd-resolved sleep infinity"}

    def wait_for_exactly(texts):
        def holds():
            found = evidence(node)
            return [text for text in causes if text in found] == texts
        until(f"the problems are {texts}", holds, timeout=60)

    with boot(mime("text/plain\n\n" + settings, script("exit 3")).encode(), cluster=False) as node:
        remaining = list(causes)
        wait_for_exactly(remaining)
        node.run("systemctl", "restart", "nodeboot")
        assert "problem cleared" not in node.journal("nodeboot")
        while remaining:
            wait_for_exactly(remaining)
            node.run("sh", "-ec", causes[remaining.pop(0)])
        until("no problem is left", lambda: not evidence(node))


@pytest.mark.xdist_group("shutdown")
def test_a_kubelet_that_has_stopped_at_shutdown_is_not_ready(boot):
    def with_witness(node):
        """It stops after kubelet and before nodeboot."""
        node.disk.put("/etc/witness", "for i in $(seq 50); do nodeboot status --json "
                                      ">/var/lib/last || exit 0; sleep 0.1; done")
        node.disk.put("/etc/systemd/system/witness.service",
                      "[Unit]\nAfter=nodeboot.service\nBefore=kubelet.service\n[Service]\n"
                      "RemainAfterExit=yes\nExecStart=true\nExecStop=sh /etc/witness\n")
        node.disk.enable("witness.service", "multi-user.target", "/etc/systemd/system")

    with boot(STANDALONE, with_witness, cluster=False) as node:
        node.run("nodeboot", "wait")
        node.shut_down("poweroff")
        status = json.loads((node.var_lib / "last").read_text())
        assert (status["ready"], status["phase"], status["problems"]) == (False, "stopping", [])
        assert "NOT READY" not in node.console()


@pytest.mark.xdist_group("clock")
def test_a_step_back_of_the_clock_after_kubelets_start_has_no_effect(boot):
    def with_systemd_ahead(node):
        """The host's clock is not ours to set. With systemd an hour ahead, each start that it
        records looks as if the clock had stepped back just after it."""
        source = Path(__file__).parent / "harness/clock_ahead.c"
        subprocess.run(["cc", "-shared", "-fPIC", "-o", node.disk.path("/harness/ahead.so"),
                        source], check=True)
        node.disk.put("/etc/harness-variables", "LD_PRELOAD=/harness/ahead.so")
        node.start_after_the_cluster()

    with boot(examples.template("nodeadm"), with_systemd_ahead) as node:
        until("kubelet has started", lambda: node.show("kubelet", "MainPID") != "0")
        started = node.out("date", "+%s", "-d", node.show("kubelet", "ExecMainStartTimestamp"))
        assert int(started) > int(node.out("date", "+%s")) + 3000
        node.wait_well()
        assert node.problems_logged() == []

        kubelet = node.show("kubelet", "InvocationID")
        node.run("sh", "-c", "echo broken >/var/lib/kubelet/kubeconfig")
        until("it is restored", lambda: node.ask("/v1/status")["drift"])
        node.run("nodeboot", "reload")
        node.wait_ready()
        assert node.show("kubelet", "InvocationID") == kubelet
