"""A control plane that the real kubeadm makes, by its phases, with no images and no static pods.

Its files stay out of /etc/kubernetes, and the program has another name, so that the same machine
can be a node that has no kubeadm.
"""

import functools
import subprocess
from pathlib import Path

import yaml

from tests.node.harness import control_plane, kubernetes
from tests.node.harness.control_plane import PKI
from tests.node.harness.rootfs import NODE_IP
from tests.support.kubeadm import TOKEN

ENDPOINT = f"{NODE_IP}:6443"
REAL_KUBEADM = "real-kubeadm"
PHASE = f"{REAL_KUBEADM} init phase"
ADMIN = "--kubeconfig=/harness/admin.kubeconfig"
# Once only, so that a token that a test has deleted stays so over a reboot.
SET_UP = f"""\
until kubectl get --raw /readyz; do sleep 0.1; done
[ ! -e /harness/is-set-up ] || exit 0
{PHASE} upload-config all --config=/harness/upload.yaml {ADMIN}
{PHASE} bootstrap-token --config=/harness/init.yaml {ADMIN}
{PHASE} addon kube-proxy --config=/harness/upload.yaml {ADMIN}
touch /harness/is-set-up
"""


@functools.cache
def _version():
    return subprocess.check_output([kubernetes.program("kubeadm"), "version", "--output=short"],
                                   text=True).strip()


def _configuration(**more):
    kubeadms = {"apiVersion": "kubeadm.k8s.io/v1beta4"}
    return yaml.safe_dump_all([
        {**kubeadms, "kind": "InitConfiguration", "bootstrapTokens": [{"token": TOKEN}],
         "localAPIEndpoint": {"advertiseAddress": NODE_IP},
         "nodeRegistration": {"name": "control-plane"}},
        {**kubeadms, "kind": "ClusterConfiguration", "kubernetesVersion": _version(),
         "controlPlaneEndpoint": ENDPOINT, "encryptionAlgorithm": "ECDSA-P256", **more},
        {"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration",
         "maxPods": 77, "oomScoreAdj": int(Path("/proc/self/oom_score_adj").read_text())}])


def install(machine):
    """Returns the cluster's certificate authority, from which kubeadm issues its certificates."""
    disk = machine.disk
    authority = control_plane.install(machine, is_started=False)
    machine.programs.append((REAL_KUBEADM, kubernetes.program("kubeadm")))
    for name in ("apiserver.crt", "apiserver.key"):
        disk.path(f"{PKI}/{name}").unlink()
    disk.put("/harness/init.yaml", _configuration(certificatesDir=PKI))
    # The directory would end up in each kubelet's config.
    disk.put("/harness/upload.yaml", _configuration())
    disk.put("/harness/set-up", SET_UP)
    machine.bake(REAL_KUBEADM, *"init phase certs apiserver --config=/harness/init.yaml".split())
    control_plane.add_services(disk, ". /harness/set-up", ",bootstrapsigner,tokencleaner",
                               ["--allow-privileged"])
    return authority
