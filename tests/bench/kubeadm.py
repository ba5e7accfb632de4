"""A join by nodeboot's wrapper against one by the real kubeadm, in turns on one node."""

import shlex
import statistics

from tests.bench.measure import print_table
from tests.bench.peers import mebibytes, milliseconds, row
from tests.node.harness.kubeadm_cluster import REAL_KUBEADM
from tests.node.harness.kubeadm_node import KubeadmNode

RUNS = 15
ROWS = (("From the command to kubelet's start", milliseconds), ("Peak resident memory", mebibytes))
STARTED = "ExecMainStartTimestampMonotonic"


def join(node, program):
    """Seconds from the command's start to kubelet's, and the command's peak resident bytes."""
    arguments = shlex.split(node.join_command().replace("\\\n", ""))[1:]
    node.run("systemd-run", "--unit=join", "--service-type=oneshot", "--remain-after-exit",
             "time", "--format=%M", "--output=/run/peak", program, *arguments)
    seconds = (int(node.show("kubelet", STARTED)) - int(node.show("join", STARTED))) / 1e6
    node.run("systemctl", "stop", "join")
    node.reset()
    return seconds, 1024 * int(node.out("cat", "/run/peak"))


def report():
    with KubeadmNode() as node:
        node.prepare(None, has_kubeadm=False)
        node.boot()
        node.wait_for_signature()
        node.run("systemctl", "stop", "nodeboot.socket", "nodeboot", "kubelet")
        runs = [{"nodeboot": join(node, "kubeadm"), "peer": join(node, REAL_KUBEADM)}
                for _ in range(RUNS)]
    print_table("Against kubeadm", ["Work", "nodeboot", "kubeadm", "Ratio"], [
        row(title, show, {name: statistics.median(run[name][index] for run in runs)
                          for name in runs[0]})[:4]
        for index, (title, show) in enumerate(ROWS)])
