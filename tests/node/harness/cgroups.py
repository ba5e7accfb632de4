"""A cgroup subtree for the node, so that its kubelet leaves the host's tree alone."""

import os
from pathlib import Path

from tests.support.waiting import until


def _mounts():
    for line in Path("/proc/self/mounts").read_text().splitlines():
        _, target, kind, options = line.split()[:4]
        if kind in ("cgroup", "cgroup2"):
            yield Path(target), kind, set(options.split(","))


def _parents():
    mounts = list(_mounts())
    if all(kind == "cgroup2" for _, kind, _ in mounts):
        # cgroup v2 passes no controller down from a group that holds processes, as ours does.
        return [mounts[0][0]]
    parents = []
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        for target, kind, options in mounts:
            if set(controllers.split(",")) <= options if controllers else kind == "cgroup2":
                parents.append(target / path.lstrip("/"))
                break
    return parents


def _removed(group):
    for directory, _, _ in os.walk(group, topdown=False):
        try:
            os.rmdir(directory)
        except OSError:  # The kernel is still reaping its processes.
            return False
    return True


class Cgroups:
    def __init__(self, name):
        self.groups = [parent / name for parent in _parents()]

    def create(self):
        for group in self.groups:
            group.mkdir()
            for name in ("cpuset.cpus", "cpuset.mems"):
                if (group.parent / name).exists() and (group / name).exists():
                    (group / name).write_text((group.parent / name).read_text())

    def enter(self):
        for group in self.groups:
            (group / "cgroup.procs").write_text(str(os.getpid()))

    def remove(self):
        until("the node's cgroups are gone", lambda: all(map(_removed, self.groups)))
