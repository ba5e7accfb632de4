"""A node that has worked, or is held back, while its sources or its disk fail."""

import json

import pytest

from tests.node.harness import cloud_init
from tests.node.test_scripts import mime, script
from tests.support import examples
from tests.support.examples import STANDALONE
from tests.support.fake_ec2 import INSTANCE_ID
from tests.support.waiting import until

LIFECYCLE = "autoscaling/target-lifecycle-state"
WAITING_SCRIPT = mime("text/plain\n\n" + STANDALONE.decode(), script(
    "echo run >>/var/lib/runs; until [ -e /run/go ]; do sleep 0.1; done")).encode()
# The files move to a file system of their own, and then it is filled.
FILL_VAR = """
mkdir /run/var; mount -t tmpfs -o size=64m full /run/var; cp -a /var/lib/. /run/var
mount --bind /run/var /var/lib; umount /run/var
cat /dev/zero >/var/lib/filler || true
"""


def wait_for_summary(node, text):
    until(f"the status says {text}", lambda: text in node.ask("/v1/status")["summary"])


def test_with_var_full_a_reboot_starts_kubelet_and_says_so(boot):
    with boot(STANDALONE, cluster=False) as node:
        node.run("nodeboot", "wait")
        node.disk.put("/etc/harness-boot", FILL_VAR)
        # Undoing this needs room for a copy, and new settings need room for the record.
        node.disk.put("/etc/eks/kubelet/environment",
                      node.out("cat", "/etc/eks/kubelet/environment") + "\n# edited\n")
        node.set_user_data(STANDALONE + b"max-pods = 33\n")
        node.reboot()
        node.wait_for_problem("disk-full")
        until("kubelet is started", lambda: node.show("kubelet", "ExecMainPID") != "0")

        node.run("rm", "/var/lib/filler")
        until("all is well", lambda: (s := node.ask("/v1/status"))["ready"] and not s["problems"])
        assert '"maxPods": 33' in node.out("cat", "/etc/kubernetes/kubelet/config.json")


def test_with_broken_settings_of_our_own_a_reboot_still_joins(boot):
    with boot(examples.template("nodeadm")) as node:
        node.wait_ready()
        node.disk.put("/etc/nodeboot/nodeboot.yaml", "cloud: awz\n")
        node.reboot()
        node.wait_ready()
        assert "nodeboot.yaml:1:8" in node.wait_for_problem("cloud-unknown")["evidence"]


def test_kubelet_starts_when_the_scripts_end_although_loading_fails(boot):
    with boot(WAITING_SCRIPT, cluster=False) as node:
        wait_for_summary(node, "scripts to end")
        node.change_instance(is_off=True)
        node.run("touch", "/run/go")
        node.run("nodeboot", "wait", "--timeout=1m")
        node.wait_for_problem("metadata-unavailable")


@pytest.mark.parametrize("restarts", [False, True])
def test_the_scripts_run_once_although_cloud_final_goes_inactive(boot, restarts):
    def with_quiet_stop(node):
        cloud_init.install(node)
        node.disk.put("/etc/systemd/system/cloud-final.service.d/stop.conf",
                      "[Service]\nSuccessExitStatus=1 SIGTERM\n")

    with boot(WAITING_SCRIPT, with_quiet_stop, cluster=False) as node:
        until("the script runs", (node.var_lib / "runs").exists)
        node.run("systemctl", "stop", *(["nodeboot.service"] if restarts else []), "cloud-final")
        assert node.show("cloud-final", "ActiveState") == "inactive"
        node.run("touch", "/run/go")
        node.run("nodeboot", "wait", "--timeout=1m")
        assert (node.var_lib / "runs").read_text() == "run\n"


def test_a_warm_pool_is_quiet_and_ends_although_loading_fails(boot):
    def polls():
        requests = json.loads(node.out("curl", "-sf", "http://127.0.0.1:8000/requests"))
        return requests.count(f"GET /latest/meta-data/{LIFECYCLE}")

    with boot(STANDALONE, cluster=False, more_items={LIFECYCLE: "Warmed:Running"}) as node:
        wait_for_summary(node, "warm pool")
        until("it has polled twice", lambda: polls() > 2)
        assert node.journal().count("systemd[1]: Reloading.") == 1
        node.set_user_data(b"hello there")
        node.change_instance(more_items={LIFECYCLE: "InService"})
        node.run("nodeboot", "wait", "--timeout=1m")
        node.wait_for_problem("user-data-invalid")


@pytest.mark.parametrize("before, phase", [("Warmed:Running", "waiting"), ("InService", "ready")])
def test_after_a_reboot_into_a_pool_without_metadata_the_status_and_kubelet_agree(
        boot, before, phase):
    def with_dmi(node):
        node.disk.put("/etc/dmi/id/board_asset_tag", INSTANCE_ID)
        node.disk.put("/etc/systemd/system/nodeboot.service.d/dmi.conf",
                      "[Service]\nTemporaryFileSystem=/sys/class\n"
                      "BindPaths=/etc/dmi:/sys/class/dmi\n")

    with boot(STANDALONE, with_dmi, cluster=False, more_items={LIFECYCLE: before}) as node:
        wait_for_summary(node, f"{phase}: ")
        node.set_instance(is_off=True, more_items={LIFECYCLE: "Warmed:Running"})
        node.reboot()
        wait_for_summary(node, f"{phase}: metadata-unavailable")
        node.change_instance(is_off=False)
        node.run("nodeboot", "reload")
        assert node.ask("/v1/status")["phase"] == phase
        assert (node.show("kubelet", "ActiveState") == "active") == (phase == "ready")
