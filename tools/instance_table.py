"""Updates agent/spec/tables/ec2_instances.inc from EC2's own description of its instance types.

    aws ec2 describe-instance-types --output json | python3 -m tools.instance_table

No region offers every type, so types that the input lacks are kept. Run it once per region.
"""

import json
import re
import sys
from pathlib import Path
from typing import Any

from tools.c_table import macro

TABLE = Path(__file__).resolve().parent.parent / "agent/spec/tables/ec2_instances.inc"
HEADER = """\
/* Written by tools/instance_table.py. A type has its family and size, the interfaces on the default
 * network card, and the IPv4 addresses per interface. Then come 1 for arm64, NVIDIA GPUs, CPUs,
 * memory in MiB and local NVMe disks in GB, which are all 0 if they are not known. The first limits
 * came from awslabs/amazon-eks-ami (MIT-0), and the other first figures from the list of instance
 * types of aws/karpenter-provider-aws (Apache-2.0). */
"""
Rows = dict[str, tuple[int, ...]]


def figures(item: dict[str, Any]) -> tuple[int, ...]:
    network, disks = item["NetworkInfo"], item.get("InstanceStorageInfo", {})
    cards = {card["NetworkCardIndex"]: card for card in network["NetworkCards"]}
    return (cards[network["DefaultNetworkCardIndex"]]["MaximumNetworkInterfaces"],
            network["Ipv4AddressesPerInterface"],
            int(any("arm64" in name for name in item["ProcessorInfo"]["SupportedArchitectures"])),
            # A part of a GPU has the count 0.
            sum(gpu["Count"] or 1 for gpu in item.get("GpuInfo", {}).get("Gpus", [])
                if gpu["Manufacturer"] == "NVIDIA"),
            item["VCpuInfo"]["DefaultVCpus"],
            item["MemoryInfo"]["SizeInMiB"],
            disks["TotalSizeInGB"] if disks.get("NvmeSupport") in ("required", "supported") else 0)


def described(reply: dict[str, Any]) -> Rows:
    return {item["InstanceType"]: figures(item) for item in reply["InstanceTypes"]}


def identifier(name: str) -> str:
    """EC2's names have no underscore, so this can be undone."""
    return name.replace("-", "_")


def table_text(rows: Rows) -> str:
    types = [(name.split("."), numbers) for name, numbers in sorted(rows.items())]
    families, sizes = (
        [f'{identifier(name)}, "{name}"' for name in sorted({parts[index] for parts, _ in types})]
        for index in (0, 1))
    return HEADER + macro("EC2_FAMILIES", families) + macro("EC2_SIZES", sizes) + macro(
        "EC2_TYPES",
        [", ".join([*map(identifier, parts), *map(str, numbers)]) for parts, numbers in types])


def read(table: Path) -> Rows:
    rows = re.findall(r"ROW\((\w+), (\w+), ([\d, ]+)\)", table.read_text())
    return {f"{family}.{size}".replace("_", "-"): tuple(map(int, numbers.split(",")))
            for family, size, numbers in rows}


def update(table: Path, new: Rows) -> None:
    table.write_text(table_text(read(table) | new))


if __name__ == "__main__":
    update(TABLE, described(json.load(sys.stdin)))
