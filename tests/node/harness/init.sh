#!/bin/sh
# The node's first process: makes a container look enough like a machine, then becomes systemd.
set -eu

# These settings are machine-wide, so the node gets plain files in their place. They start at
# the kernel's defaults, which kubelet refuses: nodeboot has to set them.
mkdir -p /run/sysctl
for setting in vm/overcommit_memory=0 vm/panic_on_oom=0 kernel/panic=0 kernel/panic_on_oops=0 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    key=${setting%=*}
    echo "${setting#*=}" >"/run/sysctl/${key##*/}"
    mount --bind "/run/sysctl/${key##*/}" "/proc/sys/$key"
done
printf 'Filename\tType\tSize\tUsed\tPriority\n' >/run/swaps
mount --bind /run/swaps /proc/swaps
if [ -e /proc/pressure/memory ]; then
    echo 'full avg10=0.00' >/run/pressure
    mount --bind /run/pressure /proc/pressure/memory
fi
ln -sf null /dev/kmsg

# The cgroup namespace confines these mounts to the node's own subtree.
for target in $(findmnt -rn -t cgroup,cgroup2 -o TARGET); do
    mount -o remount,bind,rw "$target"
done

# Both ends of the link are inside and there is no default route: nothing leaves the node.
ip link add eth0 address 02:00:00:00:00:0a type veth peer name eth0-peer
ip address add 192.0.2.10/24 dev eth0
ip address add 169.254.169.254/32 dev lo
ip address add fd00:ec2::254/128 dev lo
ip link set eth0-peer up
ip link set eth0 up

if [ -e /etc/harness-boot ]; then sh -e /etc/harness-boot; fi
# The file holds variables for systemd itself, which passes none of them on to its units.
# shellcheck disable=SC2046
exec env $(cat /etc/harness-variables 2>/dev/null) /usr/lib/systemd/systemd --unit=multi-user.target
