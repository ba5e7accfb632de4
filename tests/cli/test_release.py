"""The two promises to users of a release: its interface stays, and what it stored still opens.

tests/release/VERSION holds what that release itself wrote. Those files never change.
"""

import base64
import json
import re

import pytest

from tests.cli.daemon import KUBELET_CONFIG
from tests.support import interface
from tests.support.build import PROJECT

RECORD = "var/lib/nodeboot/state.json"
SCRIPTS_CONFIG = "etc/kubernetes/kubelet/kubelet-config.json"
EVENT = {"EventId": "e-1", "Code": "instance-stop", "State": "active",
         "NotBefore": "21 Jan 2039 09:00:43 GMT"}
ROUTES = ("GET /v1/status", "GET /v1/config", "GET /metrics", "GET /healthz", "GET /readyz",
          "POST /v1/call", "GET /v1/reload", "GET /none", "POST /v1/dry-run", "POST /v1/reload")
OWN_SETTINGS = """
cloud: aws
scripts: run
ignition: {files: true, sshKeysFor: core}
clusterDNS: {prepend: [192.0.2.1], append: []}
reconcile: {default: Reconcile, files: {/etc/containerd/config.toml: EnsureExists}}
nodeLocalDNS: {enabled: false, address: 169.254.20.10, image: dns, mode: Reconcile}
interruptions: {watch: true, actOn: [spot], startUnit: a.service, powerOff: false, deleteNode: no}
mode: manage
healthCheck: {apiServerInterval: 90s}
report: {kubernetes: true, ec2Tag: none, gceGuestAttribute: false}
images: {preload: [a], preloadAfterReady: [b], waitForScripts: true}
labels: {fromMetadata: {example.com/type: instanceType}}
"""


def help_texts(nodeboot):
    commands = re.findall(r"^  (\w+) ", nodeboot("--help").out, re.M)
    return [f"{command} {flag}" for command in commands for flag in
            re.findall(r"^  (--[a-z-]+(?: [A-Z]+)?)", nodeboot(command, "--help").out, re.M)]


def test_every_name_of_each_release_is_still_there(start, cloud, nodeboot, example, tmp_path):
    cloud.user_data += b"  unknown: 1\n"
    cloud.items["events/maintenance/scheduled"] = json.dumps([EVENT])
    (tmp_path / "good").write_bytes(cloud.user_data)
    (tmp_path / "other").write_bytes(example("bottlerocket"))
    (tmp_path / "log").write_text("nodeboot: == a is Ready (ready, 2027-01-02T10:00:00Z)\n")
    (tmp_path / "bad").write_bytes(b"hello there")
    (tmp_path / "settings").write_text(f"{OWN_SETTINGS}metadataEndpoint: {cloud.url}\n")
    daemon = start("--config", tmp_path / "settings")
    assert {finding["source"] for finding in daemon.wait_configured()["findings"]} == {"user-data"}
    (start.root / "var/lib/kubelet/kubeconfig").write_text("edited")
    daemon.wait("there is drift, and a notice", lambda s: s["drift"] and s["notices"])
    cloud.user_data = b"hello there"
    daemon.reload()

    found = {"flags": help_texts(nodeboot), "json": [], "routes": [],
             "metrics": interface.metrics(daemon.request("/metrics")[1]),
             "problems": interface.problem_codes(), "findings": interface.finding_codes(),
             "units": [str(path.relative_to(PROJECT / "units"))
                       for path in (PROJECT / "units").rglob("*") if path.is_file()]}
    for command in ("status", "wait --timeout=1s", "reload", "explain", "check good", "check bad",
                    "render good --root=out", "convert good --to=bottlerocket", "explain good",
                    "doctor --root=ROOT", "doctor --image --root=ROOT", "token --cluster=demo",
                    "reload --dry-run", "diff good other", "why log",
                    "check good --kubelet-version=1.33,1.34"):
        socket = [f"--socket={daemon.socket}"] if re.match("status|wait|reload|explain$", command) \
            else []
        result = nodeboot(*command.replace("ROOT", str(start.root)).split(), *socket, "--json",
                          env=cloud.environment)
        found["json"] += [f"{command}: exit status {result.returncode}",
                          *(f"{command}: {key}" for key in interface.keys(json.loads(result.out)))]
    for route in ROUTES:
        status, body = daemon.request(*reversed(route.split()))
        found["routes"] += [f"{route}: {status}",
                            *(f"{route}: {key}" for key in interface.keys(body))]
    found["settings"] = [item["key"] for item in daemon.request("/v1/config")[1]["settings"]]

    (tmp_path / "interface.json").write_text(json.dumps(
        {kind: sorted(set(names)) for kind, names in found.items()}, indent=1) + "\n")
    assert interface.RELEASES
    for release in interface.RELEASES:
        released = json.loads((release / "interface.json").read_text())
        del released["ready-node"]  # tests/node/test_lifecycle.py has a Ready node.
        for kind, names in released.items():
            assert names and set(names) - set(found[kind]) == set(), (release.name, kind)


@pytest.mark.parametrize("release", interface.RELEASES, ids=lambda release: release.name)
@pytest.mark.parametrize("metadata_is_up", [True, False])
def test_the_record_of_a_release_opens_whole(start, cloud, release, metadata_is_up):
    """A script has called bootstrap.sh, and has edited two files after that."""
    text = (release / "state.json").read_text()
    record = json.loads(text)
    inputs = {item["name"]: base64.b64decode(item["base64"]) for item in record["inputs"]}
    cloud.user_data, cloud.is_off = inputs["user-data"], not metadata_is_up
    files = {f"/{RECORD}": text.encode(), "/run/nodeadm/init": b"",
             "/sys/class/dmi/id/board_asset_tag": cloud.instance_id.encode(),
             **{name: data for name, data in inputs.items() if name.startswith("/etc/nodeboot/")}}
    for path, data in files.items():
        (start.root / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        (start.root / path[1:]).write_bytes(data)

    daemon = start()
    node = daemon.wait("the node has its settings", lambda status: status["node"])["node"]
    assert (node["dialect"], node["endpoint"]) == ("al2", record["endpoint"])
    config = json.loads(daemon.read(SCRIPTS_CONFIG))
    assert (config["registryPullQPS"], config["registryBurst"]) == (21, 33)
    environment = daemon.read("etc/eks/kubelet/environment")
    assert "team=search" in environment and environment.endswith("# edited by a script\n")
    assert json.loads(daemon.read(RECORD))["inputs"] == record["inputs"]
    assert (start.root / "run/nodeadm/init").exists()


@pytest.mark.parametrize("mark, more_user_data, restarts", [
    ("", b"", False), (None, b"", True), ("", b"# changed\n", True)],
    ids=["upgrade", "reboot", "upgrade-and-new-input"])
def test_an_upgrade_restarts_nothing_for_a_file_that_it_writes_otherwise(
        start, cloud, mark, more_user_data, restarts):
    daemon = start()
    daemon.wait_configured()
    daemon.process.kill()
    daemon.process.wait()
    ours, record = json.loads(daemon.read(KUBELET_CONFIG)), json.loads(daemon.read(RECORD))
    older = json.dumps(ours | {"registryBurst": 1}).encode()
    (start.root / KUBELET_CONFIG).write_bytes(older)
    record["files"][f"/{KUBELET_CONFIG}"]["rendered"] = base64.b64encode(older).decode()
    record["files"]["/run/nodeboot/configured"]["rendered"] = ""
    (start.root / RECORD).write_text(json.dumps(record | {"pending": []}))
    (start.root / "run/nodeboot/configured").unlink()
    if mark is not None:
        (start.root / "run/nodeboot/configured").write_text(mark)
    cloud.user_data += more_user_data

    daemon = start()
    daemon.wait_configured()
    assert json.loads(daemon.read(KUBELET_CONFIG)) == ours
    assert json.loads(daemon.read(RECORD))["pending"] == ["restart-kubelet"] * restarts
