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
 * addresses per interface. The first figures came from awslabs/amazon-eks-ami (MIT-0). */
"""
Limits = dict[str, tuple[int, int]]


def described(reply: dict[str, Any]) -> Limits:
    limits = {}
    for item in reply["InstanceTypes"]:
        network = item["NetworkInfo"]
        cards = {c["NetworkCardIndex"]: c for c in network["NetworkCards"]}
        limits[item["InstanceType"]] = (
            cards[network["DefaultNetworkCardIndex"]]["MaximumNetworkInterfaces"],
            network["Ipv4AddressesPerInterface"])
    return limits


def update(table: Path, new: Limits) -> None:
    rows = re.findall(r'\{"(.+)", (\d+), (\d+)\}', table.read_text())
    limits = {name: (int(interfaces), int(addresses)) for name, interfaces, addresses in rows} | new
    table.write_text(HEADER + "".join(
        f'{{"{name}", {interfaces}, {addresses}}},\n'
        for name, (interfaces, addresses) in sorted(limits.items())))


if __name__ == "__main__":
    update(TABLE, described(json.load(sys.stdin)))
