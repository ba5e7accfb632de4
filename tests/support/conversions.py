"""Judging a conversion by what the two user data come to."""

import json
import re
import subprocess

from tests.support import target_rules
from tests.support.build import NODEBOOT, PROJECT

TARGETS = ("nodeadm", "bottlerocket", "al2")
CALL = ("/etc/eks/bootstrap.sh demo --apiserver-endpoint https://api.example "
        "--b64-cluster-ca $CA --service-ipv4-cidr 10.96.0.0/16")
JUDGED = re.compile(r"cluster\.(name|endpoint|certificateAuthority|dns)\b|node\.(labels|taints)|"
                    r"kubelet\.(config|flags)")
# Even if the user did not set it.
MUST_STAY = re.compile(r"cluster\.dns|kubelet\.config\.(maxPods|kubeReserved|systemReserved)\b")
LARGER = ("--instance-type", "c5.9xlarge")


def parts_of(mime):
    return [part.split("\n\n", 1)[1].strip() for part in mime.split("\n--BOUNDARY")[1:-1]]


def _run(*words, data):
    return subprocess.run([NODEBOOT, *words, "-", "--json"], input=data, capture_output=True)


def _settings(data, options):
    """key -> (value, whether the user set it). Flags go by name, and None if it does not boot."""
    result = _run("explain", *options, data=data)
    if result.returncode:
        return None
    settings = {}
    for item in json.loads(result.stdout)["settings"]:
        key, value, is_users = item["key"], item["value"], "<stdin>" in item["origin"]
        if key.startswith("kubelet.flags"):
            key, _, value = value.partition("=")
        if JUDGED.match(item["key"]):
            settings[key] = value, is_users or bool(MUST_STAY.match(key))
    return settings


def _flags_with_fields():
    table = (PROJECT / "agent/spec/kubelet_flag_fields.c").read_text()
    return {f"--{flag}" for flag in re.findall(r'\{"([\w-]+)", "', table)}


def _changes(before, after):
    # A flag that has a field is judged by that.
    skipped = _flags_with_fields() | {"(hidden)", "kubelet.config.apiVersion",
                                      "kubelet.config.kind"}
    changed = [key for key, (value, is_users) in before.items()
               if is_users and key not in skipped and after.get(key, [None])[0] != value]
    return changed + [key for key in after.keys() - before.keys()
                      if key.startswith(("node.", "cluster.", "kubelet.config.kubeReserved."))]


def unnamed_differences(data, target, options=()):
    """Returns what the conversion changes or adds without a word, and whether --strict passes.

    What passes has to be the same on a larger instance too, and to suit the target's own tool."""
    report = json.loads(_run("convert", "--to", target, *options, data=data).stdout)
    for loss in report["losses"]:
        assert re.match("<stdin>|.* default$", loss["source"]), loss
    said = " ".join(loss["message"] for loss in report["losses"] if loss["severity"] == "warning")
    passes = not said and all(each["severity"] == "note" for each in report["findings"])
    result = report["userData"].encode()
    before, after = _settings(data, options), _settings(result, options)
    if after is None:
        return [] if "does not boot" in said else ["it does not boot"], False

    def is_named(key):
        field = key.removeprefix("kubelet.config.")
        return re.split(r"[.\[]", field)[0] in said if field != key else key.split("[")[0] in said
    faults = [key for key in _changes(before, after) if not is_named(key)]
    if passes:
        faults += _changes(*(_settings(each, (*options, *LARGER)) for each in (data, result)))
        faults += [each["key"] for each in report["differences"] if not each["default"]]
        faults += target_rules.faults(report["userData"], target)
    return faults, passes


def converter(nodeboot, authority):
    """A function that converts text in which $CA stands for a certificate.

    Its result's `losses` are the warnings, with which --strict would fail. If there are none, the
    target's own tool has to take the result. What is left of a script has to be one."""
    def run(text, *options, to="nodeadm"):
        data = text.replace("$CA", authority.base64).encode()
        result = nodeboot("convert", "-", "--to", to, *options, stdin=data)
        result.losses = re.findall(r"^\S*: warning: (.*)", result.err, re.MULTILINE)
        if result.returncode == 0 and not result.losses and "--json" not in options:
            assert result.err.endswith(("only of defaults.\n", "The nodes are the same.\n"))
            assert target_rules.faults(result.out, to) == []
        for part in parts_of(result.out):
            if part.startswith("#!/bin/bash"):
                checked = subprocess.run(["bash", "-n"], input=part.encode(), capture_output=True)
                assert checked.stderr == b"", part
        result.out = result.out.replace(authority.base64, "$CA")
        return result
    return run
