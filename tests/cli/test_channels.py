"""Reports to a webhook and to the cloud. tests/node/test_reports.py has those to Kubernetes."""

import json
import os
import threading
import time
from collections import Counter

import pytest

from tests.cli.conftest import environment_with
from tests.cli.daemon import Daemon
from tests.cli.test_record import put
from tests.support import examples, interface, manual
from tests.support.fake_clouds import Gce
from tests.support.fake_ec2 import INSTANCE_ID, INTERFACE_ID, NODE_NAME, FakeEc2
from tests.support.receiver import Receiver
from tests.support.waiting import until

pytestmark = pytest.mark.slow
SETTINGS = "etc/nodeboot/nodeboot.yaml"
BROKEN = b"<powershell>\nWrite-Host hi\n</powershell>\n"
MARKER = "s3cr3tmarker"


@pytest.fixture
def receiver(tmp_path):
    started = Receiver(tmp_path / "pki").start()
    yield started
    started.stop()


def webhook(root, receiver, **more):
    put(root, "etc/webhook.crt", receiver.authority.certificate.read_text())
    return json.dumps({"report": {"webhook": {
        "url": f"{receiver.url}/{MARKER}", "header": f"X-Key: {MARKER}",
        "caFile": "/etc/webhook.crt"} | more}})


def wait_for_state(daemon, channel, state):
    return daemon.wait(f"{channel} is {state}", lambda status: status["reports"].get(
        channel, {}).get("state") == state)["reports"][channel]


def test_invalid_user_data_is_reported_once_and_so_is_its_end(start, cloud, receiver):
    good, cloud.user_data = cloud.user_data, BROKEN
    put(start.root, SETTINGS, webhook(start.root, receiver))
    daemon = start()
    report = until("the reason has come", lambda: receiver.taken)[0]
    assert interface.keys(report) == interface.keys(json.loads(manual.example("report")))\
        - {".node.cluster is str"}
    assert (report["version"], report["ready"]) == (1, False)
    assert (report["node"]["instanceId"], report["node"]["name"]) == (INSTANCE_ID, NODE_NAME)
    assert report["problems"] == daemon.request("/v1/status")[1]["problems"]
    assert receiver.attempts[0].headers["X-Key"] == MARKER
    assert wait_for_state(daemon, "webhook", "idle")["sent"] == 1

    daemon.stop()
    daemon = start()
    daemon.wait_for_problem("user-data-invalid")
    assert daemon.reload()["reports"]["webhook"] == {"state": "idle", "reason": None, "sent": 0}

    cloud.user_data = good
    daemon.reload()
    recovery = until("the recovery has come", lambda: receiver.taken[1:])[0]
    assert (recovery["problems"], recovery["cleared"]) == ([], ["user-data-invalid"])
    assert len(receiver.attempts) == 2 and recovery["id"] != report["id"]
    assert MARKER not in json.dumps([receiver.taken, daemon.request("/v1/config")]) + daemon.log


def test_a_healthy_node_has_nothing_to_send(start, receiver):
    put(start.root, SETTINGS, webhook(start.root, receiver))
    assert start().wait_configured()["reports"] == {
        name: {"state": "idle", "reason": None, "sent": 0} for name in ("kubernetes", "webhook")}


def test_the_image_reports_without_metadata(start, cloud, receiver):
    cloud.is_off = True
    put(start.root, SETTINGS, webhook(start.root, receiver))
    start()
    report = until("the reason has come", lambda: receiver.taken)[0]
    assert report["problems"][0]["code"] == "metadata-unavailable"
    assert report["node"]["name"] == os.uname().nodename


def test_user_data_with_an_error_can_still_name_the_receiver(start, cloud, receiver):
    cloud.user_data = examples.with_own_settings(
        cloud.user_data + b"      - --max-pods=many\n", webhook(start.root, receiver))
    start()
    assert "max-pods" in until("it has come", lambda: receiver.taken)[0]["problems"][0]["evidence"]


def test_a_receiver_that_is_not_trusted_gets_nothing_and_shows(start, cloud, receiver, nodeboot):
    cloud.user_data = BROKEN
    put(start.root, SETTINGS, webhook(start.root, receiver, caFile=""))
    daemon = start()
    assert "certificate" in wait_for_state(daemon, "webhook", "failing")["reason"]
    shown = nodeboot("status", "--socket", daemon.socket).out
    assert "Report: webhook is failing: " in shown and MARKER not in shown + daemon.log
    assert 'nodeboot_report_failing{channel="webhook"} 1' in daemon.request("/metrics")[1]
    assert receiver.attempts == []


def test_a_receiver_that_hangs_holds_nothing_back(start, cloud, receiver):
    good, cloud.user_data, released = cloud.user_data, BROKEN, threading.Event()
    receiver.refuse = lambda _: released.wait() and (503, "")
    put(start.root, SETTINGS, webhook(start.root, receiver))
    daemon = start()
    try:
        until("the request hangs", lambda: receiver.attempts)
        cloud.user_data = good
        assert daemon.reload()["upToDate"] and daemon.kubelet_config()
    finally:
        released.set()


def test_a_fleet_that_is_refused_and_then_ignored_gets_through(tmp_path_factory, receiver):
    """Each node's first attempt gets 429, its second no answer, and its third is taken."""
    count = int(os.environ.get("REPORTING_DAEMONS", 8))
    cloud, released, daemons, started = FakeEc2(BROKEN).start(), threading.Event(), [], {}

    def refuse(attempt):
        number = sum(earlier.path == attempt.path for earlier in receiver.attempts)
        if number == 1:
            return 429, "", {"Retry-After": "5"}
        return number == 2 and released.wait() and (503, "")
    receiver.refuse = refuse
    try:
        for index in range(count):
            root = tmp_path_factory.mktemp("root")
            put(root, SETTINGS, webhook(root, receiver, url=f"{receiver.url}/{index}"))
            started[f"/{index}"] = time.monotonic()
            daemons.append(Daemon(root, [], environment_with(cloud.environment)))
        for daemon in daemons:
            daemon.wait("it is through", lambda status: status["reports"].get(
                "webhook", {}).get("sent") == 1)
    finally:
        released.set()
        for daemon in daemons:
            daemon.stop()
        cloud.stop()

    assert Counter(attempt.path for attempt in receiver.attempts) == dict.fromkeys(started, 3)
    tries = {path: [one for one in receiver.attempts if one.path == path] for path in started}
    assert all(second.time - first.time >= 5 for first, second, _ in tries.values())
    assert all(len({one.report["id"] for one in each}) == 1 for each in tries.values())
    seconds = Counter(int(attempt.time) for attempt in receiver.attempts)
    print(f"first attempt after at most {max(tries[p][0].time - started[p] for p in tries):.1f} s, "
          f"last through after {receiver.attempts[-1].time - min(started.values()):.1f} s, "
          f"at most {max(seconds.values())} requests in a second")


def test_a_tag_on_the_interface_is_all_that_a_stock_role_may_set(start, cloud):
    cloud.user_data = cloud.user_data + f"      - --max-pods={'é' * 300}\n".encode()
    put(start.root, SETTINGS, "report: {ec2Tag: instance}\n")
    daemon = start()
    assert "ec2:CreateTags failed: UnauthorizedOperation for the role node-role" in wait_for_state(
        daemon, "ec2Tag", "failing")["reason"]
    put(start.root, SETTINGS, "report: {ec2Tag: interface}\n")
    daemon.reload()
    tags = until("the tag is set", lambda: cloud.tags)
    assert tags[INTERFACE_ID]["nodeboot:status"].startswith("NOT READY: user-data-invalid: user")


def test_a_tag_on_the_instance_and_no_attribute_off_gce(start, cloud):
    cloud.user_data, cloud.may_tag = BROKEN, ""
    put(start.root, SETTINGS, "report: {ec2Tag: instance, gceGuestAttribute: true}\n")
    daemon = start()
    assert list(until("the tag is set", lambda: cloud.tags)) == [INSTANCE_ID]
    assert "not on GCE" in wait_for_state(daemon, "gceGuestAttribute", "blocked")["reason"]


def test_a_guest_attribute_once_the_instance_allows_them(start):
    cloud = Gce(BROKEN).start()
    try:
        put(start.root, SETTINGS,
            f"cloud: gce\nmetadataEndpoint: {cloud.url}\nreport: {{gceGuestAttribute: true}}\n")
        assert wait_for_state(start(env={}), "gceGuestAttribute", "failing")["reason"] == "HTTP 403"
        cloud.guest_attributes = {}
        report = json.loads(until("it is set", lambda: cloud.guest_attributes)["nodeboot/status"])
        assert report["problems"][0]["code"] == "user-data-invalid"
    finally:
        cloud.stop()


@pytest.mark.parametrize("settings, message", [
    (f"report:\n  webhook:\n    url: http://h.example/{MARKER}", "starts with https://"),
    (f"report:\n  webhook:\n    url: [https://h.example/{MARKER}]", "report.webhook.url"),
    (f"report: {{webhook: {{url: 'https://h.example/{MARKER}', header: {MARKER}}}}}", "a colon"),
    (f'report:\n  webhook:\n    header: "A: {MARKER}\\r\\nB: c"', "report.webhook.header"),
    ("report: {webhook: {caFile: ca.crt}}", "an absolute path"),
    ("report: {ec2Tag: volume}", "interface"),
    ("metrics: {listen: 'localhost:9977'}", "[IP]:PORT"),
    ("metrics: {listen: ':80'}", "from 1024 up"),
    ("metrics: {listen: 10250}", "a port of kubelet's"),
    ("healthCheck: {apiServerInterval: 90}", "such as 90s"),
])
def test_a_wrong_setting_is_refused(nodeboot, example, settings, message):
    result = nodeboot("check", "-", stdin=examples.with_own_settings(example("nodeadm"), settings))
    assert result.returncode == 1 and message in result.err and MARKER not in result.err


def test_a_webhook_setting_with_no_url_is_pointed_out(nodeboot, example):
    user_data = examples.with_own_settings(example("nodeadm"), "report: {webhook: {caFile: /a}}")
    assert "no report.webhook.url" in nodeboot("check", "-", stdin=user_data).err
