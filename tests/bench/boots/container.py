"""From the agent's start to a running pod, on a node of the harness: a CPU at its full speed, a
warm disk, and no cloud-init."""

import time

from tests.bench.boots import workload
from tests.node.harness.node import Node
from tests.node.harness.trial_node import TrialNode
from tests.support.fake_ec2 import NODE_NAME
from tests.support.waiting import until


def boot(images, user_data, nodeadm=None):
    """The seconds until each step."""
    with TrialNode() if nodeadm else Node() as node:
        node.prepare(user_data, **({"has_nodeboot": False, "nodeadm": nodeadm} if nodeadm else {}))
        workload.install(node, images)
        for name, text in workload.FILES.items():
            node.disk.put(name, text)
        node.disk.path("/etc/cni/net.d/10-test.conflist").unlink()
        # The cluster is within the machine, and has to be there first.
        for link in node.disk.path("/etc/systemd/system/multi-user.target.wants").glob("node*"):
            link.unlink()
        node.boot()
        until("the scheduler runs", lambda: node.show("kube-scheduler", "ActiveState") == "active")
        workload.create(node)
        started = time.monotonic()
        node.run("systemctl", "start", "--no-block",
                 *(("nodeadm-config", "nodeadm-run") if nodeadm else ("nodeboot",)))
        return workload.await_the_pod(node, NODE_NAME, started)
