"""The package's life under the real dpkg, on a disk that is not booted."""

from tests.node.harness import node as harness
from tests.support import examples

ENABLED = "/etc/systemd/system/multi-user.target.wants/nodeboot.service"


def test_an_upgrade_keeps_the_switch_and_a_removal_restores_the_image(require):
    require(harness.obstacle())
    with harness.Node() as node:
        script, enabled = node.disk.path("/etc/eks/bootstrap.sh"), node.disk.path(ENABLED)
        node.disk.put("/etc/eks/bootstrap.sh", "theirs")
        node.prepare(examples.template("al2"), cluster=False)
        node.bake("dpkg", "--install", "/harness/nodeboot.deb")
        assert "nodeboot" in script.read_text() and enabled.is_symlink()

        node.bake("nodeboot-switch", "off")
        node.bake("dpkg", "--install", "/harness/nodeboot.deb")
        assert script.read_text() == "theirs" and not enabled.is_symlink()

        node.bake("nodeboot-switch", "on")
        node.bake("dpkg", "--purge", "nodeboot")
        assert script.read_text() == "theirs" and not enabled.is_symlink()
        assert list(node.disk.path("/etc/systemd/system").rglob("90-nodeboot.conf")) == []
