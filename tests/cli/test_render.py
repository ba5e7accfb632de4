import base64
import gzip
import json
import textwrap
from email.mime.application import MIMEApplication
from email.mime.multipart import MIMEMultipart

import pytest
import tomli
import yaml


def tree(root):
    return {str(path.relative_to(root)): path.read_bytes()
            for path in root.rglob("*") if path.is_file()}


def in_mime(data):
    message = MIMEMultipart()
    message.attach(MIMEApplication(gzip.compress(data), "x-gzip"))
    return message.as_bytes()


FORMS = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "cr": lambda data: data.replace(b"\n", b"\r"),
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "indented": lambda data: b"\n" + textwrap.indent(data.decode(), "    ").encode(),
    "gzip": gzip.compress,
    "base64": lambda data: base64.encodebytes(gzip.compress(data)),
    "mime": in_mime,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("dialect", ["nodeadm", "bottlerocket", "al2"])
def test_every_form_gives_the_same_files(nodeboot, example, tmp_path, dialect, form):
    assert nodeboot("render", "-", "--root=plain", stdin=example(dialect)).returncode == 0
    result = nodeboot("render", "-", "--root=other", stdin=FORMS[form](example(dialect)))
    # cloud-init cannot run a script whose `#!` is indented.
    assert ("warning" in result.err) == ((dialect, form) == ("al2", "indented"))
    assert tree(tmp_path / "other") == tree(tmp_path / "plain")


def test_other_parsers_read_the_files_that_are_listed(nodeboot, example, authority, tmp_path):
    result = nodeboot("render", "-", "--root=a/b/", "--json", stdin=example("nodeadm"))
    files = tree(tmp_path / "a/b")
    assert json.loads(result.out)["files"] == sorted(f"/{name}" for name in files)

    kubeconfig = yaml.safe_load(files["var/lib/kubelet/kubeconfig"])
    assert kubeconfig["clusters"][0]["cluster"]["server"] == "https://api.example"
    assert kubeconfig["users"][0]["user"]["exec"]["args"] == [
        "token", "--cluster", "demo", "--region", "us-west-2"]
    assert tomli.loads(files["etc/containerd/config.toml"].decode())["version"] == 3
    assert files["etc/kubernetes/pki/ca.crt"] == authority.certificate.read_bytes()


def test_an_images_layers_go_under_and_over_the_user_data(nodeboot, example, tmp_path):
    for path, text in {
        "etc/nodeboot/node.d/10.toml": "[settings.kubernetes]\nmax-pods = 1\nregistry-qps = 1\n",
        "etc/nodeboot/node.d/20.toml": "[settings.kubernetes]\nregistry-qps = 2\nevent-qps = 2\n",
        "etc/nodeboot/node.d/20.toml~": "not read",
        "etc/eks/nodeadm.d/a.YAML": "{apiVersion: node.eks.aws/v1alpha1, kind: NodeConfig,"
                                    " spec: {kubelet: {config: {eventRecordQPS: 3}}}}",
        "etc/nodeboot/nodeboot.yaml.d/dns.yaml": "clusterDNS: {append: [192.0.2.53]}",
        "etc/eks/containerd-version.txt": "containerd github.com/containerd v1.7.27 abc",
        "etc/resolv.conf": "nameserver 127.0.0.53",
    }.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    assert nodeboot("render", "-", "--root=.", stdin=example("nodeadm")).returncode == 0

    config = json.loads((tmp_path / "etc/kubernetes/kubelet/config.json").read_text())
    assert [config[key] for key in ("maxPods", "registryPullQPS", "eventRecordQPS")] == [58, 2, 3]
    assert config["clusterDNS"] == ["169.254.20.10", "10.96.0.10", "192.0.2.53"]
    assert config["resolvConf"] == "/run/systemd/resolve/resolv.conf"
    assert "version = 2" in (tmp_path / "etc/containerd/config.toml").read_text()


def test_a_refusal_writes_nothing(nodeboot, example, tmp_path):
    result = nodeboot("render", "-", "--root=out", stdin=example("nodeadm") + b"      - --v=x\n")
    assert (result.returncode, result.out) == (1, "")
    assert not (tmp_path / "out").exists()


def test_a_file_that_cannot_be_staged_leaves_all_others_as_they_were(nodeboot, example, tmp_path):
    nodeboot("render", "-", "--root=out", stdin=example("nodeadm"))
    (tmp_path / "out/etc/eks/kubelet/environment").unlink()
    (tmp_path / "out/etc/eks/kubelet/environment").mkdir()
    before = tree(tmp_path / "out")
    result = nodeboot("render", "-", "--root=out", stdin=example("al2"))
    assert result.returncode == 3 and "environment: Is a directory" in result.err
    assert tree(tmp_path / "out") == before


def test_a_link_does_not_lead_out_of_the_root(nodeboot, example, tmp_path):
    for name in ("out", "outside"):
        (tmp_path / name).mkdir()
    (tmp_path / "out/var").symlink_to(tmp_path / "outside")
    result = nodeboot("render", "-", "--root=out", stdin=example("nodeadm"))
    assert result.returncode == 3 and "leads out of the root" in result.err
    assert list((tmp_path / "outside").iterdir()) == []


def test_facts_come_from_a_file_and_the_options(nodeboot, authority, tmp_path):
    script = b"#!/bin/sh\n/etc/eks/bootstrap.sh demo\n"
    assert "give 'cluster'" in nodeboot("render", "-", "--root=out", stdin=script).err

    (tmp_path / "facts.json").write_text(json.dumps({"cpus": 8, "cluster": {
        "endpoint": "https://api.example", "certificateAuthority": authority.base64,
        "serviceCidr": "10.9.0.0/16"}}))
    result = nodeboot("render", "-", "--root=out", "--facts=facts.json",
                      "--instance-type=t3.medium", stdin=script)
    config = json.loads((tmp_path / "out/etc/kubernetes/kubelet/config.json").read_text())
    assert result.err == ""
    assert (config["maxPods"], config["kubeReserved"]["cpu"]) == (17, "90m")
    assert config["clusterDNS"] == ["10.9.0.10"]

    (tmp_path / "facts.json").write_text('{\n"ipv4": "nope"}')
    result = nodeboot("render", "-", "--root=out", "--facts=facts.json", stdin=script)
    assert result.returncode == 2 and "facts.json:2:9: error" in result.err
