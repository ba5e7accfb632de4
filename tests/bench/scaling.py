"""How the cost of reading user data grows with its size."""

import json

from tests.bench.measure import medians, print_table, run_once
from tests.support import examples
from tests.support.build import NODEBOOT


def example(dialect):
    return examples.fill(examples.template(dialect), "https://api.example", "Q0E=").decode()


def lines(pattern, count):
    return "".join(pattern.format(number) for number in range(count))


# Each takes a count, and is measured at this one and at a tenth of it.
SHAPES = {
    "Labels in TOML": (20000, lambda n: example("bottlerocket").split("\n\n")[0]
                       + "\n[settings.kubernetes.node-labels]\n" + lines('k{} = ""\n', n)),
    "Labels as flags": (20000, lambda n: example("nodeadm")
                        + lines("      - --node-labels=k{}=\n", n)),
    "Labels in a script": (20000, lambda n: example("al2").replace(
        "LABELS=", "LABELS=" + lines("k{}=,", n), 1)),
    "Taints": (10000, lambda n: example("nodeadm")
               + lines("      - --register-with-taints=k{}:NoSchedule\n", n)),
    "Variables": (20000, lambda n: example("nodeadm") + "  instance: " + json.dumps(
        {"environment": {"kubelet": {f"K{number}": "v" for number in range(n)}}})),
    "Unknown settings": (20000, lambda n: example("bottlerocket") + "[settings.x]\n[settings]\n"
                         + lines("unknown{} = 1\n", n)),
    "Lines of script": (10000, lambda n: example("al2") + lines("echo {}\n", n)),
}


def report():
    rows = []
    for name, (count, make) in SHAPES.items():
        (small_s, small_kib), (large_s, large_kib) = (
            medians(lambda: run_once([NODEBOOT, "explain", "-"], input=data), 7)
            for data in (make(size).encode() for size in (count // 10, count)))
        rows.append([f"{name}: {count // 10:,} to {count:,}", f"{large_s * 1000:.0f} ms",
                     f"{large_s / small_s:.1f}", f"{large_kib / small_kib:.1f}"])
    print_table("Ten times the input", ["Input", "The larger", "Time, ratio", "Memory, ratio"],
                rows)
