"""A machine with a fake cloud and a real control plane, for a node to join."""

import json
import os
import shutil

from tests.node.harness import container_image, control_plane, kubeadm_cluster, machine
from tests.support import examples
from tests.support.build import PROJECT
from tests.support.waiting import until


class Cluster(machine.Machine):
    is_made_by_kubeadm = False

    def prepare(self, user_data, metadata_address="169.254.169.254", cluster=True, cloud="aws",
                **instance):
        """`instance` sets attributes of the fake EC2."""
        self.cloud = cloud
        self.authority = (kubeadm_cluster.install(self) if self.is_made_by_kubeadm
                          else control_plane.install(self, cluster))
        shutil.copytree(PROJECT / "tests/support", self.disk.path("/harness/tests/support"))
        if cloud == "aws":
            self.add_helper("fake-ec2", "fake_ec2", "/harness/cloud", metadata_address,
                            is_early=True)
        elif cloud:
            self.add_helper("fake-cloud", "fake_clouds", "/harness/cloud", cloud, is_early=True)
        self.set_instance(**instance)
        self.set_user_data(user_data)

    def set_instance(self, **instance):
        """Takes effect when the fake EC2 next starts."""
        self.disk.put("/harness/cloud/instance.json", json.dumps(instance))
        self.disk.put("/harness/cloud/meta-data",
                      f"instance-id: {instance.get('instance_id', 'i-first')}\n")

    def change_instance(self, **instance):
        self.run("curl", "-sf", "--json", json.dumps(instance), "http://127.0.0.1:8000/attributes")

    def set_user_data(self, text):
        self.disk.put("/harness/cloud/user-data",
                      examples.fill(text, control_plane.ENDPOINT, self.authority.base64))

    def get(self, *what):
        return json.loads(self.out("kubectl", "get", *what, "--output=json"))

    def record_requests(self):
        """Before the boot: has the API server keep an audit log of what nodes ask."""
        self.disk.put("/harness/audit.json", json.dumps({
            "apiVersion": "audit.k8s.io/v1", "kind": "Policy",
            "omitStages": ["RequestReceived", "ResponseStarted"],
            "rules": [{"level": "Metadata", "userGroups": ["system:nodes"]}]}))
        unit = self.disk.path("/etc/systemd/system/kube-apiserver.service")
        unit.write_text(unit.read_text().replace(
            " --etcd-servers", " --audit-policy-file=/harness/audit.json "
            "--audit-log-path=/run/audit.log --etcd-servers"))

    def own_requests(self):
        """Those of nodeboot's that the API server has taken, as "VERB URI"."""
        lines = self.out("grep", '"userAgent":"nodeboot/', "/run/audit.log", check=False)
        return [f"{entry['verb']} {entry['requestURI']}"
                for entry in map(json.loads, lines.splitlines())]

    def api_calls(self):
        return json.loads(self.out("curl", "-sf", "http://127.0.0.1:8000/api-calls"))

    def start_pod(self, node_name, command, image):
        """Returns its name. Its /host is the directory of that name in /var/lib."""
        name = f"pod-{os.urandom(4).hex()}"
        directory = {"path": f"/var/lib/{name}", "type": "DirectoryOrCreate"}
        self.run("kubectl", "create", "--validate=false", "--filename=-", stdin=json.dumps({
            "apiVersion": "v1", "kind": "Pod", "metadata": {"name": name},
            "spec": {"nodeName": node_name, "restartPolicy": "Never",
                     "tolerations": [{"operator": "Exists"}],
                     "volumes": [{"name": "host", "hostPath": directory}],
                     "containers": [{"name": "main", "image": image, "command": command,
                                     "volumeMounts": [{"name": "host", "mountPath": "/host"}]}]}}))
        return name

    def run_in_pod(self, node_name, command, image=container_image.NAME):
        """What the command leaves in /dev/termination-log."""
        name = self.start_pod(node_name, command, image)

        def ended():
            statuses = self.get("pod", name)["status"].get("containerStatuses", [])
            return statuses and statuses[0]["state"].get("terminated")
        return until("the pod has ended", ended)["message"]

    def read_in_pod(self, node_name, path, image=container_image.NAME):
        """The content of a file, as a new pod on the node sees it."""
        return self.run_in_pod(node_name, ["cp", path, "/dev/termination-log"], image)
