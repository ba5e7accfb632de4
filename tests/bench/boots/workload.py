"""What a new node has to run before its first pod: a CNI's DaemonSet and kube-proxy's.

The scheduler and the controllers are real. The containers are busybox, in images of real sizes.
"""

import json
import random
import shutil
import time
import zlib

from tests.node.harness import container_image, kubernetes
from tests.node.harness.node import CNI_CONFIG
from tests.node.harness.rootfs import NODE_IP
from tests.support.waiting import until

MEGABYTES = {"cni-init": 60, "cni": 45, "policy-agent": 45, "kube-proxy": 25}
LAYERS = 2
IMAGES = [f"registry.example/{name}:1" for name in MEGABYTES]
# For the node's image.
FILES = {"etc/containerd/certs.d/registry.example/hosts.toml":
         f'[host."http://{NODE_IP}:5011"]\n'}
REGISTRY = """\
version: 0.1
log: {level: error, accesslog: {disabled: true}}
storage: {filesystem: {rootdirectory: /var/lib/registry}}
http: {addr: 127.0.0.1:5010}
"""
STEPS = ("Registered", "Ready", "Pod runs")


def make_images(directory):
    """Half of a packed layer is a Go program and half is noise, so it doubles when unpacked."""
    program, chance = kubernetes.program("kube-apiserver").read_bytes(), random.Random(1)
    packing = len(program) / len(zlib.compress(program))
    for name, megabytes in MEGABYTES.items():
        half = megabytes * 10**6 // LAYERS // 2
        container_image.store(directory, f"{name}:1", [
            program[:int(half * packing)] + chance.randbytes(half) for _ in range(LAYERS)])


def add_registry(machine):
    machine.disk.put("/harness/registry.yml", REGISTRY)
    machine.disk.add_service("registry", "exec", ["docker-registry serve /harness/registry.yml"])


def install(cluster, images):
    """Before the cluster boots. `images` is the directory that make_images has filled."""
    shutil.copytree(images, cluster.var_lib / "registry")
    add_registry(cluster)
    cluster.add_helper("slow-link", "slow_link", "5011", "5010")
    cluster.programs.append(("kube-scheduler", kubernetes.program("kube-scheduler")))
    cluster.disk.add_service("kube-scheduler", "exec", [
        "kube-scheduler --kubeconfig=/harness/admin.kubeconfig --leader-elect=false",
        "--secure-port=0"], after="control-plane.service")
    for name, old, new in (
            ("kube-apiserver", ",TaintNodesByCondition", ""),
            ("kube-controller-manager", "csrsigning", "csrsigning,daemonset,nodelifecycle")):
        unit = cluster.disk.path(f"/etc/systemd/system/{name}.service")
        unit.write_text(unit.read_text().replace(old, new))


def _container(name, script):
    return {"name": name, "image": f"registry.example/{name}:1", "command": ["sh", "-ec", script],
            "volumeMounts": [{"name": "cni", "mountPath": "/cni"}]}


def _daemon_set(name, **containers):
    return {"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": name}, "spec": {
        "selector": {"matchLabels": {"app": name}},
        "template": {"metadata": {"labels": {"app": name}}, "spec": {
            "hostNetwork": True, "tolerations": [{"operator": "Exists"}], **containers,
            "volumes": [{"name": "cni", "hostPath": {"path": "/etc/cni/net.d"}}]}}}}


def create(cluster):
    """Leaves the cluster with no node, and with one pod that waits for a Ready one."""
    stay = "exec sleep 2147483647"
    cluster.run("kubectl", "delete", "daemonsets,nodes,pods,csr", "--all", "--force",
                "--cascade=background")
    cluster.run("kubectl", "delete", "pods", "--all", "--force")
    cluster.run("kubectl", "create", "--validate=false", "--filename=-", stdin=json.dumps({
        "apiVersion": "v1", "kind": "List", "items": [
            _daemon_set("kube-proxy", containers=[
                _container("kube-proxy", f"echo >/cni/has-services; {stay}")]),
            # As the VPC CNI does, it needs kube-proxy to reach the API server.
            _daemon_set("cni", initContainers=[_container("cni-init", "true")], containers=[
                _container("cni", "until [ -e /cni/has-services ]; do sleep 0.2; done; "
                           f"echo '{json.dumps(CNI_CONFIG)}' >/cni/10-test.conflist; {stay}"),
                _container("policy-agent", stay)]),
            {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "first"}, "spec": {
                "tolerations": [{"key": "dedicated", "operator": "Exists"}],
                "containers": [{"name": "main", "image": container_image.NAME}]}}]}))
    until("the scheduler has seen the pod",
          lambda: cluster.get("pod", "first")["status"].get("conditions"))


def await_the_pod(cluster, node_name, since):
    """The seconds until each of STEPS."""
    def wait(what, condition):
        cluster.run("kubectl", "wait", "--timeout=15m", what, f"--for={condition}", timeout=1000)
        return time.monotonic() - since
    return (wait(f"node/{node_name}", "create"), wait(f"node/{node_name}", "condition=Ready"),
            wait("pod/first", "jsonpath={.status.phase}=Running"))
