"""Prints the tables of docs/performance.md. tools/bench runs this."""

import argparse
import os
import platform
import re
import tempfile
from pathlib import Path

from tests.bench import documents, kubeadm, load, peers, scaling
from tests.bench.boots import report as boots
from tests.node.harness import node as harness

parser = argparse.ArgumentParser(prog="tools/bench")
parser.add_argument("--nodeadm", type=Path, help="that program; without it, its column is empty")
parser.add_argument("--earlier", metavar="COMMIT", help="its package takes turns with the peers")
parser.add_argument("--boots", type=int, default=5, help="how many of each kind, up to a pod")
parser.add_argument("names", nargs="*", metavar="NAME", help="only these: scaling, endurance, "
                    "documents, scale_up, outage, why, idle, profile, kubeadm, "
                    + ", ".join(row[0] for row in peers.ROWS)
                    + "; and only by name, " + ", ".join(boots.BENCHMARKS))
arguments = parser.parse_args()
chosen = set(arguments.names)


def require_a_node():
    if obstacle := harness.obstacle():
        parser.error(f"cannot boot a node: {obstacle}")


model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
print(f"{os.cpu_count()} CPUs ({model[1] if model else platform.machine()}), "
      f"{platform.freedesktop_os_release()['PRETTY_NAME']}")
if not chosen or chosen & {"idle", "profile", *(row[0] for row in peers.ROWS)}:
    require_a_node()
    peers.report(arguments.nodeadm, arguments.earlier, chosen)
if not chosen or "kubeadm" in chosen:
    require_a_node()
    kubeadm.report()
if names := [name for name in boots.BENCHMARKS if name in chosen]:
    require_a_node()
    boots.report(names, arguments.nodeadm, arguments.boots)
load.report(chosen)
if not chosen or "scaling" in chosen:
    scaling.report()
if not chosen or "documents" in chosen:
    with tempfile.TemporaryDirectory() as directory:
        documents.report(Path(directory))
