"""The real kubelet exits over the rows that nodeboot reports, and runs with their neighbours.

Most of these exits come after kubelet has begun to change the machine, so it runs in a node.
EVERY_KUBELET=1 also compares nodeboot's verdict with each version's, which takes some minutes.
"""

import json
import os
import re
import subprocess

import pytest

from tests.support import examples, kubelet
from tests.support.build import NODEBOOT
from tests.support.kubelet_exits import EXITS, RUNS
from tests.support.waiting import until

pytestmark = pytest.mark.xdist_group("kubelet-exits")

CONFIG = "/etc/kubernetes/kubelet/config.json"
# kubelet logs this once its container manager has started, which is the last step that can fail.
RUNNING = "Starting Kubelet Plugin Manager"
EXITED = "kubelet has exited"
# The unit ends with sed, and systemd then kills kubelet. The managers would refuse an old state.
SCRIPT = f"""rm -f /var/lib/kubelet/*_manager_state; cat >{CONFIG}
sed -u "/$0/q" < <("$@" 2>&1; echo {EXITED})"""


def merged(base, patch):
    return base | {key: merged(base.get(key, {}), value) if isinstance(value, dict) else value
                   for key, value in patch.items()}


@pytest.fixture(scope="module")
def last_words(boot, require):
    """last_words(case, minor, should_exit) has kubelet's errors, or is None if it runs."""
    require(kubelet.obstacle())

    def add_kubelets(node):
        node.programs += [(f"kubelet-1.{minor}", kubelet.find(minor)) for minor in kubelet.MINORS]

    with boot(examples.template("nodeadm"), add_kubelets, cluster=False) as node:
        until("kubelet has started", lambda: node.show("kubelet", "ActiveState") == "active")
        node.run("systemctl", "stop", "nodeboot.socket", "nodeboot", "kubelet")
        rendered = json.loads(node.out("cat", CONFIG)) | {"featureGates": {}}
        arguments = node.out("sed", "-n", "s/^NODEADM_KUBELET_ARGS=//p",
                             "/etc/eks/kubelet/environment").split()

        def run(case, minor, should_exit):
            config = merged(rendered, case.config)
            if "reservedSystemCPUs" in config:  # These defaults give way in nodeboot too.
                config |= {"kubeReservedCgroup": "", "systemReservedCgroup": ""}
            # kubelet's server starts beside the rest, so it may fail after RUNNING.
            log = node.out(
                "systemd-run", "--quiet", "--pipe", "--collect", "--slice=runtime.slice",
                "--property=KillSignal=KILL", "--property=RuntimeMaxSec=60",
                "--setenv=KUBELET_CONFIG_DROPIN_DIR_ALPHA=on", "bash", "-c",
                SCRIPT.replace("$", "$$"), EXITED if should_exit else RUNNING,
                f"kubelet-1.{minor}", *arguments, *case.flags, stdin=json.dumps(config),
                check=False)
            if log.endswith(EXITED):
                return "\n".join(re.findall(r"^(?:[EF]\d|Error|panic).*", log, re.MULTILINE))
            assert RUNNING in log, log[-3000:]
            return None
        yield run


@pytest.mark.parametrize("case", EXITS, ids=lambda case: case.ours)
def test_kubelet_exits(last_words, case):
    assert case.kubelets in (last_words(case, case.minor, True) or "it runs")


@pytest.mark.parametrize("case", RUNS, ids=range(len(RUNS)))
def test_kubelet_runs(last_words, case):
    assert last_words(case, case.minor, False) is None


@pytest.mark.parametrize("minor", kubelet.MINORS if os.environ.get("EVERY_KUBELET") else [30])
def test_other_versions_agree_with_nodeboot(last_words, authority, tmp_path, minor):
    memory_mib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") >> 20
    (tmp_path / "facts").write_text(json.dumps({"cpus": os.cpu_count(), "memoryMiB": memory_mib}))
    differences = []
    for case in EXITS + RUNS:
        if case.minor == 34 and not os.environ.get("EVERY_KUBELET"):
            continue
        check = subprocess.run(
            [NODEBOOT, "check", "-", "--strict", f"--kubelet-version=1.{minor}",
             f"--facts={tmp_path}/facts"], input=case.user_data(authority), capture_output=True)
        # What this version lacks never reaches it.
        if b"is dropped" not in check.stderr:
            words = last_words(case, minor, check.returncode != 0)
            # Under cgroup v1, systemd makes a slice for only some of the controllers.
            if words and "has some missing paths" in words:
                continue
            if (words is None) != (check.returncode == 0):
                differences.append((case.settings, check.stderr.decode(), words))
    assert differences == []
