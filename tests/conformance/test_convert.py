"""Every case that boots and every sample for AL2, to every target."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.build import NODEBOOT
from tests.support.conversions import TARGETS, unnamed_differences

SHARED = Path(os.environ.get("SHARED", "/nonexistent"))


def merged(base, patch):
    return {key: value for key, value in (base | patch).items() if value is not None}


def inputs(tmp_path):
    """Yields the name, the user data and the options of each."""
    for case in sorted(path.parent for path in SHARED.glob("cases/*/expect.json")):
        if "error" in json.loads((case / "expect.json").read_text()):
            continue
        own = case / "facts.json"
        (tmp_path / "facts").write_text(json.dumps(merged(
            json.loads((SHARED / "facts.json").read_text()),
            json.loads(own.read_text()) if own.exists() else {})))
        yield case.name, (case / "user-data").read_bytes(), ("--facts", tmp_path / "facts")
    for sample in sorted(SHARED.glob("data/samples/al2-*")):
        yield sample.name, sample.read_bytes(), ()


@pytest.mark.parametrize("target", TARGETS)
def test_a_conversion_keeps_the_node_or_names_the_loss(require, tmp_path, target):
    require(None if SHARED.exists() else "SHARED does not name the directory of cases")
    outcomes = {name: unnamed_differences(data, target, options)
                for name, data, options in inputs(tmp_path)}
    passed = sum(passes for _, passes in outcomes.values())
    print(f"{len(outcomes)} inputs converted to {target}, {passed} of them with no loss")
    assert passed and {name: faults for name, (faults, _) in outcomes.items() if faults} == {}


# Whether --strict passes to nodeadm, and what the result then holds, or else what a loss names.
SAMPLES = {
    "containerd-template-edit": (True, "insecure_skip_verify = true"),
    "containerd-template-edit-b": (True, "discard_unpacked_layers = false"),
    "extra-args-drop-in": (True, "podPidsLimit: 2048"),
    "extra-args-drop-in-b": (True, "registryPullQPS: 25"),
    "jq-and-sed-edits": (False, "no service CIDR"),
    "mirrors-and-sysctls": (False, "'amazon-linux-extras install epel' (line 4)"),
    "only-commands": (False, "'systemctl restart docker' (line 4)"),
    "taint-by-instance-type": (False, "nvidia.com/gpu"),
    "waits-for-kubelet": (False, "the loop that waits with the command 'curl' (line 4)"),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_for_al2_keeps_its_edit_or_names_it(require, name):
    require(None if SHARED.exists() else "SHARED does not name the directory of cases")
    passes, text = SAMPLES[name]
    result = subprocess.run([NODEBOOT, "convert", "--strict", "--to=nodeadm",
                             SHARED / f"data/samples/al2-{name}.sh"],
                            capture_output=True, text=True)
    assert result.returncode == (0 if passes else 1)
    assert text in (result.stdout if passes else result.stderr)
