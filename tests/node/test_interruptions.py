"""A spot notice, and the way down."""

import json
import time
from calendar import timegm

from tests.node.harness import container_image
from tests.support import examples
from tests.support.fake_ec2 import NODE_NAME
from tests.support.waiting import until


def give_notice(node, seconds):
    deadline = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + seconds))
    node.change_instance(more_items={
        "spot/instance-action": json.dumps({"action": "terminate", "time": deadline})})
    return timegm(time.strptime(deadline, "%Y-%m-%dT%H:%M:%SZ"))


def test_a_spot_notice_starts_the_chosen_unit_once(boot, record_property):
    def with_unit(node):
        node.disk.put("/etc/systemd/system/drain.service",
                      "[Service]\nType=oneshot\nExecStart=sh -c 'echo run >>/run/drained'\n")

    data = examples.with_own_settings(examples.template("nodeadm"),
                                      "interruptions: {startUnit: drain}")
    with boot(data, with_unit, cluster=False) as node:
        until("the files are written", lambda: node.ask("/v1/status")["upToDate"])
        give_notice(node, 120)
        given = time.time()
        until("the unit has run", lambda: node.out("cat", "/run/drained", check=False))
        shown = json.loads(node.out("journalctl", "--output=json", "--grep=gives notice"))
        seconds = int(shown["__REALTIME_TIMESTAMP"]) / 1e6 - given
        record_property("seconds", seconds)
        assert seconds < 6

        node.run("systemctl", "restart", "nodeboot")
        until("the new daemon has the notice", lambda: node.ask("/v1/status")["notices"])
        until("no job is left", lambda: "drain" not in node.out("systemctl", "list-jobs"))
        assert node.out("cat", "/run/drained") == "run"


def test_the_node_is_deleted_at_a_power_off_in_time_and_never_before(boot):
    def with_logind(node):
        node.disk.path("/etc/systemd/system/systemd-logind.service").unlink()

    data = examples.with_own_settings(
        examples.template("nodeadm").replace(b"maxPods: 58", b"shutdownGracePeriod: 10s\n"
                                             b"      shutdownGracePeriodCriticalPods: 2s"),
        "interruptions: {powerOff: true, deleteNode: true}")
    with boot(data, with_logind) as node:
        def identity():
            node.wait_ready()
            return node.get("node", NODE_NAME)["metadata"]["uid"]

        first = identity()
        node.shut_down("poweroff")
        assert "is not deleted: HTTP 403; allow the group system:nodes" in node.console()
        node.boot()
        assert identity() == first

        node.let_nodes_delete_themselves()
        node.run("systemctl", "restart", "nodeboot", "nodeboot-leave")
        node.shut_down("reboot")
        node.boot()
        assert identity() == first

        pod = node.start_pod(NODE_NAME, ["sh", "-c", "trap 'echo >/host/stopped; exit' TERM; "
                                                     "echo >/host/started; sleep 999 & wait"],
                             container_image.NAME)
        until("the pod runs", (node.var_lib / pod / "started").exists)
        until("kubelet holds up shutdowns", lambda: "kubelet" in node.out("systemd-inhibit"))
        deadline = give_notice(node, 42)
        node.wait_until_off()
        assert deadline - 31 < (node.var_lib / pod / "stopped").stat().st_mtime < deadline
        assert "is deleted" in node.console()
        node.boot()
        assert identity() != first
