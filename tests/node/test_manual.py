"""The manual's examples that need a node, as they are written."""

import re

from tests.node.harness.node import Node
from tests.support import examples, manual


def without_what_varies(text):
    return re.sub(r"started at .*|\w+ ago|PID \d+|\d{4}-\S+Z|version [\d.]+", "N", text)


def test_the_status_of_a_failing_node(boot):
    with boot(examples.template("nodeadm"), Node.start_after_the_cluster, user={}) as node:
        node.wait_for_problem("api-server-unauthorized")
        command, output = manual.example("failing-status").removeprefix("$ ").split("\n", 1)
        shown = node.run(*command.split(), check=False).stdout
        assert without_what_varies(shown) == without_what_varies(output), shown
        command, output = manual.example("short-status").removeprefix("$ ").split("\n", 1)
        assert without_what_varies(node.run("sh", "-c", command).stdout) == without_what_varies(
            output)

        doctor, *others = manual.example("dig-deeper").replace("sudo ", "").splitlines()
        assert "role-not-mapped" in node.out("sh", "-c", doctor, check=False)
        explained, logged, bundled = (node.out("sh", "-c", line) for line in others)
        assert "cluster.name" in explained and "role-not-mapped" in logged and ".tar.gz" in bundled
