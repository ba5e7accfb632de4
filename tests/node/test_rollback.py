"""A reload with which kubelet or containerd does not come back is undone."""

import json
import time

import pytest

from tests.node.faults import GOOD
from tests.node.harness import container_image
from tests.node.harness.node import Node
from tests.support.fake_ec2 import NODE_NAME
from tests.support.waiting import until

CONFIG = "/etc/kubernetes/kubelet/config.json"
# kubelet's checkpoint has the policy "none". The two other changes are harmless.
STATIC = GOOD.replace(b"maxPods: 58", b"maxPods: 57\n      cpuManagerPolicy: static\n"
                                      b"      imageGCHighThresholdPercent: 90")
NO_CRI = GOOD + (b"  containerd:\n    config: |\n"
                 b"      disabled_plugins = ['io.containerd.grpc.v1.cri']\n")


def wait_until_rolled_back(node):
    def is_back():
        status = node.ask("/v1/status")
        return status["ready"] and [problem["code"] for problem in status["problems"]] == [
            "reload-rolled-back"]
    until("the node is Ready on its old settings", is_back)


def policies(node):
    return [json.loads(node.out("cat", CONFIG)).get("cpuManagerPolicy"),
            node.configz(NODE_NAME)["cpuManagerPolicy"]]


@pytest.mark.xdist_group("rollback-kubelet")
def test_a_pod_keeps_running_and_a_reboot_keeps_the_good_files(boot):
    with boot(GOOD, Node.start_after_the_cluster) as node:
        node.wait_well()
        pod = node.start_pod(NODE_NAME, ["sleep", "1000"], container_image.NAME)
        sleeper = until("the pod runs", lambda: node.out("pgrep", "-fx", "sleep 1000", check=False))

        node.set_user_data(STATIC)
        assert "Would restart kubelet.service" in node.out("nodeboot", "reload", "--dry-run")
        began, result = time.monotonic(), node.run("nodeboot", "reload", check=False)
        assert result.returncode == 1 and "Rolled back" in result.stdout
        assert "did not come back with kubelet.config.cpuManagerPolicy = static (user-data:" \
            in result.stderr and "checkpoint" in result.stderr and "maxPods" not in result.stderr
        wait_until_rolled_back(node)
        print(result.stderr, f"Ready again after {time.monotonic() - began:.0f} s")
        assert node.out("pgrep", "-fx", "sleep 1000") == sleeper
        assert node.get("pod", pod)["status"]["containerStatuses"][0]["restartCount"] == 0
        assert "static" not in node.show("nodeboot", "StatusText")
        assert "rolled back before" in node.out("nodeboot", "reload", "--dry-run")

        node.reboot()
        wait_until_rolled_back(node)
        assert policies(node) == [None, "none"]
        assert "kubelet-down" not in node.console()

        # The operator does what kubelet's line asks for, and a reload is another try.
        node.run("sh", "-ec", "rm /var/lib/kubelet/cpu_manager_state; nodeboot reload")
        node.wait_well()
        assert policies(node) == ["static", "static"]
        assert not {"previous", "rejected"} & set(
            json.loads(node.out("cat", "/var/lib/nodeboot/state.json")))


@pytest.mark.xdist_group("rollback-containerd")
def test_containerd_and_a_power_cut_in_the_middle(boot):
    with boot(GOOD, Node.start_after_the_cluster) as node:
        node.wait_well()
        node.set_user_data(NO_CRI)
        result = node.run("nodeboot", "reload", check=False)
        assert result.returncode == 1
        assert "containerd did not come back with containerd.config.disabled_plugins" \
            in result.stderr

        # At once, while the programs are still on their way back.
        node.set_user_data(STATIC)
        node.run("curl", "-sf", "-XPOST", "--unix-socket", node.SOCKET, "http://n/v1/reload")
        until("the bad file is written", lambda: "static" in node.out("cat", CONFIG))
        node.reboot()
        wait_until_rolled_back(node)
        assert policies(node) == [None, "none"]

        # With the old file's place taken, the rollback has to wait.
        node.set_user_data(STATIC.replace(b"maxPods: 57", b"maxPods: 56"))
        node.run("curl", "-sf", "-XPOST", "--unix-socket", node.SOCKET, "http://n/v1/reload")
        until("the bad file is written", lambda: "static" in node.out("cat", CONFIG))
        node.run("mount", "--bind", CONFIG, CONFIG)
        assert CONFIG in node.wait_for_problem("rollback-failed")["evidence"]
        node.run("umount", CONFIG)
        wait_until_rolled_back(node)

        node.set_user_data(GOOD)
        kubelet = node.show("kubelet", "InvocationID")
        node.run("nodeboot", "reload")
        node.wait_well()
        assert node.show("kubelet", "InvocationID") == kubelet
