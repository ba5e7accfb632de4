"""All that a virtual machine can reach: DHCP, DNS, a fake EC2, a control plane and a registry.

It is a container of the node harness, so it has no route out. QEMU runs in its network namespace.
"""

import subprocess

from tests.node.harness import container_image
from tests.node.harness.cluster import Cluster
from tests.node.harness.rootfs import NODE_IP as CLUSTER_IP
from tests.support import fake_ec2
from tests.support.waiting import until

GATEWAY, ADDRESS = "198.51.100.1", "198.51.100.10"
NODE_NAME = "ip-198-51-100-10.us-west-2.compute.internal"
MIRROR = f"http://{CLUSTER_IP}:5000"
INTERFACE = f"network/interfaces/macs/{fake_ec2.MAC}"
# With what cloud-init and Amazon's network manager ask for.
ITEMS = {
    "local-ipv4": ADDRESS, "local-hostname": NODE_NAME, "hostname": NODE_NAME,
    "instance-id": fake_ec2.INSTANCE_ID, "placement/availability-zone": f"{fake_ec2.REGION}a",
    f"{INTERFACE}/device-number": "0", f"{INTERFACE}/local-ipv4s": ADDRESS,
    f"{INTERFACE}/subnet-ipv4-cidr-block": "198.51.100.0/24",
}


class Cloud(Cluster):
    def start(self, customize=lambda cloud: None, **options):
        self.prepare(b"", private_dns_name=NODE_NAME, more_items=ITEMS, **options)
        self.disk.add_service("dhcp", "exec", [
            "dnsmasq --no-daemon --conf-file=/dev/null --no-resolv --no-hosts --local=/#/",
            "--no-ping --leasefile-ro --dhcp-authoritative --domain=us-west-2.compute.internal",
            "--dhcp-range=198.51.100.0,static,255.255.255.0,1h",
            f"--dhcp-host={fake_ec2.MAC},{ADDRESS},{NODE_NAME.split('.')[0]}"])
        self.disk.put("/harness/mirror.yml", "version: 0.1\nhttp: {addr: ':5000'}\n"
                                             "storage: {inmemory: {}}\n")
        self.disk.add_service("mirror", "exec", ["docker-registry serve /harness/mirror.yml"])
        self.disk.add_service("containerd", "notify", ["containerd"])
        customize(self)
        self.boot()
        subprocess.run(self.in_network("ip", "-batch", "-"), check=True, text=True,
                       input=f"tuntap add tap0 mode tap\naddress add {GATEWAY}/24 dev tap0\n"
                             "link set tap0 up\n")
        until("the control plane is up",
              lambda: self.show("kube-controller-manager", "ActiveState") == "active")

    def in_network(self, *command):
        """A command of the host's, which reaches only what the virtual machine does."""
        return ["nsenter", "--target", self.init_pid, "--net", *map(str, command)]

    def forget_the_node(self):
        self.run("systemctl", "start", "dhcp")
        self.run("kubectl", "delete", "pods,nodes,csr", "--all", "--force")

    def push_to_mirror(self, name):
        """As NAME:test. Its layer is its own, so a node has to fetch it."""
        target = f"localhost:5000/{name}:test"
        self.disk.put("/harness/image.tar", container_image.archive(target, salt=name))
        self.run("ctr", "images", "import", "--no-unpack", "/harness/image.tar")
        self.run("ctr", "images", "push", "--plain-http", target)


class KubeadmCloud(Cloud):
    is_made_by_kubeadm = True
