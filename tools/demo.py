"""Runs the real daemon against a metadata service on loopback, and shows what it made of it."""

import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from tests.node.harness import node as harness
from tests.support import examples
from tests.support.build import BUILD, NODEBOOT
from tests.support.fake_ec2 import FakeEc2
from tests.support.pki import Authority
from tests.support.waiting import until

SCRATCH = BUILD / "scratch"
ENDPOINT = "https://api.demo.example"
SHOWN_FILES = ("etc/eks/kubelet/environment", "var/lib/kubelet/kubeconfig")


def heading(text: str) -> None:
    print(f"\n$ {text}", flush=True)


def nodeboot(*arguments: str, **options: Any) -> "subprocess.CompletedProcess[bytes]":
    return subprocess.run([NODEBOOT, *arguments], cwd=SCRATCH, **options)


def settled_status() -> Any:
    reply = nodeboot("status", "--json", "--socket=socket", capture_output=True).stdout
    status = json.loads(reply or "null")
    return status if status and (status["upToDate"] or status["problems"]) else None


def show_files() -> None:
    root = SCRATCH / "root"
    heading(f"cd {root}; find . -type f")
    for path in sorted(path for path in root.rglob("*") if path.is_file()):
        print(f"./{path.relative_to(root)}")
    for name in SHOWN_FILES:
        if (root / name).exists():
            heading(f"cat {name}")
            print((root / name).read_text(), end="")


def run_below_a_root(user_data: bytes) -> bool:
    shutil.rmtree(SCRATCH, ignore_errors=True)
    authority = Authority(SCRATCH / "pki")
    cloud = FakeEc2(examples.fill(user_data, ENDPOINT, authority.base64)).start()
    (SCRATCH / "user-data").write_bytes(cloud.user_data)
    checked = json.loads(nodeboot("check", "--json", "user-data", capture_output=True).stdout)
    cloud.cluster_name = checked["files"][0]["cluster"]
    cloud.cluster = {"endpoint": ENDPOINT, "certificateAuthority": {"data": authority.base64},
                     "kubernetesNetworkConfig": {"serviceIpv4Cidr": "10.96.0.0/16"}}

    heading("nodeboot run --root root --socket socket &")
    with subprocess.Popen([NODEBOOT, "run", "--root=root", "--socket=socket"], cwd=SCRATCH,
                          env=cloud.environment) as daemon:
        try:
            status = until("the daemon has read the user data", settled_status)
            heading("nodeboot status --socket socket")
            nodeboot("status", "--socket=socket")
        finally:
            print(flush=True)
            daemon.terminate()
    if status["upToDate"]:
        show_files()
    else:
        heading("nodeboot check user-data")
        nodeboot("check", "user-data")
    return bool(status["upToDate"])


def run_on_a_node(user_data: bytes) -> bool:
    if reason := harness.obstacle():
        sys.exit(f"cannot boot a node here: {reason}")
    with harness.Node() as node:
        print("Booting systemd, a control plane and nodeboot in a container", flush=True)
        node.prepare(user_data)
        node.boot()
        until("the control plane is up",
              lambda: node.show("kube-controller-manager", "ActiveState") == "active")
        is_ready = True
        for command in ("nodeboot wait --timeout 1m", "nodeboot status", "kubectl get nodes"):
            heading(command)
            result = node.run(*command.split(), check=False)
            print(result.stderr + result.stdout, end="")
            is_ready &= result.returncode == 0
        return is_ready


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/demo", description=__doc__)
    parser.add_argument("user_data", nargs="?", default="nodeadm", metavar="DIALECT|FILE",
                        help=f"one of {', '.join(examples.FILES)}, or a file of your own")
    parser.add_argument("--node", action="store_true",
                        help="as root: boot a real node and join it to a real API server. A file "
                             "of your own needs the examples' placeholders and cluster name")
    arguments = parser.parse_args()

    if arguments.user_data in examples.FILES:
        user_data = examples.template(arguments.user_data)
    elif Path(arguments.user_data).is_file():
        user_data = Path(arguments.user_data).read_bytes()
    else:
        parser.error(f"{arguments.user_data} is neither a dialect nor a file")
    return 0 if (run_on_a_node if arguments.node else run_below_a_root)(user_data) else 1


if __name__ == "__main__":
    sys.exit(main())
