"""docs/settings.md lists every row of the dialects' tables, with what the program does with it."""

import json
import re
import subprocess

import pytest

from tests.support.build import NODEBOOT, PROJECT

NOT_APPLIED = re.compile("is ignored|not applied|no effect|not needed|is not run")
REFUSED = re.compile("is essential|cannot enforce")
SERVER_PAIR = ("settings.kubernetes.server-certificate", "settings.kubernetes.server-key")
PREFIXES = {"": "", "K8S ": "settings.kubernetes.",
            "SOCI ": "settings.container-runtime-plugins.soci-snapshotter."}
# A value of the type that a row expects.
SAMPLES = {"expect_bool": True, "expect_int": 5, "expect_percent": 5, "expect_size": 5,
           "expect_words": ["PodLogs"], "expect_list": [], "expect_map": {},
           "expect_string_table": {}, "expect_base64": "QQ==", "expect_true": "true"}


def rows(source, pattern):
    return re.findall(pattern, (PROJECT / "agent/dialect" / source).read_text(), re.MULTILINE)


def nodeadm():
    for name, kind in rows("nodeadm/node_config.c", r'^    \{"(spec\.[^"]+)",\s+(\w+)'):
        value = SAMPLES.get(kind, "1")
        for key in reversed(name.split(".")):
            value = {key: value}
        yield name, json.dumps({"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig",
                                **value})


def bottlerocket():
    for prefix, name, kind in rows("bottlerocket/settings.c",
                                   r'^    \{(K8S |SOCI )?"([^"]+)",\s+(\w+)'):
        name = PREFIXES[prefix] + name
        key = name.replace("*", "x")
        values = {key: SAMPLES.get(kind, "a")}
        if prefix == "SOCI ":
            values["settings.container-runtime.snapshotter"] = "soci"
        if name == "settings.kernel.lockdown":
            values[key] = "integrity"
        if name in SERVER_PAIR:
            values = dict.fromkeys(SERVER_PAIR, "QQ==")
        if name.startswith("settings.bootstrap-"):
            step, last = key.rsplit(".", 1)
            values = {key: {"commands": [["true"]], "essential": True}.get(last, "a"),
                      f"{step}.mode": "once"}
        yield name, "".join(f"{path} = {json.dumps(value)}\n" for path, value in values.items())


def al2():
    for variable, option, kind in rows("al2/bootstrap_call.c",
                                       r'^    \{"([A-Z0-9_]+)",\s+\{(?:"([^"]+)"|NULL),\s+(\w+)'):
        value = SAMPLES[kind] if kind in ("expect_true", "expect_base64") else "a"
        yield variable, f"#!/bin/bash\nexport {variable}={value}\n/etc/eks/bootstrap.sh demo\n"
        if option:
            yield option, f"#!/bin/bash\n/etc/eks/bootstrap.sh demo {option} {value}\n"


def outcome(user_data, facts):
    result = subprocess.run([NODEBOOT, "check", "--json", "--facts", facts, "-"], input=user_data,
                            text=True, capture_output=True)
    report, = json.loads(result.stdout)["files"]
    said = "\n".join(finding["message"] for finding in report["findings"])
    assert report["dialect"] or "cluster" in said, said
    return ("refused" if REFUSED.search(said) else
            "reported" if NOT_APPLIED.search(said) else "applied")


@pytest.mark.parametrize("heading, settings", [
    ("nodeadm", nodeadm), ("Bottlerocket", bottlerocket), ("AL2", al2)])
def test_the_table_is_true(heading, settings, tmp_path):
    facts = tmp_path / "facts.json"
    facts.write_text('{"containerdVersion": "2.3.0"}')
    section = (PROJECT / "docs/settings.md").read_text().split(f"\n## {heading}\n")[1]
    documented = {name: verdict
                  for names, verdict in re.findall(r"^\| (`.*?) \| (\w+) \|",
                                                   section.split("\n## ")[0], re.MULTILINE)
                  for name in re.findall("`([^`]+)`", names)}
    assert documented and documented == {name: outcome(text, facts)
                                         for name, text in settings()}
