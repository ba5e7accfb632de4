"""Packages built as a user would build them: from a clone, by that commit's own manual."""

import functools
import re
import shutil
import subprocess

from tests.node.harness.node import Node
from tests.support.build import PROJECT

CLONES = PROJECT / "build-release"


def obstacle(commit):
    known = subprocess.run(["git", "-C", PROJECT, "cat-file", "-e", commit], capture_output=True)
    return known.returncode and f"this checkout's history does not have {commit}"


@functools.cache
def clone(commit):
    directory = CLONES / commit
    shutil.rmtree(directory, ignore_errors=True)
    subprocess.run(["git", "clone", "--quiet", PROJECT.as_uri(), directory], check=True)
    subprocess.run(["git", "-C", directory, "checkout", "--quiet", commit], check=True)
    return directory


@functools.cache
def package(commit):
    directory = clone(commit)
    manual = "".join(page.read_text() for page in directory.glob("docs/**/*.md"))
    building, = re.findall(r"^cmake --preset.*\n.*cpack.*", manual, re.M)
    subprocess.run(["env", "CMAKE_BUILD_PARALLEL_LEVEL=2", "sh", "-ec", building], cwd=directory,
                   check=True)
    built, = directory.glob("build/nodeboot*.deb")
    return built


def node_of(commit):
    """A kind of node that is baked with that commit's package, by its own provision.sh."""
    class BakedFromClone(Node):
        def bring_package(self):
            super().bring_package()
            shutil.copy(package(commit), self.disk.path("/harness/nodeboot.deb"))
            shutil.copy(clone(commit) / "packaging/provision.sh", self.disk.path("/harness"))
    return BakedFromClone
