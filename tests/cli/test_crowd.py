"""Another user who abuses the socket."""

import os
import resource
import socket
from contextlib import contextmanager

import pytest

from tests.support.waiting import until

pytestmark = pytest.mark.slow
NOBODY = 65534
OPENINGS = (b"", b"GET /v1/sta", b"\0\xff" * 99,
            b"POST /v1/reload HTTP/1.1\r\nHost: x\r\nContent-Length: 999999\r\n\r\nx",
            b"GET /v1/status HTTP/1.1\r\nHost: x\r\n\r\n" * 50)


@contextmanager
def as_nobody():
    os.seteuid(NOBODY)
    try:
        yield
    finally:
        os.seteuid(0)


@pytest.fixture
def daemon(require, start, cloud, monkeypatch):
    require(None if os.geteuid() == 0 else "being another user needs root")
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    daemon = start(env=cloud.environment | {"WATCHDOG_USEC": "400000"})
    daemon.wait_configured()
    monkeypatch.chdir(daemon.socket.parent)  # The directories above are root's alone.
    return daemon


def connect_as_nobody(daemon, opening):
    client = socket.socket(socket.AF_UNIX)
    with as_nobody():
        client.connect(daemon.socket.name)
    try:
        client.sendall(opening)
    except ConnectionError:
        pass
    return client


def test_a_thousand_bad_connections_do_not_crowd_out_root_or_the_watchdog(daemon, nodeboot):
    crowd = []
    for number in range(1000):
        crowd.append(connect_as_nobody(daemon, OPENINGS[number % len(OPENINGS)]))
        daemon.read_notifications()
    fed = daemon.read_notifications().count("WATCHDOG=1")

    assert "Phase: waiting" in nodeboot("status", "--socket", daemon.socket).out
    assert nodeboot("reload", "--socket", daemon.socket).returncode == 0
    until("the watchdog is fed", lambda: daemon.read_notifications().count("WATCHDOG=1") > fed + 2)
    assert len(os.listdir(f"/proc/{daemon.process.pid}/fd")) < 100
    for client in crowd:
        client.close()


@pytest.mark.parametrize("request_line, status", [
    ("GET /v1/status", 200), ("GET /metrics", 200), ("GET /v1/config", 403),
    ("POST /v1/reload", 403), ("POST /v1/call", 403)])
def test_another_user_may_only_read_the_status(daemon, cloud, request_line, status):
    fetches = len(cloud.requests)
    with connect_as_nobody(daemon, f"{request_line} HTTP/1.0\r\n\r\n".encode()) as client:
        assert int(client.recv(4096).split()[1]) == status
    assert not daemon.request("/v1/status")[1]["reloading"] and len(cloud.requests) == fetches
