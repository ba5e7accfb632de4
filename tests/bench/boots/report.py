"""nodeadm, and nodeboot with each measure in turn, up to a running pod."""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from tests.bench.boots import container, virtual, workload
from tests.bench.measure import print_table
from tests.node.test_scripts import mime
from tests.support import examples
from tests.vm.harness.cloud import Cloud

NO_READ_AHEAD = "systemd.mask=nodeboot-read-ahead.service"


def user_data(images=()):
    parts = [f"application/node.eks.aws\n\n{examples.template('nodeadm').decode()}"]
    if images:
        parts.append("application/vnd.nodeboot+yaml\n\n"
                     + json.dumps({"images": {"preload": images}}))
    return mime(*parts).encode()


def in_turns(title, runs, variants):
    """The first variant is the one that the others are compared with."""
    samples = {name: [] for name in variants}
    for _ in range(runs):
        for name, boot in variants.items():
            samples[name].append(boot())
            print(name, *(f"{seconds:.1f}" for seconds in samples[name][-1]), file=sys.stderr)
    rows, first = [], None
    for name, boots in samples.items():
        medians = [statistics.median(column) for column in zip(*boots)]
        first = first or medians[-1]
        totals = [boot[-1] for boot in boots]
        rows.append([name, *(f"{seconds:.1f} s" for seconds in medians),
                     f"{min(totals):.1f} to {max(totals):.1f} s", f"{1 - medians[-1] / first:.0%}"])
    print_table(title, ["Agent", *workload.STEPS, "Range", "Less"], rows)


def show_profile(machine):
    """The timeline or the slowest units, and the ticks that the CPUs have worked and waited."""
    machine.wait_for_login()
    print(machine.run("sh", "-c", "head -1 /proc/stat; nodeboot status --timeline 2>/dev/null || "
                      "systemd-analyze blame | head", check=False).stdout, file=sys.stderr)


def on_virtual_machines(directory, nodeadm, runs):
    ours, theirs = virtual.bake(directory), nodeadm and virtual.bake(directory, nodeadm)
    with Cloud() as cloud:
        cloud.start(lambda cloud: workload.install(cloud, directory / "images"))

        def boot(image, images=(), kernel_options=""):
            return lambda: virtual.boot(cloud, image, user_data(images), kernel_options,
                                        show_profile)
        in_turns("From power-on to a running pod", runs, {
            **({"nodeadm": boot(theirs)} if nodeadm else {}),
            "nodeboot, with no read-ahead": boot(ours, kernel_options=NO_READ_AHEAD),
            "nodeboot, with no setting": boot(ours),
            "nodeboot, with `images.preload`": boot(ours, workload.IMAGES)})


def in_containers(directory, nodeadm, runs):
    def boot(images=(), agent=None):
        return lambda: container.boot(directory / "images", user_data(images), agent)
    in_turns("From the agent's start to a running pod", runs, {
        **({"nodeadm": boot(agent=nodeadm)} if nodeadm else {}),
        "nodeboot, with no setting": boot(),
        "nodeboot, with `images.preload`": boot(workload.IMAGES)})


BENCHMARKS = {"pod-in-container": in_containers, "pod-in-vm": on_virtual_machines}


def report(names, nodeadm, runs):
    with tempfile.TemporaryDirectory() as directory:
        workload.make_images(Path(directory, "images"))
        for name in names:
            BENCHMARKS[name](Path(directory), nodeadm, runs)
