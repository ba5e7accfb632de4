"""Judging a conversion by what the two user data come to."""

import json
import re
import subprocess

from tests.support.build import NODEBOOT, PROJECT

TARGETS = ("nodeadm", "bottlerocket", "al2")
JUDGED = re.compile(r"cluster\.(name|endpoint|certificateAuthority|dns)\b|node\.(labels|taints)|"
                    r"kubelet\.(config|flags)")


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
            settings[key] = value, is_users or key.startswith("cluster.dns")
    return settings


def _flags_with_fields():
    table = (PROJECT / "agent/spec/kubelet_flag_fields.c").read_text()
    return {f"--{flag}" for flag in re.findall(r'\{"([\w-]+)", "', table)}


def unnamed_differences(data, target, options=()):
    """Returns what the conversion changes or adds without a word, and how much it names."""
    report = json.loads(_run("convert", "--to", target, *options, data=data).stdout)
    said = " ".join(loss["message"] for loss in report["losses"])
    before, after = _settings(data, options), _settings(report["userData"].encode(), options)
    if after is None:
        return [] if "does not boot" in said else ["it does not boot"], 1

    def is_named(key):
        field = key.removeprefix("kubelet.config.")
        return re.split(r"[.\[]", field)[0] in said if field != key else key.split("[")[0] in said
    # A flag that has a field is judged by that.
    skipped = _flags_with_fields() | {"(hidden)", "kubelet.config.apiVersion",
                                      "kubelet.config.kind"}
    changed = [key for key, (value, is_users) in before.items()
               if is_users and key not in skipped and after.get(key, [None])[0] != value]
    changed += [key for key in after.keys() - before.keys()
                if key.startswith(("node.", "cluster."))]
    return [key for key in changed if not is_named(key)], len(changed)
