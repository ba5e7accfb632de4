"""explain, doctor, status --watch, the timeline and the metrics."""

import json
import ssl
import subprocess

import pytest

from tests.cli.conftest import environment_with
from tests.support import packages
from tests.support.build import NODEBOOT
from tests.support.fake_ec2 import FakeEc2

LAYER = "[settings.kubernetes]\nmax-pods = 20\ncluster-dns-ip = ['10.0.0.1', '10.0.0.2']\n"


def test_explain_follows_a_value_from_the_default_to_the_flag(nodeboot, example, tmp_path):
    (tmp_path / "node.yaml").write_bytes(example("nodeadm") + b"      - --max-pods=99\n")
    assert nodeboot("explain", "node.yaml", "maxpods").out == """\
kubelet.config.maxPods = 99  (node.yaml:16:9)
    overrode 58  (node.yaml:11:16)
    overrode 29  (nodeadm default)
"""
    assert nodeboot("explain", "node.yaml", "nothing").returncode == 1
    assert nodeboot("explain", "-", stdin=b"hello there").returncode == 1
    assert nodeboot("explain", "missing.yaml", "dns").returncode == 3


def test_explain_shows_the_running_nodes_layers(start, nodeboot):
    (start.root / "etc/nodeboot/node.d").mkdir(parents=True)
    (start.root / "etc/nodeboot/node.d/a.toml").write_text(LAYER)
    daemon = start()
    daemon.wait_configured()
    result = nodeboot("explain", "cluster.dns", "--json", "--socket", daemon.socket)
    first, second = json.loads(result.out)["settings"]
    assert (first["value"], second["value"]) == ("169.254.20.10", "10.96.0.10")
    assert first["overrode"] == [
        {"value": ["10.0.0.1", "10.0.0.2"], "origin": "/etc/nodeboot/node.d/a.toml:3:18"}]


def test_watch_prints_each_change_and_outlasts_a_restart(start, cloud):
    daemon = start()
    daemon.wait_configured()
    with subprocess.Popen([NODEBOOT, "status", "--watch", "--json", "--socket", daemon.socket],
                          stdout=subprocess.PIPE, env=environment_with({})) as watch:
        statuses = map(json.loads, watch.stdout)
        assert [step["step"] for step in next(statuses)["timeline"]] == [
            "started", "fetched", "configured"]
        daemon.stop()
        cloud.user_data = b"hello there"
        start()
        assert any(status["problems"] for status in statuses)
        watch.terminate()


def test_the_metrics_follow_the_status_and_pass_promtool(start, cloud):
    daemon = start()
    steps = daemon.wait_configured()["timeline"]
    cloud.user_data = b"hello there"
    daemon.reload()
    text = daemon.request("/metrics")[1]
    samples = dict(line.rsplit(" ", 1) for line in text.splitlines() if line[0] != "#")
    assert samples['nodeboot_phase{phase="waiting"}'] == samples["nodeboot_problems"] == "1"
    assert samples['nodeboot_phase{phase="ready"}'] == "0"
    assert samples['nodeboot_problem{code="user-data-invalid",cause="",link="user-data"}'] == "1"
    assert float(samples['nodeboot_timeline_seconds{step="configured"}']) == pytest.approx(
        steps[-1]["sinceBootMs"] / 1000)
    packages.assert_promtool_accepts(text)


def test_doctor_names_the_first_broken_link_and_changes_nothing(start, cloud, nodeboot, authority):
    def broken_link():
        result = nodeboot("doctor", "--json", "--root", start.root, env=cloud.environment)
        report = json.loads(result.out)
        assert result.returncode == 1 and not report["ok"]
        results = {check["name"]: check["result"] for check in report["checks"]}
        assert (results[report["problem"]["link"]], results["cni"]) == ("error", "skipped")
        return report["problem"]["link"], report["problem"]["cause"]

    authority.issue("api", "/CN=api", "subjectAltName=IP:127.0.0.1")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(authority.directory / "api.crt", authority.directory / "api.key")
    api = FakeEc2().start(tls=tls)
    cloud.user_data = cloud.user_data.replace(b"https://api.example", api.url.encode())
    daemon = start()
    daemon.wait_configured()
    daemon.stop()
    files = daemon.files()

    for reply, expected in (((401, "{}"), ("authentication", "role-not-mapped")),
                            ((403, "{}"), ("authorization", "unknown")),
                            ((404, "{}"), ("registration", "unknown")),
                            ((503, "{}"), ("tls", "unknown"))):
        api.answer = lambda *_, reply=reply: reply
        assert broken_link() == expected
    api.stop()
    assert broken_link() == ("tcp", "connection-refused")
    cloud.user_data = b"hello there"
    assert broken_link() == ("user-data", None)
    cloud.is_off = True
    assert broken_link() == ("metadata", None)
    assert daemon.files() == files
