"""Updates agent/spec/tables/ec2_instances.inc from EC2's own description of its instance types.

    aws ec2 describe-instance-types --output json | python3 -m tools.instance_table

No region offers every type, so types that the input lacks are kept. Run it once per region.
"""

import json
import re
import sys
from pathlib import Path
from typing import Any

TABLE = Path(__file__).resolve().parent.parent / "agent/spec/tables/ec2_instances.inc"
HEADER = """\
/* Written by tools/instance_table.py: type, interfaces on the default network card, IPv4
 * addresses per interface; then, if known, 1 for arm64, NVIDIA GPUs, CPUs, memory in MiB and local
 * NVMe disks in GB. The first limits came from awslabs/amazon-eks-ami (MIT-0), and the other first
 * figures from the list of instance types of aws/karpenter-provider-aws (Apache-2.0). */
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


def update(table: Path, new: Rows) -> None:
    rows = {name: tuple(map(int, numbers.split(",")))
            for name, numbers in re.findall(r'\{"(.+)", (.+)\}', table.read_text())} | new
    table.write_text(HEADER + "".join(f'{{"{name}", {", ".join(map(str, numbers))}}},\n'
                                      for name, numbers in sorted(rows.items())))


if __name__ == "__main__":
    update(TABLE, described(json.load(sys.stdin)))
