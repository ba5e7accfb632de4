#!/bin/bash
# bake.sh GUEST BUILDER PROJECT DIRECTORY: builds the package, and bakes it into DIRECTORY/disk.raw as
# docs/installing.md says. DIRECTORY/files is laid over the guest first. Run it in new mount and PID
# namespaces, so that nothing is left behind.
set -euo pipefail
guest=$1 builder=$2 project=$3 out=$4
layer=$out/layer root=$out/layer/root

mkdir -p "$builder"/{source,build} "$out"/{build,layer}
mount --bind --read-only "$project" "$builder/source"
mount --bind "$out/build" "$builder/build"
unshare --net chroot "$builder" sh -ec "
    cmake -S /source -B /build --preset default -DBUILD_TESTING=OFF -DNODEBOOT_WERROR=ON
    cmake --build /build --parallel $(nproc)
    cd /build && rm -f ./*.deb && cpack -G DEB"

# The changes go to memory, so that the guest's directory stays as it was.
mount -t tmpfs tmpfs "$layer"
mkdir "$layer"/{upper,work,root,containerd}
mount -t overlay overlay "$root" -o "lowerdir=$out/files:$guest,upperdir=$layer/upper,workdir=$layer/work"
mount -t proc proc "$root/proc"
mount -t tmpfs tmpfs "$root/run"
cp "$out"/build/nodeboot*.deb "$root/run/nodeboot.deb"
cp "$project/packaging/provision.sh" "$root/run"

# apt may have to fetch a library, so this step alone has the host's network.
cp --remove-destination /etc/{resolv.conf,hosts} "$root/etc"
chroot "$root" /run/provision.sh /run/nodeboot.deb --clean
ln -sf ../run/systemd/resolve/stub-resolv.conf "$root/etc/resolv.conf"
echo '127.0.0.1 localhost' >"$root/etc/hosts"

# A real image has the pause image in containerd's store, which cannot be on overlayfs.
mkdir -p "$root/var/lib/containerd" "$root/opt/cni/bin"
mount --bind "$layer/containerd" "$root/var/lib/containerd"
unshare --net chroot "$root" sh -ec '
    cp /usr/lib/cni/bridge /usr/lib/cni/host-local /usr/lib/cni/loopback /opt/cni/bin
    containerd --log-level error &
    until ctr version >/dev/null 2>&1; do kill -0 $! && sleep 0.2; done
    ctr --namespace k8s.io images import --local /etc/eks/pause.tar
    kill $! && wait
    [ ! -e /etc/harness/last-step ] || /etc/harness/last-step
    systemctl --quiet enable systemd-networkd harness-started
    systemctl --quiet mask modprobe@drm modprobe@efi_pstore modprobe@fuse modprobe@configfs \
        systemd-binfmt ldconfig e2scrub_reap getty-static getty@tty1 serial-getty@ttyS0'
umount "$root/proc" "$root/run"

# Under emulation each of systemd's generators takes seconds.
mkdir -p "$root/etc/systemd/system-generators"
for path in "$root"/usr/lib/systemd/system-generators/*; do
    [[ $path =~ cloud-init|debug|fstab ]] || ln -s /dev/null "$root/etc/systemd/system-generators/${path##*/}"
done

cp "$root"/boot/vmlinuz-* "$out/kernel"
mke2fs -q -F -t ext4 -L root -E offset=1048576 -d "$root" "$out/disk.raw" 8G
