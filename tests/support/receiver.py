"""A webhook's receiver, on loopback and over HTTPS."""

import json
import ssl
import time
from typing import NamedTuple

from tests.support.fake_server import FakeServer
from tests.support.pki import Authority


class Attempt(NamedTuple):
    time: float
    path: str
    headers: dict
    report: dict


class Receiver(FakeServer):
    def __init__(self, directory):
        super().__init__()
        self.authority = Authority(directory)
        self.authority.issue("receiver", "/CN=receiver", "subjectAltName=IP:127.0.0.1")
        self.attempts, self.taken = [], []
        self.refuse = lambda attempt: None  # may answer in its place

    def start(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        directory = self.authority.directory
        context.load_cert_chain(directory / "receiver.crt", directory / "receiver.key")
        return super().start(tls=context)

    def serve(self, method, path, headers, body):
        if method != "POST" or headers["Content-Type"] != "application/json":
            return 400, ""
        self.attempts.append(attempt := Attempt(time.monotonic(), path, headers, json.loads(body)))
        return self.refuse(attempt) or self.taken.append(attempt.report) or (204, "")
