"""Scripts that really run: under Debian's cloud-init, and without it."""

import json

import pytest

from tests.node.harness import cloud_init
from tests.support import examples
from tests.support.fake_ec2 import NODE_NAME
from tests.support.waiting import until

CLUSTER = "--apiserver-endpoint '${cluster_endpoint}' --b64-cluster-ca '${cluster_ca}'"
CALL = f"/etc/eks/bootstrap.sh demo {CLUSTER} --dns-cluster-ip 10.96.0.10"
CONFIG = "/etc/kubernetes/kubelet/kubelet-config.json"
NODE_CONFIG = examples.template("nodeadm").decode()


def mime(*parts):
    return ('MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="//"\n\n'
            + "".join(f"--//\nContent-Type: {part}\n" for part in parts) + "--//--\n")


def script(text):
    return f"text/x-shellscript\n\n#!/bin/bash\nset -e\n{text}"


def jq(expression, path=CONFIG):
    return f'echo "$(jq \'{expression}\' {path})" > {path}'


KARPENTER = mime(f"""text/x-shellscript; charset="us-ascii"

#!/bin/bash -xe
exec > >(tee /var/log/user-data.log|logger -t user-data -s 2>/dev/console) 2>&1
/etc/eks/bootstrap.sh 'demo' {CLUSTER} \\
--dns-cluster-ip '10.96.0.10' \\
--use-max-pods false \\
--kubelet-extra-args '--node-labels="karpenter.sh/nodepool=batch" \
--register-with-taints="karpenter.sh/unregistered:NoExecute" --max-pods=31 \
--eviction-hard="memory.available<5%"'""")

# EKS's own part has no blank line after its header.
MANAGED_CALL = f"""text/x-shellscript; charset="us-ascii"
#!/bin/bash
set -ex
{CALL} --kubelet-extra-args '--node-labels=eks.amazonaws.com/nodegroup=general'
"""

SED = r"""
printf 'USE_MAX_PODS=false\n' > /etc/profile.d/eks.sh
sed -i '/^set -o errexit/a\\nsource /etc/profile.d/eks.sh' /etc/eks/bootstrap.sh
sed -i 's/KUBELET_EXTRA_ARGS=$2/KUBELET_EXTRA_ARGS="$2 --event-qps=7"/' /etc/eks/bootstrap.sh
"""

INSIDE_AN_IF = f"""
PODS=$(/etc/eks/max-pods-calculator.sh --instance-type-from-imds --cni-version 1.18.0)
if grep -q node /etc/hosts; then {CALL} --kubelet-extra-args --max-pods=$PODS; fi
"""

CALLS = {
    "karpenter": (KARPENTER, {"maxPods": 31, "evictionHard": {"memory.available": "5%"}}),
    "managed-group": (mime(script("echo before"), MANAGED_CALL), {"maxPods": 29}),
    "inside-an-if": (mime(script(INSIDE_AN_IF)), {"maxPods": 52}),
    "jq-before": (mime(script(f"{jq('.registryPullQPS=21')}\n{CALL}")), {"registryPullQPS": 21}),
    "sed": (mime(script("mkdir -p /etc/profile.d" + SED), MANAGED_CALL),
            {"maxPods": 110, "eventRecordQPS": 7}),
}


def wait_for_scripts(node, unit="cloud-final"):
    until("the scripts have ended", lambda: node.show(unit, "ActiveState") in ("active", "failed"))
    node.run("nodeboot", "reload", check=False)


def assert_no_cycle(node):
    verified = node.run("systemd-analyze", "verify", "--man=no", "default.target",
                        "multi-user.target", "nodeboot.service", check=False)
    assert "cycle" not in verified.stderr and "nodeboot" not in verified.stderr
    assert "ordering cycle" not in node.journal()


def started(node, unit, moment="ExecMainStartTimestampMonotonic"):
    return int(node.show(unit, moment))


def ended(node, unit):
    return started(node, unit, "ExecMainExitTimestampMonotonic")


@pytest.mark.parametrize("name", CALLS)
def test_a_real_call_reaches_ready(boot, name):
    user_data, wanted = CALLS[name]
    with boot(user_data.encode(), cloud_init.install) as node:
        node.wait_ready()
        wait_for_scripts(node)
        config = node.configz(NODE_NAME)
        assert {key: config[key] for key in wanted} == wanted
        assert node.show("cloud-final", "Result") == "success"
        assert node.ask("/v1/status")["problems"] == []
        assert started(node, "nodeboot", "ActiveEnterTimestampMonotonic") < started(node,
                                                                                    "cloud-init")


def test_edits_outlast_a_reboot_and_a_copy_of_the_disk_is_a_new_node(boot):
    user_data = mime(script(f"""{jq('.registryPullQPS=21')}
        {CALL} --kubelet-extra-args --event-qps=7
        {jq('.registryBurst=33')}
        sed -i s/qps=7/qps=8/ /etc/systemd/system/kubelet.service.d/30-kubelet-extra-args.conf
        systemctl restart kubelet
        echo ran >> /var/lib/runs"""))
    with boot(user_data.encode(), cloud_init.install) as node:
        def edits(name):
            node.wait_ready()
            wait_for_scripts(node)
            until("the edited drop-in counts", lambda: node.configz(name)["eventRecordQPS"] == 8)
            config = node.configz(name)
            runs = node.out("cat", "/var/lib/runs")
            return config["registryPullQPS"], config["registryBurst"], runs

        wait_for_scripts(node)
        assert edits(NODE_NAME) == (21, 33, "ran")
        assert_no_cycle(node)
        node.reboot()
        assert edits(NODE_NAME) == (21, 33, "ran")

        name = "i-0bbbbbbbbbbbbbbbb.us-west-2.compute.internal"
        node.set_instance(instance_id="i-0bbbbbbbbbbbbbbbb", private_dns_name=name,
                          more_items={"local-hostname": name})
        node.reboot()
        wait_for_scripts(node)
        assert edits(name) == (21, 33, "ran\nran")
        assert node.get("node", name)["spec"]["providerID"].endswith("/i-0bbbbbbbbbbbbbbbb")


def test_kubelet_waits_for_a_slow_script_and_gets_what_it_wrote(boot):
    user_data = mime("application/node.eks.aws\n\n" + NODE_CONFIG, script(f"""
        test -s /etc/kubernetes/kubelet/config.json
        nodeadm config check
        nodeadm config dump -o /run/dumped
        mkfifo /run/go; read -r </run/go
        {jq('.registryBurst=33', '/etc/kubernetes/kubelet/config.json')}
        mkdir -p /etc/eks/nodeadm.d
        echo '{{apiVersion: node.eks.aws/v1alpha1, kind: NodeConfig,
               spec: {{kubelet: {{config: {{maxPods: 17}}}}}}}}' > /etc/eks/nodeadm.d/late.yaml
        exit 3"""))
    with boot(user_data.encode(), cloud_init.install) as node:
        until("the script waits", lambda: node.out("ls", "/run/go", check=False))
        until("nodeboot waits for it", lambda: node.ask("/v1/status")["summary"]
              == "waiting: for the user data's scripts to end")
        assert node.show("kubelet", "ActiveState") == "inactive"
        assert json.loads(node.out("cat", "/run/dumped"))["spec"]["cluster"]["name"] == "demo"

        node.run("sh", "-c", "echo > /run/go")
        node.wait_ready()
        config = node.configz(NODE_NAME)
        assert (config["maxPods"], config["registryBurst"]) == (17, 33)
        assert started(node, "kubelet") > ended(node, "cloud-final")
        assert "exited with status 3" in node.wait_for_problem("script-failed")["evidence"]


def test_with_settings_only_kubelet_does_not_wait_for_the_final_stage(boot):
    def with_endless_final_stage(node):
        cloud_init.install(node)
        node.disk.put("/etc/systemd/system/cloud-final.service.d/slow.conf",
                      "[Service]\nExecStartPost=sleep infinity\n")

    with boot(examples.template("nodeadm"), with_endless_final_stage) as node:
        node.wait_ready()
        until("the final stage runs",
              lambda: node.show("cloud-final", "ActiveState") == "activating")
        assert started(node, "kubelet") > ended(node, "cloud-init")


@pytest.mark.parametrize("image_config, waits", [("", False), ("bootcmd: ['true']\n", True)])
def test_kubelet_waits_for_the_network_stage_only_if_that_has_work(boot, image_config, waits):
    def as_on_amazon_linux(node):
        """There the stage does not precede sysinit.target, and so every service."""
        cloud_init.install(node)
        unit = (node.usr / "lib/systemd/system/cloud-init.service").read_text()
        node.disk.put("/etc/systemd/system/cloud-init.service", unit.replace(
            "Before=sysinit.target\n", "").replace("Before=network-online.target\n", "").replace(
            "[Service]", "[Service]\nExecStartPost=sh -c 'mkfifo /run/go; read -r _ </run/go'"))
        node.disk.put("/etc/cloud/cloud.cfg.d/50-image.cfg", image_config)

    with boot(examples.template("nodeadm"), as_on_amazon_linux) as node:
        until("the stage waits", lambda: node.out("ls", "/run/go", check=False))
        until("kubelet is queued", lambda: node.show("kubelet", "Job")
              or node.show("kubelet", "ActiveState") == "active")
        if not waits:
            node.wait_ready()
        node.run("sh", "-c", "echo >/run/go")
        node.wait_well()
        until("the stage has ended", lambda: node.show("cloud-init", "ActiveState") == "active")
        assert waits == (started(node, "kubelet")
                         > started(node, "cloud-init", "ActiveEnterTimestampMonotonic"))


def test_without_cloud_init_scripts_run_exactly_once(boot):
    user_data = mime(f"""text/cloud-config

write_files:
- {{path: /etc/site/node.yaml, content: {json.dumps(NODE_CONFIG)}, permissions: '0600'}}
runcmd:
- [nodeadm, init, -c, 'file:///etc/site/node.yaml']
- echo "it's last" >> /var/lib/runs
""", script("echo first >> /var/lib/runs"))
    with boot(user_data.encode()) as node:
        node.wait_ready()
        wait_for_scripts(node, "nodeboot-scripts")
        assert node.out("cat", "/var/lib/runs") == "first\nit's last"
        assert node.out("stat", "--format=%a", "/etc/site/node.yaml") == "600"
        assert_no_cycle(node)

        node.run("systemctl", "restart", "nodeboot")
        node.wait_ready()
        node.reboot()
        node.wait_ready()
        assert node.configz(NODE_NAME)["maxPods"] == 58
        assert node.out("cat", "/var/lib/runs") == "first\nit's last"


@pytest.mark.parametrize("text, code, evidence", [
    ("exit 7", "script-failed", "exited with status 7, before any call"),
    ("true", "script-no-call", "ended with status 0"),
    (f"{CALL} --kubelet-extra-args --max-pods=x 2>/var/lib/said", "user-data-invalid",
     "--max-pods"),
], ids=["fails", "does-not-call", "calls-wrongly"])
def test_a_script_that_does_not_get_there_is_a_problem(boot, text, code, evidence):
    with boot(mime(script(text)).encode(), cluster=False) as node:
        assert evidence in node.wait_for_problem(code)["evidence"]
        until("nodeadm-run has failed", lambda: node.show("nodeadm-run", "ActiveState") == "failed")
        if code == "user-data-invalid":
            wait_for_scripts(node, "nodeboot-scripts")
            assert node.show("nodeboot-scripts", "ExecMainStatus") == "1"
            assert "--max-pods must be a whole number" in node.out("cat", "/var/lib/said")
