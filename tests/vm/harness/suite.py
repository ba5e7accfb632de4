"""A suite of Debian as two directories: one with a compiler, and the guest without nodeboot.

Both are kept in the cache. Remove them there to get newer packages.
"""

import hashlib
import os
import subprocess
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "nodeboot/vm")
PACKAGES = {
    "builder": """gcc libc6-dev make cmake pkgconf dpkg-dev file libcurl4-openssl-dev libexpat1-dev
        libjson-c-dev libmicrohttpd-dev libssl-dev libsystemd-dev libyaml-dev zlib1g-dev""",
    "guest": """systemd-sysv systemd-resolved udev dbus kmod mount passwd sudo
        linux-image-cloud-amd64 tiny-initramfs cloud-init dhcpcd-base openssh-server containerd runc
        containernetworking-plugins iptables iproute2 procps mdadm xfsprogs e2fsprogs curl
        ca-certificates""",
}
# nodeadm's kubeconfig runs the AWS CLI.
PACKAGES["guest-with-aws-cli"] = PACKAGES["guest"] + " awscli"


def _apt(*command):
    return subprocess.check_output(command, text=True).splitlines()


def directory(suite, kind):
    packages = ",".join(PACKAGES[kind].split())
    path = CACHE / f"{suite}-{kind}-{hashlib.sha256(packages.encode()).hexdigest()[:8]}"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        # This host's mirror if it is Debian, and its rule on the age of a mirror's index.
        mirror = _apt("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian")[:1]
        options = _apt("apt-config", "dump", "Acquire::Check-Valid-Until", "Acquire::Check-Date")
        partial = f"{path}.partial"
        subprocess.run(["rm", "-rf", "--one-file-system", partial], check=True)
        subprocess.run(["unshare", "--mount", "mmdebstrap", "--mode=root", "--variant=apt",
                        "--dpkgopt=force-unsafe-io", *(f"--aptopt={line}" for line in options),
                        f"--include={packages}", suite, partial, *mirror], check=True)
        os.rename(partial, path)
    return path
