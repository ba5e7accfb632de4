"""The measurements that run within the harness's node: inside.py NAME prints that one's figures.

Each gives a median per agent. The agents take turns, so that all see the same machine.
"""

import json
import os
import re
import shutil
import socket
import ssl
import statistics
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

from tests.bench.measure import peak_kib
from tests.support.fake_ec2 import NODE_NAME

# Copies on the disk: the node's /usr is partly in memory.
NODEBOOT, NODEADM, FLOOR = "/harness/nodeboot", "/harness/nodeadm", "/harness/floor"
# Two unpacked packages. NODEBOOT is a link into the one that is in use.
CURRENT, EARLIER = Path("/harness/current"), Path("/harness/earlier")
NODEADM_INIT = [NODEADM, "init", "--config-source=imds://user-data",
                "--config-source=file:///etc/nodeboot/node.d/10-container.yaml"]
TOKENS = {"nodeboot": [NODEBOOT, "token", "--cluster", "demo", "--region", "us-west-2"],
          "peer": ["/usr/bin/aws", "eks", "get-token", "--cluster-name", "demo",
                   "--region", "us-west-2"]}
WRITTEN = ("/etc/kubernetes", "/etc/eks/kubelet", "/etc/containerd", "/var/lib/kubelet/kubeconfig",
           "/etc/eks/image-credential-provider/config.json", "/var/lib/nodeboot/state.json",
           "/run/nodeboot/configured", "/run/nodeboot/timeline.json", "/run/nodeadm",
           "/harness/root/etc/kubernetes", "/harness/root/etc/eks", "/harness/root/etc/containerd",
           "/harness/root/var", "/harness/root/run/nodeboot", "/harness/root/run/nodeadm")
UNITS = ("containerd", "kubelet")
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
os.environ["AWS_ENDPOINT_URL"] = "http://127.0.0.1:8000"


def run(*command, **options):
    return subprocess.run(command, check=True, **(QUIET | options))


def ask_cloud(path, **attributes):
    body = json.dumps(attributes).encode() if attributes else None
    return json.loads(urllib.request.urlopen(f"http://127.0.0.1:8000{path}", body).read() or "0")


def show(unit, name):
    return int(subprocess.check_output(["systemctl", "show", "--value", "-p", name, unit]))


def time_of(unit, event):
    return show(unit, f"{event}TimestampMonotonic") / 1e6


def status():
    return json.loads(subprocess.run(["nodeboot", "status", "--json"], capture_output=True).stdout)


def wipe():
    run("systemctl", "stop", "nodeboot.socket", "nodeboot", *UNITS)
    subprocess.run(["systemctl", "reset-failed"])
    run("rm", "-rf", *WRITTEN)
    run("sync", "--file-system", "/etc")


def timed(command):
    started = time.monotonic()
    run(*command)
    return time.monotonic() - started


class Daemon:
    """nodeboot by hand. `started` and `written` are by the monotonic clock."""

    def __init__(self, *options):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
            listener.bind("\0bench")
            self.started = time.monotonic()
            self.process = subprocess.Popen([NODEBOOT, "run", *options], **QUIET,
                                            env=os.environ | {"NOTIFY_SOCKET": "@bench"})
            while b"READY=1" not in (message := listener.recv(4096)):
                pass
            self.written = time.monotonic()
            assert b"waiting" in message or b"starting" in message, message

    def stop(self):
        self.process.terminate()
        return os.wait4(self.process.pid, 0)[2]


def use_package(directory):
    wipe()
    run("cp", "--archive", "--remove-destination", directory / "usr", "/")
    run("ln", "--symbolic", "--force", directory / "usr/bin/nodeboot", NODEBOOT)
    run("systemctl", "daemon-reload")


def with_package(directory, measure):
    def switch_and_measure():
        use_package(directory)
        measure()  # It fills systemd's caches again, as the turn before does for the others.
        return measure()
    return switch_and_measure


def take_turns(runs, agents):
    samples = {name: [] for name in agents}
    for _ in range(runs):
        for name, measure in agents.items():
            samples[name].append(measure())
    return samples


def in_turns(runs, **agents):
    if EARLIER.exists() and "nodeboot" in agents:
        # The earlier one is first, so that the other turns have the current package.
        ours = agents.pop("nodeboot")
        agents = {"earlier": with_package(EARLIER, ours),
                  "nodeboot": with_package(CURRENT, ours), **agents}
    if not Path(NODEADM).exists():
        agents.pop("nodeadm", None)
    return {name: statistics.median(values) for name, values in take_turns(runs, agents).items()}


def nodeboot_writes():
    wipe()
    daemon = Daemon("--root=/harness/root")
    daemon.stop()
    return daemon.written - daemon.started


def nodeadm_writes():
    wipe()
    return timed([*NODEADM_INIT, "--skip=run"])


def files(delay):
    ask_cloud("/attributes", delay=delay)
    return in_turns(31, nodeboot=nodeboot_writes, nodeadm=nodeadm_writes,
                    floor=lambda: timed([FLOOR, "http://169.254.169.254/latest/"]))


def count_requests(write, count):
    ask_cloud("/spans")
    write()
    return count(sorted(ask_cloud("/spans")))


def in_a_row(spans):
    count, busy_until = 0, 0
    for came, answered, _ in spans:
        if came >= busy_until:
            count, busy_until = count + 1, answered
    return count


def requests(count):
    ask_cloud("/attributes", delay=0.05)
    return in_turns(1, nodeboot=lambda: count_requests(nodeboot_writes, count),
                    nodeadm=lambda: count_requests(nodeadm_writes, count))


def token():
    ask_cloud("/attributes", delay=0)
    return in_turns(15, **{name: lambda words=words: timed(words)
                           for name, words in TOKENS.items()})


def own_time_until_kubelet(since):
    while subprocess.run(["systemctl", "is-active", "--quiet", "kubelet"]).returncode:
        time.sleep(0.2)
    starting = sum(time_of(unit, "ActiveEnter") - time_of(unit, "InactiveExit") for unit in UNITS)
    return time_of("kubelet", "ActiveEnter") - starting - since


def nodeadm_in_our_unit():
    """kubelet's drop-in is ours, so nodeadm needs our mark."""
    Path("/run/nodeboot").mkdir(exist_ok=True)
    Path("/run/nodeboot/configured").touch()
    started = time.monotonic()
    run(*NODEADM_INIT)
    return started


def units():
    """From the files being written to kubelet being active, less what the two units take."""
    def ours():
        wipe()
        daemon = Daemon()
        time.sleep(0.2)  # Asking systemd meanwhile would slow it down.
        seconds = own_time_until_kubelet(daemon.written)
        daemon.stop()
        return seconds

    def systemd_alone():
        """With no agent, from the moment at which systemd takes up the first job."""
        run("systemctl", "stop", *UNITS)
        time.sleep(0.05)  # As long as an agent's start leaves it alone.
        run("systemctl", "start", "kubelet")
        return own_time_until_kubelet(time_of("containerd", "Condition"))

    def theirs():
        writing = nodeadm_writes()
        wipe()
        return own_time_until_kubelet(nodeadm_in_our_unit()) - writing

    ask_cloud("/attributes", delay=0)
    for unit in UNITS:
        Path(f"/run/systemd/system/{unit}.service.d").mkdir(exist_ok=True)
        Path(f"/run/systemd/system/{unit}.service.d/99-bench.conf").write_text(
            "[Service]\nType=exec\nExecStartPre=\nExecStartPre=sleep 0.03\n"
            "ExecStart=\nExecStart=sleep infinity\n")
    run("systemctl", "mask", "--runtime", "import-pause")
    run("systemctl", "daemon-reload")
    result = in_turns(21, nodeboot=ours, floor=systemd_alone, nodeadm=theirs)
    wipe()
    run("sh", "-c", "rm /run/systemd/system/*/99-bench.conf; systemctl daemon-reload")
    return result


def call_api(path, method="GET"):
    tls = ssl.create_default_context(cafile="/harness/pki/ca.crt")
    tls.load_cert_chain("/harness/pki/admin.crt", "/harness/pki/admin.key")
    return urllib.request.urlopen(urllib.request.Request(
        f"https://192.0.2.10:6443{path}", method=method), context=tls, timeout=120)


def time_to_ready(*command):
    """When the command was started, and when the Node was Ready."""
    run("kubectl", "delete", "node", NODE_NAME, "--ignore-not-found")
    with call_api("/api/v1/nodes?watch=1&resourceVersion=0") as events:
        started = time.monotonic()
        process = subprocess.Popen(command)
        for event in map(json.loads, events):
            conditions = event["object"]["status"].get("conditions", [])
            if {"type": "Ready", "status": "True"}.items() <= (conditions or [{}])[-1].items():
                ended = time.monotonic()
                process.wait()
                return started, ended


def nodeboot_to_ready():
    wipe()
    return time_to_ready("systemctl", "start", "--no-block", "nodeboot")


def ready_made_to_ready():
    """On the files that the run before has left, with a token that needs no program."""
    run("systemctl", "stop", "nodeboot.socket", "nodeboot", *UNITS)
    made = json.loads(subprocess.check_output(TOKENS["nodeboot"]))["status"]["token"]
    kubeconfig = Path("/var/lib/kubelet/kubeconfig")
    kubeconfig.write_text(kubeconfig.read_text().split("    exec:")[0] + f"    token: {made}\n")
    return time_to_ready("systemctl", "start", "--no-block", "kubelet")


def length_of(boot):
    started, ended = boot()
    return ended - started


def ready():
    def theirs():
        wipe()
        Path("/run/nodeboot/configured").touch()
        return time_to_ready("systemd-run", "--quiet", "--no-block", "--collect", *NODEADM_INIT)

    ask_cloud("/attributes", delay=0.005)
    return in_turns(21, nodeboot=lambda: length_of(nodeboot_to_ready),
                    floor=lambda: length_of(ready_made_to_ready), nodeadm=lambda: length_of(theirs))


def failing_pulls():
    """Two images of a registry that is down, and two that do not exist. It takes many boots, since
    any cost is far less than what one boot differs from the next."""
    settings = Path("/etc/nodeboot/nodeboot.yaml.d/images.yaml")
    settings.parent.mkdir(exist_ok=True)

    def boot(images):
        settings.write_text(json.dumps({"images": {"preload": images}}))
        seconds = length_of(nodeboot_to_ready)
        assert [each["image"] for each in status().get("images", [])] == images
        settings.unlink()
        return seconds

    ask_cloud("/attributes", delay=0.005)
    failing = ["localhost:1/a", "localhost:1/b", "localhost:5010/c", "localhost:5010/d"]
    medians = in_turns(151, failing=lambda: boot(failing), plain=lambda: boot([]))
    return {"nodeboot": medians["failing"], "peer": medians["plain"]}


def lengths(start, ends):
    """The seconds that each step took, from the times at which they ended."""
    starts = [start, *ends.values()]
    return {step: end - start for (step, end), start in zip(ends.items(), starts)}


def steps_to_files():
    wipe()
    ask_cloud("/spans")
    daemon = Daemon("--root=/harness/root")
    daemon.stop()
    came, answered = zip(*(span[:2] for span in ask_cloud("/spans") if span[1] < daemon.written))
    return lengths(daemon.started, {"Until the first request": min(came),
                                    "Two round trips": max(answered),
                                    "Reading, rendering, writing and syncing": daemon.written})


def steps_of_units(ready_at):
    return {"Until containerd starts": time_of("containerd", "InactiveExit"),
            "Until kubelet starts": time_of("kubelet", "ExecMainStart"),
            "Until the Node is Ready": ready_at}


def steps_to_ready():
    started, ended = nodeboot_to_ready()
    ahead = time.clock_gettime(time.CLOCK_BOOTTIME) - time.monotonic()
    reached = {each["step"]: each["sinceBootMs"] / 1000 - ahead
               for each in status()["timeline"]}
    return lengths(started, {
        "Until systemd forks for nodeboot": time_of("nodeboot", "ExecMainStart"),
        "Until nodeboot runs": reached["started"],
        "Fetching and writing": reached["configured"], **steps_of_units(ended)})


def steps_with_no_agent():
    started, ended = ready_made_to_ready()
    return lengths(started, steps_of_units(ended))


def median_steps(runs, **kinds):
    return {kind: {step: statistics.median(turn[step] for turn in turns) for step in turns[0]}
            for kind, turns in take_turns(runs, kinds).items()}


def profile():
    ask_cloud("/attributes", delay=0.005)
    return {"To the files, with 5 ms per reply": median_steps(31, nodeboot=steps_to_files),
            "To Ready, with 5 ms per reply":
                median_steps(21, nodeboot=steps_to_ready, floor=steps_with_no_agent)}


def evict(command):
    """Drops what the command opens from the cache. What systemd has mapped stays, as in a boot."""
    subprocess.run(["strace", "-fqq", "-e", "trace=openat,execve", "-o", "/run/opened",
                    "timeout", "--foreground", "8", *command], **QUIET)
    wipe()
    for path in set(re.findall(r'"(/(?:usr|lib|harness)[^"]*)"', Path("/run/opened").read_text())):
        if os.path.isfile(path):
            with open(path) as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def blocks_read(command):
    return os.wait4(subprocess.Popen(command, **QUIET).pid, 0)[2].ru_inblock


def cold():
    def ours():
        evict([NODEBOOT, "run", "--root=/harness/root"])
        return (Daemon("--root=/harness/root").stop().ru_inblock
                + blocks_read(TOKENS["nodeboot"])) * 512

    def theirs():
        evict(TOKENS["peer"])
        evict([*NODEADM_INIT, "--skip=run"])
        return (blocks_read([*NODEADM_INIT, "--skip=run"]) + blocks_read(TOKENS["peer"])) * 512

    def floor():
        evict([FLOOR, "http://169.254.169.254/latest/"])
        return blocks_read([FLOOR, "http://169.254.169.254/latest/"]) * 512
    wipe()
    return in_turns(1, nodeboot=ours, nodeadm=theirs, floor=floor)


def sizes():
    return in_turns(1, nodeboot=lambda: os.path.getsize(NODEBOOT),
                    nodeadm=lambda: os.path.getsize(NODEADM))


def proc_number(pid, name, key):
    return int(re.search(rf"^{key}\s*:?\s+(\d+)", Path(f"/proc/{pid}/{name}").read_text(), re.M)[1])


def idle():
    """For each minute: over five for the counters, and five more under strace for connections."""
    wipe()
    peer = in_turns(1, nodeadm=lambda: peak_kib([*NODEADM_INIT, "--skip=run"]))
    wipe()
    run("systemctl", "start", "nodeboot")
    run("nodeboot", "wait")
    time.sleep(10)
    pid = show("nodeboot", "MainPID")

    def counters():
        return (proc_number(pid, "status", "voluntary_ctxt_switches"),
                int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]))
    before = counters()
    time.sleep(300)
    wakes, nanoseconds = ((now - then) / 5 for now, then in zip(counters(), before))
    subprocess.run(["timeout", "300", "strace", "-fqq", "-e", "trace=connect", "-o",
                    "/run/connects", "-p", str(pid)])
    connects = Path("/run/connects").read_text()
    return {"wakes": wakes, "cpu": nanoseconds / 1e9,
            "memory": peer | {"nodeboot": proc_number(pid, "smaps_rollup", "Private_Dirty")},
            **{name: connects.count(sign) / 5 for name, sign in (
                ("api", "htons(6443)"), ("metadata", "htons(80)"), ("kubelet", "htons(10248)"),
                ("containerd", "containerd.sock"))}}


MEASUREMENTS = {
    "files": lambda: files(0), "slow-files": lambda: files(0.005), "token": token, "units": units,
    "in-a-row": lambda: requests(in_a_row), "ready": ready, "cold": cold, "sizes": sizes,
    "api-calls": lambda: requests(lambda spans: sum(path == "/" for *_, path in spans)),
    "failing-pulls": failing_pulls, "idle": idle, "profile": profile,
}

if __name__ == "__main__":
    Path("/harness/root/run").mkdir(parents=True, exist_ok=True)
    if not os.path.ismount("/harness/root/run"):
        run("mount", "-t", "tmpfs", "tmpfs", "/harness/root/run")
        shutil.copytree("/etc/nodeboot", "/harness/root/etc/nodeboot")
        os.symlink("/sys", "/harness/root/sys")
    print(json.dumps(MEASUREMENTS[sys.argv[1]]()))
