"""The build for laptops and CI."""

import json
import os
import shlex
import shutil
import subprocess

import pytest

from tests.support import manual
from tests.support.build import PROJECT
from tests.support.documents import SCRIPT, node_class

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("offline")]


def needs(require, *programs):
    for program in programs:
        require(None if shutil.which(program) else f"{program} is not installed")


@pytest.fixture(scope="module")
def built(require, tmp_path_factory):
    """By clang, with warnings as errors."""
    needs(require, "clang", "umoci")
    directory = tmp_path_factory.mktemp("offline")
    subprocess.run([manual.example("build-offline").strip(), directory, "-DNODEBOOT_WERROR=ON"],
                   cwd=PROJECT, env=os.environ | {"CC": "clang"}, check=True)
    return directory


def test_the_images_program_runs_in_an_empty_chroot(require, built, tmp_path, example):
    require(None if os.geteuid() == 0 else "it needs root, for chroot")
    subprocess.run(["tar", "-xf", built / "nodeboot-image.tar"], cwd=tmp_path, check=True)
    manifest, = json.loads((tmp_path / "index.json").read_text())["manifests"]
    name, = manifest["annotations"].values()
    subprocess.run(["umoci", "unpack", "--image", f".:{name}", "bundle"], cwd=tmp_path, check=True)
    root = tmp_path / "bundle/rootfs"
    process = json.loads((tmp_path / "bundle/config.json").read_text())["process"]
    assert sorted(path.name for path in root.rglob("*")) == ["nodeboot", "work"]
    assert (root / "nodeboot").read_bytes() == (built / "nodeboot").read_bytes()

    def run(*words, stdin):
        return subprocess.run(["chroot", "--userspec=65534:65534", root, *process["args"], *words],
                              input=stdin, capture_output=True)

    assert run("check", "--strict", "-", stdin=example("nodeadm")).returncode == 0
    result = run("convert", "-", "--to=nodeadm", stdin=node_class("al2", SCRIPT).encode())
    assert b"registryPullQPS: 20" in result.stdout and b"only of defaults" in result.stderr
    assert b"unknown command" in run("status", stdin=b"").stderr


def test_it_compiles_against_musl(require, built, tmp_path):
    """musl-gcc sees no header of the system's, and gets only those of the four libraries."""
    needs(require, "musl-gcc")
    for name in ("yaml.h", "zlib.h", "zconf.h"):
        (tmp_path / name).symlink_to(f"/usr/include/{name}")
    shutil.copytree("/usr/include/openssl", tmp_path / "openssl")
    for header in os.scandir(f"/usr/include/{os.uname().machine}-linux-gnu/openssl"):
        shutil.copy(header, tmp_path / "openssl")

    commands = json.loads((built / "objects/compile_commands.json").read_text())
    options = {word for each in commands for word in shlex.split(each["command"])
               if word.startswith(("-I", "-D"))}
    subprocess.run(["musl-gcc", "-fsyntax-only", "-std=gnu17", "-Werror", f"-I{tmp_path}",
                    "-I/usr/include/json-c", *options, *(each["file"] for each in commands)],
                   check=True)
