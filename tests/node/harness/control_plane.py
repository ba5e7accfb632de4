"""etcd, kube-apiserver and the controllers that sign certificates, inside the machine."""

import json

from tests.node.harness import kubernetes
from tests.node.harness.rootfs import NODE_IP
from tests.support.examples import BOOTSTRAP_TOKEN
from tests.support.pki import Authority

ENDPOINT = f"https://{NODE_IP}:6443"
PKI = "/harness/pki"


def _kubeconfig(server, user):
    cluster = {"server": server, "certificate-authority": f"{PKI}/ca.crt"}
    return json.dumps({
        "apiVersion": "v1", "kind": "Config", "current-context": "it",
        "clusters": [{"name": "it", "cluster": cluster}],
        "users": [{"name": "it", "user": user}],
        "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
    })


def _bootstrap_token_objects():
    token_id, secret = BOOTSTRAP_TOKEN.split(".")
    bindings = [{
        "apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRoleBinding",
        "metadata": {"name": f"bootstrap-{index}"},
        "roleRef": {"kind": "ClusterRole", "name": role},
        "subjects": [{"kind": "Group", "name": "system:bootstrappers"}],
    } for index, role in enumerate((
        "system:node-bootstrapper",
        "system:certificates.k8s.io:certificatesigningrequests:nodeclient"))]
    token = {
        "apiVersion": "v1", "kind": "Secret", "type": "bootstrap.kubernetes.io/token",
        "metadata": {"name": f"bootstrap-token-{token_id}", "namespace": "kube-system"},
        "stringData": {"token-id": token_id, "token-secret": secret,
                       "usage-bootstrap-authentication": "true"},
    }
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": [*bindings, token]})


def install(machine, is_started=True):
    """Returns the cluster's certificate authority. control-plane.service ends when all is up."""
    disk = machine.disk
    machine.programs += [(name, kubernetes.program(name)) for name in kubernetes.PROGRAMS]
    authority = Authority(disk.path(PKI))
    authority.key("service-accounts")
    authority.issue("apiserver", "/CN=apiserver", "extendedKeyUsage=serverAuth",
                    f"subjectAltName=IP:{NODE_IP},IP:10.9.9.9,DNS:api.example,DNS:proxied.example")
    authority.issue("admin", "/O=system:masters/CN=admin", "extendedKeyUsage=clientAuth")
    disk.put("/harness/admin.kubeconfig", _kubeconfig(
        ENDPOINT, {"client-certificate": f"{PKI}/admin.crt", "client-key": f"{PKI}/admin.key"}))
    disk.put("/harness/webhook.kubeconfig", _kubeconfig("http://127.0.0.1:8000/authenticate", {}))
    disk.put("/harness/bootstrap-token.json", _bootstrap_token_objects())

    if is_started:
        add_services(disk, "until kubectl get --raw /readyz && kubectl apply --validate=false "
                           "-f /harness/bootstrap-token.json; do sleep 0.1; done")
        for task in ("initialize", "approve"):
            machine.add_helper(f"fake-{task}", "fake_controllers", ENDPOINT, PKI, task)
    return authority


def add_services(disk, set_up, more_controllers="", more_flags=()):
    """`set_up` is a shell command that waits for the API server, and fills the cluster."""
    disk.add_service("etcd", "notify", ["etcd", "--data-dir=/var/lib/cluster"])
    disk.add_service("kube-apiserver", "notify", [
        "kube-apiserver", "--etcd-servers=http://127.0.0.1:2379", f"--advertise-address={NODE_IP}",
        "--service-cluster-ip-range=10.96.0.0/16", f"--client-ca-file={PKI}/ca.crt",
        f"--tls-cert-file={PKI}/apiserver.crt", f"--tls-private-key-file={PKI}/apiserver.key",
        f"--service-account-issuer={ENDPOINT}",
        f"--service-account-key-file={PKI}/service-accounts.key",
        f"--service-account-signing-key-file={PKI}/service-accounts.key",
        "--authorization-mode=Node,RBAC", "--enable-admission-plugins=NodeRestriction",
        # These two would need controllers that do not run here.
        "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
        "--enable-bootstrap-token-auth", "--authentication-token-webhook-version=v1",
        "--authentication-token-webhook-cache-ttl=0s",
        "--authentication-token-webhook-config-file=/harness/webhook.kubeconfig", *more_flags,
    ], after="etcd.service")
    disk.add_service("control-plane", "oneshot",
                     [f"sh -ec 'export KUBECONFIG=/harness/admin.kubeconfig; {set_up}'"],
                     after="kube-apiserver.service")
    disk.add_service("kube-controller-manager", "exec", [
        "kube-controller-manager", "--kubeconfig=/harness/admin.kubeconfig", "--leader-elect=false",
        "--secure-port=0", f"--controllers=csrapproving,csrsigning{more_controllers}",
        f"--cluster-signing-cert-file={PKI}/ca.crt", f"--cluster-signing-key-file={PKI}/ca.key",
    ], after="control-plane.service")
