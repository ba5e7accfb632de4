"""The node-local cache with the real CoreDNS, which also plays the cluster's DNS and the host's."""

import json
import os
from pathlib import Path

import pytest

from tests.node.harness import container_image
from tests.support import examples, manual
from tests.support.fake_ec2 import NODE_NAME
from tests.support.waiting import until

CACHE, CLUSTER_DNS = "169.254.20.10", "10.96.0.10"
COREFILE = "/etc/kubernetes/node-local-dns/Corefile"
UPSTREAMS = f"""\
.:53 {{
    bind {CLUSTER_DNS}
    hosts /dev/null {{
        10.96.0.1 api.default.svc.cluster.local
    }}
}}
.:53 {{
    bind 192.0.2.53
    hosts /dev/null {{
        192.0.2.80 outside.example
    }}
}}
"""
ADD_RECORD = r"/^\.:53 {/a " + manual.example("record").strip().replace("\n", r"\n")


def user_data(mode):
    return examples.with_own_settings(
        examples.template("nodeadm").replace(b"clusterDNS:", b"#"),
        f"nodeLocalDNS: {{enabled: true, image: 'localhost/coredns:test', mode: {mode}}}")


@pytest.fixture(scope="module")
def node(boot, require):
    program = Path(os.environ.get("COREDNS", "/nonexistent"))
    require(None if program.exists() else "COREDNS does not name the program")

    def with_coredns(node):
        node.programs.append(("coredns", program))
        node.disk.put("/harness/Corefile", UPSTREAMS)
        node.disk.put("/etc/harness-boot", "".join(
            f"ip address add {address} dev lo\n" for address in (CLUSTER_DNS, "192.0.2.53")))
        node.disk.add_service("upstream-dns", "exec", ["coredns -conf /harness/Corefile"])
        node.disk.put("/harness/coredns.tar", container_image.of_program(
            program, "localhost/coredns:test"))
        node.disk.put("/etc/systemd/system/import-pause.service.d/coredns.conf",
                      "[Service]\nExecStart=ctr -n k8s.io images import /harness/coredns.tar\n")
        node.disk.put("/etc/systemd/system/kubelet.service.d/images.conf",
                      "[Unit]\nAfter=import-pause.service\n")

    with boot(user_data("EnsureExists"), with_coredns) as node:
        node.wait_ready()
        yield node


def in_pod(node, command):
    return node.run_in_pod(NODE_NAME, ["sh", "-c", f"({command}) >/dev/termination-log 2>&1"])


def resolved_in_pod(node, name):
    """By the C library, as a workload would. ping prints the address before it needs any right."""
    return in_pod(node, f"busybox ping -c 1 -W 1 {name}")


def ask_cache(node, name):
    return node.out("busybox", "nslookup", "-type=a", name, CACHE, check=False)


def test_a_pod_resolves_through_the_cache(node):
    until("the cache answers", lambda: "192.0.2.80" in ask_cache(node, "outside.example"))
    answer = in_pod(node, "busybox grep nameserver /etc/resolv.conf; "
                          f"busybox nslookup -type=a api.default.svc.cluster.local {CACHE}")
    assert answer.startswith(f"nameserver {CACHE}\nnameserver {CLUSTER_DNS}\n")
    assert "Address: 10.96.0.1\n" in answer
    # Only the cache knows the way to this one.
    assert "192.0.2.80" in resolved_in_pod(node, "outside.example.")

    def mirror_pods():
        return node.get("pods", "--namespace=kube-system")["items"]
    labels = until("the API server has the pod", mirror_pods)[0]["metadata"]["labels"]
    assert labels["addonmanager.kubernetes.io/mode"] == "EnsureExists"


def test_an_added_record_stays_under_ensure_exists_and_goes_under_reconcile(node):
    node.run("sed", "-i", ADD_RECORD, COREFILE)
    until("the record resolves", lambda: "192.0.2.77" in ask_cache(node, "printer.office"))
    node.reboot()
    node.wait_ready()
    until("it still does", lambda: "192.0.2.77" in ask_cache(node, "printer.office"))
    assert "192.0.2.77" in resolved_in_pod(node, "printer.office.")

    node.set_user_data(user_data("Reconcile"))
    node.run("nodeboot", "reload")
    assert "printer" not in node.out("cat", COREFILE)
    node.run("sed", "-i", ADD_RECORD, COREFILE)
    until("a new edit is undone too", lambda: "printer" not in node.out("cat", COREFILE))
    until("the record is gone", lambda: "192.0.2.77" not in ask_cache(node, "printer.office")
          and "192.0.2.80" in ask_cache(node, "outside.example"))


def test_with_the_cache_stopped_a_pod_resolves_through_the_second_address(node):
    node.set_user_data(user_data("EnsureExists").replace(b"coredns:test", b"missing:test"))
    node.run("nodeboot", "reload")
    until("the cache has stopped", lambda: f"{CACHE}:53" not in node.out("ss", "-lun"))
    assert "(10.96.0.1)" in resolved_in_pod(node, "api.default")


def test_turning_it_off_removes_the_interface(node):
    node.set_user_data(examples.template("nodeadm"))
    node.run("nodeboot", "reload")
    until("it is gone", lambda: "nodeboot-dns" not in [
        link["ifname"] for link in json.loads(node.out("ip", "--json", "link"))])
