"""The programs and units that share a machine with nodeboot. tests/vm has the real ones."""

import json

from tests.node.harness import cloud_init
from tests.node.test_scripts import CLUSTER, assert_no_cycle, ended, mime, script, started
from tests.support.examples import STANDALONE
from tests.support.fake_ec2 import NODE_NAME
from tests.support.waiting import until

# The rule of Amazon's broker.go. It is slow, and its first try fails, as it does without a network.
NETWORK_MANAGER = """\
[Service]
Type=oneshot
RemainAfterExit=yes
Restart=on-failure
RestartSec=1
ExecStart=sh -c 'until test -e /run/nodeboot/configured; do sleep 0.1; done'
ExecStart=sh -c '! mkdir /run/tried'
ExecStart=sh -c 'if test -e /run/nodeadm/init; then echo cni; else echo systemd; fi >/run/%i'
"""
SCRIPT = mime("text/plain\n\n" + STANDALONE.decode(), script("true")).encode()


def add_follower(node, name, unit, settings=""):
    node.disk.put(f"/etc/systemd/system/{name}.service",
                  f"[Unit]\nRequires={unit}.service\nAfter={unit}.service\n{settings}\n"
                  "[Service]\nType=oneshot\nRemainAfterExit=yes\n"
                  "ExecStart=test -e /etc/kubernetes/kubelet/config.json\n")
    node.disk.enable(f"{name}.service", "multi-user.target", "/etc/systemd/system")


def test_amazons_network_manager_and_units_that_name_nodeadms(boot):
    def customize(node):
        cloud_init.install(node)
        node.disk.put("/etc/systemd/system/udev-net-manager@.service", NETWORK_MANAGER)
        node.disk.enable("udev-net-manager@eth0.service", "multi-user.target")
        node.disk.put("/etc/systemd/system/kubelet.service.d/marker.conf",
                      "[Service]\nExecStartPre=test -e /run/nodeadm/init\n")
        add_follower(node, "after-config", "nodeadm-config",
                     "DefaultDependencies=no\nBefore=cloud-init.service")
        add_follower(node, "after-run", "nodeadm-run")

    with boot(STANDALONE, customize, cluster=False) as node:
        assert node.problems_logged() == []
        assert node.out("cat", "/run/eth0") == "systemd"
        assert node.show("kubelet", "NRestarts") == "0"
        assert node.show("after-config", "ActiveState") == "active"
        assert node.show("after-run", "ActiveState") == "active"
        assert started(node, "after-run") > started(node, "kubelet")
        assert_no_cycle(node)

        node.set_user_data(SCRIPT)
        node.set_instance(instance_id="i-second")
        # On Debian the scripts follow multi-user.target, so nothing before it may wait for them.
        for unit in ("after-run", "udev-net-manager@eth0"):
            node.disk.path(f"/etc/systemd/system/multi-user.target.wants/{unit}.service").unlink()
        node.reboot()
        node.run("systemctl", "start", "after-run")
        assert started(node, "after-run") > started(node, "kubelet") > ended(node, "cloud-final")
        assert_no_cycle(node)


def test_nodeadms_units_fail_with_the_reason_when_the_user_data_is_refused(boot):
    with boot(STANDALONE + b"max-pods = 'x'\n", lambda n: add_follower(n, "late", "nodeadm-run"),
              cluster=False) as node:
        assert [node.show(unit, "ActiveState") for unit in ("nodeadm-config", "nodeadm-run", "late")
                ] == ["failed", "failed", "inactive"]
        assert "max-pods" in node.journal("nodeadm-config")


def test_a_failure_that_only_cloud_inits_status_file_shows(boot):
    status = {"v1": {"modules-final": {"start": 1.0, "finished": 2.0, "errors": ["scripts_user"]}}}

    def one_process(node):
        node.disk.put("/etc/status.json", json.dumps(status))
        node.disk.add_service("cloud-init-main", "exec", ["false"])
        node.disk.put("/etc/systemd/system/cloud-final.service",
                      "[Service]\nType=oneshot\nRemainAfterExit=yes\n"
                      "ExecStart=install -D /etc/status.json /run/cloud-init/status.json\n")
        node.disk.enable("cloud-final.service", "multi-user.target", "/etc/systemd/system")

    with boot(SCRIPT, one_process, cluster=False) as node:
        assert "status.json" in node.wait_for_problem("script-failed")["evidence"]
        node.run("systemctl", "reset-failed")
        until("the problem has cleared", lambda: not node.ask("/v1/status")["problems"])


def test_a_mount_unit_whose_disk_is_gone_is_reported_and_stops_nothing(boot):
    def as_setup_local_disks_leaves_it(node):
        for unit, mount in {
            "mnt-k8s\\x2ddisks-0": "What=/gone\nWhere=/mnt/k8s-disks/0\nType=xfs",
            "var-lib-kubelet": "What=/mnt/k8s-disks/0/kubelet\nWhere=/var/lib/kubelet\n"
                               "Type=none\nOptions=bind",
        }.items():
            node.disk.put(f"/etc/systemd/system/{unit}.mount",
                          f"[Mount]\n{mount}\n[Install]\nWantedBy=multi-user.target\n")
            node.disk.enable(f"{unit}.mount", "multi-user.target", "/etc/systemd/system")

    with boot(STANDALONE, as_setup_local_disks_leaves_it, cluster=False) as node:
        problem = node.wait_for_problem("host-incomplete")
        assert problem["cause"] == "mount-missing"
        assert problem["evidence"].endswith(": var-lib-kubelet.mount")
        node.run("nodeboot", "wait")
        node.run("systemctl", "disable", "var-lib-kubelet.mount")
        until("the problem has cleared", lambda: not node.ask("/v1/status")["problems"])


def test_with_eks_10_s_later_than_the_metadata_kubelet_starts_once_with_the_right_address(boot):
    user_data = mime(script(f"/etc/eks/bootstrap.sh demo {CLUSTER}")).encode()
    cluster = {"kubernetesNetworkConfig": {"serviceIpv4Cidr": "10.44.0.0/16"}}

    def late_eks(node):
        node.set_instance(cluster=cluster)
        node.disk.put("/etc/systemd/system/nodeboot.service.d/eks.conf",
                      "[Service]\nEnvironment=AWS_ENDPOINT_URL_EKS=http://203.0.113.1:8000\n")
        node.disk.add_service("route", "exec", [
            "sh -c 'until journalctl -u nodeboot | grep -q for.the.network; do sleep 0.1; done;",
            "sleep 10; ip address add 203.0.113.1 dev lo'"])

    with boot(user_data, late_eks) as node:
        node.wait_ready()
        assert node.configz(NODE_NAME)["clusterDNS"] == ["10.44.0.10"]
        assert node.journal("kubelet").count("Started kubelet.service") == 1
