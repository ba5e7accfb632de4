"""A node image as kubeadm's users bake one, beside a cluster that kubeadm has made."""

from tests.node.harness import kubernetes
from tests.node.harness.kubeadm_cluster import ADMIN, ENDPOINT, REAL_KUBEADM
from tests.node.harness.node import PROVISION, Node
from tests.support import kubeadm
from tests.support.waiting import until

NAME = "node"
FILES = {
    "/etc/containerd/config.toml": """\
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/kubernetes/pause:latest"
restrict_oom_score_adj = true
disable_apparmor = true
cni.bin_dir = "/usr/lib/cni"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options.SystemdCgroup = true
""",
    "/etc/systemd/system/kubelet.service": "[Service]\nRestart=always\nRestartSec=10\n"
                                           "[Unit]\nStartLimitIntervalSec=0\n"
                                           "[Install]\nWantedBy=multi-user.target\n",
    "/etc/systemd/system/kubelet.service.d/10-kubeadm.conf": """\
[Service]
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
EnvironmentFile=-/etc/default/kubelet
ExecStart=/usr/local/bin/kubelet --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf \\
    --kubeconfig=/etc/kubernetes/kubelet.conf --config=/var/lib/kubelet/config.yaml \\
    $KUBELET_KUBEADM_ARGS $KUBELET_EXTRA_ARGS
""",
    "/etc/default/kubelet": "KUBELET_EXTRA_ARGS=--node-labels=image=own\n",
    "/etc/resolv.conf": "nameserver 127.0.0.1\n",
    "/etc/harness-boot": "echo 1 >/proc/sys/net/ipv4/ip_forward\n",
}
# kubeadm's checks of the kernel and of the runtime's version are about the host.
ABOUT_THE_HOST = "--ignore-preflight-errors=SystemVerification"


class KubeadmNode(Node):
    is_made_by_kubeadm = True

    def prepare(self, user_data, has_kubeadm=True, has_nodeboot=True, cloud=None, **options):
        """`user_data` is a function of the CA's pin."""
        self.has_kubeadm, self.has_nodeboot = has_kubeadm, has_nodeboot
        super().prepare(b"", cloud=cloud, **options)
        self.pin = kubeadm.pin_of(self.authority.certificate.read_bytes())
        self.disk.put("/harness/cloud/user-data", user_data(self.pin) if user_data else b"")
        if not cloud:
            self.disk.path("/etc/nodeboot/nodeboot.yaml").unlink()

    def _install_nodeboot(self):
        for path, text in FILES.items():
            self.disk.put(path, text)
        self.disk.enable("kubelet.service", "multi-user.target", "/etc/systemd/system")
        self.disk.enable("containerd.service", "multi-user.target")
        if self.has_kubeadm:
            self.programs.append(("kubeadm", kubernetes.program("kubeadm")))
        self.bring_package()
        if self.has_nodeboot:
            self.bake(*PROVISION)

    def wait_for_signature(self, token=kubeadm.TOKEN):
        until("cluster-info is signed", lambda: f"jws-kubeconfig-{token[:6]}" in self.out(
            "kubectl", "get", "-n", "kube-public", "cm/cluster-info", "-ojson", check=False))

    def create_token(self, token, *options):
        self.run(REAL_KUBEADM, "token", "create", token, ADMIN, *options)

    def join_command(self, endpoint=ENDPOINT, pin=None, token=kubeadm.TOKEN):
        return f"{kubeadm.command(endpoint, pin or self.pin, token)} {ABOUT_THE_HOST}"

    def join(self, program="kubeadm"):
        self.wait_for_signature()
        return self.run("sh", "-c", self.join_command().replace("kubeadm", program, 1))

    def reset(self):
        self.run(REAL_KUBEADM, "reset", "--force")
        self.run("kubectl", "delete", "nodes", "--all")
