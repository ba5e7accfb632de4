"""images.preload against a real registry, from a warm pool to a later boot. The tests build on each
other."""

import json

import pytest

from tests.node.harness import cloud_init, private_network
from tests.node.harness.private_network import REGISTRY
from tests.node.harness.rootfs import NODE_IP
from tests.node.test_scripts import NODE_CONFIG, ended, mime, script, started
from tests.support import examples, manual, packages
from tests.support.fake_ec2 import ECR_PASSWORD, NODE_NAME
from tests.support.waiting import until

LIFECYCLE = "autoscaling/target-lifecycle-state"
CNI, AGENT, LARGE, LATER, MISSING = (
    f"{REGISTRY}/{name}:1" for name in ("cni", "team/agent", "large", "later", "missing"))
CNI_CONFIG = "/etc/cni/net.d/10-test.conflist"
MIRRORED = "agent:1"
DOWN = "localhost:1/app:1"
SILENT = "localhost:5001/app:1"
# Only the host tasks give the registry its name and its certificate authority.
SETTINGS = f"""
[settings]
network.hosts = [["{NODE_IP}", ["{REGISTRY}"]]]
pki.corporate = {{data = "@ca", trusted = true}}
container-registry.mirrors = [{{registry = "docker.io", endpoint = ["http://127.0.0.1:5000"]}}]
"""
MIRROR = """\
version: 0.1
storage: {filesystem: {rootdirectory: /var/lib/registry}}
http: {addr: 127.0.0.1:5000}
"""
# systemd takes the connections, and nobody ever reads them.
SILENT_SOCKET = "[Socket]\nListenStream=127.0.0.1:5001\nService=silent.service\n"
# As a registry sends a client on to its storage, with a URL that is a secret.
REDIRECTING = """
import http.server
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(307)
        self.send_header("Location", "http://localhost:1/blob?Policy=planted&b=planted")
        self.end_headers()
    do_HEAD = do_GET
http.server.HTTPServer(("127.0.0.1", 5002), Handler).serve_forever()
"""
PROVIDERS = {
    "broken": "#!/bin/sh\necho planted >&2; exit 1\n",
    "good": f"""#!/bin/sh
cat >>/run/requests
printf '{{"auth": {{"*.*.*.*.*.*": {{"username": "AWS", "password": "planted"}},
    "{REGISTRY}/own": {{"username": "%s", "password": "%s"}}}}}}' "$1" "$PASSWORD"
"""}
OWN_PROVIDERS = """\
apiVersion: node.eks.aws/v1alpha1
kind: NodeConfig
spec:
  kubelet:
    flags: [--image-credential-provider-config=/etc/providers.yaml,
            --image-credential-provider-bin-dir=/etc/providers]
"""


def set_lists(node, first, after_ready):
    node.disk.put("/etc/nodeboot/nodeboot.yaml.d/images.yaml",
                  json.dumps({"images": {"preload": first, "preloadAfterReady": after_ready}}))


def images(node):
    return {each["image"]: each for each in node.ask("/v1/status")["images"]}


def wait_for_states(node, wanted):
    until(f"the images are {wanted}",
          lambda: wanted.items() <= {name: i["state"] for name, i in images(node).items()}.items())


def stored(node):
    return node.out("ctr", "--namespace=k8s.io", "images", "list", "--quiet").split()


def steps(node):
    return {step["step"]: step for step in node.ask("/v1/status")["bootSteps"]}


@pytest.fixture(scope="module")
def node(boot, require, tmp_path_factory):
    require(private_network.obstacle())
    authority = private_network.corporate_authority(tmp_path_factory.mktemp("corporate"))

    def customize(node):
        cloud_init.install(node)
        private_network.add_registry(node, authority)
        node.disk.put("/harness/mirror.yml", MIRROR)
        node.disk.add_service("mirror", "exec", ["docker-registry serve /harness/mirror.yml"])
        node.disk.put("/etc/systemd/system/silent.socket", SILENT_SOCKET)
        node.disk.put("/etc/systemd/system/silent.service", "[Service]\nExecStart=sleep infinity\n")
        node.disk.enable("silent.socket", "sockets.target", "/etc/systemd/system")
        for name in ("cni", "team/agent", "large", "later", "library/agent"):
            private_network.push(node, f"{name}:1")
        set_lists(node, [CNI, AGENT, MIRRORED, MISSING, DOWN], [LARGE, CNI])

    settings = SETTINGS.replace("@ca", authority.base64).encode()
    with boot(examples.template("bottlerocket") + settings, customize,
              more_items={LIFECYCLE: "Warmed:Running"}) as node:
        yield node


def test_a_warm_pool_pulls_with_the_nodes_login_and_mirror_and_starts_no_kubelet(node):
    wait_for_states(node, {CNI: "pulled", AGENT: "pulled", MIRRORED: "pulled", LARGE: "pulled",
                           MISSING: "failed", DOWN: "retrying"})
    assert {CNI, AGENT, LARGE, "docker.io/library/agent:1"} <= set(stored(node))
    assert node.show("kubelet", "ActiveState") == "inactive"
    assert "warm pool" in node.ask("/v1/status")["summary"]


def test_a_failed_pull_shows_with_its_reason_and_is_no_problem(node):
    assert "not found" in images(node)[MISSING]["reason"]
    assert "connection refused" in images(node)[DOWN]["reason"]
    assert f"Image: {MISSING}: failed: " in node.out("nodeboot", "status", check=False)
    anyones = node.out("setpriv", "--reuid=65534", "nodeboot", "status", "--json", check=False)
    assert {image["reason"] for image in json.loads(anyones)["images"]} == {None}
    assert node.ask("/v1/status")["problems"] == []
    assert ECR_PASSWORD not in node.journal() + json.dumps(node.ask("/v1/status"))


def test_a_pod_runs_on_a_preloaded_image_with_the_registry_down(node):
    node.run("systemctl", "stop", "registry")
    node.change_instance(more_items={LIFECYCLE: "InService"})
    node.wait_well()
    assert node.read_in_pod(NODE_NAME, "/salt", image=AGENT) == "team/agent:1"
    node.run("systemctl", "start", "registry")


def test_the_manuals_command_lists_the_images_of_daemon_sets(node):
    node.run("kubectl", "create", "--validate=false", "--filename=-", stdin=json.dumps({
        "apiVersion": "apps/v1", "kind": "DaemonSet",
        "metadata": {"name": "cni", "namespace": "kube-system"},
        "spec": {"selector": {"matchLabels": {"a": "b"}}, "template": {
            "metadata": {"labels": {"a": "b"}},
            "spec": {"nodeSelector": {"no": "node"},
                     "initContainers": [{"name": "init", "image": CNI}],
                     "containers": [{"name": n, "image": AGENT} for n in ("one", "two")]}}}}))
    assert node.out("sh", "-ec", manual.example("list-images")) == (
        f"images:\n  preload:\n  - {CNI}\n  - {AGENT}")


def test_a_reload_tries_again_and_nothing_brings_back_a_removed_image(node):
    node.run("ctr", "--namespace=k8s.io", "images", "remove", LARGE)
    private_network.push(node, "missing:1")
    node.run("nodeboot", "reload")
    wait_for_states(node, {MISSING: "pulled"})
    node.run("systemctl", "restart", "nodeboot")
    wait_for_states(node, {MISSING: "pulled", LARGE: "pulled", DOWN: "retrying"})
    assert LARGE not in stored(node)


def test_ready_waits_for_no_pull_and_a_large_image_waits_for_ready(node):
    set_lists(node, [SILENT, DOWN, CNI], [LATER])
    node.set_instance()
    node.run("mv", CNI_CONFIG, "/etc/cni/later")
    node.run("kubectl", "delete", "node", NODE_NAME)
    node.reboot()
    until("the Node is registered", lambda: "registration" in steps(node))
    assert images(node)[LATER]["state"] == "waiting"
    assert "\nstill joining " in node.out("nodeboot", "status", "--timeline", check=False)
    node.run("cp", "/etc/cni/later", CNI_CONFIG)
    node.wait_well()
    assert images(node)[SILENT]["state"] in ("pulling", "retrying")
    node.run("systemctl", "stop", "silent.socket", "silent.service")
    wait_for_states(node, {CNI: "present", LATER: "pulled"})
    assert steps(node)[f"pull {LATER}"]["startMs"] >= steps(node)["ready"]["endMs"]


def test_the_timeline_has_the_boots_parts_in_each_form(node):
    wanted = {"systemd", "network", "cloud-init-local", "cloud-init-network", "cloud-final", "cni"}
    until("systemd has been asked", lambda: wanted <= steps(node).keys())
    known = steps(node)
    assert "kernel" not in known
    assert known["registration"]["endMs"] == known["cni"]["startMs"]
    assert known["network"]["startMs"] >= known["cloud-init-local"]["endMs"]
    assert known["cni"]["endMs"] == known["ready"]["startMs"]
    assert known["systemd"]["endMs"] == known["metadata"]["startMs"]
    assert known["files"]["endMs"] <= known["host-tasks"]["endMs"] <= known["containerd"]["endMs"]
    drawn = manual.run_on(node, "timeline")
    assert "pull later:1 " in drawn and "\nReady after " in drawn
    metrics = node.out("curl", "-s", "--unix-socket", node.SOCKET, "http://n/metrics")
    assert f'nodeboot_image_preload{{image="{LATER}",state="pulled"}} 1' in metrics
    assert 'nodeboot_boot_step_duration_seconds{step="containerd"} ' in metrics
    packages.assert_promtool_accepts(metrics + "\n")


def test_the_users_own_providers_are_asked_and_no_secret_shows(node):
    for name, text in PROVIDERS.items():
        node.disk.put(f"/etc/providers/{name}", text)
        node.run("chmod", "+x", f"/etc/providers/{name}")
    node.disk.put("/etc/providers.yaml", json.dumps({
        "apiVersion": "kubelet.config.k8s.io/v1", "kind": "CredentialProviderConfig",
        "providers": [{"name": name, "matchImages": patterns, "defaultCacheDuration": "1m",
                       "apiVersion": "credentialprovider.kubelet.k8s.io/v1", "args": ["AWS"],
                       "env": [{"name": "PASSWORD", "value": ECR_PASSWORD}]}
                      for name, patterns in (("broken", [REGISTRY, "localhost:5002"]),
                                             ("good", [REGISTRY]))]}))
    node.disk.put("/etc/nodeboot/node.d/providers.yaml", OWN_PROVIDERS)
    node.run("systemd-run", "python3", "-c", REDIRECTING)
    own, refused, redirected = f"{REGISTRY}/own:1", f"{REGISTRY}/other:1", "localhost:5002/app:1"
    private_network.push(node, "own:1")
    private_network.push(node, "other:1")
    set_lists(node, [own, refused, redirected], [])
    node.run("nodeboot", "reload")

    wait_for_states(node, {own: "pulled", refused: "retrying"})
    assert "401" in images(node)[refused]["reason"]
    until("the redirect is followed", lambda: "/blob" in (images(node)[redirected]["reason"] or ""))
    assert images(node)[redirected]["reason"].startswith("the credential provider broken gave no")
    assert {"apiVersion": "credentialprovider.kubelet.k8s.io/v1", "image": f"{REGISTRY}/own",
            "kind": "CredentialProviderRequest"} in map(
                json.loads, node.out("cat", "/run/requests").splitlines())
    assert "planted" not in node.journal("nodeboot") + json.dumps(node.ask("/v1/status"))


def test_pulls_run_beside_a_script_and_containerd_starts_afresh_after_it(boot):
    def customize(node):
        cloud_init.install(node)
        node.disk.put("/harness/mirror.yml", MIRROR)
        node.disk.add_service("mirror", "exec", ["docker-registry serve /harness/mirror.yml"])
        private_network.push(node, "cni:1")
        private_network.push(node, "large:1")
        set_lists(node, [first], [large])

    first, large = "localhost:5000/cni:1", "localhost:5000/large:1"
    user_data = mime(f"application/node.eks.aws\n\n{NODE_CONFIG}",
                     script("mkfifo /run/go; read -r </run/go"))
    with boot(user_data.encode(), customize) as node:
        wait_for_states(node, {first: "pulled", large: "waiting"})
        until("the script waits", lambda: node.out("ls", "/run/go", check=False))
        assert node.show("kubelet", "ActiveState") == "inactive"
        node.run("sh", "-c", "echo >/run/go")
        node.wait_well()
        assert started(node, "containerd") > ended(node, "cloud-final")
        assert first in stored(node)
