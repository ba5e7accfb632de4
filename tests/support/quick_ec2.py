"""The fake EC2 without a thread per request, so that a benchmark measures its client.

quick_ec2.py DIRECTORY serves DIRECTORY/user-data in the node harness.
"""

import asyncio
import json
import selectors
import sys
import threading
import time
from email.parser import BytesHeaderParser
from pathlib import Path
from urllib.parse import parse_qsl

from tests.support.fake_ec2 import FakeEc2

THROTTLED = "<Response><Errors><Error><Code>RequestLimitExceeded</Code></Error></Errors></Response>"


class QuickEc2(FakeEc2):
    delay = 0
    BUCKET, REFILL = 100, 20  # EC2's own, for calls that only describe

    def __init__(self, user_data):
        super().__init__(user_data)
        self.bucket, self.refilled = self.BUCKET, time.monotonic()
        self.spans = []  # when each request came, and when it was answered

    def answer(self, method, path, headers, body):
        if path == "/spans":
            spans, self.spans = self.spans, []
            return 200, json.dumps(spans)
        if path == "/attributes":
            return self.change(body)
        if b"Action=DescribeInstances" not in body:
            return super().answer(method, path, headers, body)

        # Checking the signature, in Python, would take longer than the call.
        now = time.monotonic()
        self.bucket = min(self.BUCKET, self.bucket + (now - self.refilled) * self.REFILL)
        self.refilled = now
        self.requests.append("DescribeInstances")
        if self.bucket < 1:
            return 503, THROTTLED
        self.bucket -= 1
        return self._DescribeInstances(path, dict(parse_qsl(body.decode())))

    async def _talk(self, reader, writer):
        try:
            while True:
                first, rest = (await reader.readuntil(b"\r\n\r\n")).split(b"\r\n", 1)
                came, (method, path, _) = time.monotonic(), first.decode().split()
                headers = BytesHeaderParser().parsebytes(rest)
                body = await reader.readexactly(int(headers.get("Content-Length", 0)))
                status, reply, *_ = self.answer(method, path, headers, body)
                reply = reply if isinstance(reply, bytes) else reply.encode()
                if path.startswith("/latest/") or b"Action=" in body:
                    await asyncio.sleep(came + self.delay - time.monotonic())
                    self.spans.append((came, time.monotonic(), path))
                writer.write(b"HTTP/1.1 %d -\r\nContent-Type: application/json\r\n"
                             b"X-aws-ec2-metadata-token-ttl-seconds: 21600\r\n"
                             b"Content-Length: %d\r\n\r\n%s" % (status, len(reply), reply))
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    def start(self, address="127.0.0.1", port=0):
        # select() times out to the microsecond, and epoll only to the millisecond.
        loop = asyncio.SelectorEventLoop(selectors.SelectSelector() if port else None)
        server = loop.run_until_complete(asyncio.start_server(self._talk, address, port,
                                                              backlog=4096))
        self.url = f"http://{address}:{server.sockets[0].getsockname()[1]}"
        threading.Thread(target=loop.run_forever, daemon=True).start()
        return self


if __name__ == "__main__":
    QuickEc2(Path(sys.argv[1], "user-data").read_bytes).start("0.0.0.0", 8000).start("0.0.0.0", 80)
    threading.Event().wait()
