"""What reaches an operator from a real node: Events, a condition, metrics and a bundle."""

import base64
import json
import os

import pytest
import yaml

from tests.cli.test_bundle import contents
from tests.node.faults import CNI, CNI_BACK, GOOD
from tests.node.harness.rootfs import NODE_IP
from tests.support import examples, manual
from tests.support.build import PROJECT
from tests.support.fake_ec2 import NODE_NAME
from tests.support.waiting import until

MARKER = "s3cr3t"


def condition(node):
    return next((one for one in node.get("node", NODE_NAME)["status"]["conditions"]
                 if one["type"] == "NodebootProblem"), {})


def scrape_config():
    """The shipped one, for a Prometheus that is outside the cluster and in a hurry."""
    config = yaml.safe_load((PROJECT / "packaging/prometheus/scrape.yaml").read_text())
    job, = config["scrape_configs"]
    job["kubernetes_sd_configs"][0]["kubeconfig_file"] = "/harness/admin.kubeconfig"
    job["scrape_interval"] = "1s"
    return json.dumps(config | {"rule_files": ["/usr/share/doc/nodeboot/prometheus/rules.yaml"]})


@pytest.mark.xdist_group("reports-events")
def test_kubectl_and_prometheus_show_a_missing_cni_and_its_end(boot, require):
    require(not os.environ.get("PROMETHEUS") and "PROMETHEUS does not name that program")

    def without_cni(node):
        node.programs.append(("prometheus", os.environ["PROMETHEUS"]))
        node.start_after_the_cluster()
        node.disk.path(CNI).rename(node.disk.path(f"{CNI}.off"))
        node.disk.put("/harness/prometheus.json", scrape_config())

    def query(text):
        answer = node.out("curl", "-sG", "http://127.0.0.1:9090/api/v1/query",
                          "--data-urlencode", f"query={text}", check=False)
        return answer.startswith("{") and json.loads(answer)["data"]["result"]

    with boot(examples.with_own_settings(GOOD, "metrics: {listen: ':9977'}"), without_cni) as node:
        node.wait_for_problem("node-not-ready")
        node.run("systemd-run", "prometheus", "--config.file=/harness/prometheus.json",
                 "--storage.tsdb.path=/run/tsdb", "--web.listen-address=127.0.0.1:9090")
        assert until("it has the condition", lambda: condition(node))["reason"] == \
            "NodeNotReadyCniMissing"
        assert "node-not-ready/cni-missing" in manual.run_on(node, "events")
        conditions, events = node.out("kubectl", "describe", "node", NODE_NAME).split("\nEvents:")
        assert "cni-missing" in conditions and "install the cluster's CNI" in events
        series, = until("Prometheus has it", lambda: query("nodeboot_problem"))
        assert [series["metric"][key] for key in ("instance", "cause")] == [
            NODE_NAME, "cni-missing"]
        assert '"summary": "joining"' in node.out("curl", "-s", f"http://{NODE_IP}:9977/readyz")

        # Only the saved state tells the next daemon that there is an end to report.
        node.run("sh", "-ec", f"systemctl stop nodeboot.socket nodeboot; {CNI_BACK}; "
                              "systemctl start nodeboot")
        until("the condition has ended", lambda: condition(node)["status"] == "False")
        assert [event["reason"] for event in sorted(
            node.get("events", "--field-selector=source=nodeboot")["items"],
            key=lambda event: event["lastTimestamp"])] == ["NodebootProblem", "NodebootRecovered"]
        until("Prometheus has that too", lambda: query("nodeboot_ready == 1"))


SCRIPT = f"""#!/bin/bash
set -x
export API_TOKEN='{MARKER}-of-a-script'
# As on a busy machine, the journal takes the last lines only after the script has ended.
journald=$(systemctl show --value -p MainPID systemd-journald)
kill -STOP "$journald"
(sleep 1; kill -CONT "$journald") >/dev/null 2>&1 &
echo "password={MARKER}-in-output"
echo "cannot log in to https://me:{MARKER}@r.example with $API_TOKEN or fetched0{MARKER}00000"
exit 9
"""
SECRETS = GOOD.replace(
    b"maxPods: 58", f"maxPods: 58\n      staticPodURLHeader: {{X-Key: [{MARKER}-header]}}".encode()
) + f"""      - --storage-driver-password={MARKER}-flag
      - --v=2
      - --register-node=false
  instance: {{environment: {{default: {{ANY_NAME: {MARKER}-variable}}}}}}
""".encode() + f"\n--part\n\n{SCRIPT}".encode()


@pytest.mark.xdist_group("reports-secrets")
def test_no_secret_leaves_and_no_node_is_created(boot):
    settings = json.dumps(
        {"report": {"webhook": {"url": f"https://127.0.0.1:1/{MARKER}", "header": f"A: {MARKER}"}}})
    with boot(examples.with_own_settings(SECRETS, settings)) as node:
        evidence = node.wait_for_problem("script-failed")["evidence"]
        assert "status 9; the last output was: cannot log in to https://***" in evidence
        assert "last output" not in node.show("nodeboot", "StatusText")
        until("the Event is sent",
              lambda: node.ask("/v1/status")["reports"]["kubernetes"]["sent"])
        events = node.out("kubectl", "get", "events")
        assert "script-failed" in events and node.get("nodes")["items"] == []

        node.run("systemctl", "stop", "nodeboot.socket", "nodeboot")
        files = contents(base64.b64decode(
            node.out("sh", "-c", "nodeboot bundle --output - | base64")))
        assert MARKER in node.journal("kubelet") and "--storage-driver-password" in files[
            "logs/kubelet.log"]
        assert "script-failed" in files["doctor.txt"] + files["logs/nodeboot.log"]
        assert node.show("nodeboot", "ActiveState") == "inactive"
        assert [name for name, text in (files | {"console": node.console(), "events": events}
                                        ).items() if MARKER in text] == []
