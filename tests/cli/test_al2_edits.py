"""Edits of AL2's files, as `render` reads them. tests/node has the same edits on a node."""

import pytest

DROP_INS = "/etc/systemd/system/kubelet.service.d"
TEMPLATE = "/etc/eks/containerd/containerd-config.toml"
FLAGS = "printf '[Service]\\nEnvironment=KUBELET_EXTRA_ARGS=--v=7\\n' >"
KEEP_LAYERS = f"sed -i 's/layers = true/layers = false/' {TEMPLATE}"
MORE_PODS = "sed -i 's/^m5.large .*/m5.large 41/' /etc/eks/eni-max-pods.txt"


@pytest.fixture
def render(nodeboot, authority, tmp_path):
    def render_script(before, after):
        call = ("/etc/eks/bootstrap.sh demo --apiserver-endpoint https://api.example "
                f"--b64-cluster-ca {authority.base64} --dns-cluster-ip 10.96.0.10 "
                "--kubelet-extra-args --v=3")
        (tmp_path / "script").write_text(f"#!/bin/bash\n{before}\n{call}\n{after}\n")
        result = nodeboot("render", tmp_path / "script", "--root", tmp_path / "node")
        assert result.returncode == 0, result.err
        assert "counts where the script runs" not in result.err
        files = ("containerd/config.toml", "kubernetes/kubelet/config.json",
                 "eks/kubelet/environment")
        return "".join((tmp_path / "node/etc" / name).read_text() for name in files), result.err
    return render_script


@pytest.mark.parametrize("before, after, wanted", [
    (KEEP_LAYERS, "", "discard_unpacked_layers = false"),
    (MORE_PODS, "", '"maxPods": 41'),
    (f"{FLAGS} {DROP_INS}/50-own.conf", "", "--v=7"),
    ("", f"{FLAGS} {DROP_INS}/50-own.conf", "--v=7"),
    ("", f"sed -i s/v=3/v=7/ {DROP_INS}/30-kubelet-extra-args.conf", "--v=7"),
])
def test_an_edit_that_counts_is_in_the_result(render, before, after, wanted):
    assert wanted in render(before, after)[0]


@pytest.mark.parametrize("before, after", [
    ("", KEEP_LAYERS),
    ("", MORE_PODS),
    ("echo '[debug]' >> /etc/containerd/config.toml", ""),
    (f"{FLAGS} {DROP_INS}/30-kubelet-extra-args.conf", ""),
    ("", f"rm {DROP_INS}/30-kubelet-extra-args.conf"),
    ("", "sed -i 's/--config/--v=7 --config/' /etc/systemd/system/kubelet.service"),
    (f"{FLAGS} /usr/lib/systemd/system/kubelet.service.d/50-own.conf", ""),
    ("sed -i s/token/other/ /var/lib/kubelet/kubeconfig", ""),
])
def test_an_edit_without_effect_is_called_that(render, before, after):
    files, said = render(before, after)
    assert files == render("", "")[0]
    assert "no effect" in said
