"""Ignition configs in the shapes that Typhoon's worker modules give them."""

import base64
import gzip
import json
from urllib.parse import quote

KUBECONFIG = """\
apiVersion: v1
kind: Config
clusters:
- name: local
  cluster: {{server: '{endpoint}', certificate-authority-data: {ca}}}
users:
- name: kubelet
  user: {user}
contexts:
- context: {{cluster: local, user: kubelet}}
"""
KUBELET_YAML = """\
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {x509: {clientCAFile: /etc/kubernetes/ca.crt}}
clusterDNS: [10.96.0.10]
clusterDomain: quince.example
healthzPort: 0
resolvConf: /run/systemd/resolve/resolv.conf
rotateCertificates: true
staticPodPath: /etc/kubernetes/manifests
"""
PODMAN = "ExecStart=/usr/bin/podman run --name kubelet -v /etc/kubelet:/x ${KUBELET_IMAGE}"
FLAGS = ("--bootstrap-kubeconfig=/etc/kubernetes/kubeconfig --config=/etc/kubernetes/kubelet.yaml "
         "--kubeconfig=/var/lib/kubelet/kubeconfig --node-labels=node.kubernetes.io/node")


def kubeconfig(endpoint="https://api.example", ca="Q0E=", user="{token: demo00.0123456789abcdef}"):
    return KUBECONFIG.format(endpoint=endpoint, ca=ca, user=user)


def inline(text):
    return {"source": "data:," + quote(text)}


def packed(text):
    return {"source": "data:;base64," + base64.b64encode(gzip.compress(text.encode())).decode(),
            "compression": "gzip"}


def unit(command=PODMAN, flags=FLAGS):
    return ("[Service]\nEnvironment=KUBELET_IMAGE=registry.example/kubelet:v1.34.1\n"
            "ExecStartPre=/bin/mkdir -p /etc/kubernetes/manifests\n"
            + " \\\n  ".join([command, *flags.split()]) + "\n")


def worker(credentials, service=None, files=(), version="3.4.0", **sections):
    """`credentials` is the kubeconfig, or None if that is delivered later."""
    own = [{"path": "/etc/kubernetes/kubelet.yaml", "contents": inline(KUBELET_YAML)}]
    if credentials:
        own.append({"path": "/etc/kubernetes/kubeconfig", "contents": packed(credentials)})
    return {"ignition": {"version": version, "config": {"replace": {"verification": {}}}},
            "storage": {"files": [*own, *files]},
            "systemd": {"units": [{"name": "kubelet.service", "contents": service or unit()}]},
            **sections}


def encode(config):
    return json.dumps(config, separators=(",", ":")).encode()
