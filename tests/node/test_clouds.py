"""Whole boots away from EC2."""

from tests.node.harness import control_plane
from tests.support import examples, typhoon
from tests.support.fake_clouds import NODE_NAME
from tests.support.waiting import until

KEY = "ssh-ed25519 AAAA $(reboot) 'ops'"


def worker(node, user=f"{{token: {examples.BOOTSTRAP_TOKEN}}}", **options):
    credentials = typhoon.kubeconfig(control_plane.ENDPOINT, node.authority.base64, user)
    node.set_user_data(typhoon.encode(typhoon.worker(credentials, **options)))


def test_typhoon_on_gce_joins_by_token_and_leaves_when_preempted(boot):
    def customize(node):
        worker(node, passwd={"users": [{"name": "core", "sshAuthorizedKeys": [KEY]}]})
        node.disk.put("/etc/nodeboot/nodeboot.yaml.d/own.yaml", "ignition: {sshKeysFor: root}\n"
                      "interruptions: {powerOff: true, deleteNode: true}\n")

    with boot(b"", customize, cloud="gce") as node:
        node.wait_well()
        first = node.get("node", NODE_NAME)
        assert first["spec"]["providerID"] == f"gce://project/us-central1-a/{NODE_NAME}"
        assert first["metadata"]["labels"]["node.kubernetes.io/node"] == ""
        askers = [request["spec"]["username"] for request in node.get("csr")["items"]]
        assert "system:bootstrap:demo00" in askers
        assert "default.svc.quince.example" in node.read_in_pod(NODE_NAME, "/etc/resolv.conf")
        assert KEY in node.out("cat", "/root/.ssh/authorized_keys").splitlines()

        node.let_nodes_delete_themselves()
        node.change_instance(preempted="TRUE")
        node.wait_until_off()
        assert f"the Node {NODE_NAME} is deleted" in node.console()
        node.boot()
        node.wait_ready()
        assert node.get("node", NODE_NAME)["metadata"]["uid"] != first["metadata"]["uid"]


def test_a_client_certificate_that_is_delivered_later(boot):
    service = typhoon.unit(flags=typhoon.FLAGS.split(" ", 1)[1].replace(
        "/var/lib/kubelet/kubeconfig", "/etc/kubernetes/kubeconfig"))
    with boot(typhoon.encode(typhoon.worker(None, service)), cloud="digitalocean") as node:
        until("it waits", lambda: "to be delivered" in node.show("nodeboot", "StatusText"))
        node.authority.issue("node", f"/O=system:nodes/CN=system:node:{NODE_NAME}",
                             "extendedKeyUsage=clientAuth")
        user = ", ".join(f"client-{kind}-data: "
                         + node.out("base64", "-w0", f"/harness/pki/node.{end}")
                         for kind, end in (("certificate", "crt"), ("key", "key")))
        node.disk.put("/etc/kubernetes/kubeconfig", typhoon.kubeconfig(
            control_plane.ENDPOINT, node.authority.base64, f"{{{user}}}"))
        node.wait_well()


def test_where_ignition_has_run_its_kubelet_is_the_only_one(boot):
    def customize(node):
        worker(node)
        node.disk.put("/etc/.ignition-result.json", "{}")
        node.disk.add_service("kubelet", "exec", ["sleep infinity"])

    with boot(b"", customize, cloud="gce", cluster=False) as node:
        until("Ignition's unit runs", lambda: node.show("kubelet", "ActiveState") == "active")
        assert "Ignition has set this machine up" in until(
            "the mode is known", lambda: node.ask("/v1/status")["modeReason"])
        assert node.ask("/v1/status")["mode"] == "observe"
        assert node.out("ps", "-o", "comm=", node.show("kubelet", "MainPID")) == "sleep"
        assert node.run("pgrep", "kubelet", check=False).returncode == 1
        assert not node.disk.path("/etc/kubernetes/kubelet").exists()


def test_a_nocloud_seed_needs_no_metadata_service(boot):
    def with_seed(node):
        seed = node.var_lib / "cloud/seed/nocloud"
        seed.mkdir(parents=True)
        (seed / "meta-data").write_text("instance-id: rack-7\nlocal-hostname: metal\n")
        (seed / "user-data").write_bytes(node.disk.path("/harness/cloud/user-data").read_bytes())

    with boot(examples.template("bottlerocket-token"), with_seed, cloud=None) as node:
        node.wait_well()
        assert node.get("node", "metal")["metadata"]["labels"]["team"] == "search"
        assert ":80 " not in node.out("ss", "-ltn")
