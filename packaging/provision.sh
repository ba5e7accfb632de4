#!/bin/bash
# Bakes nodeboot into an image that has kubelet and containerd: provision.sh PACKAGE, as root.
set -euo pipefail
package=$(realpath "${1:?give the .deb or .rpm}")

case $package in
*.deb)
    # Fresh package lists are only needed if a library is missing.
    dpkg --install "$package" || {
        apt-get update
        DEBIAN_FRONTEND=noninteractive apt-get install --yes --fix-broken --no-remove
    }
    ;;
*) dnf install --assumeyes "$package" ;;
esac

# Saves each boot from running the two programs to ask.
for program in kubelet containerd; do
    if command -v "$program" >/dev/null; then
        "$program" --version >"/etc/eks/$program-version.txt"
    fi
done
nodeboot doctor --image
