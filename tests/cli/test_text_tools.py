"""The script reader's sed, jq and other text tools give what the real programs give, or refuse."""

import base64
import json
import os
import random
import shlex
import shutil
import subprocess

import pytest

from tests.support.build import BUILD, PROJECT
from tests.support.tool_runs import Runs

# TOOL_ROUNDS=100 makes a hundred times as many runs.
ROUNDS = int(os.environ.get("TOOL_ROUNDS", 1))
RUNS = {"sed": 400, "grep": 150, "jq": 60, "echo": 100, "printf": 100, "awk": 80, "cut": 40,
        "tr": 60, "head": 20, "tail": 20, "base64": 20, "seq": 20, "basename": 20, "dirname": 20}


def ours(runs):
    return json.loads(subprocess.run([BUILD / "tests/unit/run_tools"], input=json.dumps(runs),
                                     text=True, stdout=subprocess.PIPE, check=True).stdout)


def real(runs, directory):
    """Gives each run's status, output, errors and files. The runs take turns at two locales,
    and at bash's own echo and printf and those of coreutils."""
    script = ""
    for index, run in enumerate(runs):
        home = directory / str(index)
        home.mkdir()
        for name, text in run["files"].items():
            (home / name).write_bytes(text.encode())
        script += (f"cd {home}; LC_ALL={('C', 'C.UTF-8')[index % 2]} {'env' * (index % 4 > 1)} "
                   f"{shlex.join(run['words'])} <./- >.out 2>.err; echo $?\n")
    statuses = subprocess.run(["bash"], input=script.encode(), stdout=subprocess.PIPE, check=True,
                              env={"PATH": os.environ["PATH"]}).stdout.split()
    assert len(statuses) == len(runs)
    results = [{"status": int(status)} for status in statuses]
    for index, result in enumerate(results):
        home = directory / str(index)
        result |= {path.name: path.read_bytes() for path in home.iterdir()}
        shutil.rmtree(home)
    return results


def effects(run, result):
    files = {name: text.encode() for name, text in run["files"].items()}
    files |= {".out": b"", ".err": b""}
    if result["backup"]:
        files[result["backup"]] = files[result["edited"]]
    files[result["edited"] or ".out"] = base64.b64decode(result["output"])
    return {"status": result["status"]} | files


def compare(runs, directory):
    """Returns how many of the runs are followed."""
    followed = [(run, result) for run, result in zip(runs, ours(runs)) if result]
    for (run, result), expected in zip(followed, real([run for run, _ in followed], directory)):
        assert effects(run, result) == expected, run
    return len(followed)


@pytest.fixture(autouse=True)
def real_jq(require):
    require(not shutil.which("jq") and "jq is not installed")


@pytest.mark.parametrize("tool", RUNS)
def test_a_made_up_run_is_followed_exactly_or_refused(tool, tmp_path):
    maker = Runs(random.Random(tool))
    followed = sum(compare([maker.make(tool) for _ in range(RUNS[tool])], tmp_path)
                   for _ in range(ROUNDS))
    print(f"{tool}: {followed} of {RUNS[tool] * ROUNDS} followed")
    assert followed > RUNS[tool] * ROUNDS * 0.3


SCRIPT = (PROJECT / "packaging/compat/bootstrap.sh").read_text()
KUBELET = json.dumps({"apiVersion": "v1", "featureGates": {"A": True}, "maxPods": 17}, indent=2)
CONTAINERD = '''root = "/var/lib/containerd"
[plugins."io.containerd.grpc.v1.cri".containerd]
discard_unpacked_layers = true
[plugins."io.containerd.grpc.v1.cri".registry]
  config_path = "/etc/containerd/certs.d"
'''
MAX_PODS = "".join(f"m{number}.large {number}\n" for number in range(1000))
ARGUMENTS = "--max-pods=17 --node-labels=" + "eks.amazonaws.com/nodegroup=a," * 10 + "\n"
COMMON_USES = {
    SCRIPT: [
        r"sed -i '/^set -o errexit/a\\nsource /etc/profile.d/b.sh' f",
        r"""sed -i '/^KUBELET_EXTRA_ARGS=/a KUBELET_EXTRA_ARGS+=" --v=2"' f""",
        r"""sed -i 's/KUBELET_EXTRA_ARGS=$2/KUBELET_EXTRA_ARGS="$2 $KUBELET_EXTRA_ARGS"/' f""",
        r"""sed -i 's/^KUBELET_EXTRA_ARGS="${KUBELET_EXTRA_ARGS:-}/& ${MORE}/' f""",
        r"""sed -i -E 's/^USE_MAX_PODS="\$\{USE_MAX_PODS:-true}"/USE_MAX_PODS=false/' f""",
        r"sed -i '2i \ \ X=$(echo $2 | tr a b)' f",
        r"sed -i '/KUBELET_EXTRA_ARGS=\$2/d' f",
        r"grep -n 'KUBELET_EXTRA_ARGS=$2' f",
    ],
    KUBELET: [
        r"""sed -i '/"apiVersion*/a \ \ "imageGCHighThresholdPercent": 70,' f""",
        r"""sed -i 's/"maxPods": [0-9]\+/"maxPods": 110/' f""",
        "grep -q imageGCHighThresholdPercent f",
        "jq '.registryPullQPS=20 | .featureGates.B = true' f",
        """jq '. += {"systemReserved": {cpu: "100m"}} | del(.maxPods)' f""",
        """jq --arg n 58 '.maxPods = ($n|tonumber) | .evictionHard["nodefs.available"] = "5%"' f""",
        """jq '.allowedUnsafeSysctls += ["net.core.somaxconn"]' f""",
        "jq -s '.[0] * .[1]' f f",
        "jq -r .apiVersion",
    ],
    CONTAINERD: [
        "sed -i /discard_unpacked_layers/s/true/false/ f",
        r"""sed -i -e '/^[# ]*root\s*=/c\root = "/data"' f""",
        r"""sed -ie 's/^\s*\[plugins."io.containerd.grpc.v1.cri".registry\]/#&/g' f""",
        r"""sed -i 's/.*plugins."io.containerd.grpc.v1.cri".registry.*/#&/' f""",
        r"""sed -i -E 's|^(\s*)(config_path)\s*=\s*".*"\s*$|\1\2 = "/opt"|' f""",
        r"sed -i '/^root/s/[^:]\/var\/lib/ \/data/' f",
        r"sed -i '/\.registry\]/,/^$/s|/etc/containerd|/opt|' f",
        r"""sed -i '$ a [metrics]\n  address = "127.0.0.1:1338"' f""",
    ],
    ARGUMENTS: [
        "sed -s -E 's/--max-pods=[0-9]+/--max-pods=35/g'",
        r"sed -E 's/.*eks.amazonaws.com\/nodegroup=([a-zA-Z0-9_-]+).*/\1/'",
    ],
    MAX_PODS: [
        "sed -i 's/^m5.large .*/m5.large 110/' f",
        r"sed -i -E 's/^([a-z0-9.-]+) [0-9]+$/\1 110/' f",
        r"grep '^m5.large\s' f",
        """awk '$1 == "m5.large" { print $2 }' f""",
    ],
}


def run_of(command, text):
    return {"words": shlex.split(command), "files": {"-": text, "f": text}}


def test_what_real_user_data_does_is_followed(tmp_path):
    runs = [run_of(command, text) for text, commands in COMMON_USES.items() for command in commands]
    assert [run["words"] for run, result in zip(runs, ours(runs)) if not result] == []
    compare(runs, tmp_path)


@pytest.mark.parametrize("command, text", [
    (r"sed 's/\(a*\)*\1b//'", "a" * 100),
    ("grep -E '((a{99}){99}){99}'", "a"),
    ("grep -E '[ab]*a[ab]{30}c'", "".join(random.Random(1).choices("ab", k=100_000))),
    ("grep -E '.*a.{30}c'", "".join(random.Random(1).choices("ab", k=100_000))),
    ("sed 's/a*b//'", "a" * 500_000),
    ("jq '" + "[.,.]|" * 50 + ".'", "1"),
    ("jq '" + "(" * 4000 + "'", "1"),
    ("jq .", "[" * 100_000),
    ("seq 999999999", ""),
], ids=lambda value: value[:20])
def test_a_costly_run_is_refused_or_stopped(command, text):
    assert ours([run_of(command, text)])[0] in (None, "over budget")
