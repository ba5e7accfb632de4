"""Asks a real kubelet whether it would take the files below a root."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

MINORS = range(29, 35)


def find(minor):
    """KUBELETS names a directory that holds kubelet-1.N/bin/kubelet for each version."""
    return Path(os.environ.get("KUBELETS", "KUBELETS"), f"kubelet-1.{minor}/bin/kubelet")


def obstacle():
    missing = [find(minor) for minor in MINORS if not find(minor).exists()]
    return f"{missing[0]} is missing" if missing else None


def arguments(root):
    text = (root / "etc/eks/kubelet/environment").read_text()
    value = re.search("^NODEADM_KUBELET_ARGS=(.*)", text)
    words = shlex.split(shlex.split(value[1])[0] if value[1].startswith('"') else value[1])
    takes_path = "^(--(config|config-dir|.*kubeconfig|image-credential.*))=/"
    return [re.sub(takes_path, rf"\1={root}/", word) for word in words]


def objection(minor, root, certificate):
    """None if kubelet accepts it, with no lenient decoding. Paths are moved below the root first.

    kubelet has no dry run, but takes its lock right after validation, so it gets an impossible one.
    """
    path = root / "etc/kubernetes/kubelet/config.json"
    config = json.loads(path.read_text().replace('"/etc/kubernetes/pki/', f'"{root}/pki/'))
    path.write_text(json.dumps(config))
    (root / "pki").mkdir(exist_ok=True)
    (root / "pki/ca.crt").write_bytes(certificate.read_bytes())

    result = subprocess.run(
        [find(minor), *arguments(root), f"--cert-dir={root}/certificates",
         f"--root-dir={root}/kubelet", "--lock-file=/dev/null/stop"],
        env={"KUBELET_CONFIG_DROPIN_DIR_ALPHA": "on"}, capture_output=True, text=True, timeout=120)
    accepted = "unable to acquire file lock" in result.stderr and "lenient" not in result.stderr
    return None if accepted else result.stderr[-2000:]
