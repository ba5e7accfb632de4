"""Rewrites agent/spec/tables/kubelet_*.inc from real kubelets and from kubelet_changes.ini.

    sudo python3 -m tools.kubelet_tables KUBELET...    with a kubelet of each minor version
    python3 -m tools.kubelet_tables                    after an edit of kubelet_changes.ini

Flags come from --help and config fields from the program's type information. --help hides
stable and deprecated feature gates, so each kubelet also runs in the node harness, which is
why this needs root, and its metrics list them.
"""

import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from configparser import ConfigParser
from pathlib import Path

from tests.node.harness.machine import Machine, obstacle
from tests.support.waiting import until
from tools import go_types
from tools.c_table import macro
from tools.go_types import GoProgram

TABLES = Path(__file__).resolve().parent.parent / "agent/spec/tables"
CHANGES = Path(__file__).with_name("kubelet_changes.ini")
LONG_AGO = 0  # the minor version of a name that was gone by the oldest one in the tables
Row = tuple[str, str]
Table = dict[int, dict[str, str]]  # for each minor version, the type of each name

FLAG_TYPES = {
    "": "BOOL", "int": "INT", "int32": "INT32", "int64": "INT", "uint": "INT", "Level": "INT32",
    "float": "FLOAT", "float64": "FLOAT", "duration": "DURATION", "strings": "LIST",
    "mapStringString": "MAP", "mapStringBool": "MAP", "version[=true]": "BOOL",
}
KIND_TYPES = {
    go_types.BOOL: "BOOL", go_types.INT32: "INT32", go_types.UINT32: "INT32",
    go_types.FLOAT32: "FLOAT", go_types.FLOAT64: "FLOAT", go_types.STRING: "STRING",
    go_types.SLICE: "LIST", go_types.MAP: "MAP", go_types.STRUCT: "OBJECT",
}
# Structs that decode themselves, known by their first field.
SCALAR_STRUCTS = {"Duration": "DURATION", "Time": "STRING", "i": "ANY", "Quantity": "ANY"}


def output(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True)
    return result.stdout + result.stderr


def flags(kubelet: Path) -> Iterator[Row]:
    pattern = r"^ {2}(?:-\w, | {4})--([\w-]+)(?: (\S+))?(?: {2}|$)"
    for name, type_ in re.findall(pattern, output(kubelet, "--help"), re.MULTILINE):
        # --help may show a word from the description in place of a switch's empty type.
        if type_[:1].isupper() and "needs an arg" not in output(kubelet, "--version", f"--{name}"):
            type_ = ""
        yield name.replace("_", "-"), "KUBELET_" + FLAG_TYPES.get(type_, "STRING")


def cipher_suites(kubelet: Path) -> Iterator[Row]:
    for name in set(re.findall(r"\bTLS_[A-Z0-9_]+", output(kubelet, "--help"))):
        yield name, "KUBELET_STRING"


def describe(program: GoProgram, type_: int, path: str) -> Iterator[Row]:
    kind = program.kind(type_)
    if kind == go_types.POINTER:
        yield from describe(program, program.element(type_), path)
        return
    members = list(program.fields(type_)) if kind == go_types.STRUCT else []
    if members and members[0][0] in SCALAR_STRUCTS:
        # A duration with more fields also takes nanoseconds as a number.
        loose = members[0][0] == "Duration" and len(members) > 1
        yield path, "KUBELET_" + ("ANY" if loose else SCALAR_STRUCTS[members[0][0]])
        return
    yield path, "KUBELET_" + KIND_TYPES.get(kind, "INT")
    if kind in (go_types.SLICE, go_types.MAP):
        yield from describe(program, program.element(type_), f"{path}.*")
    for _, name, member in members:
        if name != "-":
            rows = describe(program, member, f"{path}.{name}".strip("."))
            yield from (row for row in rows if name or row[0] != path)


def fields(kubelet: Path) -> Iterator[Row]:
    program = GoProgram(kubelet)
    config = program.struct_with("StaticPodPath", 'json:"staticPodPath,omitempty"')
    return (row for row in describe(program, config, "") if row[0])


def metrics(kubelet: Path) -> str:
    with Machine() as machine:
        machine.programs.append(("kubelet", kubelet))
        machine.disk.add_service("containerd", "notify", ["containerd"])
        machine.disk.add_service(
            "kubelet", "exec", ["kubelet", "--cgroup-driver=systemd", "--volume-plugin-dir=/tmp/v"],
            after="containerd.service")
        machine.boot()
        url = "http://127.0.0.1:10255/metrics"
        return str(until("kubelet answers", lambda: machine.out("curl", "-sf", url, check=False)))


def gates(kubelet: Path) -> Iterator[Row]:
    pattern = r'^kubernetes_feature_enabled\{name="(\w+)",stage="(\w*)"\} ([01])$'
    listed = set(re.findall(r"^\s+(\w+)=true\|false", output(kubelet, "--help"), re.MULTILINE))
    for name, _, enabled in re.findall(pattern, metrics(kubelet), re.MULTILINE):
        opposite = f"--feature-gates={name}={'false' if enabled == '1' else 'true'}"
        # The impossible lock file stops kubelet as soon as it has read its arguments.
        locked = name not in listed and "is locked to" in output(
            kubelet, opposite, "--cert-dir=/dev/null/stop", "--lock-file=/dev/null/stop")
        state = "ON" if enabled == "1" else "OFF"
        yield name, f"KUBELET_GATE_{'LOCKED_' if locked else ''}{state}"


def ask_kubelets(paths: list[str]) -> dict[str, Table]:
    if reason := obstacle():
        sys.exit(f"cannot run a kubelet here: {reason}")
    kubelets = {int(output(path, "--version").split(".")[1]): Path(path) for path in paths}
    if sorted(kubelets) != list(range(min(kubelets), max(kubelets) + 1)):
        sys.exit(f"give every minor version from 1.{min(kubelets)} to 1.{max(kubelets)}")
    return {read.__name__: {minor: dict(read(path)) for minor, path in kubelets.items()}
            for read in (flags, cipher_suites, fields, gates)}


def recall_kubelets() -> dict[str, Table]:
    """What the real kubelets said when they were last asked."""
    versions = (TABLES / "kubelet_versions.inc").read_text().splitlines()[1]
    oldest, newest, _ = map(int, versions.split(","))
    tables = {}
    for name in ("flags", "cipher_suites", "fields", "gates"):
        text = (TABLES / f"kubelet_{name}.inc").read_text()
        rows = re.findall(r'ROW\("(.+)", (\w+), (\d+), (\d+)\)', text)
        tables[name] = {
            minor: {key: type_ for key, type_, first, last in rows
                    if int(first) <= minor <= int(last)}
            for minor in range(oldest, newest + 1)}
    return tables


def changed(rows: dict[str, str], changes: ConfigParser, section: str) -> dict[str, str]:
    rows = dict(rows)
    for kind, names in changes.items(section) if section in changes else []:
        for name in names.split():
            if kind != "removed":
                rows[name] = f"KUBELET_{kind.upper()}"
            elif not rows.pop(name, None):
                sys.exit(f"{CHANGES.name}: [{section}] removes {name}, which is not there")
    return rows


def table_text(name: str, table: Table) -> str:
    minors: dict[Row, list[int]] = defaultdict(list)
    for minor, rows in sorted(table.items()):
        for row in rows.items():
            minors[row].append(minor)
    lines = []
    for (key, type_), having in sorted(minors.items()):
        firsts = [minor for minor in having if minor - 1 not in having]
        lasts = [minor for minor in having if minor + 1 not in having]
        lines += [f'"{key}", {type_}, {first}, {last}' for first, last in zip(firsts, lasts)]
    return ("/* Written by tools/kubelet_tables.py: name, type, first and last minor version. */\n"
            + macro(f"KUBELET_{name.upper()}_ROWS", lines))


def files(real: dict[str, Table]) -> dict[Path, str]:
    changes = ConfigParser()
    changes.read_string(CHANGES.read_text())
    oldest, newest = min(real["flags"]), max(real["flags"])
    last = max([newest, *map(int, re.findall(r"\b1\.(\d+)", " ".join(changes.sections())))])

    texts = {TABLES / "kubelet_versions.inc": (
        "/* Written by tools/kubelet_tables.py: the oldest, newest real and last minor version. */"
        f"\n{oldest}, {newest}, {last}\n")}
    for name in (*real, "gate_needs"):
        table = dict(real.get(name, {}))
        for minor in range(oldest, last + 1):
            if minor not in table:
                table[minor] = changed(table.get(minor - 1, {}), changes, f"1.{minor} {name}")
        gone = changes.get(f"before {name}", "removed", fallback="").split()
        table[LONG_AGO] = dict.fromkeys(gone, "KUBELET_ANY")
        texts[TABLES / f"kubelet_{name}.inc"] = table_text(name, table)
    return texts


def main() -> None:
    if any(argument.startswith("-") for argument in sys.argv[1:]):
        sys.exit(__doc__)
    real = ask_kubelets(sys.argv[1:]) if sys.argv[1:] else recall_kubelets()
    for path, text in files(real).items():
        path.write_text(text)


if __name__ == "__main__":
    main()
