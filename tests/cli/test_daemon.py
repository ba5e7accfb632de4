"""The daemon below a root: its socket, its commands, and what it tells systemd."""

import json
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from tests.support.waiting import until

ENVIRONMENT = b"  instance: {environment: {kubelet: {NAME: SECRET}}}\n"
DROP_IN = "etc/systemd/system/kubelet.service.d/environment.conf"


def test_below_a_root_it_writes_the_files_and_says_what_it_does_not_do(start, nodeboot):
    daemon = start()
    status = daemon.wait_configured()
    assert (status["phase"], status["ready"]) == ("waiting", False)

    shown = nodeboot("status", "--socket", daemon.socket)
    assert shown.returncode == 1 and "kubelet is not started, since --root is given" in shown.out
    assert json.loads(nodeboot("status", "--json", "--socket", daemon.socket).out) == status
    waited = nodeboot("wait", "--timeout=2s", "--socket", daemon.socket)
    assert waited.returncode == 1 and "not Ready after 2s: waiting:" in waited.err


def test_the_routes(start, cloud):
    cloud.user_data += ENVIRONMENT
    daemon = start()
    daemon.wait_configured()
    for method, path, status in (("GET", "/healthz", 200), ("GET", "/readyz", 503),
                                 ("GET", "/nope", 404), ("GET", "/v1/reload", 405)):
        assert daemon.request(path, method)[0] == status

    config = daemon.request("/v1/config")[1]
    settings = {item["key"]: (item["value"], item["origin"]) for item in config["settings"]}
    assert settings["kubelet.config.maxPods"] == (58, "user-data:11:16")
    assert settings["kubelet.config.cgroupDriver"] == ("systemd", "nodeadm default")
    assert settings["host.environment.kubelet.NAME"][0] == "(hidden)"
    assert "SECRET" not in json.dumps([config, daemon.request("/v1/status")]) + daemon.log
    assert all(path.stat().st_mode & 0o777 == 0o600
               for path in (daemon.root / DROP_IN, daemon.root / "var/lib/nodeboot/state.json"))


def test_a_request_can_wait_for_the_next_change(start):
    daemon = start()
    revision = daemon.wait_configured()["revision"]
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(daemon.request, f"/v1/status?after={revision}")
        daemon.reload()
        assert waiting.result()[1]["revision"] > revision


def test_rubbish_on_the_socket_does_no_harm(start):
    daemon = start()
    revision = daemon.wait_configured()["revision"]
    for data in (b"", b"\0\xff" * 5000, b"GET /v1/status HTTP/1.1\r\nContent-Length: 9\r\n\r\nx",
                 f"GET /v1/status?after={revision} HTTP/1.1\r\nHost: x\r\n\r\n".encode()):
        with socket.socket(socket.AF_UNIX) as client:
            client.connect(str(daemon.socket))
            client.sendall(data)
    assert daemon.request("/healthz")[0] == 200


def test_systemd_is_told_each_step(start, cloud):
    daemon = start(env=cloud.environment | {"WATCHDOG_USEC": "60000000"})
    summary = daemon.wait_configured()["summary"]
    daemon.process.send_signal(signal.SIGHUP)
    until("the reload has ended", lambda: daemon.read_notifications().count("READY=1") == 2)
    daemon.stop()

    lines = daemon.read_notifications()
    assert [line for line in lines if line.endswith("=1") and line != "WATCHDOG=1"] == [
        "READY=1", "RELOADING=1", "READY=1", "STOPPING=1"]
    assert "WATCHDOG=1" in lines and f"STATUS={summary}" in lines
    assert not daemon.socket.exists()


@pytest.mark.parametrize("user_data, evidence", [
    (None, "the user data is empty"),
    (b"[settings.kubernetes]\nbootstrap-token = SECRET\nmax-pods = x\n",
     "user-data:2:19: this is not a TOML value (and 1 more)"),
])
def test_with_bad_input_it_stays_up_serves_the_reason_and_heals(
        start, cloud, example, nodeboot, user_data, evidence):
    cloud.user_data = user_data
    daemon = start()
    assert evidence in daemon.wait_for_problem("user-data-invalid")["evidence"]
    assert daemon.files() == {}
    assert "READY=1" in daemon.read_notifications()
    shown = nodeboot("status", "--socket", daemon.socket)
    assert shown.returncode == 1 and evidence in shown.out and "Remedy: " in shown.out
    assert "SECRET" not in shown.out + daemon.log

    cloud.user_data = example("al2")
    assert daemon.wait_configured()["problems"] == []


def test_a_reload_only_touches_what_has_changed(start, cloud, nodeboot):
    plain = cloud.user_data
    cloud.user_data += ENVIRONMENT
    daemon = start()
    daemon.wait_configured()
    before = daemon.files()
    assert nodeboot("reload", "--socket", daemon.socket).returncode == 0
    assert daemon.files() == before

    cloud.user_data = plain.replace(b"58", b"59")
    daemon.reload()
    after = daemon.files()
    assert {path.name for path in before if after.get(path) != before[path]} == {
        "config.json", "state.json", "environment.conf"}
    assert not (daemon.root / DROP_IN).exists()

    cloud.user_data = plain.replace(b"58", b"x")
    refused = nodeboot("reload", "--socket", daemon.socket)
    assert refused.returncode == 1 and "user-data:11: error: maxPods" in refused.err
    assert daemon.files() == after


def test_a_failed_write_is_reported_and_retried(start):
    (start.root / "etc/eks/kubelet/environment").mkdir(parents=True)
    daemon = start()
    assert "environment: Is a directory" in daemon.wait_for_problem("write-failed")["evidence"]
    assert not (start.root / "run/nodeboot/configured").exists()
    (start.root / "etc/eks/kubelet/environment").rmdir()
    daemon.wait_configured()


def test_a_machine_that_is_not_identified_asks_no_metadata_service(start, cloud, example):
    (start.root / "etc/nodeboot/node.d").mkdir(parents=True)
    (start.root / "etc/nodeboot/nodeboot.yaml").write_text(f"metadataEndpoint: {cloud.url}\n")
    daemon = start(env={"AWS_EC2_METADATA_DISABLED": "false"})
    daemon.wait_for_problem("cloud-unknown")

    (start.root / "etc/nodeboot/node.d/node.toml").write_bytes(
        example("bottlerocket-token").replace(b"max-pods", b"hostname-override = 'metal'\n#"))
    assert daemon.wait_configured()["node"]["name"] == "metal"
    assert cloud.requests == []

    (start.root / "sys/class/dmi/id").mkdir(parents=True)
    (start.root / "sys/class/dmi/id/sys_vendor").write_text("Amazon EC2\n")
    assert daemon.reload()["node"]["instanceId"] == cloud.instance_id


def test_given_user_data_and_facts_it_needs_no_cloud(start, cloud, example, tmp_path):
    (tmp_path / "data").write_bytes(example("al2"))
    (tmp_path / "facts").write_text(json.dumps({
        "cloud": "aws", "instanceId": "i-1", "instanceType": "t3.micro", "region": "eu-west-1",
        "zone": "eu-west-1a", "hostname": "given", "ipv4": "192.0.2.1"}))
    daemon = start("--user-data", tmp_path / "data", "--facts", tmp_path / "facts")
    assert daemon.wait_configured()["node"]["name"] == "given"
    assert cloud.requests == []


def test_a_second_daemon_does_not_take_the_socket(start, nodeboot):
    daemon = start()
    daemon.wait_configured()
    second = nodeboot("run", "--root", daemon.root)
    assert second.returncode == 3 and "Address already in use" in second.err
    assert daemon.request("/healthz")[0] == 200


def test_long_polls_whose_clients_have_gone_free_their_slots_at_once(start):
    daemon = start()
    revision = daemon.wait_configured()["revision"]
    for _ in range(300):
        with socket.socket(socket.AF_UNIX) as client, suppress(ConnectionError):
            client.connect(str(daemon.socket))
            client.sendall(f"GET /v1/status?after={revision} HTTP/1.1\r\nHost: x\r\n\r\n".encode())
            # A later request has been answered, so the daemon has read this one.
            assert daemon.request("/healthz")[0] == 200
            continue
        pytest.fail("root is locked out")
    assert len(os.listdir(f"/proc/{daemon.process.pid}/fd")) < 30


def test_a_stream_of_reloads_is_coalesced_and_applied(start, cloud, nodeboot):
    daemon = start()
    daemon.wait_configured()
    fetches, requests = [], []

    def reload_during_each_load(_, path):
        if path.endswith("user-data") and len(fetches) < 50:
            fetches.append(path)
            requests.extend(daemon.request("/v1/reload", "POST")[0] for _ in range(3))
            if daemon.kubelet_config()["maxPods"] == 59:
                applied_at.append(len(fetches))

    applied_at = []
    cloud.user_data = cloud.user_data.replace(b"58", b"59")
    cloud.intercept = reload_during_each_load
    assert nodeboot("reload", "--socket", daemon.socket).returncode == 0
    daemon.wait("the reloads have ended", lambda status: not status["reloading"])
    assert applied_at[:1] == [2] and set(requests) == {202}
    assert cloud.requests.count("GET /latest/user-data") == 1 + 50 + 1


def test_the_debug_log_shows_each_change_of_state(start):
    daemon = start()
    daemon.wait_configured()
    daemon.stop()
    assert "state: " not in daemon.log
    daemon = start("--debug")
    daemon.wait_configured()
    assert [line for line in daemon.log.splitlines() if "state: " in line] == [
        "nodeboot: state: load: fetching -> planning", "nodeboot: state: load: planning -> current",
        "nodeboot: state: hold: unknown -> none"]
