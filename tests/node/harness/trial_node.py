"""An image that nodeadm boots, with nodeboot baked in to observe.

NODEADM names the real nodeadm. Without it, a script stands in that writes the same kinds of files.
"""

import json
import os
import shutil
import subprocess

from tests.node.harness import kubernetes
from tests.node.harness.node import PROVISION, Node, image_layer
from tests.node.harness.rootfs import NODE_IP
from tests.support import fake_ec2
from tests.support.build import NODEBOOT

REAL_NODEADM = os.environ.get("NODEADM")
INIT = ("nodeadm init --config-source=imds://user-data "
        "--config-source=file:///etc/eks/nodeadm.d/10-container.yaml")
STAND_IN = """\
#!/bin/sh -e
if [ "$4" = --skip=config ]; then exec systemctl start containerd kubelet; fi
rm -rf /run/staged
mkdir -p /run/staged/etc/eks
cp -r /etc/eks/nodeadm.d /run/staged/etc/eks
/harness/nodeboot render /harness/cloud/user-data --root=/run/staged --facts=/harness/facts.json
cp -r /run/staged/etc /run/staged/var /
"""
FILES = {
    "/etc/systemd/system/kubelet.service":
        "[Unit]\nWants=containerd.service\nStartLimitIntervalSec=0\n"
        "After=containerd.service kube-controller-manager.service\n"
        "[Service]\nSlice=runtime.slice\nEnvironmentFile=/etc/eks/kubelet/environment\n"
        "ExecStart=/usr/local/bin/kubelet $NODEADM_KUBELET_ARGS\nRestart=on-failure\nRestartSec=2\n"
        "KillMode=process\n",
    "/etc/systemd/system/containerd.service.d/00-slice.conf": "[Service]\nSlice=runtime.slice\n",
    "/etc/eks/image-credential-provider/ecr-credential-provider": "#!/bin/sh\n",
    "/harness/set-sysctls": "#!/bin/sh\ncd /run/sysctl; echo 10 >panic\n"
                            "echo 1 | tee overcommit_memory panic_on_oops\n",
}
FACTS = {"cloud": "aws", "instanceId": fake_ec2.INSTANCE_ID, "instanceType": "m5.large",
         "region": fake_ec2.REGION, "zone": f"{fake_ec2.REGION}a", "hostname": fake_ec2.NODE_NAME,
         "ipv4": NODE_IP, "cpus": os.cpu_count(), "kubeletVersion": "1.34",
         "containerdVersion": "1.7",
         "image": {"nodeboot": "/harness/nodeboot", "runc": "/usr/sbin/runc",
                   "pauseImage": "localhost/kubernetes/pause:latest",
                   "credentialProviders": ["ecr-credential-provider"]}}


def _version_of(program):
    return subprocess.check_output([program, "--version"], text=True)


class TrialNode(Node):
    def prepare(self, user_data, has_nodeboot=True, nodeadm=REAL_NODEADM, **options):
        self.has_nodeboot, self.nodeadm = has_nodeboot, nodeadm
        super().prepare(user_data, **options)

    def _install_nodeadm(self):
        program = self.usr / "bin/nodeadm"
        program.parent.mkdir()
        if self.nodeadm:
            shutil.copy(self.nodeadm, program)
        else:
            program.write_text(STAND_IN)
            program.chmod(0o755)
            shutil.copy(NODEBOOT, self.disk.path("/harness/nodeboot"))
        self.disk.add_service("nodeadm-config", "oneshot", [INIT, "--skip=run"], "fake-ec2.service")
        self.disk.add_service("nodeadm-run", "oneshot", [INIT, "--skip=config"],
                              "nodeadm-config.service")

    def _install_nodeboot(self):
        versions = {"kubelet": _version_of(kubernetes.program("kubelet")),
                    "containerd": _version_of("containerd")}
        for name, text in versions.items():
            self.disk.put(f"/etc/eks/{name}-version.txt", text)
        for path, text in FILES.items():
            self.disk.put(path, text, 0o755 if text.startswith("#!") else 0o644)
        self.disk.put("/etc/eks/nodeadm.d/10-container.yaml", image_layer())
        self.disk.put("/harness/facts.json", json.dumps(FACTS))
        self.disk.add_service("sysctls", "oneshot", ["/harness/set-sysctls"], is_early=True)
        self._install_nodeadm()
        self.bring_package()
        if self.has_nodeboot:
            self.install_nodeboot()

    def install_nodeboot(self):
        self.bake(*PROVISION, "--observe")

    def write_files_again(self):
        return self.run("sh", "-c", f"AWS_ENDPOINT_URL=http://127.0.0.1:8000 {INIT} --skip=run",
                        check=False)
