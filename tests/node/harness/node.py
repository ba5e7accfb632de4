"""A machine with nodeboot installed and enabled, a fake EC2, and a real cluster to join."""

import json
import re
import resource
import shutil
from pathlib import Path

from tests.node.harness import container_image, control_plane, kubernetes, machine
from tests.node.harness.cluster import Cluster
from tests.support import manual, packages
from tests.support.build import IS_SANITIZED, PROJECT
from tests.support.waiting import until

# What this machine needs for being a container, as a layer of its image.
IMAGE_LAYER = """\
apiVersion: node.eks.aws/v1alpha1
kind: NodeConfig
spec:
  kubelet:
    config:
      oomScoreAdj: {oom_score}
      volumePluginDir: /var/lib/kubelet/volume-plugins
  containerd:
    config: |
      [plugins."io.containerd.grpc.v1.cri"]
      restrict_oom_score_adj = true
      disable_apparmor = true
      cni.bin_dir = "/usr/lib/cni"
    baseRuntimeSpec:
      process:
        rlimits: [{{type: RLIMIT_NOFILE, soft: {open_files}, hard: {open_files}}}]
"""
CNI_CONFIG = {"cniVersion": "1.0.0", "name": "test", "plugins": [{
    "type": "bridge", "bridge": "cni0", "isGateway": True,
    "ipam": {"type": "host-local", "subnet": "10.244.0.0/24", "routes": [{"dst": "0.0.0.0/0"}]}}]}
PROVISION = ("/harness/provision.sh", "/harness/nodeboot.deb")


def image_layer():
    return IMAGE_LAYER.format(oom_score=Path("/proc/self/oom_score_adj").read_text().strip(),
                              open_files=min(resource.getrlimit(resource.RLIMIT_NOFILE)[1], 4096))


def obstacle():
    return machine.obstacle() or kubernetes.obstacle()


class Node(Cluster):
    def prepare(self, user_data, **options):
        super().prepare(user_data, **options)
        self._install_image()
        # A container has no DMI to be recognised by.
        self.disk.put("/etc/nodeboot/nodeboot.yaml", f"cloud: {self.cloud or 'auto'}\n")

    def bring_package(self):
        # The host's database, so that dpkg checks the package's dependencies against its /usr.
        (self.var_lib / "dpkg").mkdir()
        shutil.copy("/var/lib/dpkg/status", self.var_lib / "dpkg")
        shutil.copy(packages.build("DEB"), self.disk.path("/harness/nodeboot.deb"))
        shutil.copy(PROJECT / "packaging/provision.sh", self.disk.path("/harness"))

    def _install_nodeboot(self):
        self.bring_package()
        self.bake(*PROVISION)
        self.disk.enable("nodeboot-wait-ready.service", "multi-user.target")
        self.disk.put("/etc/nodeboot/node.d/10-container.yaml", image_layer())

    def _install_image(self):
        self._install_nodeboot()
        self.disk.put("/etc/systemd/system.conf.d/harness.conf",
                      "[Manager]\nDefaultTimeoutStopSec=10\n"
                      "DefaultEnvironment=AWS_ENDPOINT_URL=http://127.0.0.1:8000 "
                      f"{' '.join(machine.COUNTING)}\n")
        self.disk.put("/etc/cni/net.d/10-test.conflist", json.dumps(CNI_CONFIG))
        self.disk.put("/etc/eks/pause.tar",
                      container_image.archive("localhost/kubernetes/pause:latest"))
        if IS_SANITIZED:  # LeakSanitizer stops the process with ptrace.
            for unit in ("nodeboot", "nodeboot-leave", "nodeboot-wait-ready"):
                self.disk.put(f"/etc/systemd/system/{unit}.service.d/sanitizer.conf",
                              "[Service]\nSystemCallFilter=ptrace\n")
        # The cluster is within the machine, and has to outlast this.
        self.disk.put("/etc/systemd/system/nodeboot-leave.service.d/harness.conf",
                      "[Unit]\nAfter=kube-apiserver.service\n"
                      "[Service]\nStandardError=journal+console\nPrivateDevices=no\n")
        # A real image is baked with it in containerd's store. The import makes a temporary mount,
        # which a kubelet that starts meanwhile may take for its own disk, and then exit.
        self.disk.put("/etc/systemd/system/import-pause.service",
                      "[Unit]\nAfter=containerd.service\nBefore=kubelet.service\n"
                      "[Service]\nType=oneshot\n"
                      "ExecStart=-ctr --namespace=k8s.io images import /etc/eks/pause.tar\n"
                      "RemainAfterExit=yes\n")
        self.disk.enable("import-pause.service", "containerd.service", "/etc/systemd/system")

    def start_after_the_cluster(self):
        """The cluster starts with the machine, and a real one is there already."""
        self.disk.put("/etc/systemd/system/kubelet.service.d/cluster.conf",
                      "[Unit]\nAfter=kube-controller-manager.service\n")

    def assert_no_crash(self):
        """systemd starts a crashed daemon again, so a test could pass all the same."""
        self.run("systemctl", "stop", "nodeboot.socket", "nodeboot.service", check=False)
        signs = r"Sanitizer|\.[ch]:[\d:]+ runtime error|nodeboot: .*Assertion|nodeboot.*SEGV"
        found = re.search(rf"({signs})(.*\n){{,40}}", self.journal() + "\n")
        assert not found, found[0]

    def wait_ready(self):
        self.run("nodeboot", "wait", "--timeout", "2m")
        until("the control plane is up",
              lambda: self.show("kube-controller-manager", "ActiveState") == "active")

    def wait_well(self):
        def is_well():
            status = self.ask("/v1/status")
            return status["ready"] and not status["problems"] and not status["reloading"]
        self.wait_ready()
        until("the node is Ready, with no problem", is_well)

    def configz(self, node_name):
        """kubelet's effective config. It only serves that once its certificate is approved."""
        def ask():
            return self.out("curl", "-skf", "--cert", f"{control_plane.PKI}/admin.crt",
                            "--key", f"{control_plane.PKI}/admin.key",
                            "https://127.0.0.1:10250/configz", check=False)
        return json.loads(until(f"{node_name} serves its config", ask))["kubeletconfig"]

    def let_nodes_delete_themselves(self):
        self.run("sh", "-ec", manual.example("leave"))
