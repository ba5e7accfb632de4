"""Many requests to one daemon, many daemons on one EC2, and a metadata service that returns."""

import http.client
import os
import re
import socket
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tests.bench.measure import print_table
from tests.cli.conftest import environment_with
from tests.cli.daemon import Daemon
from tests.cli.test_why import UNMAPPED, reply
from tests.support import examples
from tests.support.build import NODEBOOT
from tests.support.fake_ec2 import FakeEc2
from tests.support.pki import Authority
from tests.support.quick_ec2 import QuickEc2

FLEET = 200
OUTAGE_SECONDS = 90


def user_data(directory):
    return examples.fill(examples.template("nodeadm"), "https://api.example",
                         Authority(directory / "pki").base64)


def footprint(daemon):
    time.sleep(1)  # For the last connection to close, and the files to be watched again.
    pid = daemon.process.pid
    private = re.search(r"Private_Dirty:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())
    return [f"{private[1]} KiB", len(os.listdir(f"/proc/{pid}/fd"))]


def ask_for_status(daemon, count):
    for _ in range(count // 100):
        connection = http.client.HTTPConnection("nodeboot")
        with socket.socket(socket.AF_UNIX) as connection.sock:
            connection.sock.connect(str(daemon.socket))
            for _ in range(100):
                connection.request("GET", "/v1/status")
                assert connection.getresponse().read()


def endurance(directory):
    cloud = QuickEc2(user_data(directory)).start()
    daemon = Daemon(directory / "lasting", [], environment_with(cloud.environment))
    daemon.wait_configured()
    rows = []
    for title, requests, reloads in (("1,000 requests and 10 reloads", 1000, 10),
                                     ("100,000 more requests", 100000, 0),
                                     ("1,000 more reloads", 0, 1000),
                                     ("1,000 more again", 0, 1000)):
        ask_for_status(daemon, requests)
        for _ in range(reloads):
            daemon.reload()
        rows.append([title, *footprint(daemon)])
    daemon.stop()
    print_table("Endurance", ["After", "Private memory", "Descriptors"], rows)


def launch_fleet(directory, cloud):
    """All are held at their start, and then let go together."""
    read_end, write_end = os.pipe()
    fleet = [subprocess.Popen(["sh", "-c", 'read -r _; exec "$@"', "sh", NODEBOOT, "run", "--root",
                               directory / str(number)], stdin=read_end, stderr=subprocess.DEVNULL,
                              env=environment_with(cloud.environment)) for number in range(FLEET)]
    started = time.time()
    os.close(write_end)
    marks = [directory / f"{number}/run/nodeboot/configured" for number in range(FLEET)]
    for mark in marks:
        while not mark.exists():
            time.sleep(0.2)
    for process in fleet:
        process.terminate()
        process.wait()
    os.close(read_end)
    return max(mark.stat().st_ctime for mark in marks) - started


def scale_up(directory):
    allowed = (FLEET - QuickEc2.BUCKET) / QuickEc2.REFILL
    rows = []
    for title, name in (("Usual", None), ("A custom DHCP domain", "host.corp.example")):
        cloud = QuickEc2(user_data(directory)).start()
        cloud.items["local-hostname"] = name or cloud.items["local-hostname"]
        seconds = launch_fleet(directory / title, cloud)
        rows.append([title, len(cloud.api_calls), f"{seconds:.1f} s",
                     f"{seconds / allowed:.2f}" if name else ""])
    print_table(f"{FLEET} daemons at once",
                ["Names", "Calls of EC2", "The last is done after",
                 f"Ratio to the {allowed:.0f} s that the bucket allows"], rows)


def outage(directory):
    cloud = FakeEc2(user_data(directory)).start()
    port = cloud.server.server_address[1]
    cloud.stop()
    daemon = Daemon(directory / "outage", [], environment_with(cloud.environment))
    started = time.time()
    daemon.wait_for_problem("metadata-unavailable")
    told = time.time() - started
    time.sleep(OUTAGE_SECONDS - told)
    cloud.start(port=port)
    returned = time.time()
    daemon.wait_configured()
    written = (daemon.root / "run/nodeboot/configured").stat().st_ctime
    daemon.stop()
    print_table(f"Metadata down for {OUTAGE_SECONDS} s",
                ["Says so after", "From its return to files"],
                [[f"{told:.1f} s", f"{(written - returned) * 1000:.0f} ms"]])


def why(directory):
    """A thousand of EC2's replies, each with a full 64 KB of log."""
    line = "[  102.974594] cloud-init[229]: ci-info: | 0 | 0.0.0.0 | 192.0.2.1 | enp0s2 | UG |\r\n"
    log = ((line + "[\033[0;32m  OK  \033[0m] Started a unit.\r\n") * 600 + UNMAPPED)[-65536:]
    for number in range(1000):
        (directory / f"{number}.json").write_text(reply(number, log))
        (directory / f"{number}.log").write_text(log)

    def seconds(*command):
        started = time.monotonic()
        subprocess.run(command, stdout=subprocess.PIPE)
        return time.monotonic() - started

    rows = []
    for kind in ("log", "json"):
        files = list(directory.glob(f"*.{kind}"))
        own, grep = (statistics.median(seconds(*command, *files) for _ in range(5))
                     for command in ([NODEBOOT, "why"], ["grep", "-c", "nodeboot: =="]))
        rows.append([kind, f"{own:.2f} s", f"{own / grep:.0f}"])
    print_table("1,000 console logs", ["Form", "nodeboot why", "Ratio to grep"], rows)


def report(chosen):
    for measure in (endurance, scale_up, outage, why):
        if not chosen or measure.__name__ in chosen:
            with tempfile.TemporaryDirectory() as directory:
                measure(Path(directory))
