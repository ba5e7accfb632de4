"""The names that programs can depend on, in a form that can be compared with a release's."""

import re

from tests.support.build import PROJECT

RELEASES = sorted(PROJECT.glob("tests/release/*.*.*"))


def keys(value, path=""):
    """Each key of a JSON document, with its type unless it is null. A user's values are skipped."""
    found = {f"{path} is {type(value).__name__}"} if value is not None else set()
    if path.endswith(".value"):
        return set()
    if isinstance(value, dict):
        for key, item in value.items():
            found |= {f"{path}.{key}"} | keys(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            found |= keys(item, f"{path}[]")
    return found


def metrics(text):
    """Each metric with its type and the names of its labels, and the value of each fixed label."""
    found = set(re.findall(r"^# TYPE (.*)", text, re.M))
    for name, labels in re.findall(r"^(\w+)\{(.*)\}", text, re.M):
        pairs = re.findall(r'(\w+)="(.*?)"', labels)
        found |= {f"{name} by {', '.join(label for label, _ in pairs)}"}
        found |= {f"{name} {label}={value}" for label, value in pairs
                  if label in ("phase", "severity", "kind", "step", "unit", "by")}
    return found


def problem_codes():
    """As "code/cause in link". No one node can show them all, so they come from their table."""
    rows = re.findall(r'\{LINK_(\w+),\s+"([a-z-]+)",\s+(?:NULL|"([a-z-]+)")',
                      (PROJECT / "agent/base/problem.c").read_text())
    return [f"{'/'.join(filter(None, label))} in {link.lower().replace('_', '-')}"
            for link, *label in rows]


def finding_codes():
    return re.findall(r'\] = "([a-z0-9-]+)"', (PROJECT / "agent/base/finding_code.c").read_text())
