"""The programs that nodeboot replaces, through the files that the package installs."""

import json
import subprocess

import pytest

from tests.cli.conftest import environment_with
from tests.support.build import BUILD, PROJECT
from tests.support.fake_ec2 import ECR_PASSWORD

CLUSTER = ["demo", "--apiserver-endpoint", "https://api.example", "--dns-cluster-ip", "10.0.0.10"]


@pytest.fixture
def run(cloud, start, tmp_path):
    def run_wrapper(name, *args, env=None):
        variables = environment_with(cloud.environment | (env or {}))
        variables["PATH"] = f"{BUILD}:{variables['PATH']}"
        variables["NODEBOOT_SOCKET"] = start.root / "run/nodeboot/status.sock"
        return subprocess.run([PROJECT / "packaging/compat" / name, *args], env=variables,
                              capture_output=True, text=True, cwd=tmp_path, timeout=120)
    return run_wrapper


def test_a_call_is_handed_over_and_kept_for_later_boots(run, start, cloud, authority, tmp_path):
    cloud.user_data = None
    (tmp_path / "own.toml").write_text('version = 2\nsandbox = "SANDBOX_IMAGE"\n')
    daemon = start()
    daemon.wait_for_problem("user-data-invalid")
    result = run("bootstrap.sh", *CLUSTER, "--containerd-config-file", "own.toml",
                 "--kubelet-extra-args", "--v=5",
                 env={"B64_CLUSTER_CA": authority.base64, "USE_MAX_PODS": "false",
                      "OTHER": "SECRET",
                      "PAUSE_CONTAINER_VERSION": "3.9"})
    assert result.returncode == 0, result.stderr
    daemon.stop()

    daemon = start()
    daemon.wait_configured()
    assert "maxPods" not in json.loads(daemon.read("etc/kubernetes/kubelet/kubelet-config.json"))
    assert " --v=5" in daemon.read("etc/eks/kubelet/environment")
    assert daemon.read("etc/containerd/config.toml") == (
        'version = 2\nsandbox = "602401143452.dkr.ecr.us-west-2.amazonaws.com/eks/pause:3.9"\n')

    refused = run("bootstrap.sh", *CLUSTER, "--b64-cluster-ca", "Q0E=")
    assert refused.returncode == 1 and "not a PEM certificate" in refused.stderr


def test_a_call_reloads_systemd_even_if_it_writes_no_drop_in(run, start, cloud, authority):
    cloud.user_data = None
    daemon = start()
    daemon.wait_for_problem("user-data-invalid")
    run("bootstrap.sh", *CLUSTER, "--b64-cluster-ca", authority.base64,
        env={"PAUSE_CONTAINER_IMAGE": "images.example/pause"})
    record = json.loads(daemon.read("var/lib/nodeboot/state.json"))
    assert not [path for path in record["files"] if "systemd" in path]
    assert "reload-systemd" in record["pending"]


def test_a_call_replaces_its_own_drop_in_and_a_second_call_does_so_again(
        run, start, cloud, authority):
    cloud.user_data = None
    path = "etc/systemd/system/kubelet.service.d/30-kubelet-extra-args.conf"
    (start.root / path).parent.mkdir(parents=True)
    (start.root / path).write_text("[Service]\nEnvironment=KUBELET_EXTRA_ARGS=--v=3\n")
    daemon = start()
    daemon.wait_for_problem("user-data-invalid")
    for flag in ("--v=5", "--v=6"):
        result = run("bootstrap.sh", *CLUSTER, "--b64-cluster-ca", authority.base64,
                     "--kubelet-extra-args", flag, env={"KUBELET_EXTRA_ARGS": "--v=4"})
        assert result.returncode == 0 and "KUBELET_EXTRA_ARGS had is lost" in result.stderr
        assert daemon.read("etc/eks/kubelet/environment").endswith(f" {flag}\n")
        assert daemon.read(path) == f"[Service]\nEnvironment='KUBELET_EXTRA_ARGS={flag}'\n"


@pytest.mark.parametrize("options, pods", [
    ("--instance-type m5.large --cni-version 1.18.0", 52),
    ("--instance-type-from-imds --cni-version 1.18.0 --cni-custom-networking-enabled", 42),
    ("--instance-type m5.large --cni-version v1.9.0 --cni-prefix-delegation-enabled", 110),
    ("--instance-type m5.large --cni-version 1.8.0 --cni-prefix-delegation-enabled", 52),
    ("--instance-type m5.large --cni-version 1.9.0 --cni-prefix-delegation-enabled"
     " --cni-max-eni 2 --show-max-allowed", 322),
])
def test_the_max_pods_calculator(run, options, pods):
    assert run("max-pods-calculator.sh", *options.split()).stdout == f"{pods}\n"


def test_nodeadm_checks_dumps_and_initialises(run, start, tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/a.yaml").write_text("{apiVersion: node.eks.aws/v1alpha1, kind: NodeConfig, "
                                          "spec: {kubelet: {flags: [--v=6]}}}")
    sources = ("-c", "imds://user-data", "--config-source=file://more")
    assert run("nodeadm", "config", "check", *sources).returncode == 0
    assert run("nodeadm", "config", "check", "-c", "file://more/a.yaml").returncode == 1
    assert run("nodeadm", "frobnicate").returncode == 2

    spec = json.loads(run("nodeadm", "config", "dump", *sources).stdout)["spec"]
    assert (spec["cluster"]["name"], len(spec["kubelet"]["flags"])) == ("demo", 3)

    daemon = start()
    daemon.wait_configured()
    assert run("nodeadm", "init", *sources).returncode == 0
    assert daemon.read("etc/eks/kubelet/environment").endswith(" --v=6\n")


@pytest.mark.parametrize("host, is_ecr", [
    ("111122223333.dkr.ecr.us-west-2.amazonaws.com", True),
    ("111122223333.dkr-ecr-fips.us-west-2.on.aws", True),
    ("111122223333.dkr.ecr.us-west-2.amazonaws.com.evil.example", False),
    ("docker.io", False),
])
def test_the_credential_provider_only_serves_ecr(nodeboot, cloud, host, is_ecr):
    result = nodeboot("internal", "ecr-credential-provider", env=cloud.environment,
                      stdin=json.dumps({"image": f"{host}/team/app:1"}).encode())
    assert (result.returncode == 0, len(cloud.api_calls)) == (is_ecr, is_ecr)
    if is_ecr:
        response = json.loads(result.out)
        assert response["auth"] == {host: {"username": "AWS", "password": ECR_PASSWORD}}
        assert 21000 < int(response["cacheDuration"][:-1]) <= 21600


def test_a_refused_nodeadm_init_is_dropped_and_an_earlier_one_kept(run, start, tmp_path):
    def init(max_pods):
        (tmp_path / "more.yaml").write_text(
            "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n"
            f"spec: {{kubelet: {{config: {{maxPods: {max_pods}}}}}}}")
        return run("nodeadm", "init", "-c", "file://more.yaml")

    daemon = start()
    daemon.wait_configured()
    assert init(21).returncode == 0
    refused = init("many")
    assert refused.returncode == 1 and "more.yaml:3" in refused.stderr

    status = daemon.reload()
    assert status["upToDate"] and status["problems"] == []
    assert daemon.kubelet_config()["maxPods"] == 21
