"""Every case that boots, to every target."""

import json
import os
from pathlib import Path

import pytest

from tests.support.conversions import TARGETS, unnamed_differences

SHARED = Path(os.environ.get("SHARED", "/nonexistent"))


def merged(base, patch):
    return {key: value for key, value in (base | patch).items() if value is not None}


@pytest.mark.parametrize("target", TARGETS)
def test_a_conversion_keeps_the_node_or_names_the_loss(require, tmp_path, target):
    require(None if SHARED.exists() else "SHARED does not name the directory of cases")
    faults, count = {}, 0
    for case in sorted(path.parent for path in SHARED.glob("cases/*/expect.json")):
        if "error" in json.loads((case / "expect.json").read_text()):
            continue
        own = case / "facts.json"
        (tmp_path / "facts").write_text(json.dumps(merged(
            json.loads((SHARED / "facts.json").read_text()),
            json.loads(own.read_text()) if own.exists() else {})))
        faults[case.name], _ = unnamed_differences((case / "user-data").read_bytes(), target,
                                                   ("--facts", tmp_path / "facts"))
        count += 1
    print(f"{count} cases converted to {target}")
    assert count and {name: keys for name, keys in faults.items() if keys} == {}
