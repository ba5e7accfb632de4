"""What the units with nodeadm's names make of the daemon's status."""

import json
import socketserver
import threading

import pytest

CONFIGURED, STARTED = [{"step": "configured"}], [{"step": "configured"}, {"step": "kubelet"}]


@pytest.mark.parametrize("label, is_up_to_date, timeline, exit_status", [
    ("containerd-down/stuck", True, CONFIGURED, 0),
    ("script-failed/", True, CONFIGURED, 0),
    ("metadata-unavailable/", False, [], 0),
    ("user-data-invalid/", False, CONFIGURED, 0),  # It runs on its last good inputs.
    ("user-data-invalid/", False, [], 1),
    ("script-failed/", False, [], 1),
    ("host-failed/", True, CONFIGURED, 1),
])
def test_it_waits_for_kubelet_through_a_problem_that_may_pass(nodeboot, tmp_path_factory, label,
                                                              is_up_to_date, timeline, exit_status):
    problem = dict(zip(("code", "cause"), label.split("/")))
    statuses = [{"upToDate": is_up_to_date, "timeline": timeline, "problems": [problem]},
                {"upToDate": True, "timeline": STARTED, "problems": []}]

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            while self.rfile.readline().strip():
                pass
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + json.dumps(statuses.pop(0)).encode())

    path = str(tmp_path_factory.mktemp("run") / "socket")
    with socketserver.UnixStreamServer(path, Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        result = nodeboot("internal", "await", "kubelet", env={"NODEBOOT_SOCKET": path})
        server.shutdown()
    assert (result.returncode, len(statuses)) == (exit_status, exit_status)
