"""User data for a kubeadm join, in the forms that people and Cluster API give it."""

import hashlib
import json
from urllib.parse import quote

import yaml

from tests.support.pki import openssl

TOKEN = "j01n00.5ecre7of7he70ken"
SECRET = TOKEN.split(".")[1]
CONFIG_PATH = "/run/kubeadm/kubeadm-join-config.yaml"
SENTINEL = "/run/cluster-api/bootstrap-success.complete"
TAINT = {"key": "node.cluster.x-k8s.io/uninitialized", "effect": "NoSchedule"}


def pin_of(certificate):
    key = openssl("x509", "-pubkey", "-noout", stdin=certificate)
    return "sha256:" + hashlib.sha256(openssl("pkey", "-pubin", "-outform", "DER",
                                              stdin=key)).hexdigest()


def command(endpoint, pin, token=TOKEN):
    """As `kubeadm init` prints it."""
    return f"kubeadm join {endpoint} --token {token} \\\n\t--discovery-token-ca-cert-hash {pin}"


def script(*lines):
    return "\n".join(("#!/bin/bash", "set -e", *lines, "")).encode()


def join_configuration(endpoint, pin, token=TOKEN, version="v1beta4", more=None, **registration):
    return "---\n" + yaml.safe_dump({
        "apiVersion": f"kubeadm.k8s.io/{version}", "kind": "JoinConfiguration",
        "discovery": {"bootstrapToken": {"apiServerEndpoint": endpoint, "token": token,
                                         "caCertHashes": [pin]}},
        "nodeRegistration": {"taints": [TAINT], **registration}, **(more or {})}, width=200)


def _block(text):
    return "|\n" + "".join(f"      {line}\n" for line in text.splitlines())


def cloud_config(configuration, files=None, before=()):
    files = {**(files or {}), CONFIG_PATH: configuration, "/run/cluster-api/placeholder": "x"}
    commands = [*before, f"kubeadm join --config {CONFIG_PATH} && echo success > {SENTINEL}"]
    return "".join([
        "## template: jinja\n#cloud-config\n\nwrite_files:\n",
        *(f"-   path: {path}\n    permissions: '0640'\n    content: {_block(text)}"
          for path, text in files.items()),
        "runcmd:\n", *(f"  - {json.dumps(each)}\n" for each in commands)]).encode()


def ignition(configuration, before=()):
    files = {"/etc/kubeadm.yml": configuration, "/etc/kubeadm.sh": script(
        *before, "kubeadm join --config /etc/kubeadm.yml",
        f"mkdir -p /run/cluster-api && echo success > {SENTINEL}",
        "mv /etc/kubeadm.yml /tmp/").decode()}
    return json.dumps({
        "ignition": {"version": "2.3.0"},
        "storage": {"files": [{"filesystem": "root", "path": path, "mode": 0o700,
                               "contents": {"source": f"data:,{quote(text)}"}}
                              for path, text in files.items()]},
        "systemd": {"units": [
            {"name": "kubeadm.service", "enabled": True,
             "contents": "[Service]\nType=oneshot\nExecStart=/etc/kubeadm.sh\n"},
            {"name": "kubeadm.service", "dropins": [{
                "name": "10.conf", "contents": "[Service]\nEnvironmentFile=/run/metadata/*\n"}]},
        ]}}).encode()
