"""nodeadm boots the node, and nodeboot observes. With NODEADM set, that is the real program."""

import hashlib
import json
import os
import re
import shutil
import subprocess

from tests.node.harness.trial_node import TrialNode
from tests.support import examples, manual
from tests.support.fake_ec2 import NODE_NAME
from tests.support.waiting import until

GOOD = examples.template("nodeadm")
MANAGED = examples.with_own_settings(GOOD, manual.example("manage").split("\n\n")[1])
# What differs between any two boots, and the package manager's own records.
VOLATILE = re.compile(r"/var/lib/(cluster|containerd|dpkg|kubelet/pki)\b|/var/log/(dpkg|journal)"
                      r"|(/root)?/\.kube/cache")


def files_of(node):
    found = {}
    for prefix, top in (("", node.disk.directory), ("/usr", node.usr), ("/var/lib", node.var_lib)):
        for path in top.rglob("*"):
            name = f"{prefix}/{path.relative_to(top)}"
            if path.is_symlink():
                found[name] = os.readlink(path)
            elif path.is_file():
                content = path.read_bytes()
                if name == "/etc/eks/kubelet/environment":  # nodeadm's flags are in random order.
                    content = b" ".join(sorted(re.split(rb'ARGS=|["\s]', content)))
                found[name] = hashlib.sha256(content).hexdigest(), path.stat().st_mode
    return {name: value for name, value in found.items() if not VOLATILE.match(name)}


def wait_until_the_cluster_says_ready(node):
    until("the Node is Ready",
          lambda: " Ready " in node.out("kubectl", "get", "nodes", check=False))


def diff(node):
    result = node.run("nodeboot", "diff", "--json", check=False)
    assert result.returncode in (0, 1), result.stderr
    report = json.loads(result.stdout)
    return report["problem"], {each["key"]: (each["node"], each["nodeboot"])
                               for each in report["differences"] if not each["onPurpose"]}


def test_only_nodeboots_own_files_differ_from_a_boot_without_it(boot):
    def keep_the_image(node):
        (kept := node.scratch / "kept").mkdir()
        subprocess.run(["cp", "-a", node.disk.directory, node.var_lib, kept], check=True)

    with boot(GOOD, keep_the_image, kind=TrialNode, has_nodeboot=False) as node:
        wait_until_the_cluster_says_ready(node)
        units = node.out("systemctl", "cat", "kubelet", "containerd", "nodeadm-*")
        node.shut_down("poweroff")
        without = files_of(node)
        for directory in (node.disk.directory, node.var_lib):
            shutil.rmtree(directory)
            subprocess.run(["cp", "-a", node.scratch / "kept" / directory.name, directory],
                           check=True)
        node.install_nodeboot()
        node.disk.put("/etc/nodeboot/nodeboot.yaml.d/images.yaml",
                      "images: {preload: localhost:1/a}")
        node.boot()
        node.wait_well()
        assert node.ask("/v1/status")["mode"] == "observe" and node.problems_logged() == []
        assert "/a: waiting: nodeboot only observes" in node.out("nodeboot", "status")
        assert set(units.splitlines()) == {
            line for line in node.out("systemctl", "cat", "kubelet", "containerd",
                                      "nodeadm-*").splitlines() if "90-nodeboot.conf" not in line}
        node.shut_down("poweroff")
        differing = {name for name, _ in files_of(node).items() ^ without.items()}
        assert {name for name in differing if "nodeboot" not in name} == set()
        assert "/usr/bin/nodeboot" in differing


def test_killing_or_masking_nodeboot_changes_nothing(boot):
    with boot(GOOD, kind=TrialNode) as node:
        node.wait_well()
        pids = [node.show(unit, "MainPID") for unit in ("kubelet", "containerd")]
        node.run("systemctl", "kill", "--signal=KILL", "nodeboot")
        until("nodeboot is back", lambda: node.show("nodeboot", "NRestarts") == "1")
        node.wait_well()
        node.run("nodeboot", "reload")
        node.run("systemctl", "mask", "--now", "nodeboot.socket", "nodeboot.service")
        assert [node.show(unit, "MainPID") for unit in ("kubelet", "containerd")] == pids
        node.run("kubectl", "delete", "node", NODE_NAME)
        node.reboot()
        wait_until_the_cluster_says_ready(node)
        assert node.read_in_pod(NODE_NAME, "/etc/hostname")


def test_diff_shows_a_planted_difference_and_the_metric_counts_it(boot):
    def unexplained():
        return node.ask("/v1/status")["differences"]["unexplained"]

    with boot(GOOD, kind=TrialNode) as node:
        node.wait_well()
        assert diff(node) == (None, {})
        assert "0 unexplained differences" in manual.run_on(node, "trial")
        until("the daemon has compared", lambda: node.ask("/v1/status")["differences"])
        assert unexplained() == 0
        node.run("sed", "-i", "s/ARGS=\"/&--max-pods=7 /; s/ARGS=--/ARGS=--max-pods=7 --/",
                 "/etc/eks/kubelet/environment")
        assert diff(node) == (None, {"kubelet.config.maxPods": ("7", "58")})
        until("the daemon has counted it", lambda: unexplained() == 1)
        assert re.search(r"^nodeboot_differences\S* 1$", node.out(
            "curl", "-s", "--unix-socket", node.SOCKET, "http://n/metrics"), re.MULTILINE)


def test_one_line_of_user_data_moves_the_node_to_nodeboot_and_back(boot):
    def mode_after_a_boot(user_data):
        node.run("kubectl", "delete", "node", NODE_NAME)
        node.set_user_data(user_data)
        node.reboot()
        node.wait_well()
        return (node.ask("/v1/status")["mode"],
                "nodeboot internal" in node.out("head", "-c4096", "/usr/bin/nodeadm"))

    with boot(MANAGED, kind=TrialNode) as node:
        node.wait_well()
        assert node.ask("/v1/status")["mode"] == "manage"
        assert "/usr/bin/nodeboot" in node.out("cat", "/var/lib/kubelet/kubeconfig")
        assert node.out("systemctl", "list-units", "--failed", "--no-legend") == ""
        assert mode_after_a_boot(GOOD) == ("observe", False)
        assert "/usr/bin/nodeboot" not in node.out("cat", "/var/lib/kubelet/kubeconfig")
        assert mode_after_a_boot(MANAGED) == ("manage", True)
