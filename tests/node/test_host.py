"""One Bottlerocket node with nearly everything: a warm pool, a proxy, ECR and host settings."""

import json

import pytest

from tests.node.harness import cloud_init, private_network
from tests.node.harness.private_network import PROXY, PROXY_PASSWORD, REGISTRY
from tests.node.harness.rootfs import NODE_IP
from tests.support import examples
from tests.support.fake_ec2 import ECR_PASSWORD, NODE_NAME
from tests.support.waiting import until

# Neither loopback nor the API server's host, which bypass the proxy.
AWS = "http://aws.example:8000"
SETTINGS = """
[settings]
motd = "hello"
network.hostname = "named-by-user"
network.https-proxy = "{proxy}"
network.hosts = [["{ip}", ["{registry}"]]]
kernel.sysctl."net.ipv4.tcp_keepalive_time" = "321"
kernel.modules.sctp.allowed = false
ntp.time-servers = ["ntp.example"]
pki.corporate = {{data = "{ca}", trusted = true}}
oci-defaults.capabilities.net-raw = false
container-runtime.max-container-log-line-size = 1234
container-registry.mirrors = [{{registry = "docker.io", endpoint = ["https://mirror.example"]}}]
cloudformation = {{should-signal = true, stack-name = "stack", logical-resource-id = "Group"}}
"""


@pytest.fixture(scope="module")
def node(boot, require, tmp_path_factory):
    require(private_network.obstacle())
    authority = private_network.corporate_authority(tmp_path_factory.mktemp("corporate"))

    def customize(node):
        cloud_init.install(node)
        private_network.add_proxy(node)
        private_network.add_registry(node, authority)
        node.disk.put("/etc/hosts", f"127.0.0.1 localhost\n{NODE_IP} node aws.example\n")
        node.disk.path("/etc/chrony/sources.d").mkdir(parents=True)
        node.disk.put("/etc/systemd/system.conf.d/harness.conf",
                      f"[Manager]\nDefaultEnvironment=AWS_ENDPOINT_URL={AWS}\n")
        node.disk.put("/etc/systemd/system/nodeboot.service.d/proxy.conf",
                      f"[Service]\nEnvironment=http_proxy={PROXY}\n")

    settings = SETTINGS.format(proxy=PROXY, ip=NODE_IP, registry=REGISTRY, ca=authority.base64)
    user_data = examples.template("bottlerocket") + settings.encode()
    warm = {"autoscaling/target-lifecycle-state": "Warmed:Running"}
    with boot(user_data, customize, more_items=warm) as node:
        until("it waits in the pool", lambda: "warm pool" in node.ask("/v1/status")["summary"])
        assert node.show("kubelet", "ActiveState") == "inactive"
        assert node.api_calls() == []
        node.set_instance(more_items={"autoscaling/target-lifecycle-state": "InService"})
        node.run("systemctl", "restart", "fake-ec2")
        node.wait_ready()
        yield node


def test_the_host_has_its_settings(node):
    assert node.ask("/v1/status")["problems"] == []
    assert node.out("hostname") == "named-by-user"
    assert node.out("getent", "hosts", REGISTRY).split() == [NODE_IP, REGISTRY]
    assert node.out("cat", "/proc/sys/net/ipv4/tcp_keepalive_time") == "321"
    assert node.out("cat", "/etc/chrony/sources.d/nodeboot.sources") == "pool ntp.example iburst"
    assert "max_container_log_line_size = 1234" in node.out("containerd", "config", "dump")


def test_cloudformation_is_signalled_once_through_the_proxy(node):
    until("the signal has arrived", lambda: "SignalResource:SUCCESS" in node.api_calls())
    node.run("systemctl", "restart", "nodeboot")
    node.wait_ready()
    assert node.api_calls().count("SignalResource:SUCCESS") == 1
    assert f"POST {AWS}/" in node.journal("proxy")


def test_kubelet_pulls_with_the_password_from_our_provider(node):
    private_network.push(node, "team/app:1")
    assert node.read_in_pod(NODE_NAME, "/etc/hostname", image=f"{REGISTRY}/team/app:1")
    assert "GetAuthorizationToken" in node.api_calls()
    assert f"CONNECT {REGISTRY}:443" in node.journal("proxy")
    anonymous = node.out("curl", "-s", "-o/dev/null", "-w%{http_code}", f"https://{REGISTRY}/v2/")
    assert anonymous == "401"


def test_the_pause_image_can_be_pulled_from_ecr(node):
    private_network.push(node, "eks/pause:3.5")
    image = f"{REGISTRY}/eks/pause:3.5"
    node.run("env", f"AWS_ENDPOINT_URL={AWS}", "nodeboot-helper", "pause-image", "pull", image)
    assert image in node.out("ctr", "--namespace=k8s.io", "images", "list", "--quiet")


def test_metadata_bypasses_the_proxy_and_no_password_shows(node):
    assert "169.254.169.254" not in node.journal("proxy")
    shown = node.journal() + json.dumps([node.ask("/v1/status"), node.ask("/v1/config")])
    shown += node.run("systemctl", "show", "kubelet", "containerd").stdout
    assert "NO_PROXY=" in shown
    assert PROXY_PASSWORD not in shown and ECR_PASSWORD not in shown


def test_a_setting_that_cannot_be_made_is_a_problem_and_a_removed_one_is_undone(node):
    node.set_user_data(examples.template("bottlerocket")
                       + b"[settings.kernel.sysctl]\n'net.no.such' = '1'\n")
    node.run("nodeboot", "reload")
    assert "net/no/such" in node.wait_for_problem("host-incomplete")["evidence"]
    node.wait_ready()
    assert REGISTRY not in node.out("cat", "/etc/hosts")
