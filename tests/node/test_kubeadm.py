"""Joins of a cluster that kubeadm made: by the real kubeadm, and by nodeboot in its place."""

import json

import pytest

from tests.node.harness import cloud_init, container_image
from tests.node.harness.kubeadm_cluster import ENDPOINT, REAL_KUBEADM
from tests.node.harness.kubeadm_node import ABOUT_THE_HOST, FILES, NAME, KubeadmNode
from tests.node.harness.node import PROVISION
from tests.support import kubeadm, manual
from tests.support.waiting import until

WRITTEN = ("/var/lib/kubelet/config.yaml", "/var/lib/kubelet/kubeadm-flags.env",
           "/etc/kubernetes/kubelet.conf", "/etc/kubernetes/pki/ca.crt")
PATCH = {"/etc/patches/kubeletconfiguration0+merge.yaml": "imageGCHighThresholdPercent: 91\n"}


def cluster_api(pin):
    return kubeadm.cloud_config(kubeadm.join_configuration(
        ENDPOINT, pin, name="{{ ds.meta_data.local_hostname }}",
        kubeletExtraArgs=[{"name": "node-labels", "value": "pool=blue"}],
        more={"patches": {"directory": "/etc/patches"}}), PATCH)


def assert_ready(node, mode):
    node.wait_well()
    status = json.loads(node.out("nodeboot", "status", "--json"))
    assert status["ready"] and status["mode"] == mode and status["modeReason"]
    assert mode in node.out("nodeboot", "status")
    node.run("nodeboot", "doctor")


def assert_token_is_nowhere(node):
    shown = (node.journal("nodeboot*"), node.console(), json.dumps(node.ask("/v1/status")),
             node.out("nodeboot", "doctor", check=False))
    assert kubeadm.SECRET not in "".join(shown)


def delete_token_and_reboot(node):
    node.run("kubectl", "delete", "-n", "kube-system", "secret",
             f"bootstrap-token-{kubeadm.TOKEN[:6]}")
    node.reboot()


def test_the_real_kubeadm_joins_an_image_that_has_the_package(boot):
    with boot(None, kind=KubeadmNode) as node:
        assert "ok" in manual.run_on(node, "join-script")
        node.join()
        manual.run_on(node, "await-join")
        assert_ready(node, "observe")
        assert node.problems_logged() == []
        assert_token_is_nowhere(node)
        assert node.run("grep", "-r", kubeadm.SECRET, "/var/lib/nodeboot", "/run/nodeboot",
                        check=False).stdout == ""
        delete_token_and_reboot(node)
        assert_ready(node, "observe")
        assert 'nodeboot_mode{mode="observe"} 1' in node.out(
            "curl", "-s", "--unix-socket", node.SOCKET, "http://n/metrics")


def test_a_node_that_had_joined_before_the_package_came(boot):
    with boot(None, kind=KubeadmNode, has_nodeboot=False) as node:
        node.join()
        kubelet = node.show("kubelet", "MainPID")
        node.run("dpkg", "--install", PROVISION[1])
        node.run("systemctl", "start", "nodeboot")
        assert_ready(node, "observe")
        assert node.show("kubelet", "MainPID") == kubelet
        node.run("systemctl", "restart", "kubelet")
        assert_ready(node, "observe")
        node.reboot()
        assert_ready(node, "observe")


def with_cloud_init(node):
    cloud_init.install(node)
    node.disk.put("/harness/cloud/meta-data", f"instance-id: i-1\nlocal-hostname: {NAME}\n")


def test_an_image_without_kubeadm_joins_from_cluster_apis_cloud_config(boot):
    with boot(cluster_api, with_cloud_init, kind=KubeadmNode, has_kubeadm=False) as node:
        until("Cluster API's sentinel is there",
              lambda: node.out("cat", kubeadm.SENTINEL, check=False) == "success")
        assert_ready(node, "manage")
        assert_token_is_nowhere(node)
        joined = node.get("node", NAME)
        assert {"pool": "blue", "image": "own"}.items() <= joined["metadata"]["labels"].items()
        assert kubeadm.TAINT in joined["spec"]["taints"]
        assert node.read_in_pod(NAME, "/etc/hostname", container_image.NAME)
        assert {path: node.disk.path(path).read_text() for path in FILES} == FILES
        ours = node.configz(NAME)
        assert (ours["maxPods"], ours["imageGCHighThresholdPercent"]) == (77, 91)
        node.run("cp", kubeadm.CONFIG_PATH, "/harness/join.yaml")

        node.run(REAL_KUBEADM, "upgrade", "node", "--patches=/etc/patches")
        node.run("sh", "-c", f"echo '# upgraded' >>{WRITTEN[0]}")
        upgraded = node.out("sha256sum", *WRITTEN)
        node.run("nodeboot", "reload")
        node.create_token("second.0123456789abcdef")
        delete_token_and_reboot(node)
        assert_ready(node, "manage")
        assert node.out("sha256sum", *WRITTEN) == upgraded

        node.reset()
        node.run("nodeboot", "reload")
        node.reboot()
        node.wait_for_signature("second")
        assert node.out("ls", *WRITTEN, check=False) == ""
        assert node.get("nodes")["items"] == [] and not node.ask("/v1/status")["ready"]

        node.run("sed", "-i", f"s/{kubeadm.TOKEN}/second.0123456789abcdef/", "/harness/join.yaml")
        node.run(REAL_KUBEADM, "join", "--config=/harness/join.yaml", ABOUT_THE_HOST)
        assert node.configz(NAME) == ours


@pytest.mark.parametrize("has_kubeadm", [False, True])
def test_nodeboot_runs_the_user_data_itself_where_there_is_no_cloud_init(boot, has_kubeadm):
    def user_data(pin):
        return kubeadm.script(kubeadm.command(ENDPOINT, pin), "kubeadm version >/run/version")

    def customize(node):
        node.disk.put("/etc/nodeboot/nodeboot.yaml.d/mode.yaml",
                      f"mode: {'manage' if has_kubeadm else 'auto'}\n"
                      "images: {preload: localhost:1/a}\n")
        node.disk.put("/etc/harness-boot", "")

    with boot(user_data, customize, kind=KubeadmNode, has_kubeadm=has_kubeadm, cloud="aws") as node:
        assert "nodeboot" in until("the join has ended", lambda: (
            "has joined the cluster" in (text := node.journal("nodeboot-scripts"))) and text)
        until("a pull is tried", lambda: node.ask("/v1/status")["images"][0]["failures"])
        if has_kubeadm:
            until("the real kubeadm has answered",
                  lambda: "GitVersion" in node.out("cat", "/run/version", check=False))
            assert_ready(node, "manage")
        else:
            until("the wrapper has refused", lambda: "no real kubeadm is installed" in
                  node.journal("nodeboot-scripts"))
            node.wait_ready()
