"""SARIF_SCHEMA is OASIS's sarif-schema-2.1.0.json, which no distribution has."""

import json
import os
import subprocess
from pathlib import Path

import jsonschema

from tests.support.build import NODEBOOT
from tests.support.documents import NODE_CONFIG, encoded, node_class, plan, resource


def test_the_output_passes_the_published_schema(require, tmp_path):
    require(None if "SARIF_SCHEMA" in os.environ else "SARIF_SCHEMA is not set")
    schema = json.loads(Path(os.environ["SARIF_SCHEMA"]).read_text())
    (tmp_path / "empty").mkdir()
    (tmp_path / "a b#.yaml").write_text(node_class("al2", "#!/bin/sh\nls\n", "rolle: a\n"))
    (tmp_path / "plan.json").write_text(plan(resource(
        "aws_launch_template.a", user_data=encoded(NODE_CONFIG + "  unknown: 1\n"))))
    (tmp_path / "clean.yaml").write_text(node_class("al2023"))
    for words in ([".", "missing", tmp_path / "a b#.yaml", "-"], ["empty"], ["clean.yaml"]):
        result = subprocess.run([NODEBOOT, "check", "--format=sarif", *words], cwd=tmp_path,
                                input=b"hello there", capture_output=True)
        log = json.loads(result.stdout)
        jsonschema.validate(log, schema, format_checker=jsonschema.FormatChecker())
        assert bool(log["runs"][0]["results"]) == (words != ["clean.yaml"])
