# shellcheck shell=bash
# Sourced by tools/demo, tools/test and .ci/run: installs what they need, and builds.

project=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/nodeboot
# The distribution's Python, since that is the one that sees the distribution's packages.
# shellcheck disable=SC2034
python=/usr/bin/python3
export PYTHONDONTWRITEBYTECODE=1

declare -A apt_packages=(
    [build]="gcc libc6-dev make cmake pkg-config libcurl4-openssl-dev libexpat1-dev libjson-c-dev
        libmicrohttpd-dev libssl-dev libsystemd-dev libyaml-dev zlib1g-dev"
    [demo]="openssl python3 python3-botocore"
    # The tests run parts of cloud-init, which need configobj, jinja2, jsonpatch and requests.
    [test]="binutils dpkg-dev file jq libcmocka-dev lintian prometheus python3-configobj
        python3-jinja2 python3-jsonpatch python3-pytest python3-pytest-xdist python3-requests
        python3-tomli python3-yaml rpm strace clang git musl-tools pre-commit umoci"
    [node]="busybox-static containernetworking-plugins curl dbus dpkg-dev etcd-server file iproute2
        iptables procps systemd systemd-container"
    # The Python packages are what else cloud-init needs. It is only unpacked, within the node.
    [node-tests]="apache2-utils ca-certificates docker-registry tinyproxy-bin xfsprogs
        python3-jsonschema python3-netifaces python3-oauthlib python3-serial"
    [runtime]="containerd runc"
    [vm]="dnsmasq-base e2fsprogs genisoimage mmdebstrap openssh-client qemu-system-x86 qemu-utils"
    [arm64]="gcc-aarch64-linux-gnu mmdebstrap qemu-user"
    [bench]="awscli docker-registry time"
    [bench-boots]="nbdkit nbdkit-plugin-python"
    [coverage]="gcovr"
    [fuzz]="clang libclang-rt-dev"
    [lint]="clang-format clang-tidy flake8 git mypy shellcheck"
)
# Untried. The node harness expects Debian's paths, so it has no packages here.
declare -A dnf_packages=(
    [build]="gcc make cmake pkgconf-pkg-config expat-devel json-c-devel libcurl-devel
        libmicrohttpd-devel libyaml-devel openssl-devel systemd-devel zlib-devel"
    [demo]="openssl python3 python3-botocore"
    [test]="binutils jq libasan libubsan libcmocka-devel python3-pytest python3-pytest-xdist
        python3-pyyaml python3-tomli strace"
)

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# install_packages GROUP...: installs those that are missing.
install_packages() {
    local group package missing=()
    if command -v apt-get >/dev/null; then
        for group; do
            for package in ${apt_packages[$group]}; do
                [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
                    missing+=("$package")
            done
        done
        ((${#missing[@]})) || return 0
        echo "Installing: ${missing[*]}"
        as_root apt-get update -qq
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
    elif command -v dnf >/dev/null; then
        for group; do
            for package in ${dnf_packages[$group]:-}; do
                rpm -q --whatprovides "$package" >/dev/null || missing+=("$package")
            done
        done
        ((${#missing[@]} == 0)) || as_root dnf install -y "${missing[@]}"
    else
        echo "Neither apt-get nor dnf is here: install what tools/setup.sh lists for: $*" >&2
    fi
}

# fetch DIRECTORY PACKAGE...: puts conda-forge's packages in the cache, if micromamba is here.
fetch() {
    local directory=$cache/$1
    shift
    [[ ! -e $directory/.complete ]] || return 0
    command -v micromamba >/dev/null || return 1
    echo "Fetching: $*"
    micromamba create --quiet --yes --prefix "$directory" --channel conda-forge "$@" &&
        touch "$directory/.complete"
}

# prepare_node GROUP...: sets K8S_BIN, unless it is set, and installs what the node harness runs.
prepare_node() {
    ((EUID == 0)) || return 0
    if [[ -z ${K8S_BIN:-} ]] && fetch kubernetes kubernetes-{node,server,client}=1.34; then
        export K8S_BIN=$cache/kubernetes/bin
    fi
    [[ -n ${K8S_BIN:-} ]] || return 0
    install_packages "$@"
    # Docker's own containerd conflicts with the distribution's, and serves as well.
    command -v containerd >/dev/null || install_packages runtime
}

# Sets COREDNS, unless it is set, to that program.
prepare_coredns() {
    if [[ -z ${COREDNS:-} ]] && fetch coredns coredns; then export COREDNS=$cache/coredns/bin/coredns; fi
}

# Sets PROMETHEUS in the same way. Debian's has promtool, but cannot discover Kubernetes' nodes.
prepare_prometheus() {
    if [[ -z ${PROMETHEUS:-} ]] && fetch prometheus prometheus; then
        export PROMETHEUS=$cache/prometheus/bin/prometheus
    fi
}

# Sets TOFU in the same way, to a directory with OpenTofu and its provider for AWS: 1.5 GB.
prepare_tofu() {
    if [[ -z ${TOFU:-} ]] && fetch tofu opentofu terraform-provider-aws; then export TOFU=$cache/tofu; fi
}

# Sets KUBELETS, unless it is set, to a directory with every version of kubelet that we serve.
prepare_kubelets() {
    local minor
    [[ -z ${KUBELETS:-} ]] || return 0
    for minor in {29..34}; do
        fetch "kubelet-1.$minor" "kubernetes-node=1.$minor" || return 0
    done
    export KUBELETS=$cache
}

# build PRESET DIRECTORY [CMAKE-OPTION...]
build() {
    local preset=$1 directory=$2
    shift 2
    echo "Building $directory/nodeboot"
    cmake -S "$project" -B "$directory" --preset "$preset" "$@" >/dev/null
    cmake --build "$directory" --parallel "$(nproc)" >/dev/null
}
