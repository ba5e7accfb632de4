"""`nodeboot run --root`, with the test standing where systemd would."""

import http.client
import json
import os
import secrets
import socket
import subprocess
import tempfile

from tests.support.build import BOOT_PROGRAM
from tests.support.waiting import until

KUBELET_CONFIG = "etc/kubernetes/kubelet/config.json"


class Daemon:
    def __init__(self, root, args, environment):
        self.root = root
        self.socket = root / "run/nodeboot/status.sock"
        self.notifications = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        name = f"nodeboot-test-{secrets.token_hex()}"
        self.notifications.bind(f"\0{name}")
        self.notifications.setblocking(False)
        self.notified = []
        self.log_file = tempfile.NamedTemporaryFile()
        self.process = subprocess.Popen([BOOT_PROGRAM, "run", "--root", root, *args],
                                        stderr=self.log_file,
                                        env=environment | {"NOTIFY_SOCKET": f"@{name}"})

    @property
    def log(self):
        with open(self.log_file.name) as log:
            return log.read()

    def read_notifications(self):
        """Every line so far. The queue is short, so waiting calls this too."""
        try:
            while True:
                self.notified += self.notifications.recv(4096).decode().splitlines()
        except BlockingIOError:
            return self.notified

    def connect(self, client, user):
        """The directories above the socket are ours alone, so another user gets a handle on it."""
        own, handle = os.geteuid(), os.open(self.socket, os.O_PATH)
        try:
            os.seteuid(own if user is None else user)
            client.connect(f"/proc/self/fd/{handle}")
        finally:
            os.seteuid(own)
            os.close(handle)

    def request(self, path, method="GET", user=None):
        self.read_notifications()
        connection = http.client.HTTPConnection("nodeboot")
        with socket.socket(socket.AF_UNIX) as connection.sock:
            connection.sock.settimeout(60)
            self.connect(connection.sock, user)
            connection.request(method, path)
            response = connection.getresponse()
            body = response.read().decode()
            return response.status, body if path == "/metrics" else json.loads(body)

    def wait(self, what, holds):
        def probe():
            assert self.process.poll() is None, self.log
            try:
                status = self.request("/v1/status")[1]
            except (FileNotFoundError, ConnectionError):
                return None
            return status if holds(status) else None
        return until(what, probe)

    def wait_configured(self):
        return self.wait("the files are written", lambda status: status["upToDate"])

    def wait_for_problem(self, code):
        def holds(status):
            return code in [problem["code"] for problem in status["problems"]]
        return self.wait(f"the problem is {code}", holds)["problems"][0]

    def reload(self):
        assert self.request("/v1/reload", "POST")[0] == 202
        return self.wait("the reload has ended", lambda status: not status["reloading"])

    def kubelet_config(self):
        return json.loads((self.root / KUBELET_CONFIG).read_text())

    def read(self, path):
        return (self.root / path).read_text()

    def files(self):
        """What would show a write."""
        return {path: (path.stat().st_ino, path.stat().st_ctime_ns)
                for path in self.root.rglob("*") if path.is_file()}

    def stop(self):
        if self.process.poll() is None:
            self.read_notifications()
            self.process.terminate()
            try:
                assert self.process.wait(timeout=60) == 0, self.log
            finally:
                self.process.kill()
        assert self.process.returncode in (0, -9), self.log
