"""Every case that boots and every sample for AL2, to every target."""

import json
import os
from pathlib import Path

import pytest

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
