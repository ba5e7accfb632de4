"""EC2's notices, as far as they are only shown."""

import json

from tests.support import packages

EVENTS = [
    {"EventId": "e-1", "Code": "instance-retirement", "State": "active",
     "NotBefore": "21 Jan 2039 09:00:43 GMT"},
    {"EventId": "e-2", "Code": "system-reboot", "State": "active",
     "NotBefore": "22 Jan 2039 09:00:43 GMT"},
    {"EventId": "e-3", "Code": "instance-stop", "State": "canceled"},
]


def test_each_kind_shows_until_it_is_withdrawn(start, cloud, nodeboot):
    cloud.items |= {
        "spot/instance-action": '{"action": "stop", "time": "2038-01-02T03:04:05Z"}',
        "events/recommendations/rebalance": '{"noticeTime": "2038-01-02T03:00:00Z"}',
        "events/maintenance/scheduled": json.dumps(EVENTS)}
    daemon = start()
    notices = daemon.wait("there are notices", lambda status: status["notices"])["notices"]
    assert [(n["kind"], n["deadline"], n["endsInstance"]) for n in notices] == [
        ("spot", "2038-01-02T03:04:05Z", True), ("rebalance", None, False),
        ("scheduled", "2039-01-21T09:00:43Z", True), ("scheduled", "2039-01-22T09:00:43Z", False)]
    assert "Notice: spot (stop) at 2038" in nodeboot("status", "--socket", daemon.socket).out
    metrics = daemon.request("/metrics")[1]
    assert 'nodeboot_interruption_notices{kind="scheduled"} 2' in metrics
    assert "nodeboot_interruption_timestamp_seconds 2146014245" in metrics
    packages.assert_promtool_accepts(metrics)

    del cloud.items["spot/instance-action"]
    daemon.wait("the spot notice has gone", lambda status: len(status["notices"]) == 3)
    assert cloud.requests.count("PUT /latest/api/token") == 2
    assert daemon.log.count("the cloud gives notice") == 4
