"""Servers that answer wrongly on purpose, for the node harness: impostors.py PKI."""

import socket
import ssl
import sys
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

LATE_PORT, EXPIRED_PORT = 7443, 7444


def deny_every_name():
    server = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    server.bind(("127.0.0.2", 53))
    while True:
        query, client = server.recvfrom(512)
        server.sendto(query[:2] + b"\x85\x83" + query[4:], client)


class AnHourLater(BaseHTTPRequestHandler):
    """An API server for which the node's clock is an hour behind. The clock is the host's."""

    def refuse(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response_only(401)
        self.send_header("Date", formatdate(time.time() + 3600, usegmt=True))
        self.send_header("Content-Length", "0")
        self.end_headers()

    do_GET = do_POST = do_PATCH = do_PUT = refuse


def serve(port, certificate):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(f"{certificate}.crt", f"{certificate}.key")
    server = ThreadingTCPServer(("", port), AnHourLater)
    server.socket = tls.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever).start()


if __name__ == "__main__":
    serve(LATE_PORT, f"{sys.argv[1]}/apiserver")
    serve(EXPIRED_PORT, f"{sys.argv[1]}/expired")
    deny_every_name()
