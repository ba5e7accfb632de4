"""Where the Kubernetes programs are."""

import os
from pathlib import Path

PROGRAMS = ("kubelet", "kubectl", "kube-apiserver", "kube-controller-manager")


def program(name):
    return Path(os.environ["K8S_BIN"], name)


def obstacle():
    """Why there is no Kubernetes to run, or None."""
    if not os.environ.get("K8S_BIN"):
        return "K8S_BIN does not name a directory of Kubernetes programs"
    missing = [str(program(name)) for name in (*PROGRAMS, "kubeadm")
               if not program(name).exists()]
    return f"{missing[0]} is missing" if missing else None
