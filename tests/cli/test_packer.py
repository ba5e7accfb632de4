"""The Packer example under Debian's Packer, which has Amazon's builder built in."""

import re
import shutil
import subprocess

import pytest

from tests.support import packages
from tests.support.build import PROJECT

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("packer")]
# Packer could ask the metadata service for a region.
NO_NETWORK = ["unshare", "--map-root-user", "--net"]


@pytest.fixture
def packer(require, tmp_path):
    for command, obstacle in (([*NO_NETWORK, "true"], "namespaces cannot be created here"),
                              (["apt-cache", "show", "packer"], "apt has no packer")):
        works = shutil.which(command[0]) and not subprocess.run(command).returncode
        require(None if works else obstacle)
    program = packages.unpacked("packer") / "usr/bin/packer"
    shutil.copytree(PROJECT / "packaging", tmp_path / "packaging")
    (tmp_path / "nodeboot.rpm").touch()
    # This Packer, 1.6, is older than required_plugins. tools/lint checks that with a newer one.
    template = tmp_path / "packaging/packer/nodeboot.pkr.hcl"
    template.write_text(re.sub(r"(?ms)^packer \{.*?^\}", "", template.read_text()))

    def run(command, architecture, stdin=""):
        return subprocess.run(
            [*NO_NETWORK, program, command, f"-var=package={tmp_path}/nodeboot.rpm",
             f"-var=architecture={architecture}", template.parent], input=stdin, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, cwd=tmp_path,
            env={"PATH": "/usr/bin", "HOME": str(tmp_path), "CHECKPOINT_DISABLE": "1"})
    return run


@pytest.mark.parametrize("architecture, family", [("x86_64", "m5."), ("arm64", "m6g.")])
def test_the_example_is_valid(packer, architecture, family):
    result = packer("validate", architecture)
    assert result.returncode == 0, result.stdout
    assert family in packer("console", architecture,
                            "local.instance_types[var.architecture]").stdout


def test_another_architecture_is_refused(packer):
    result = packer("validate", "aarch64")
    assert result.returncode == 1 and "must be x86_64 or arm64" in result.stdout
