# What local-disks and mount-volumes share. A device on which blkid finds anything at all is never
# formatted, and a directory is never moved from under a program that uses it.

declare -A unit_of=(
    [/var/lib/kubelet]=kubelet.service
    [/var/log/pods]=kubelet.service
    [/var/lib/containerd]=containerd.service
    [/var/lib/soci-snapshotter-grpc]=soci-snapshotter.service
)

fail() {
    echo "$*" >&2
    exit 1
}

wait_for_devices() {
    if [[ -S /run/udev/control ]]; then udevadm settle; fi
}

# Prints what the device holds, or nothing if it is blank.
content_of() {
    local found status=0
    found=$(blkid --probe --output value --match-tag TYPE --match-tag PTTYPE "$1") || status=$?
    # blkid says 2 both for "blank" and for "unreadable".
    if ((status == 2)) && head -c 1 "$1" >/dev/null; then return 0; fi
    echo "${found:-something unknown}" | xargs
}

# Whether the device or a partition of it is mounted, is swap, or is part of an array or of LVM.
is_in_use() {
    local listing
    listing=$(lsblk --noheadings --raw --output TYPE,MOUNTPOINT "$1") || fail "cannot inspect $1"
    [[ $listing == *' '[/[]* ]] || tail -n +2 <<<"$listing" | grep -qv '^part'
}

# mount_at DEVICE PATH TYPE: a blank device gets a file system of that type.
mount_at() {
    local content
    content=$(content_of "$1")
    case $content:$3 in
    :xfs) mkfs.xfs -q -K -l su=8b "$1" ;;
    :ext4) mkfs.ext4 -q "$1" ;;
    xfs:* | ext4:*) ;;
    *) fail "$1 holds $content, which is left as it is; wipe it, or take it out of the user data" ;;
    esac
    mkdir -p "$2"
    mount -o noatime "$1" "$2"
}

# Pods' volumes are mounted below kubelet's directory, and a container's root names containerd's in
# its options. A copy would take the volumes' data along, and the pods would keep the old files.
refuse_if_pods_use() {
    local path
    for path; do
        ! grep -qE "[ =:]$path/" /proc/self/mountinfo ||
            fail "something is mounted below or from $path, so it cannot move to another disk; reboot the node"
    done
}

# Stops the units that use these directories. A unit that is still starting has files open too, so
# its state does not matter. The check before it spares a working node the stop.
release() {
    local path unit
    refuse_if_pods_use "$@"
    for path; do
        unit=${unit_of[$path]:-}
        if [[ -n $unit && $(systemctl show --value --property=LoadState "$unit") == loaded ]]; then
            systemctl stop "$unit"
        fi
    done
    refuse_if_pods_use "$@"
}

# bring_kubeconfigs FROM TO: nodeboot has written these in this boot, before the mount was there.
bring_kubeconfigs() {
    local file
    for file in "$1"/{bootstrap-,}kubeconfig; do
        if [[ -e $file ]]; then cp -a "$file" "$2/"; fi
    done
}
