#!/bin/bash
# Bakes nodeboot into an image that has kubelet and containerd. Run it as root.
set -euo pipefail
shopt -s nullglob
# systemd's search path comes first, since sudo's may lack /usr/local.
export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:$PATH LC_ALL=C

usage() {
    echo "Usage: provision.sh [PACKAGE] [--observe] [--clean]
  PACKAGE    nodeboot's .deb or .rpm. LOCK_TIMEOUT is the seconds to wait for dpkg's lock (600).
  --observe  For a trial: nodeadm or bootstrap.sh still boots the node, and nodeboot observes.
  --clean    Remove this machine's identity, credentials and the builder's SSH key.
             Nobody can log in with that key afterwards, so make it the bake's last step."
    exit "$1"
}

fail() {
    echo "provision.sh: $*" >&2
    exit 1
}

# A new machine often runs unattended-upgrades, and dpkg cannot wait for a lock by itself.
when_unlocked() {
    local output deadline=$((SECONDS + lock_timeout)) has_waited=false
    until output=$("$@" 2>&1); do
        if [[ ! $output =~ "locked by another process"|"Could not get lock" ]]; then
            echo "$output" >&2
            return 1
        fi
        ((SECONDS < deadline)) ||
            fail "another program still holds the package lock after $lock_timeout s: $output"
        $has_waited || echo "Waiting for another program to release the package lock."
        has_waited=true
        sleep 1
    done
    echo "$output"
}

install_deb() {
    local wanted
    export DEBIAN_FRONTEND=noninteractive
    wanted="installed $(dpkg-deb --field "$1" Version)"
    # Two steps, so that a package that was never unpacked cannot pass for one that lacks a library.
    when_unlocked dpkg --unpack "$1" || fail "cannot unpack $1"
    when_unlocked dpkg --configure nodeboot || {
        when_unlocked apt-get update
        when_unlocked apt-get install --yes --fix-broken --no-remove
    }
    # shellcheck disable=SC2016 # The placeholders are dpkg's.
    [[ $(dpkg-query --show --showformat='${db:Status-Status} ${Version}' nodeboot) == "$wanted" ]] ||
        fail "$1 did not get installed"
}

install_rpm() {
    local wanted verb=install
    wanted=$(rpm --query --package "$1")
    # "dnf install" keeps an earlier build that has the same version.
    if rpm --query --quiet "$wanted"; then verb=reinstall; fi
    dnf "$verb" --assumeyes "$1"
    rpm --query --quiet "$wanted" || fail "$1 did not get installed"
}

# Saves each boot from running the two programs to ask.
note_versions() {
    local program version
    mkdir -p /etc/eks
    for program in kubelet containerd; do
        command -v "$program" >/dev/null || continue
        version=$("$program" --version) || fail "$program does not run in this image"
        echo "$version" >"/etc/eks/$program-version.txt"
    done
}

# In a chroot systemctl succeeds whatever it is asked, but prints no state.
is_active() {
    [[ $(systemctl is-active "$1" 2>/dev/null) == active ]]
}

is_working_node() {
    is_active kubelet.service && [[ -e /var/lib/kubelet/pki || -e /var/lib/kubelet/kubeconfig ]]
}

# sshd does not start without host keys. cloud-init makes them, and so does this unit of AL2023's.
makes_host_keys() {
    [[ -e /usr/lib/systemd/system/sshd-keygen@.service ]] ||
        { command -v cloud-init >/dev/null && [[ ! -e /etc/cloud/cloud-init.disabled ]]; }
}

remove() {
    local path
    for path; do
        [[ -e $path || -L $path ]] || continue
        echo "Removing $path"
        rm -rf --one-file-system "$path"
    done
}

# Amazon's own bake does much the same: templates/al2023/provisioners/cleanup.sh in amazon-eks-ami.
clean() {
    local path home
    # The daemon would write its state again.
    if is_active nodeboot.service; then systemctl stop nodeboot.socket nodeboot.service; fi
    for path in /var/lib/nodeboot/*; do
        [[ $path == */displaced ]] || remove "$path"
    done
    remove /var/lib/kubelet/{pki,kubeconfig}{,.*} /var/lib/kubelet/bootstrap-kubeconfig
    remove /etc/kubernetes/{bootstrap-,}kubelet.conf{,.*} /etc/secret-userdata.txt
    # Not "cloud-init clean", which also removes the image's own scripts in /var/lib/cloud/scripts.
    remove /var/lib/cloud/{data,instance,instances,sem} /var/log/cloud-init{,-output}.log

    # Empty, not missing: systemd would take that for a first boot, and apply its unit presets.
    echo "Emptying /etc/machine-id"
    : >/etc/machine-id
    [[ -L /var/lib/dbus/machine-id ]] || remove /var/lib/dbus/machine-id
    remove /var/lib/systemd/random-seed

    if makes_host_keys; then remove /etc/ssh/ssh_host_*; fi
    # The builder logs in as one of these. Any other user's key was put there on purpose.
    while IFS=: read -r _ _ _ _ _ home _; do
        remove "$home"/.ssh/authorized_keys{,2}
    done < <(getent passwd root ec2-user "${SUDO_USER:-root}")

    if command -v apt-get >/dev/null; then when_unlocked apt-get clean; fi
    if command -v dnf >/dev/null; then dnf clean all; fi
}

package='' cleans=false observes=false lock_timeout=${LOCK_TIMEOUT:-600}
for argument; do
    case $argument in
    --help) usage 0 ;;
    --clean) cleans=true ;;
    --observe) observes=true ;;
    *.deb | *.rpm)
        [[ -z $package ]] || usage 2 >&2
        package=$(realpath --canonicalize-existing -- "$argument")
        ;;
    *) usage 2 >&2 ;;
    esac
done
[[ $# != 0 && $lock_timeout =~ ^(0|[1-9][0-9]*)$ ]] || usage 2 >&2
((EUID == 0)) || fail "run it as root"
if $cleans && is_working_node; then
    fail "kubelet is running, so this looks like a node, and --clean would take its credentials." \
        "If it is an image build, run 'systemctl stop nodeboot.socket nodeboot kubelet' first"
fi

[[ -z $package ]] || "install_${package##*.}" "$package"
if $observes; then nodeboot-switch observe; fi
note_versions
# A bake that fails keeps its key, so that its owner can log in and look.
if $cleans && nodeboot doctor --image >/dev/null; then clean; fi
nodeboot doctor --image
