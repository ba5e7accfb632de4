"""Cluster API's user data from where its providers put it. Volumes are in tests/vm."""

import base64
import gzip

from tests.node.harness.kubeadm_cluster import ENDPOINT
from tests.node.harness.kubeadm_node import KubeadmNode
from tests.support import kubeadm
from tests.support.waiting import until

PREFIX = "aws.cluster.x-k8s.io/0a1b"
STUB = f"""\
MIME-Version: 1.0
Content-Type: multipart/mixed; boundary="b"

--b
content-type: text/cloud-boothook

#cloud-boothook
#!/bin/bash
REGION="us-west-2"
SECRET_PREFIX="{PREFIX}"
CHUNKS="2"
exit 9

--b
content-type: text/x-include-url

file:///etc/secret-userdata.txt

--b--
""".encode()
RPCTOOL = """\
#!/bin/sh
case $1 in
*.encoding) echo base64 ;;
*userdata | *config.data) [ "$1" = "info-get guestinfo.ignition.config.data" ] &&
    base64 /harness/cloud/user-data ;;
*metadata) printf 'instance-id: pear\\nlocal-hostname: pear\\n' | base64 ;;
esac
"""


def assert_joins(node, name):
    until("Cluster API's sentinel is there",
          lambda: node.out("cat", kubeadm.SENTINEL, check=False) == "success")
    node.wait_well()
    assert node.ask("/v1/status")["node"]["name"] == name
    assert kubeadm.TAINT in node.get("node", name)["spec"]["taints"]
    assert kubeadm.SECRET not in node.journal("nodeboot*") + node.console()


def test_the_ignition_form_in_vmwares_guestinfo(boot):
    def user_data(pin):
        return kubeadm.ignition(
            kubeadm.join_configuration(ENDPOINT, pin, name="${COREOS_CUSTOM_HOSTNAME}"),
            ['sed -i "s/\\${COREOS_CUSTOM_HOSTNAME}/$COREOS_CUSTOM_HOSTNAME/" /etc/kubeadm.yml'])

    def customize(node):
        node.disk.put("/harness/vmware-rpctool", RPCTOOL, 0o755)
        node.programs.append(("vmware-rpctool", node.disk.path("/harness/vmware-rpctool")))

    with boot(user_data, customize, kind=KubeadmNode, has_kubeadm=False) as node:
        assert_joins(node, "pear")
        assert node.ask("/v1/config")["facts"]["cloud"] == "vmware"


def test_the_stub_for_secrets_manager_where_there_is_no_cloud_init(boot):
    def customize(node):
        packed = gzip.compress(kubeadm.cloud_config(
            kubeadm.join_configuration(ENDPOINT, node.pin, name="plum")))
        node.set_instance(secrets={f"{PREFIX}-{index}": base64.b64encode(piece).decode()
                                   for index, piece in enumerate((packed[:99], packed[99:]))})

    with boot(lambda _: STUB, customize, kind=KubeadmNode, has_kubeadm=False, cloud="aws") as node:
        assert_joins(node, "plum")
        assert node.api_calls() == ["GetSecretValue"] * 2 + ["DeleteSecret"] * 2
        assert node.out("stat", "--format=%a", "/etc/secret-userdata.txt") == "600"
