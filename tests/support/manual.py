"""The examples in the README and docs/, by name, for the tests that run them."""

import re
import textwrap

from tests.support.build import PROJECT

# Each example's name, and a text that only it has.
MARKS = {
    "demo": "tools/demo  ",
    "failing-status": "$ nodeboot status\n×",
    "short-status": "$ nodeboot status |",
    "check": "$ nodeboot check",
    "pre-commit": "repos:",
    "workflow": "runs-on:",
    "terraform": "terraform show",
    "check-upgrade": "--kubelet-version 1.33,1.34",
    "diff-files": "$ nodeboot diff",
    "build-offline": "build-offline.sh",
    "bake": "cpack",
    "whole-user-data": "nodegroup=workers",
    "trial": "sudo nodeboot diff",
    "keep-script": "nodeboot explain user-data.sh",
    "join-script": "--print-join-command",
    "await-join": "--timeout 5m",
    "events": "reason=NodebootProblem",
    "dig-deeper": "nodeboot doctor  ",
    "timeline": "status --timeline",
    "upgrade": "install nodeboot_0.2.0",
    "roll-back": "install nodeboot_0.1.0",
    "boot-diagram": "side by side ==",
    "convert": "nodeboot convert",
    "own-settings": "nodeLocalDNS:",
    "preload": "preloadAfterReady: [",
    "list-images": "kubectl get daemonsets",
    "metadata-labels": "fromMetadata:",
    "record": "printer.office",
    "leave": "clusterrolebinding",
    "manage": "mode: manage",
    "report-settings": "ec2Tag: ",
    "report": '"nodebootVersion"',
    "node-group": "eks:nodegroup-name",
    "karpenter-pool": "karpenter.sh/nodepool",
    "socket": "--unix-socket",
    "stages": "<- report, diagnose",
    "diagram": "plan/: no clock",
}
PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/**/*.md"))]


def blocks():
    return [textwrap.dedent(block) for page in PAGES
            for block in re.findall(r"^ *```\w*\n(.*?)^ *```", page.read_text(), re.M | re.S)]


def example(name):
    block, = (block for block in blocks() if MARKS[name] in block)
    return block


def run_on(node, name, **options):
    """In root's home, so with no sudo."""
    return node.out("sh", "-ec", f"cd /root\n{example(name).replace('sudo ', '')}", **options)
