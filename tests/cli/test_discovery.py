"""Discovery by token, against servers that record what they are sent."""

import base64
import hmac
import json
import ssl

import pytest

from tests.support import kubeadm
from tests.support.fake_server import FakeServer
from tests.support.kubeadm import SECRET, TOKEN
from tests.support.pki import Authority

CONFIG_MAPS = {
    "kubeadm-config": {"ClusterConfiguration": "kind: ClusterConfiguration\n"},
    "kubelet-config": {"kubelet": "apiVersion: kubelet.config.k8s.io/v1beta1\n"
                                  "kind: KubeletConfiguration\nmaxPods: 77\n"}}


def encode(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def cluster_info(server, authority, secret=SECRET, algorithm="HS256"):
    """A detached JWS, as Kubernetes' bootstrap signer makes it."""
    kubeconfig = json.dumps({"clusters": [{"name": "", "cluster": {
        "server": server.url, "certificate-authority-data": authority.base64}}]})
    header = encode(json.dumps({"alg": algorithm, "kid": TOKEN[:6]}, separators=",:").encode())
    signature = hmac.digest(secret.encode(), f"{header}.{encode(kubeconfig.encode())}".encode(),
                            "sha256")
    return {"kubeconfig": kubeconfig,
            f"jws-kubeconfig-{TOKEN[:6]}": f"{header}..{encode(signature)}"}


class ApiServer(FakeServer):
    def __init__(self, authority):
        super().__init__()
        self.received, self.info = "", None
        authority.issue("server", "/CN=server", "subjectAltName=IP:127.0.0.1")
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(authority.directory / "server.crt", authority.directory / "server.key")
        self.start(tls=tls)

    def serve(self, method, path, headers, body):
        self.received += f"{path}\n{headers}{body}"
        name = path.split("/")[-1]
        if name == "cluster-info":
            return 200, json.dumps({"data": self.info})
        if headers.get("Authorization") != f"Bearer {TOKEN}":
            return 401, "{}"
        return 200, json.dumps({"data": CONFIG_MAPS[name]})


@pytest.fixture
def real(authority):
    server = ApiServer(authority)
    server.info = cluster_info(server, authority)
    yield server
    server.stop()


@pytest.fixture
def impostor(tmp_path):
    server = ApiServer(authority := Authority(tmp_path / "other"))
    server.authority = authority
    yield server
    server.stop()


@pytest.fixture
def join(start, authority, tmp_path):
    def run(server):
        pin = kubeadm.pin_of(authority.certificate.read_bytes())
        (tmp_path / "join").write_text(
            kubeadm.join_configuration(server.url.removeprefix("https://"), pin))
        return start("--user-data", tmp_path / "join")
    return run


def test_the_clusters_config_comes_with_the_token(join, real):
    daemon = join(real)
    daemon.wait_configured()
    assert "maxPods: 77" in daemon.read("var/lib/kubelet/config.yaml").replace('"', "")
    assert real.received.count(SECRET) == 2
    assert SECRET not in daemon.log + json.dumps(daemon.request("/v1/config"))


@pytest.mark.parametrize("trick, label", [
    ("its own CA, and a good signature", "discovery-failed/wrong-ca-hash"),
    ("the cluster's own cluster-info", "api-server-unreachable/wrong-ca"),
    ("the cluster's CA, and its own address", "discovery-failed/wrong-token-secret"),
    ("no cluster-info", "discovery-failed/no-cluster-info"),
])
def test_a_server_of_another_ca_gets_no_token(join, real, impostor, authority, trick, label):
    impostor.info = {
        "its own CA, and a good signature": cluster_info(impostor, impostor.authority),
        "the cluster's own cluster-info": real.info,
        "the cluster's CA, and its own address": cluster_info(impostor, authority, "a guess"),
        "no cluster-info": {}}[trick]
    daemon = join(impostor)
    problem = daemon.wait_for_problem(label.split("/")[0])
    assert f"{problem['code']}/{problem['cause']}" == label
    assert "cluster-info" in impostor.received
    assert SECRET not in impostor.received + real.received + daemon.log + json.dumps(problem)


def test_nor_does_it_when_the_cluster_itself_names_that_server(join, real, impostor, authority):
    real.info = cluster_info(impostor, authority)
    problem = join(real).wait_for_problem("api-server-unreachable")
    assert problem["cause"] == "wrong-ca" and impostor.url in problem["evidence"]
    assert impostor.received == ""


def test_a_signature_of_another_algorithm_is_refused(join, real, authority):
    real.info = cluster_info(real, authority, algorithm="none")
    assert join(real).wait_for_problem("discovery-failed")["cause"] == "wrong-token-secret"
    assert SECRET not in real.received
