"""The TCP listener, and what we ship for Prometheus."""

import http.client
import re
import shutil
import socket
import subprocess

import pytest

from tests.cli.test_record import put
from tests.support.build import PROJECT

SETTINGS = "etc/nodeboot/nodeboot.yaml"
SHIPPED = PROJECT / "packaging/prometheus"


def ask(port, path, method="GET"):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    connection.request(method, path)
    response = connection.getresponse()
    return response.status, response.read().decode()


@pytest.fixture
def reserved():
    """A port that is bound and does not listen, so that only the daemon can share it."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder


@pytest.fixture
def promtool(require):
    require(not shutil.which("promtool") and "promtool is not installed")
    return lambda *words, **options: subprocess.run(["promtool", *words], check=True, **options)


def test_it_serves_three_routes_even_with_invalid_user_data(start, cloud, reserved):
    port, cloud.user_data = reserved.getsockname()[1], b"[broken"
    put(start.root, SETTINGS, f"metrics: {{listen: '127.0.0.1:{port}'}}\n")
    daemon = start()
    daemon.wait_for_problem("user-data-invalid")
    assert ask(port, "/metrics") == daemon.request("/metrics")
    assert ask(port, "/healthz")[0] == 200
    assert ask(port, "/readyz") == (503, '{\n  "summary": "configuring"\n}\n')
    for method, path in [("GET", "/v1/status"), ("GET", "/v1/config"), ("POST", "/v1/reload"),
                         ("POST", "/v1/call"), ("POST", "/v1/dry-run")]:
        assert ask(port, path, method)[0] == 404
    assert daemon.request("/v1/status")[1]["reloads"]["requested"] == 0

    put(start.root, SETTINGS, "")
    daemon.reload()
    with pytest.raises(ConnectionRefusedError):
        ask(port, "/metrics")


def test_a_port_that_is_taken_holds_nothing_back_and_is_tried_again(start, reserved):
    port = reserved.getsockname()[1]
    reserved.listen()
    put(start.root, SETTINGS, f"metrics: {{listen: '127.0.0.1:{port}'}}\n")
    daemon = start()
    problem, = daemon.wait_configured()["problems"]
    assert problem["code"] == "metrics-unavailable" and "already in use" in problem["evidence"]
    reserved.shutdown(socket.SHUT_RDWR)
    reserved.close()
    daemon.wait("the problem has cleared", lambda status: not status["problems"])
    assert ask(port, "/healthz")[0] == 200


def test_promtool_takes_the_rules_and_the_metrics(promtool, start):
    promtool("check", "rules", SHIPPED / "rules.yaml")
    promtool("test", "rules", PROJECT / "tests/cli/alerts.yaml")
    daemon = start()
    daemon.wait_configured()
    metrics = daemon.request("/metrics")[1]
    promtool("check", "metrics", input=metrics.encode())
    assert set(re.findall(r"nodeboot_\w+", (SHIPPED / "rules.yaml").read_text())) <= set(
        re.findall(r"^# TYPE (\w+)", metrics, re.M))
