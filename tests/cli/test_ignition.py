"""Ignition configs: each generation of Typhoon's, and what else they may hold."""

import hashlib
import json

import pytest

from tests.cli.daemon import KUBELET_CONFIG
from tests.cli.test_record import put
from tests.support import typhoon
from tests.support.examples import with_own_settings
from tests.support.typhoon import FLAGS, inline, kubeconfig, packed, unit, worker

ARGUMENTS = "etc/eks/kubelet/environment"
KEYS = {"users": [{"name": "core", "sshAuthorizedKeys": ["ssh-ed25519 AAAA ops"]}]}


@pytest.fixture
def render(nodeboot, tmp_path):
    def run(config):
        result = nodeboot("render", "-", "--root=out", stdin=typhoon.encode(config))
        result.read = lambda path: (tmp_path / "out" / path).read_text()
        return result
    run.root = tmp_path / "out"
    return run


@pytest.mark.parametrize("command", [
    typhoon.PODMAN,
    "ExecStart=docker logs -f kubelet\n"
    "ExecStartPre=/usr/bin/docker run -d --pid host $KUBELET_IMAGE",
    "ExecStart=/usr/bin/rkt run --volume a,kind=host,source=/var/lib/kubelet "
    "docker://registry.example/hyperkube:v1.17.3 --exec=/usr/local/bin/kubelet --",
    "ExecStart=/usr/lib/coreos/kubelet-wrapper",
    "ExecStart=/opt/bin/kubelet --v=9\nExecStart=\nExecStart=- \\\n# a comment\n/opt/bin/kubelet",
])
def test_kubelets_flags_are_found_in_each_kind_of_command(render, command):
    result = render(worker(kubeconfig(), unit(command, FLAGS + " --node-labels= --v=3")))
    assert result.returncode == 0, result.err
    assert result.read(ARGUMENTS).endswith(" --node-labels=node.kubernetes.io/node= --v=3\n")
    assert json.loads(result.read(KUBELET_CONFIG))["clusterDomain"] == "quince.example"
    assert "demo00.0123" in result.read("var/lib/kubelet/bootstrap-kubeconfig")
    assert result.read("etc/kubernetes/ca.crt") == "CA"
    assert (render.root / "etc/kubernetes/kubeconfig").stat().st_mode & 0o777 == 0o600


def test_the_oldest_shape_has_a_shared_certificate_and_only_flags(render):
    config = worker(kubeconfig(user="{client-certificate-data: Y2VydA==, client-key-data: a2V5}"),
                    unit("ExecStart=/usr/lib/coreos/kubelet-wrapper",
                         "--kubeconfig=/etc/kubernetes/kubeconfig --cluster_dns=10.3.0.10 "
                         "--cni-conf-dir=/etc/kubernetes/cni --lock-file=/run/x "
                         "--node-labels=node-role.kubernetes.io/node"), version="2.2.0")
    config["systemd"]["units"] += [
        {"name": "kubelet.service", "dropins": [{"name": "a.conf", "contents": "[Service]\n"}]},
        {"name": "delete-node.service", "enable": True}]
    result = render(config)
    assert "interruptions.deleteNode" in result.err
    assert result.read("etc/kubernetes/pki/private/kubelet-client.pem") == "cert\nkey"
    assert "client-key: /etc/kubernetes/pki/private" in result.read("var/lib/kubelet/kubeconfig")
    assert result.read(ARGUMENTS).endswith(" --node-labels=node.kubernetes.io/node=\n")
    assert 'conf_dir = "/etc/kubernetes/cni"' in result.read("etc/containerd/config.toml")
    config = json.loads(result.read(KUBELET_CONFIG))
    assert config["clusterDNS"] == ["10.3.0.10"]
    assert config["authentication"]["anonymous"] == {"enabled": False}


def test_snippets_and_variables(render):
    snippet = json.dumps({
        "ignition": {"version": "3.0.0"},
        "storage": {"files": [
            {"path": "/etc/kubernetes/kubelet.yaml", "append": [packed("maxPods: 7\n")]},
            {"path": "/etc/kubernetes/manifests/a+b.yaml", "contents": {"source": "data:,1+1"}},
            {"path": "/etc/more.env", "contents": inline("MORE='--v=1 --event-qps=2'\n")}]},
        "systemd": {"units": [{"name": "kubelet.service", "dropins": [
            {"name": "a.conf", "contents": "[Service]\nEnvironmentFile=-/etc/more.env\n"}]}]}})
    config = worker(kubeconfig(), unit(flags=FLAGS + " $MORE --eviction-hard=nodefs.available<5%% "
                                       "--provider-id=aws:///${AFTERBURN_AWS_AVAILABILITY_ZONE}"))
    digest = hashlib.sha512(snippet.encode()).hexdigest()
    config["ignition"]["config"]["merge"] = [
        packed(snippet) | {"verification": {"hash": f"sha512-{digest}"}}]
    result = render(config)
    assert json.loads(result.read(KUBELET_CONFIG))["maxPods"] == 7
    assert result.read("etc/kubernetes/manifests/a+b.yaml") == "1+1"
    assert result.read(ARGUMENTS).endswith(
        " --v=1 --event-qps=2 --eviction-hard=nodefs.available<5%"
        " --provider-id=aws:///us-west-2a\n")


def nested(depth):
    inner = {"ignition": {"version": "3.0.0"}}
    for _ in range(depth):
        inner = {"ignition": {"version": "3.0.0", "config": {"replace": packed(json.dumps(inner))}}}
    return inner


def with_kubeconfig(contents):
    return worker(None, files=[{"path": "/etc/kubernetes/kubeconfig", "contents": contents}])


@pytest.mark.parametrize("config, message", [
    (worker(kubeconfig(), version="4.0.0"), "ignition.version is '4.0.0'"),
    ({"ignition": {"version": "3.3.0"}}, "no kubelet.service"),
    (worker(kubeconfig(), unit(flags=FLAGS + " --v=${LEVEL}")), "${LEVEL} is not set"),
    (worker(kubeconfig(), unit("ExecStart=/bin/true")), "no command of kubelet.service"),
    (with_kubeconfig({"source": "https://me:SECRET@x.example/"}), "of the kind 'https:'"),
    (with_kubeconfig({"source": "data:,SECRET%zz"}), "not a valid data URL"),
    (with_kubeconfig(inline("SECRET") | {"verification": {"hash": "sha256-00"}}), "the hash"),
    (with_kubeconfig(packed(" " * (9 << 20))), "more than 8 MiB"),
    (with_kubeconfig(inline(kubeconfig(user="{token: SECRET}"))), "bootstrap token is not"),
    (worker(None), "/etc/kubernetes/kubeconfig names the cluster and is not in the user data"),
    (nested(5), "more than 4 levels"),
])
def test_a_flaw_is_named_and_nothing_written(render, config, message):
    result = render(config)
    assert result.returncode == 1 and message in result.err and "SECRET" not in result.err
    assert not render.root.exists()


def test_other_files_and_keys_need_the_images_consent(render):
    config = worker(kubeconfig(), passwd=KEYS, files=[
        {"path": "/etc/sysctl.d/a.conf", "mode": 0o4640, "contents": inline("fs.file-max = 9\n")},
        {"path": "/usr/bin/tool", "contents": inline("x")}])
    result = render(config)
    assert "not written: /etc/sysctl.d/a.conf, /usr/bin/tool" in result.err
    assert "SSH keys in passwd.users are not installed" in result.err
    assert not (render.root / "etc/sysctl.d").exists()

    put(render.root, "etc/nodeboot/nodeboot.yaml", "ignition: {files: true, sshKeysFor: admin}\n")
    result = render(config)
    assert "not written: /usr/bin/tool [" in result.err
    assert (render.root / "etc/sysctl.d/a.conf").stat().st_mode & 0o7777 == 0o640
    assert result.read("run/nodeboot/host/sysctls") == "fs.file-max = 9\n"
    assert result.read("run/nodeboot/host/ssh_keys") == "admin\nssh-ed25519 AAAA ops\n"

    config["storage"]["files"][-1]["path"] = "/etc/../root/x"
    assert "not a plain path" in render(config).err


def test_user_data_cannot_give_that_consent(nodeboot):
    config = worker(kubeconfig(), files=[{"path": "/etc/cron.d/x", "contents": inline("x")}])
    result = nodeboot("render", "-", "--root=out",
                      stdin=with_own_settings(typhoon.encode(config), "ignition: {files: true}"))
    assert "only the image can set 'ignition.files'" in result.err and "cron" not in result.out


def test_a_kubeconfig_that_comes_later_is_waited_for(start, cloud, authority, nodeboot):
    cloud.user_data = typhoon.encode(worker(None))
    assert nodeboot("check", "--strict", "-", stdin=cloud.user_data).returncode == 0
    daemon = start()
    status = daemon.wait_configured()
    assert status["summary"] == "waiting: for /etc/kubernetes/kubeconfig to be delivered"
    assert status["problems"] == [] and daemon.files() == {}

    put(start.root, "etc/kubernetes/kubeconfig", kubeconfig(ca=authority.base64))
    node = daemon.wait("it has settings", lambda status: status["node"])["node"]
    assert (node["dialect"], node["endpoint"]) == ("ignition", "https://api.example")
