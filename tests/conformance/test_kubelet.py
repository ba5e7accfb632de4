"""Every case that boots, before the real kubelet of its version."""

import json
import subprocess

from tests.support import kubelet
from tests.support.build import NODEBOOT

DIALECTS = ("nodeadm", "al2", "bottlerocket")


def test_kubelet_accepts_every_case(require, shared, authority, tmp_path):
    require(kubelet.obstacle())
    objections = {}
    for case in sorted((shared / "cases").iterdir()):
        if not case.name.startswith(DIALECTS) or "error" in json.loads(
                (case / "expect.json").read_text()):
            continue
        facts = json.loads((shared / "facts.json").read_text())
        if (case / "facts.json").exists():
            facts |= json.loads((case / "facts.json").read_text())
        root = tmp_path / case.name
        subprocess.run([NODEBOOT, "render", case / "user-data", "--facts=-", "--root", root],
                       input=json.dumps(facts).encode(), check=True, capture_output=True)

        # A case for a kubelet that cannot be had goes before the newest that can.
        minor = min(int(facts["kubeletVersion"].split(".")[1]), max(kubelet.MINORS))
        objections[case.name] = kubelet.objection(minor, root, authority.certificate)
    print(f"{len(objections)} cases")
    assert objections and {name: text for name, text in objections.items() if text} == {}
