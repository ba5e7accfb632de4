"""doctor --image, on an image that starts out flawless and is then given one flaw."""

import json
import shutil
import subprocess

import pytest

from tests.support.build import PROJECT

ETC, LIB = "etc/systemd/system", "usr/lib/systemd/system"
DROP_IN = "service.d/90-nodeboot.conf"
KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5 packer_1234\n"
THEIRS = "[Service]\nExecStart=/usr/bin/nodeadm init\n"
X86_64, ARM64 = 62, 183


def elf(machine, text=""):
    return program(b"\x7fELF".ljust(18, b"\0") + bytes([machine]).ljust(46, b"\0") + text.encode())


def program(content):
    def make(path):
        path.write_bytes(content)
        path.chmod(0o755)
    return make


def link(target):
    return lambda path: path.symlink_to(target)


def directory(path):
    path.mkdir()


def change(root, changes):
    """Each value is a file's text, a function that makes the entry, or None to remove it."""
    for name, content in changes.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        if callable(content):
            content(path)
        elif content is not None:
            path.write_text(content)


@pytest.fixture
def image(tmp_path):
    root = tmp_path / "image"
    for source, target in (("units", LIB), ("packaging/sbin", "usr/sbin"),
                           ("packaging/libexec", "usr/libexec/nodeboot"),
                           ("packaging/compat", "usr/share/nodeboot")):
        shutil.copytree(PROJECT / source, root / target)
    change(root, {
        "lib": link("/usr/lib"),
        **{f"usr/bin/{name}": elf(X86_64)
           for name in ("nodeboot", "runc", "iptables", "mkfs.xfs", "mdadm")},
        "usr/bin/kubelet": elf(X86_64, "\0v1.34.12\0otel\tv1.33.0\notel@v1.33.0\0%w1.31.0fqName"),
        "usr/bin/containerd": elf(X86_64, "\x001.7.24~ds1\0"),
        "etc/eks/kubelet-version.txt": "Kubernetes v1.34.12\n",
        "etc/eks/containerd-version.txt": "containerd github.com/containerd/containerd 1.7.24~ds1",
        "etc/eks/pause.tar": "an archive",
        "etc/machine-id": "",
    })
    subprocess.run([root / "usr/sbin/nodeboot-switch", "on", "--root", root], check=True)
    return root


@pytest.fixture
def doctor(nodeboot, image):
    def run(changes):
        change(image, changes)
        result = nodeboot("doctor", "--image", "--root", image, "--json")
        report = json.loads(result.out)
        assert result.returncode == (0 if report["ok"] else 1)
        return report["ok"], [check for check in report["checks"] if check["result"] != "ok"]
    return run


def nodeadm(unit, changes):
    """Amazon's unit in the place of ours, and not enabled."""
    return {f"{ETC}/nodeadm-{unit}.service": THEIRS,
            f"{ETC}/multi-user.target.wants/nodeadm-{unit}.service": None} | changes


ERRORS = [
    ("kubelet", "is not installed", {"usr/bin/kubelet": None}),
    ("kubelet", "is a broken link", {"usr/bin/kubelet": link("/opt/kubelet")}),
    # Only the machine that runs the test has these targets.
    ("kubelet", "is a broken link", {"usr/bin/kubelet": link("/bin/sh")}),
    ("runc", "is a broken link", {"usr/bin/runc": link("../" * 20 + "bin/sh")}),
    ("runc", "is a broken link", {"usr/bin/runc": link("runc")}),
    ("runc", "is a broken link", {"usr/bin/runc": link("missing/../kubelet")}),
    ("runc", "is not executable", {"usr/bin/runc": "#!/bin/sh"}),
    ("runc", "another processor", {"usr/bin/runc": elf(ARM64)}),
    ("containerd", "is not a regular file", {"usr/bin/containerd": directory}),
    ("containerd", "/usr/local/bin/containerd is empty",
     {"usr/local/bin/containerd": program(b"")}),
    ("nodeboot", "is not installed", {"usr/bin/nodeboot": None}),
    ("nodeboot-helper", "is not installed", {"usr/sbin/nodeboot-helper": None}),
    ("kubelet is not masked", "is masked", {f"{ETC}/kubelet.service": link("/dev/null")}),
    ("kubelet is not masked", "is masked", {f"{ETC}/kubelet.service": link("../../../dev/null")}),
    ("kubelet is not masked", "is masked",
     {f"{ETC}/kubelet.service": "", f"{LIB}/kubelet.service": "[Unit]"}),
    ("kubelet is not masked", "is a broken link", {f"{ETC}/kubelet.service": link("/opt/unit")}),
    ("containerd is not masked", "is masked", {f"{ETC}/containerd.service": link("/dev/null")}),
    ("runtime.slice is not masked", "is masked", {f"{ETC}/runtime.slice": link("/dev/null")}),
    ("nodeboot is enabled", "is masked", {f"{ETC}/nodeboot.service": link("/dev/null")}),
    ("nodeboot is enabled", "is not installed", {f"{LIB}/nodeboot.service": None}),
    *(("nodeboot is enabled", "is not enabled",
       {f"{ETC}/multi-user.target.wants/nodeboot.service": entry})
      for entry in (None, "a copy", link("/dev/null"))),
    *((unit, "is masked", {f"{ETC}/{unit}": link("/dev/null")})
      for unit in ("nodeboot.socket", "nodeboot-host.service", "nodeboot-scripts.service")),
    *((f"{unit}'s drop-in", finding, {f"{place}/{unit}.{DROP_IN}": entry})
      for unit in ("kubelet", "containerd")
      for finding, place, entry in (("is not installed", LIB, None), ("is masked", ETC, ""),
                                    ("is masked", ETC, link("/dev/null")),
                                    ("is not nodeboot's", ETC, "# Turned off"))),
    ("bootstrap.sh is nodeboot's", "is not executable",
     {"etc/eks/bootstrap.sh": "exec nodeboot internal bootstrap"}),
    ("nodeadm is nodeboot's", "is not nodeboot's", {"usr/bin/nodeadm": elf(X86_64)}),
    ("nodeadm is nodeboot's", "first in PATH", {"usr/local/bin/nodeadm": elf(X86_64)}),
    *((f"nodeadm-{unit} is off", f"is still enabled, by /{place}",
       nodeadm(unit, {f"{place}/nodeadm-{unit}.service": link(f"/{ETC}/nodeadm-{unit}.service")}))
      for unit, place in (("config", f"{ETC}/multi-user.target.wants"),
                          ("run", f"{ETC}/kubelet.service.requires"),
                          ("run", f"{ETC}/basic.target.upholds"),
                          ("config", f"{LIB}/cloud-init.target.wants"))),
    ("nodeadm-run is off", "agent.service",
     nodeadm("run", {f"{ETC}/agent.service": "[Unit]\nWants = a.mount \\\n nodeadm-run.service"})),
    ("nodeadm-run is off", "more.conf",
     nodeadm("run", {f"{LIB}/a.target.d/more.conf": "[Unit]\nRequires=nodeadm-run.service"})),
]

WARNINGS = [
    ("iptables", "is a broken link", {"usr/bin/iptables": link("/etc/alternatives/iptables")}),
    ("pause image", "is a broken link", {"etc/eks/pause.tar": link("/tmp")}),
    ("kubelet's version file", "is missing", {"etc/eks/kubelet-version.txt": None}),
    *(("kubelet's version file is current", f"is stale: it says {version}",
       {"etc/eks/kubelet-version.txt": f"Kubernetes v{version}"})
      for version in ("1.32.3", "1.34.1", "1.33.0", "1.31.0")),
    ("kubelet's version file is current", "is stale",
     {"usr/bin/kubelet": program(b"#!/bin/sh\necho Kubernetes v1.35.0")}),
    ("containerd's version file is current", "is stale",
     {"usr/bin/containerd": elf(X86_64, "v2.1.4")}),
    ("containerd's version file is current", "no version", {"etc/eks/containerd-version.txt": ""}),
    ("no machine ID", "/etc/machine-id", {"etc/machine-id": "5f" * 16}),
    ("no machine ID", "/var/lib/dbus/machine-id", {"var/lib/dbus/machine-id": "5f" * 16}),
    ("no authorized SSH keys", "/root/.ssh", {"root/.ssh/authorized_keys": KEY}),
    ("no authorized SSH keys", "/home/core/.ssh",
     {"home": link("/var/home"), "var/home/core/.ssh/authorized_keys2": f"# Mine\n{KEY}"}),
    ("no SSH host keys", "ssh_host_rsa_key", {"etc/ssh/ssh_host_rsa_key": "private"}),
    ("no cloud-init state", "i-1", {"var/lib/cloud/instances/i-1": directory}),
    ("no state of this machine", "state.json.i-1", {"var/lib/nodeboot/state.json.i-1": "{}"}),
    ("no credentials of this machine", "pki", {"var/lib/kubelet/pki": directory}),
]

HARMLESS = {
    "nothing": {},
    "absolute links": {"usr/bin/runc": link("/etc/alternatives/runc"), "opt/1.2/runc": elf(X86_64),
                       "etc/alternatives/runc": link("/opt/now/./runc"), "opt/now": link("1.2")},
    "a linked directory": {"usr/bin/runc": None, "usr/local": link("/var/usrlocal"),
                           "var/usrlocal/bin/runc": elf(X86_64)},
    "what systemd passes over": {"usr/local/bin/runc": link("/gone"), "usr/sbin/runc": "text"},
    "a wrapper script": {"usr/bin/kubelet": program(b'#!/bin/sh\nexec /opt/kubelet "$@"')},
    "nodeadm masked": {f"{ETC}/nodeadm-run.service": link("/dev/null"),
                       f"{LIB}/a.target.wants/nodeadm-run.service": link("../nodeadm-run.service")},
    "a compatibility unit": {
        f"{LIB}/nodeadm-run.service": THEIRS,
        f"{ETC}/nodeadm-run.service": "[Service]\nExecStart=nodeboot internal wait",
        f"{ETC}/a.target.wants/nodeadm-run.service": link(f"/{LIB}/nodeadm-run.service")},
    "nodeadm disabled": nodeadm("config", {}) | nodeadm("run", {
        f"{ETC}/nodeadm-run.service": f"[Unit]\nRequires=nodeadm-config.service\n{THEIRS}",
        f"{ETC}/agent.service": "After=nodeadm-run.service\n#Wants=nodeadm-run.service"}),
    "a masked link": nodeadm("run", {f"{LIB}/a.target.wants/nodeadm-run.service": link("../x"),
                                     f"{ETC}/a.target.wants/nodeadm-run.service":
                                         link("/dev/null")}),
    "no identity": {"etc/machine-id": "uninitialized\n", "root/.ssh/authorized_keys": "# None\n",
                    "var/lib/dbus/machine-id": link("/etc/machine-id")},
}


@pytest.mark.parametrize("result, name, finding, changes", [
    pytest.param(result, *row, id=f"{row[0]}: {row[1]}")
    for result, rows in (("error", ERRORS), ("warning", WARNINGS)) for row in rows])
def test_a_flaw_is_found_by_its_own_check_alone(doctor, result, name, finding, changes):
    is_ok, failed = doctor(changes)
    assert [(check["name"], check["result"]) for check in failed] == [(name, result)]
    assert finding in failed[0]["finding"] and failed[0]["remedy"]
    assert is_ok == (result == "warning")


@pytest.mark.parametrize("changes", HARMLESS.values(), ids=HARMLESS)
def test_what_boots_well_passes(doctor, changes):
    assert doctor(changes) == (True, [])


def test_no_program_below_a_root_is_run(doctor, tmp_path):
    script = f"#!/bin/sh\ntouch {tmp_path}/ran\necho Kubernetes v1.34.12"
    assert doctor({"usr/bin/kubelet": program(script.encode())}) == (True, [])
    assert not (tmp_path / "ran").exists()


def test_the_first_releases_checks_keep_their_names(nodeboot, image):
    report = json.loads(nodeboot("doctor", "--image", "--root", image, "--json").out)
    assert {check["name"] for check in report["checks"]} >= {
        "kubelet", "containerd", "runc", "iptables", "nodeboot is enabled",
        "bootstrap.sh is nodeboot's", "nodeadm-config is off", "nodeadm-run is off", "pause image",
        "kubelet's version file", "mkfs.xfs", "mdadm", "no state of this machine",
        "no credentials of this machine"}
