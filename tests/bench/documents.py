"""`check` on many manifests, and on large plans."""

import json

from tests.bench.measure import medians, print_table, run_once
from tests.support.build import NODEBOOT
from tests.support.documents import (FRAGMENTS, NODE_CONFIG, encoded, mime, node_class, plan,
                                     resource)

PLAN_BYTES = 50_000_000


def plan_of(make):
    """As Terraform does, it has each resource a second time, as a change."""
    def text(count):
        resources = [make(number) for number in range(count)]
        changes = [each | {"values": None, "change": {"after": each["values"]}}
                   for each in resources]
        return json.dumps(json.loads(plan(*resources, resource_changes=changes)),
                          separators=(",", ":"))
    return text(PLAN_BYTES * 1000 // len(text(1000)))


def template(number):
    user_data = mime(NODE_CONFIG + "# A comment.\n" * 200, "application/node.eks.aws")
    return resource(f"aws_launch_template.t{number}", user_data=encoded(user_data))


def mostly_others(number):
    return resource(f"aws_route.r{number}", tags={"a": "b"}) if number % 1000 else template(number)


def report(directory):
    families = list(FRAGMENTS.items())
    manifests = [node_class(*families[number % 3], "kubelet: {maxPods: 110}\n", f"c{number}")
                 for number in range(1000)]
    (directory / "many").mkdir()
    for number, text in enumerate(manifests):
        (directory / f"many/{number}.yaml").write_text(text)
    (directory / "one.yaml").write_text("---\n".join(manifests))
    (directory / "others.json").write_text(plan_of(mostly_others))
    (directory / "templates.json").write_text(plan_of(template))

    rows = []
    for title, name in [("1,000 manifests, a file each", "many"),
                        ("1,000 manifests in one file", "one.yaml"),
                        ("A plan of 50 MB, with one launch template in 1,000 resources",
                         "others.json"),
                        ("A plan of 50 MB, of launch templates alone", "templates.json")]:
        seconds, kib = medians(lambda: run_once([NODEBOOT, "check", "--json", directory / name]), 3)
        rows.append([title, f"{seconds:.2f} s", f"{kib / 1024:.0f} MiB"])
    print_table("Manifests and plans", ["Input", "Time", "Peak memory"], rows)
