"""Versions of kubelet that no test can run: those after 1.34, within the tables and past them."""

import json
import re
from types import SimpleNamespace

import pytest
import yaml

from tests.support import kubelet
from tools import kubelet_tables

LAST_KNOWN = 37


def table(name, minor):
    text = (kubelet_tables.TABLES / f"kubelet_{name}.inc").read_text()
    rows = re.findall(r'"(.+)", KUBELET_(\w+), (\d+), (\d+)', text)
    return {key: kind for key, kind, first, last in rows if int(first) <= minor <= int(last)}


@pytest.fixture
def render(nodeboot, example, tmp_path):
    """Renders a dialect's example, or nodeadm's with these flags and this config of kubelet."""
    def run(minor, *flags, dialect="nodeadm", **config):
        data = example(dialect)
        if flags or config:
            document = yaml.safe_load(data)
            document["spec"]["kubelet"] = {"flags": flags, "config": config}
            data = json.dumps(document).encode()
        root = tmp_path / str(minor)
        result = nodeboot("render", "-", "--root", root, f"--kubelet-version=1.{minor}", stdin=data)
        if result.returncode:
            return SimpleNamespace(refused=True, err=result.err)
        config = json.loads((root / "etc/kubernetes/kubelet/config.json").read_text())
        return SimpleNamespace(
            refused=False, err=result.err, config=config, gates=config.get("featureGates", {}),
            flags=dict(word[2:].split("=", 1) for word in kubelet.arguments(root)))
    return run


def test_the_tables_are_what_the_tool_writes():
    for path, text in kubelet_tables.files(kubelet_tables.recall_kubelets()).items():
        assert path.read_text() == text, "run python3 -m tools.kubelet_tables"
    assert table("flags", LAST_KNOWN) and not table("flags", LAST_KNOWN + 1)


@pytest.mark.parametrize("minor", range(35, LAST_KNOWN + 1))
def test_gates_that_depend_on_each_other_can_be_changed_and_agree_by_default(minor):
    gates = table("gates", minor)
    kinds = {tuple(gates[name] for name in pair.split(">")) for pair in table("gate_needs", minor)}
    assert kinds == {("GATE_ON", "GATE_ON"), ("GATE_OFF", "GATE_ON"), ("GATE_OFF", "GATE_OFF")}


@pytest.mark.parametrize("flag, last", [("pod-infra-container-image", 34), ("containerd", 36)])
def test_a_flag_is_passed_on_until_it_is_removed(render, flag, last):
    assert render(last, f"--{flag}=x").flags[flag] == "x"
    for minor in (last + 1, 99):
        node = render(minor, f"--{flag}=x")
        assert flag not in node.flags and f"removed after 1.{last}" in node.err


@pytest.mark.parametrize("gate, last", [
    ("SizeMemoryBackedVolumes", 34), ("MemoryManager", 35), ("SidecarContainers", 36)])
def test_a_gate_is_passed_on_until_it_is_removed(render, gate, last):
    assert render(last, featureGates={gate: True}).gates[gate]
    for minor in (last + 1, 99):
        node = render(minor, featureGates={gate: True})
        assert gate not in node.gates and f"removed after 1.{last}" in node.err


@pytest.mark.parametrize("minor", [29, 35, 99])
def test_what_was_removed_long_ago_stays_removed(render, minor):
    node = render(minor, "--container-runtime remote --docker-only --network-plugin=cni",
                  featureGates={"TTLAfterFinished": True}, logging={"sanitization": True})
    assert not {"container-runtime", "docker-only", "network-plugin"} & set(node.flags)
    assert "TTLAfterFinished" not in node.gates and "sanitization" not in node.config["logging"]
    assert node.err.count("removed before 1.29") == 5


def test_an_unknown_name_is_passed_on_only_past_the_tables(render):
    assert "future" not in render(LAST_KNOWN, "--future=1").flags
    node = render(LAST_KNOWN + 1, "--future=1")
    assert node.flags["future"] == "1" and "passing it on unchecked" in node.err


def test_a_new_field_needs_its_version(render):
    assert "needs a newer kubelet" in render(35, tlsCurvePreferences=[29]).err
    assert render(36, tlsCurvePreferences=[29]).config["tlsCurvePreferences"] == [29]


@pytest.mark.parametrize("minor, config, gate", [
    (34, {"shutdownGracePeriod": "1m"}, "GracefulNodeShutdown"),
    (36, {"memoryReservationPolicy": "TieredReservation"}, "MemoryQoS"),
    (37, {"defaultPodSysctls": {"net.ipv4.ip_forward": "1"}}, "DefaultPodSysctls")])
def test_a_field_needs_its_gate(render, minor, config, gate):
    node = render(minor, featureGates={gate: False}, **config)
    assert node.refused and f"needs the feature gate {gate}" in node.err
    assert not render(minor, featureGates={gate: True}, **config).refused


def test_a_field_needs_no_gate_that_is_on_by_default(render):
    back_off = {"maxContainerRestartPeriod": "10s"}
    assert render(34, crashLoopBackOff=back_off).refused
    assert render(35, crashLoopBackOff=back_off).config["crashLoopBackOff"] == back_off


def test_a_locked_gate_cannot_be_changed_and_is_not_passed_on_past_the_tables(render):
    gate = "InPlacePodVerticalScaling"
    assert render(34, featureGates={gate: False}).gates[gate] is False
    assert gate not in render(35, featureGates={gate: False}).gates
    assert render(LAST_KNOWN, featureGates={gate: True}).gates[gate]
    node = render(LAST_KNOWN + 1, featureGates={gate: True})
    assert gate not in node.gates and "may no longer have it" in node.err


def test_gates_go_off_with_the_one_that_they_need(render):
    off = {"GracefulNodeShutdown": False}
    assert "WindowsGracefulNodeShutdown" not in render(34, featureGates=off).gates
    node = render(35, featureGates=off, shutdownGracePeriod="0m")
    assert {name for name, is_on in node.gates.items() if not is_on} == {
        "GracefulNodeShutdown", "GracefulNodeShutdownBasedOnPodPriority",
        "WindowsGracefulNodeShutdown"}
    assert node.err.count("off too") == 2 and "shutdownGracePeriodCriticalPods" not in node.config


def test_a_flag_turns_on_all_that_its_gate_needs(render):
    node = render(36, "--feature-gates=WorkloadAwarePreemption=true")
    assert node.flags["feature-gates"] == (
        "WorkloadAwarePreemption=true,GangScheduling=true,GenericWorkload=true")


@pytest.mark.parametrize("flags, gates", [
    ([], {"GangScheduling": True, "GenericWorkload": False}),
    (["--feature-gates=GenericWorkload=false"], {"GangScheduling": True}),
    (["--feature-gates=GangScheduling=true"], {"GenericWorkload": False})])
def test_gates_that_conflict_are_refused_once(render, flags, gates):
    node = render(35, *flags, featureGates=gates)
    assert node.refused and node.err.count("'GenericWorkload', which is off") == 1


@pytest.mark.parametrize("minor", range(35, LAST_KNOWN + 2))
@pytest.mark.parametrize("dialect", ["nodeadm", "al2", "bottlerocket", "bottlerocket-token"])
def test_our_defaults_are_known_to_kubelet(render, dialect, minor):
    node = render(minor, dialect=dialect)
    known = min(minor, LAST_KNOWN)
    assert "warning" not in node.err
    assert set(node.flags) <= set(table("flags", known))
    assert set(node.config) <= set(table("fields", known))
    assert set(node.config["tlsCipherSuites"]) <= set(table("cipher_suites", known))
    assert set(node.gates) <= set(table("gates", minor))


def test_our_default_gates_are_on_anyway_where_they_end(render):
    gates = render(LAST_KNOWN).gates
    assert gates and all(table("gates", LAST_KNOWN)[name].endswith("_ON") for name in gates)
