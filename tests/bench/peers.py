"""nodeboot against nodeadm and the AWS CLI, in one node of the harness."""

import json
import shutil
import subprocess

from tests.bench.boots import workload
from tests.bench.measure import print_table
from tests.node.harness import node as harness
from tests.release import checkouts
from tests.support import examples, packages
from tests.support.build import BUILD, PROJECT


def milliseconds(seconds):
    return f"{seconds * 1000:,.1f} ms"


def mebibytes(size):
    return f"{size / (1 << 20):.1f} MiB"


# The measurement in inside.py, its title, and how to show a figure.
ROWS = [
    ("files", "Start to files written", milliseconds),
    ("slow-files", "The same, with 5 ms per reply", milliseconds),
    ("in-a-row", "Round trips in a row", "{:.0f}".format),
    ("api-calls", "Calls of an AWS API", "{:.0f}".format),
    ("units", "Starting two units, less their own 30 ms each", milliseconds),
    ("token", "The EKS token; the peer is `aws eks get-token`", milliseconds),
    ("ready", "Added between boot and Ready, with 5 ms per reply", milliseconds),
    ("failing-pulls", "To Ready, with four pulls that fail; the peer has no list", milliseconds),
    ("cold", "Read from a cold cache, token included", mebibytes),
    ("sizes", "Size, stripped", lambda size: f"{size / 1000:,.0f} KB"),
]


def install(node, nodeadm, earlier):
    shutil.copytree(PROJECT / "tests/bench", node.disk.path("/harness/tests/bench"))
    for name, package in (("current", packages.build("DEB")),
                          ("earlier", earlier and checkouts.package(earlier))):
        if package:
            subprocess.run(["dpkg", "--extract", package, node.disk.path(f"/harness/{name}")],
                           check=True)
    node.disk.path("/harness/nodeboot").symlink_to("current/usr/bin/nodeboot")
    for name, path in (("floor", BUILD / "tests/bench/bench_floor"), ("nodeadm", nodeadm)):
        if path:
            subprocess.run(["strip", "-o", node.disk.path(f"/harness/{name}"), path], check=True)
    node.add_helper("quick-ec2", "quick_ec2", "/harness/cloud", is_early=True)
    workload.add_registry(node)
    node.disk.put("/etc/nodeboot/nodeboot.yaml", "cloud: aws\n")
    node.disk.put("/etc/eks/image-credential-provider/ecr-credential-provider",
                  "#!/bin/sh\n", 0o755)
    node.disk.put("/etc/systemd/system/kubelet.service", "[Unit]\nDescription=kubelet\n")


def row(title, show, figures):
    ours, peer = figures["nodeboot"], figures.get("nodeadm", figures.get("peer"))
    return [title, show(ours), "" if peer is None else show(peer),
            f"{peer / ours:.3g}" if peer and ours > 0 else "",
            *(show(figures[name]) if name in figures else "" for name in ("floor", "earlier"))]


def print_profile(title, columns):
    """Each column has the seconds of its steps. That of nodeboot has them all."""
    print_table(title, ["Step", *columns],
                [[step, *(milliseconds(steps[step]) if step in steps else ""
                          for steps in columns.values())] for step in columns["nodeboot"]])


def report(nodeadm, earlier, chosen):
    with harness.Node() as node:
        node.prepare(examples.template("nodeadm"), cloud=None)
        install(node, nodeadm, earlier)
        node.boot()
        node.wait_well()
        node.run("systemctl", "stop", "fake-initialize", "fake-approve", "kube-controller-manager")

        def measure(name):
            return json.loads(node.out("env", "PYTHONPATH=/harness", "/usr/bin/python3",
                                       "-m", "tests.bench.inside", name, timeout=1200))
        rows = []
        for name, title, show in (each for each in ROWS if not chosen or each[0] in chosen):
            figures = measure(name)
            if name == "ready":
                base = figures.pop("floor")
                figures = {agent: seconds - base for agent, seconds in figures.items()}
                title += f"; on ready-made files it takes {base * 1000:.0f} ms"
            rows.append(row(title, show, figures))
        profiles = measure("profile") if not chosen or "profile" in chosen else {}

        node.run("systemctl", "start", "fake-initialize", "fake-approve", "kube-controller-manager")
        idle = measure("idle") if not chosen or "idle" in chosen else None
        if idle:
            rows.append(row("Memory: ours, private, when Ready; the peer's peak",
                            lambda kib: mebibytes(kib * 1024), idle["memory"]))
        print_table("Against the peers",
                    ["Work", "nodeboot", "Peer", "Ratio", "Floor", earlier or "Earlier"], rows)
        for title, columns in profiles.items():
            print_profile(title, columns)
        if idle:
            print_table("A minute on a Ready node",
                        ["Wake-ups", "CPU", "To the API server", "To metadata", "To kubelet",
                         "To containerd"],
                        [[idle["wakes"], milliseconds(idle["cpu"]), idle["api"], idle["metadata"],
                          idle["kubelet"], idle["containerd"]]])
