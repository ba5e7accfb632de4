"""What the fake clouds share."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer


class FakeServer:
    """A subclass has serve(), which gives a status, a body and perhaps more headers."""

    def __init__(self, user_data=None):
        self.user_data = user_data  # bytes, a function that gives them, or None
        self.requests = []
        self.intercept = lambda method, path: None  # may answer first
        self.server = None

    @property
    def data(self):
        return self.user_data() if callable(self.user_data) else self.user_data

    def start(self, address="127.0.0.1", port=0, tls=None):
        """`tls` is a server's ssl.SSLContext."""
        # Not an HTTPServer, which looks up its own name and so waits for DNS.
        class Server(ThreadingTCPServer):
            allow_reuse_address = daemon_threads = True
            address_family = socket.AF_INET6 if ":" in address else socket.AF_INET
            request_queue_size = 128

        self.server = Server((address, port), _Handler)
        self.server.cloud = self
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        host = f"[{address}]" if ":" in address else address
        self.url = f"{'https' if tls else 'http'}://{host}:{self.server.server_address[1]}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def stop(self):
        self.server.shutdown()
        self.server.server_close()

    def answer(self, method, path, headers, body):
        self.requests.append(f"{method} {path}")
        return self.intercept(method, path) or self.serve(method, path, headers, body)

    def change(self, attributes):
        """For a test outside the node that this runs in."""
        vars(self).update(json.loads(attributes))
        return 200, ""


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        cloud = self.server.cloud
        status, reply, *extra = (cloud.change(body) if self.path == "/attributes"
                                 else cloud.answer(self.command, self.path, self.headers, body))
        reply = reply if isinstance(reply, bytes) else reply.encode()
        headers = {"Content-Length": len(reply), "Content-Type": "application/json",
                   "Date": self.date_time_string()}
        try:
            self.send_response_only(status)
            for name, value in (headers | dict(*extra)).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply)
        except ConnectionError:  # The client has cancelled its request.
            pass

    do_GET = do_PUT = do_POST = serve

    def log_message(self, *_):
        pass
