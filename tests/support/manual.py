"""The examples in the README and docs/, by name, for the tests that run them."""

import re

from tests.support.build import PROJECT

# Each example's name, and a text that only it has.
MARKS = {
    "demo": "tools/demo  ",
    "failing-status": "$ nodeboot status",
    "check": "$ nodeboot check",
    "pre-commit": "repos:",
    "workflow": "runs-on:",
    "terraform": "terraform show",
    "check-upgrade": "--kubelet-version 1.33,1.34",
    "diff-files": "$ nodeboot diff",
    "build-offline": "build-offline.sh",
    "bake": "cpack",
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


def blocks():
    return [block for page in (PROJECT / "README.md", *PROJECT.glob("docs/*.md"))
            for block in re.findall(r"^```\w*\n(.*?)^```", page.read_text(), re.M | re.S)]


def example(name):
    block, = (block for block in blocks() if MARKS[name] in block)
    return block
