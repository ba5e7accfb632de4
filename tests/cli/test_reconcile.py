"""What becomes of other people's changes to our files."""

import json
import shutil

import pytest

from tests.cli.daemon import KUBELET_CONFIG
from tests.cli.test_hardships import run_until_written
from tests.support import examples, packages

KUBECONFIG = "var/lib/kubelet/kubeconfig"
CONTAINERD = "etc/containerd/config.toml"
COREFILE = "etc/kubernetes/node-local-dns/Corefile"
MANIFEST = "etc/kubernetes/static-pods/node-local-dns.json"


def wait_drift(daemon, path, state, undone=None):
    def holds(status):
        drift = status["drift"].get(f"/{path}", {})
        return drift.get("state") == state and undone in (None, drift["undone"])
    return daemon.wait(f"{path} is {state}", holds)["drift"][f"/{path}"]


@pytest.fixture
def configured(start, cloud):
    def run(settings="{}"):
        cloud.user_data = examples.with_own_settings(cloud.user_data, settings)
        daemon = start()
        daemon.wait_configured()
        return daemon
    return run


def save_as_an_editor(path, text):
    path.with_suffix(".swp").write_text(text)
    path.with_suffix(".swp").rename(path)


@pytest.mark.parametrize("save", [lambda path, text: path.write_text(text), save_as_an_editor])
def test_an_edit_is_undone_and_kept(configured, nodeboot, save):
    daemon = configured()
    ours = daemon.read(KUBECONFIG)
    for number, text in enumerate(("first", "second"), 1):
        save(daemon.root / KUBECONFIG, text)
        drift = wait_drift(daemon, KUBECONFIG, "undone", number)
        assert daemon.read(KUBECONFIG) == ours and daemon.read(drift["keptAs"][1:]) == text
    assert daemon.read(f"var/lib/nodeboot/undone/{KUBECONFIG}.1") == "first"

    for shown in (daemon.log, nodeboot("status", "--socket", daemon.socket).out):
        assert drift["keptAs"] in shown and "EnsureExists" in shown
    metrics = daemon.request("/metrics")[1]
    assert f'nodeboot_file_changes_undone_total{{path="/{KUBECONFIG}"}} 2' in metrics
    packages.assert_promtool_accepts(metrics)


def test_an_edit_made_while_the_daemon_was_down_is_kept_too(configured, start):
    configured().stop()
    (start.root / KUBECONFIG).write_text("theirs")
    daemon = start()
    assert daemon.read(wait_drift(daemon, KUBECONFIG, "undone")["keptAs"][1:]) == "theirs"


def test_a_whole_directory_returns_and_is_watched_again(configured):
    daemon = configured()
    (daemon.root / "etc/kubernetes").rename(daemon.root / "etc/moved")
    wait_drift(daemon, KUBELET_CONFIG, "restored", 1)
    (daemon.root / KUBELET_CONFIG).chmod(0o666)
    wait_drift(daemon, KUBELET_CONFIG, "undone", 2)
    assert (daemon.root / KUBELET_CONFIG).stat().st_mode & 0o777 == 0o644


def test_a_first_boot_writes_over_what_the_image_held(start):
    (start.root / CONTAINERD).parent.mkdir(parents=True)
    (start.root / CONTAINERD).write_text("disabled_plugins = ['cri']\n")
    daemon = start()
    assert daemon.wait_configured()["drift"] == {} and "disabled" not in daemon.read(CONTAINERD)


def test_under_ensure_exists_an_edit_stays_and_our_changes_merge_by_key(configured, cloud):
    daemon = configured("reconcile: {default: ensureexists}")
    (daemon.root / KUBELET_CONFIG).write_text(
        json.dumps(daemon.kubelet_config() | {"podsPerCore": 3, "maxPods": 1}))
    wait_drift(daemon, KUBELET_CONFIG, "kept")
    assert f'nodeboot_file_drift{{path="/{KUBELET_CONFIG}",mode="EnsureExists"}} 1' in (
        daemon.request("/metrics")[1])
    before = daemon.files()
    daemon.reload()
    assert daemon.files() == before

    cloud.user_data = cloud.user_data.replace(b"169.254.20.10, ", b"")
    daemon.reload()
    config = daemon.kubelet_config()
    assert (config["podsPerCore"], config["maxPods"]) == (3, 1)
    assert config["clusterDNS"] == ["10.96.0.10"]

    (daemon.root / KUBELET_CONFIG).unlink()
    wait_drift(daemon, KUBELET_CONFIG, "restored")
    assert daemon.kubelet_config()["maxPods"] == 58


def test_a_kill_does_not_make_our_old_version_pass_for_an_edit(configured, start, cloud, tmp_path):
    daemon = configured("reconcile: {default: EnsureExists}")
    daemon.stop()
    (start.root / KUBELET_CONFIG).write_text(json.dumps(daemon.kubelet_config() | {"port": 1}))
    shutil.copytree(start.root, tmp_path / "old")
    cloud.user_data = cloud.user_data.replace(b"58", b"59").replace(b"=search,", b"=other,")
    for step in (1, 2, 3, 4):
        shutil.rmtree(start.root)
        shutil.copytree(tmp_path / "old", start.root)
        assert not run_until_written(start.root, cloud,
                                     f"?rename,?renameat,?renameat2:signal=KILL:when={step}")
        daemon = start()
        daemon.wait_configured()
        daemon.stop()
        assert (daemon.kubelet_config()["port"], daemon.kubelet_config()["maxPods"]) == (1, 59)
        assert "team=other" in daemon.read("etc/eks/kubelet/environment")


def test_a_fight_ends_in_a_problem_and_a_reload_takes_the_file_back(configured):
    daemon = configured()
    for number in (1, 2, 3):
        (daemon.root / KUBECONFIG).write_text("theirs")
        wait_drift(daemon, KUBECONFIG, "undone", number)
    (daemon.root / KUBECONFIG).write_text("theirs")
    assert KUBECONFIG in daemon.wait_for_problem("file-contested")["evidence"]
    assert daemon.read(KUBECONFIG) == "theirs"
    assert len(list((daemon.root / "var/lib/nodeboot/undone").rglob("kubeconfig*"))) == 1
    assert daemon.reload()["problems"] == [] and daemon.read(KUBECONFIG) != "theirs"


def test_the_dns_cache_takes_one_setting(configured, cloud):
    daemon = configured("nodeLocalDNS: {enabled: true, address: 169.254.0.53, mode: EnsureExists}")
    assert daemon.kubelet_config()["clusterDNS"] == ["169.254.0.53", "169.254.20.10", "10.96.0.10"]
    assert "forward . 10.96.0.10 {" in daemon.read(COREFILE)
    pod = json.loads(daemon.read(MANIFEST))
    assert pod["metadata"]["labels"]["addonmanager.kubernetes.io/mode"] == "EnsureExists"

    (daemon.root / COREFILE).write_text(daemon.read(COREFILE) + "local:53 {\n    whoami\n}\n")
    cloud.user_data = cloud.user_data.replace(b"10.96.0.10]", b"10.96.0.11]")
    daemon.reload()
    assert "forward . 10.96.0.11 {" in daemon.read(COREFILE) and "whoami" in daemon.read(COREFILE)

    cloud.user_data = cloud.user_data.replace(b"enabled: true", b"enabled: false")
    assert daemon.reload()["drift"] == {} and not (daemon.root / MANIFEST).exists()


@pytest.mark.parametrize("settings, message", [
    ("reconcile: {default: Keep}", "error: reconcile.default"),
    ("reconcile: {files: {/etc/containerd/config.tml: Reconcile}}",
     "did you mean '/etc/containerd/config.toml'"),
    ("nodeLocalDNS: {enabled: true, address: 10.96.0.10}", "needs the cluster's own DNS address"),
    ("nodeLocalDNS: {enabled: true, address: '1.2.3.4 {'}", "is not an IP address"),
    ("nodeLocalDNS: {enabled: true, image: 'a b'}", "not a valid name for an image"),
    ("interruptions: {startUnit: 'a b'}", "not the name of a systemd unit"),
    ("interruptions: {actOn: [spott]}", "error: "),
    ("interruptions: {watch: false, startUnit: drain}", "have no effect"),
])
def test_a_mistake_in_these_settings_is_named(nodeboot, example, settings, message):
    data = examples.with_own_settings(example("nodeadm"), settings)
    assert message in nodeboot("check", "-", stdin=data).err
