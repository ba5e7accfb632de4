"""A working node goes from release 0.1.0's package to this one and back, as the manual says."""

import json
import shutil

import pytest

from tests.node.harness import cloud_init, container_image
from tests.node.test_scripts import CALL, jq, mime, script, wait_for_scripts
from tests.release import checkouts
from tests.support import examples, manual, packages
from tests.support.fake_ec2 import NODE_NAME
from tests.support.waiting import until

RELEASE = "c8b1609"
WITH_CALL_AND_EDITS = mime(script(f"""{jq('.registryPullQPS=21')}
    {CALL} --kubelet-extra-args '--event-qps=7 --node-labels=team=search'
    {jq('.registryBurst=33')}
    systemctl restart kubelet
    echo ran >>/var/lib/runs""")).encode()
CASES = {
    "al2": (WITH_CALL_AND_EDITS, {"registryPullQPS": 21, "registryBurst": 33, "eventRecordQPS": 7}),
    "nodeadm": (examples.template("nodeadm"), {"maxPods": 58}),
    "bottlerocket": (examples.template("bottlerocket"), {}),
    "bottlerocket-token": (examples.template("bottlerocket-token"), {}),
}


def processes(node, pod, units):
    status, = node.get("pod", pod)["status"]["containerStatuses"]
    return (*(node.show(unit, "InvocationID") for unit in units),
            status["containerID"], status["restartCount"], list(status["state"]))


def stored_inputs(node):
    return json.loads(node.out("cat", "/var/lib/nodeboot/state.json"))["inputs"]


@pytest.mark.parametrize("case", CASES)
def test_in_place_and_back(require, boot, case):
    require(checkouts.obstacle(RELEASE))
    user_data, wanted = CASES[case]
    with boot(user_data, cloud_init.install, kind=checkouts.node_of(RELEASE)) as node:
        def assert_well(version):
            node.wait_well()
            assert node.ask("/v1/status")["version"] == version
            assert wanted.items() <= node.configz(NODE_NAME).items()
            assert stored_inputs(node) == inputs
            assert node.out("systemctl", "list-units", "--failed", "--no-legend") == ""

        def change_to(example, package, version, units):
            pod = node.start_pod(NODE_NAME, ["sleep", "1000"], container_image.NAME)
            until("the pod runs", lambda: node.get("pod", pod)["status"]["phase"] == "Running")
            before = processes(node, pod, units)
            shutil.copy(package, node.disk.path("/root"))
            manual.run_on(node, example)
            assert_well(version)
            assert processes(node, pod, units) == before
            node.run("sync")
            node.reboot()
            assert_well(version)

        wait_for_scripts(node)
        node.wait_well()
        inputs = stored_inputs(node)
        ours = packages.build("DEB")
        change_to("upgrade", ours, ours.name.split("_")[1], ("kubelet", "containerd"))
        # 0.1.0 restarts a program whose config it writes in another way.
        change_to("roll-back", checkouts.package(RELEASE), "0.1.0",
                  ("kubelet",) if case.startswith("bottlerocket") else ("kubelet", "containerd"))
        assert node.out("cat", "/var/lib/runs", check=False) == ("ran" if case == "al2" else "")
