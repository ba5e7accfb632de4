"""The packages, and switching an image over and back."""

import json
import os
import re
import shutil
import subprocess

import pytest

from tests.support import manual, packages
from tests.support.build import BUILD, NODEBOOT, PROJECT

pytestmark = pytest.mark.slow
AL2023 = {
    "etc/systemd/system/nodeadm-config.service": "theirs",
    "etc/systemd/system/nodeadm-run.service": "theirs",
    "etc/systemd/system/nodeadm-boot-hook.service": "theirs",
    "etc/systemd/system/multi-user.target.wants/nodeadm-run.service": "a link",
    "etc/eks/bootstrap.sh": "is gone",
    "etc/containerd/config.toml": "shipped",
    **{f"usr/bin/{name}": name for name in ("nodeadm", "nodeadm-internal", "kubelet", "containerd",
                                            "runc")},
}


def output(*command):
    return subprocess.check_output(command, text=True)


def files_in(root):
    return {str(path.relative_to(root)): os.readlink(path) if path.is_symlink()
            else (path.read_bytes(), path.stat().st_mode)
            for path in root.rglob("*") if path.is_symlink() or path.is_file()}


@pytest.fixture
def tools(require):
    missing = [name for name in ("dpkg-shlibdeps", "lintian", "rpmbuild") if not shutil.which(name)]
    require(f"{missing[0]} is not installed" if missing else None)


def test_lintian_finds_no_error(tools):
    report = subprocess.run(["lintian", "--fail-on=error", packages.build("DEB")],
                            capture_output=True, text=True)
    assert report.returncode == 0, report.stdout


def test_the_manuals_way_to_a_package(tools, tmp_path):
    """Its last line is how each node of the harness gets nodeboot."""
    source = tmp_path / "source"
    shutil.copytree(PROJECT, source, ignore=shutil.ignore_patterns("build", "build-*", ".git"))
    *building, installing = manual.example("bake").splitlines()
    subprocess.run(["sh", "-ec", "\n".join(building)], cwd=source, check=True)
    assert [len(list(source.glob(word))) for word in installing.split()[1:3]] == [1, 1]


def test_the_rpm_has_the_same_files(tools):
    def files(listing):
        return {line.split()[-1].lstrip(".") for line in listing.splitlines() if line[0] == "-"}
    deb = files(output("dpkg", "--contents", packages.build("DEB")))
    rpm = files(output("rpm", "--query", "--list", "-v", "--package", packages.build("RPM")))
    assert rpm == deb
    assert {"/usr/bin/nodeboot", "/usr/libexec/nodeboot/nodeboot",
            "/usr/lib/systemd/system/nodeboot.service",
            "/usr/lib/sysctl.d/60-nodeboot.conf", "/usr/lib/modules-load.d/nodeboot.conf",
            "/usr/share/man/man8/nodeboot.8.gz",
            "/usr/share/bash-completion/completions/nodeboot"} <= deb


def test_switching_over_and_back(nodeboot, tmp_path):
    root = tmp_path / "image"
    for path, text in AL2023.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
        (root / path).chmod(0o755)
    output("cmake", "--install", BUILD, "--prefix", root / "usr")
    before = files_in(root)
    shown = nodeboot("doctor", "--image", "--root", root).out
    assert "error nodeadm-run.service is still enabled" in shown

    for _ in range(2):
        output(root / "usr/sbin/nodeboot-switch", "on", "--root", root)
    after = files_in(root)
    for unit in ("nodeadm-config.service", "nodeadm-run.service"):
        assert b"nodeboot internal await" in after[f"etc/systemd/system/{unit}"][0]
        assert after[f"etc/systemd/system/multi-user.target.wants/{unit}"].endswith(unit)
    assert after["etc/systemd/system/multi-user.target.wants/nodeboot.service"] == (
        "/usr/lib/systemd/system/nodeboot.service")
    for kept in ("usr/bin/nodeadm-internal", "etc/systemd/system/nodeadm-boot-hook.service"):
        assert after[kept] == before[kept]
    doctor = nodeboot("doctor", "--image", "--root", root, "--json")
    lacking = [check["name"] for check in json.loads(doctor.out)["checks"] if check["remedy"]]
    assert doctor.returncode == 0 and "pause image" in lacking

    (root / "etc/containerd/config.toml").write_text("written at a boot")
    output(root / "usr/sbin/nodeboot-switch", "off", "--root", root)
    masks = {f"etc/systemd/system/{unit}.service.d/90-nodeboot.conf": "/dev/null"
             for unit in ("kubelet", "containerd")}
    assert files_in(root) == before | masks
    assert nodeboot("doctor", "--image", "--root", root).returncode == 1


def completions(program, words):
    return output("bash", "-c", f"""source {PROJECT}/packaging/completion.bash
        COMP_WORDS=({program} {words}); COMP_CWORD={len(words.split())}
        _{program.replace("-", "_")} {NODEBOOT}; echo "${{COMPREPLY[*]}}" """).split()


@pytest.mark.parametrize("program, words, wanted", [
    ("nodeboot", "re", "reload render"), ("nodeboot", "check --st", "--strict"),
    ("nodeboot", "convert --to n", "nodeadm"), ("nodeboot", "help co", "convert"),
    ("nodeboot", "check --format s", "sarif"), ("nodeboot", "check --merged-by k", "karpenter"),
    ("nodeboot-switch", "o", "on observe off"), ("nodeboot-switch", "on --r", "--root")])
def test_bash_completion(program, words, wanted):
    assert completions(program, words) == wanted.split()


def test_the_man_page_and_the_completion_have_every_command_and_option(nodeboot):
    page = (PROJECT / "packaging/man/nodeboot.8").read_text().replace("\\-", "-")
    commands = re.findall(r"^  (\w+) ", nodeboot("--help").out, re.M)
    sections = dict(re.findall(r"^\.SS (\w+)(.*?)(?=^\.S)", page, re.M | re.S))
    assert list(sections) == commands == completions("nodeboot", "''")
    for command in commands:
        options = re.findall(r"^  (--[a-z-]+)", nodeboot(command, "--help").out, re.M)
        assert completions("nodeboot", f"{command} --") == options
        assert re.findall(r"--[a-z-]+", sections[command].split("Options:")[1]) == options
        assert [each for each in options if not re.search(f"^\\.BI? {each}\\b", page, re.M)] == []
