"""provision.sh under the real dpkg, in a container that stands for an image being baked."""

import pytest

from tests.node.harness import node as harness
from tests.support import examples

PROVISION, PACKAGE = "/harness/provision.sh", "/harness/nodeboot.deb"
# Holds a lock as apt does, and runs a command. With "release" it lets go once that says it waits.
HOLDER = """\
import fcntl, subprocess, sys
lock = open(f"/var/lib/dpkg/{sys.argv[1]}", "w")
fcntl.lockf(lock, fcntl.LOCK_EX)
command = subprocess.Popen(sys.argv[3:], stdout=subprocess.PIPE, text=True)
for line in command.stdout:
    print(line, end="", flush=True)
    if line.startswith("Waiting") and sys.argv[2] == "release":
        lock.close()
sys.exit(command.wait())
"""
KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5 builder\n"
OF_THE_BUILDER = [
    "/var/lib/nodeboot/state.json", "/var/lib/nodeboot/state.json.i-1",
    "/var/lib/nodeboot/scripts/i-1/part-1", "/var/lib/kubelet/pki/kubelet-client-current.pem",
    "/var/lib/kubelet/pki.i-1/kubelet.key", "/var/lib/kubelet/bootstrap-kubeconfig",
    "/var/lib/cloud/instances/i-1/user-data.txt", "/var/lib/dbus/machine-id",
    "/etc/ssh/ssh_host_ed25519_key", "/root/.ssh/authorized_keys",
    "/home/builder/.ssh/authorized_keys", "/var/cache/apt/archives/libyaml.deb"]
OF_THE_IMAGE = [
    "/var/lib/cloud/scripts/per-boot/tune", "/var/lib/cloud/seed/nocloud/user-data",
    "/etc/ssh/sshd_config", "/home/oncall/.ssh/authorized_keys"]


@pytest.fixture
def node(require):
    """It has nodeboot already, as an image that is baked again does."""
    require(harness.obstacle())
    with harness.Node() as node:
        node.prepare(examples.template("nodeadm"), cluster=False)
        node.disk.put("/harness/hold.py", HOLDER)
        yield node


def path_of(node, name):
    for prefix, directory in (("/var/lib/", node.var_lib), ("/usr/", node.usr)):
        if name.startswith(prefix):
            return directory / name.removeprefix(prefix)
    return node.disk.path(name)


def put(node, *names):
    for name in names:
        path_of(node, name).parent.mkdir(parents=True, exist_ok=True)
        path_of(node, name).write_text(KEY)


def present(node, names):
    return [name for name in names if path_of(node, name).exists()]


def test_the_old_package_is_never_kept_in_silence(node):
    file = "/usr/share/doc/nodeboot/copyright"
    for lock in ("lock-frontend", "lock"):
        put(node, file)
        holding = ("python3", "/harness/hold.py", lock)
        with pytest.raises(RuntimeError, match="still holds the package lock"):
            node.bake(*holding, "keep", "env", "LOCK_TIMEOUT=0", PROVISION, PACKAGE)
        node.power_off()
        assert path_of(node, file).read_text() == KEY

    node.bake(*holding, "release", PROVISION, PACKAGE)
    assert path_of(node, file).read_text() != KEY

    node.disk.put("/harness/cut.deb", node.disk.path(PACKAGE).read_bytes()[:-5000])
    with pytest.raises(RuntimeError, match="cannot unpack"):
        node.bake(PROVISION, "/harness/cut.deb")


def test_only_a_good_bake_that_asks_for_it_is_cleaned(node):
    everything = OF_THE_BUILDER + OF_THE_IMAGE
    put(node, *everything)
    with open(node.disk.path("/etc/passwd"), "a") as users:
        users.write("builder:x:1000:100::/home/builder:\noncall:x:1001:100::/home/oncall:\n")
    node.bake(PROVISION, PACKAGE)
    assert present(node, everything) == everything and "holds a machine ID" in node.console()

    mask = node.disk.path("/etc/systemd/system/containerd.service")
    mask.symlink_to("/dev/null")
    with pytest.raises(RuntimeError, match="containerd.service is masked"):
        node.bake(PROVISION, "--clean")
    node.power_off()
    assert present(node, everything) == everything
    mask.unlink()

    # Nothing in this image would make new host keys, until it has cloud-init.
    node.bake("env", "SUDO_USER=builder", PROVISION, PACKAGE, "--clean")
    assert present(node, everything) == ["/etc/ssh/ssh_host_ed25519_key", *OF_THE_IMAGE]
    node.programs.append(("cloud-init", "/usr/bin/true"))
    node.bake(PROVISION, "--clean")
    assert present(node, everything) == OF_THE_IMAGE
    assert node.disk.path("/etc/machine-id").read_text() == ""
    assert path_of(node, "/var/lib/nodeboot/displaced/list").exists()
    assert "through /home/oncall/.ssh/authorized_keys:" in node.console()


def test_doctor_asks_the_machines_own_programs_for_their_versions(node):
    assert "stale" not in node.console()
    node.bake("sh", "-c", "echo Kubernetes v1.28.0 >/etc/eks/kubelet-version.txt;"
                          "nodeboot doctor --image")
    assert "kubelet-version.txt is stale: it says 1.28.0" in node.console()


def test_a_working_node_is_not_cleaned(boot):
    with boot(examples.template("nodeadm")) as node:
        node.wait_ready()
        refused = node.run(PROVISION, "--clean", check=False)
        assert refused.returncode == 1 and "looks like a node" in refused.stderr
        node.run("test", "-e", "/var/lib/nodeboot/state.json")

        node.run("systemctl", "stop", "nodeboot.socket", "nodeboot", "kubelet")
        node.run(PROVISION, "--clean")
        assert node.out("ls", "/var/lib/nodeboot") == "displaced"
