#!/usr/bin/env bash
# build-offline.sh [DIRECTORY [CMAKE-OPTION...]]: builds the commands that read files, for Linux, as
#
#   DIRECTORY/nodeboot            one static program
#   DIRECTORY/nodeboot-image.tar  a container image that holds only that, as an OCI archive
#
# DIRECTORY is build-offline by default. On Debian it needs: cmake make gcc pkg-config libjson-c-dev
# libssl-dev libyaml-dev zlib1g-dev umoci. It needs neither root nor a container engine.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
out=${1:-$project/build-offline}

cmake -S "$project" -B "$out/objects" -DNODEBOOT_OFFLINE=ON -DNODEBOOT_STATIC=ON \
    -DCMAKE_BUILD_TYPE=MinSizeRel "${@:2}" >/dev/null
cmake --build "$out/objects" --parallel "$(nproc)" >/dev/null
install --strip "$out/objects/nodeboot" "$out/nodeboot"

version=$("$out/nodeboot" --version)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
image=$scratch/layout:nodeboot:${version##* }
install -d -m 755 "$scratch/root" "$scratch/root/work"
install "$out/nodeboot" "$scratch/root/nodeboot"
umoci init --layout "$scratch/layout"
umoci new --image "$image"
umoci insert --rootless --image "$image" "$scratch/root" /
umoci config --image "$image" --config.entrypoint /nodeboot --config.workingdir /work \
    --config.user 65534:65534
umoci gc --layout "$scratch/layout"
tar -C "$scratch/layout" -cf "$out/nodeboot-image.tar" oci-layout index.json blobs
printf '%s\n' "$out/nodeboot" "$out/nodeboot-image.tar"
