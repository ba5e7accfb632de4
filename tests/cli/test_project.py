"""The project's own promises: its layers, its hardening, its tools and its docs."""

import collections
import graphlib
import json
import re
import shlex
import subprocess

import pytest

from tests.support import interface, manual
from tests.support.build import BOOT_PROGRAM, BUILD, NODEBOOT, PROJECT
from tools import instance_table


@pytest.mark.parametrize("source, header, compiles", [
    ("render/render.c", "nodeboot/spec/spec.h", True),
    ("render/render.c", "nodeboot/dialect/dialect.h", False),
    ("dialect/dialect.c", "nodeboot/disk/disk.h", False),
    ("plan/plan.c", "nodeboot/net/http.h", False),
    ("kube/api.c", "nodeboot/cloud/cloud.h", False),
    ("diagnose/rules.c", "nodeboot/cloud/cloud.h", False),
])
def test_an_include_that_points_the_wrong_way_fails(source, header, compiles):
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    words = shlex.split(next(c["command"] for c in commands if c["file"].endswith(source)))
    command = [words[0], *(w for w in words if w.startswith("-I")), "-fsyntax-only", "-xc", "-"]
    result = subprocess.run(command, input=f'#include "{header}"', text=True, capture_output=True)
    assert (result.returncode == 0) == compiles


def test_each_stage_sees_the_stages_that_the_manual_says():
    uses = {stage: used.split(", ") for stage, used in
            re.findall(r"(\w+) +<- (\w+(?:, \w+)*)", manual.example("stages"))}

    def visible(stage):
        return {stage}.union(*map(visible, uses.get(stage, [])))

    commands = json.loads((BUILD / "compile_commands.json").read_text())
    for stage in (path.name for path in (PROJECT / "agent").iterdir() if path.is_dir()):
        command = next(c["command"] for c in commands if f"/agent/{stage}/" in c["file"])
        assert set(re.findall(r"/headers/(\w+)", command)) == visible(stage), stage


def symbols(path, *options):
    return set(subprocess.check_output(["nm", "-jg", *options, path], text=True).split())


def test_no_name_is_defined_twice():
    """The linker would take one of the two from the stages' archives, and say nothing."""
    names = subprocess.check_output(["nm", "-jg", "--defined-only", *BUILD.glob("lib*.a")],
                                    text=True)
    counts = collections.Counter(re.findall(r"^[a-z]\w*$", names, re.M))
    assert counts and [name for name, count in counts.items() if count > 1] == []


def test_the_daemons_files_have_no_cycle_and_only_one_knows_the_daemon():
    sources = sorted((PROJECT / "agent/daemon").glob("*.c"))
    objects = {path.stem: BUILD / f"CMakeFiles/daemon.dir/agent/daemon/{path.name}.o"
               for path in sources}
    defined = {name: symbols(path, "--defined-only") for name, path in objects.items()}
    calls = {name: {other for other in objects if used & defined[other]}
             for name, used in ((name, symbols(path, "-u")) for name, path in objects.items())}
    assert list(graphlib.TopologicalSorter(calls).static_order())[-1] == "daemon"

    parts = {"loader", "supervisor", "script_runner", "join", "monitor", "reconciler",
             "observer", "join_watch", "comparer", "interruptions", "stack_signal", "reporter",
             "metrics_port", "dry_run"}
    assert parts < calls["daemon"] and not any(calls[part] & parts for part in parts)
    assert [path.name for directory in ("agent", "include")
            for path in (PROJECT / directory).rglob("*.[ch]")
            if re.search(r"\bDaemon\b", path.read_text())] == ["daemon.c"]


@pytest.mark.parametrize("program", [NODEBOOT, BOOT_PROGRAM], ids=["whole", "boot"])
def test_the_program_is_hardened(program):
    elf = subprocess.check_output(["readelf", "-Wdl", "--dyn-syms", program], text=True)
    assert re.search(r"FLAGS_1.* NOW PIE", elf)
    assert "GNU_RELRO" in elf and "__stack_chk_fail" in elf
    assert re.search(r"GNU_STACK.* RW ", elf)


def test_the_instance_table_takes_the_default_card_and_keeps_other_types(tmp_path):
    table = tmp_path / "table.inc"
    old = {"z-1.metal-24xl": (1, 2, 0, 0, 0, 0, 0), "a1.known": (3, 4, 0, 0, 0, 0, 0)}
    table.write_text(instance_table.table_text(old))
    cards = [{"NetworkCardIndex": 0, "MaximumNetworkInterfaces": 2},
             {"NetworkCardIndex": 1, "MaximumNetworkInterfaces": 5}]
    network = {"DefaultNetworkCardIndex": 1, "Ipv4AddressesPerInterface": 9, "NetworkCards": cards}
    gpus = [{"Manufacturer": "NVIDIA", "Count": 4}, {"Manufacturer": "AMD", "Count": 1}]
    reply = {"InstanceTypes": [{
        "InstanceType": "a1.known", "NetworkInfo": network, "GpuInfo": {"Gpus": gpus},
        "ProcessorInfo": {"SupportedArchitectures": ["arm64"]}, "VCpuInfo": {"DefaultVCpus": 8},
        "MemoryInfo": {"SizeInMiB": 1024},
        "InstanceStorageInfo": {"TotalSizeInGB": 75, "NvmeSupport": "required"}}]}
    instance_table.update(table, instance_table.described(reply))
    assert instance_table.read(table) == old | {"a1.known": (5, 9, 1, 4, 8, 1024, 75)}


def test_troubleshooting_has_each_problem_code():
    codes = [problem.split()[0] for problem in interface.problem_codes()]
    documented = re.findall(r"^\| `([a-z/-]+)`", (PROJECT / "docs/troubleshooting.md").read_text(),
                            re.MULTILINE)
    assert codes and documented == codes
