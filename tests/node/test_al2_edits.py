"""Edits of AL2's files, made by scripts that really run, as containerd and kubelet end up with
them."""

from tests.node.test_scripts import CALL, mime, script
from tests.support.fake_ec2 import NODE_NAME

DROP_INS = "/etc/systemd/system/kubelet.service.d"
TEMPLATE = "/etc/eks/containerd/containerd-config.toml"

# As on AL2, these need no mkdir and no daemon-reload.
EDITS = f"""
sed -i 's/^discard_unpacked_layers = true/discard_unpacked_layers = false/' {TEMPLATE}
printf '[metrics]\\naddress = "127.0.0.1:1338"\\n' >>{TEMPLATE}
sed -i 's/^m5.large .*/m5.large 41/' /etc/eks/eni-max-pods.txt
cat >{DROP_INS}/95-mine.conf <<END
[Service]
Environment=SITE=kubelet
Environment="KUBELET_EXTRA_ARGS=--node-labels=from=drop-in --pod-max-pids=3000"
END
printf '[Service]\\nEnvironment=SITE=containerd\\n' >/etc/systemd/system/containerd.service.d/a.conf
{CALL} --kubelet-extra-args --node-labels=from=call,only=call
"""


def environment_of(node, unit):
    return node.out("cat", f"/proc/{node.show(unit, 'MainPID')}/environ").split("\0")


def test_edits_before_the_call_reach_containerd_and_kubelet_and_outlast_a_reboot(boot):
    with boot(mime(script(EDITS)).encode()) as node:
        def assert_edited():
            node.wait_well()
            config = node.configz(NODE_NAME)
            assert (config["maxPods"], config["kubeReserved"]["memory"]) == (41, "706Mi")
            assert config["podPidsLimit"] == 3000
            labels = node.get("node", NODE_NAME)["metadata"]["labels"]
            assert labels["from"] == "drop-in" and "only" not in labels
            assert "containerd_" in node.out("curl", "-sf", "http://127.0.0.1:1338/v1/metrics")
            assert "discard_unpacked_layers = false" in node.out("containerd", "config", "dump")
            for unit in ("kubelet", "containerd"):
                assert f"SITE={unit}" in environment_of(node, unit)

        assert_edited()
        node.reboot()
        assert_edited()
