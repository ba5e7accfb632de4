"""What is committed is enough: a fresh clone gives a package that boots a node."""

import subprocess

from tests.release import checkouts
from tests.support import examples, manual
from tests.support.fake_ec2 import NODE_NAME


def test_the_package_of_a_clone_boots_a_node(require, boot):
    require(checkouts.obstacle("HEAD"))
    with boot(examples.template("nodeadm"), kind=checkouts.node_of("HEAD")) as node:
        node.wait_well()
        assert node.read_in_pod(NODE_NAME, "/etc/hostname").startswith("pod-")
        assert "ok" in node.out("nodeboot", "check", "/harness/cloud/user-data")


def test_the_demo_runs_in_a_clone(require):
    """The README's other command is what .ci/run runs."""
    require(checkouts.obstacle("HEAD"))
    subprocess.run(["sh", "-ec", manual.example("demo").splitlines()[0]], check=True,
                   cwd=checkouts.clone("HEAD"))
