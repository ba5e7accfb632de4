"""Faults to inject into a Ready node, and how to remove each one's cause.

A step is a shell command, user data to switch to, or a dict of attributes for the fake EC2.
"""

import json
import shlex
from pathlib import Path
from typing import NamedTuple

from tests.node.harness import container_image, private_network
from tests.node.harness.control_plane import ENDPOINT
from tests.node.harness.rootfs import NODE_IP
from tests.support import examples, impostors
from tests.support.fake_ec2 import NODE_NAME


class Fault(NamedTuple):
    label: str
    evidence: str
    inject: list
    fix: list
    doctor_sees_it: bool = True


GOOD = examples.template("nodeadm")
BLACK_HOLE = "192.0.2.99"
RESTART = "systemctl restart kubelet"
DROP_IN = "/run/systemd/system/kubelet.service.d/99-fault.conf"
CNI = "/etc/cni/net.d/10-test.conflist"
IPAMD = "/var/log/aws-routed-eni/ipamd.log"
CNI_BACK = f"mv {CNI}.off {CNI}"
FREEZE = "systemctl kill --kill-whom=main --signal=STOP"


def at(endpoint):
    return GOOD.replace(b"${cluster_endpoint}", endpoint.encode())


def with_flag(flag):
    return GOOD + f"      - {flag}\n".encode()


def with_variable(name, value, user_data=GOOD):
    return user_data + f"  instance: {{environment: {{default: {{{name}: '{value}'}}}}}}\n".encode()


def through(proxy):
    return with_variable("HTTPS_PROXY", proxy, at("https://proxied.example:6443"))


def with_token(token):
    return examples.template("bottlerocket-token").replace(b"${bootstrap_token}", token.encode())


def drop_in(*lines):
    """Adds them to kubelet's service, from its next start on."""
    return (f"mkdir -p {Path(DROP_IN).parent}; printf '%s\\n' '[Service]' {shlex.join(lines)} "
            f">{DROP_IN}; systemctl daemon-reload")


def run_kubelet_as(command, *lines):
    return f"{drop_in(*lines, 'ExecStart=', f'ExecStart={command}')}; {RESTART} --no-block"


def import_into_containerd(toml):
    return (f"printf '%s\\n' '{toml}' >/etc/containerd/fault.toml; "
            "systemctl restart containerd --no-block")


def create(thing):
    return f"echo '{json.dumps(thing)}' | kubectl create --validate=false --filename=-"


def cni_pod(image, *command):
    return create({
        "apiVersion": "v1", "kind": "Pod", "metadata": {"name": "cni"},
        "spec": {"nodeName": NODE_NAME, "hostNetwork": True,
                 "tolerations": [{"operator": "Exists"}],
                 "volumes": [{"name": "config", "hostPath": {"path": "/etc/cni/net.d"}}],
                 "containers": [{"name": "agent", "image": image, "command": command}]}})


def ipamd_says(message):
    return f"mkdir -p {Path(IPAMD).parent}; echo '{json.dumps({'msg': message})}' >{IPAMD}"


def token_secret(token):
    name, secret = token.split(".")
    return create({"apiVersion": "v1", "kind": "Secret", "type": "bootstrap.kubernetes.io/token",
                   "metadata": {"name": f"bootstrap-token-{name}", "namespace": "kube-system"},
                   "stringData": {"token-id": name, "token-secret": secret,
                                  "usage-bootstrap-authentication": "true"}})


PLAIN_KUBELET = f"rm {DROP_IN}; systemctl daemon-reload"
# Within the restart. A health check just before it would rightly find another fault.
NO_CNI = f"{drop_in(f'ExecStartPre=mv {CNI} {CNI}.off')}; {RESTART}; {PLAIN_KUBELET}"
PLAIN_CONTAINERD = ": >/etc/containerd/fault.toml; systemctl restart containerd --no-block"
NO_CERTIFICATE = "rm -f /var/lib/kubelet/pki/kubelet-client*"
NAME_ONLY = b"apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  cluster: {name: demo}\n"
CNI_POD_GONE = "kubectl delete pod cni --force"
CRASH_WHEN_READY = ("for i in 1 2 3; do nodeboot wait; systemctl kill --signal=KILL kubelet; "
                    "while nodeboot status; do :; done; done")

FAULTS = {
    "metadata-refuses": Fault(
        "metadata-unavailable", "HTTP 403", [{"is_off": True}, GOOD], [{"is_off": False}]),
    "another-image-family": Fault(
        "user-data-invalid", "Windows", [b"<powershell>\nWrite-Host hi\n</powershell>\n"], [GOOD]),
    "malformed-mime": Fault(
        "user-data-invalid", "user-data:1", [b"Content-Type: multipart/mixed\n\n" + GOOD], [GOOD]),
    "reserved-label": Fault(
        "user-data-invalid", "node-role.kubernetes.io/x",
        [with_flag("--node-labels=node-role.kubernetes.io/x=")], [GOOD]),
    "api-call-denied": Fault(
        "aws-denied", "eks:DescribeCluster failed: AccessDeniedException for the role node-role",
        [{"denied": ["DescribeCluster"]}, NAME_ONLY], [{"denied": []}, GOOD]),
    "aws-api-out-of-reach": Fault(
        "aws-unavailable", f"no connection to {BLACK_HOLE}",
        [with_variable("AWS_ENDPOINT_URL", f"https://{BLACK_HOLE}", NAME_ONLY)], [GOOD], False),
    "no-room-for-our-files": Fault(
        "write-failed", "No space left on device",
        ["cd /etc/kubernetes/kubelet; cp config.json /run/kept; mount -t tmpfs -o size=64k full .;"
         "cd $PWD; cp /run/kept config.json; cat /dev/zero >filler || true",
         GOOD.replace(b"maxPods: 58", b"maxPods: 57")],
        ["cd /etc/kubernetes/kubelet; cmp config.json /run/kept; rm filler"], False),
    "disk-full": Fault(
        "disk-full", "/var/lib/containerd",
        [f"mount -t tmpfs -o size=1m full /var/lib/containerd; {RESTART}"],
        ["umount --lazy /var/lib/containerd"]),
    "swap": Fault(
        "kubelet-down/swap-on", "/dev/sdz",
        [f"echo '/dev/sdz partition 1024 0 -2' >>/run/swaps; {RESTART}"],
        ["echo Filename >/run/swaps"]),
    "kernel-settings": Fault(
        "kubelet-down/kernel-settings", "kernel.panic is 0, and kubelet demands 10",
        [f"echo 0 >/run/sysctl/panic; {RESTART}"], [], False),

    "containerd-stopped": Fault(
        "containerd-down/stopped", "containerd.service",
        ["systemctl stop containerd"], ["nodeboot reload"]),
    "containerd-config": Fault(
        "containerd-down/bad-config", "config",
        [import_into_containerd("[broken")], [": >/etc/containerd/fault.toml"]),
    "containerd-without-cri": Fault(
        "containerd-down/no-cri", "CRI",
        [import_into_containerd('version = 2\ndisabled_plugins = ["io.containerd.grpc.v1.cri"]')],
        [PLAIN_CONTAINERD]),
    "containerd-frozen": Fault(
        "containerd-down/stuck", "does not answer", [f"{FREEZE} containerd; {RESTART}"],
        ["systemctl kill --signal=CONT containerd"]),
    "cgroup-drivers-differ": Fault(
        "cgroup-driver-mismatch", "kubelet's cgroup driver is systemd and containerd's is cgroupfs",
        [GOOD + b"  containerd:\n    config: |\n      [plugins.'io.containerd.grpc.v1.cri']\n"
                b"      containerd.runtimes.runc.options.SystemdCgroup = false\n"], [GOOD]),
    "pause-image-gone": Fault(
        "pause-image-missing", "localhost/kubernetes/pause:latest",
        ["ctr -n k8s.io images list -q | xargs ctr -n k8s.io images remove", RESTART],
        ["ctr -n k8s.io images import /etc/eks/pause.tar"]),

    "kubelet-stopped": Fault(
        "kubelet-down/stopped", "kubelet.service", ["systemctl stop kubelet"], ["nodeboot reload"]),
    "kubelet-flag": Fault(
        "kubelet-down/bad-flag", "--bogus",
        [run_kubelet_as("kubelet $NODEADM_KUBELET_ARGS --bogus=SECRET")], [PLAIN_KUBELET]),
    # journald looks for this link when it takes a line, which may be after the run has ended.
    "kubelet-flag-in-a-late-line": Fault(
        "kubelet-down/bad-flag", "--bogus",
        [run_kubelet_as("kubelet --bogus",
                        "ExecStartPre=rm -f /run/systemd/units/invocation:kubelet.service")],
        [PLAIN_KUBELET]),
    "kubelet-config": Fault(
        "kubelet-down/bad-config", "drop-in",
        [f"echo '{{' >/etc/kubernetes/kubelet/config.json.d/9.conf; {RESTART}"],
        ["rm /etc/kubernetes/kubelet/config.json.d/9.conf"]),
    "reservation": Fault(
        "kubelet-down/reservation-too-large", "more than the machine has",
        [run_kubelet_as("kubelet $NODEADM_KUBELET_ARGS --system-reserved=memory=900Ti")],
        [PLAIN_KUBELET]),
    "port-taken": Fault(
        "kubelet-down/port-in-use", ":2379",
        [run_kubelet_as("kubelet $NODEADM_KUBELET_ARGS --port=2379")], [PLAIN_KUBELET]),
    "kubelet-unknown": Fault(
        "kubelet-down/unknown", "exited with status 1; it logged: Error: no such thing, token=***",
        ["printf '%s\\n' 'echo Error: no such thing, token=SECRET' 'echo bye; exit 1' >/run/fail",
         run_kubelet_as("sh /run/fail")], [PLAIN_KUBELET]),
    "crash-loop": Fault("kubelet-down/crash-loop", "3 times", [CRASH_WHEN_READY], [], False),
    "kubelet-frozen": Fault(
        "kubelet-unresponsive/unknown", "health check", [f"{FREEZE} kubelet"], [], False),
    "starved-of-memory": Fault(
        "kubelet-unresponsive/memory-pressure", "72% of the time",
        [f"echo 'full avg10=72.00' >/run/pressure; {FREEZE} kubelet"],
        ["echo 'full avg10=0.00' >/run/pressure; systemctl kill --signal=CONT kubelet"], False),

    "resolver-down": Fault(
        "api-server-unreachable/resolver-down", "api.example",
        [f"echo nameserver {BLACK_HOLE} >/etc/resolv.conf", at("https://api.example:6443")],
        ["echo nameserver 127.0.0.2 >/etc/resolv.conf", GOOD]),
    "name-not-found": Fault(
        "api-server-unreachable/name-not-found", "api.example", [at("https://api.example:6443")],
        [f"echo {NODE_IP} api.example >>/etc/hosts"]),
    "proxy-password": Fault(
        "api-server-unreachable/proxy-credentials", "40",
        [through(f"http://{NODE_IP}:8888")], [through(private_network.PROXY)]),
    "proxy-down": Fault(
        "api-server-unreachable/proxy-failed", "8889", [through(f"http://{NODE_IP}:8889")], [GOOD]),
    "proxy-only-for-logins": Fault(
        "api-server-unreachable/proxy-not-used", "/etc/environment",
        [f"echo https_proxy={private_network.PROXY} >/etc/environment",
         at(f"https://{BLACK_HOLE}")],
        ["rm /etc/environment", through(private_network.PROXY)]),
    "wrong-port": Fault(
        "api-server-unreachable/connection-refused", ":6444", [at(f"https://{NODE_IP}:6444")],
        [GOOD]),
    "path-blocked": Fault(
        "api-server-unreachable/blocked", "10.9.9.9, a private address",
        ["ip route replace 10.9.9.9 via " + BLACK_HOLE, at("https://10.9.9.9:6443")],
        ["ip address add 10.9.9.9/32 dev lo"]),
    "wrong-ca": Fault(
        "api-server-unreachable/wrong-ca", "certificate",
        [GOOD.replace(b"${cluster_ca}", b"${other_ca}")], [GOOD]),
    "wrong-host-name": Fault(
        "api-server-unreachable/wrong-host-name", "127.0.0.1", [at("https://127.0.0.1:6443")],
        [GOOD]),
    "certificate-out-of-date": Fault(
        "api-server-unreachable/clock", "the node's date is 2",
        [at(f"https://{NODE_IP}:{impostors.EXPIRED_PORT}")], [GOOD]),
    "clock-behind": Fault(
        "api-server-unauthorized/clock", "60 minutes behind",
        [at(f"https://{NODE_IP}:{impostors.LATE_PORT}")], [GOOD]),

    "no-role": Fault(
        "aws-no-credentials", "no IAM role",
        [{"more_items": {"iam/security-credentials/": None}}, RESTART], [{"more_items": {}}]),
    "role-not-mapped": Fault(
        "api-server-unauthorized/role-not-mapped", f"{ENDPOINT} refuses a token for the cluster "
        "'demo' from the IAM role node-role", [{"user": {}}, RESTART], [{"user": None}]),
    "role-mapped-as-a-user": Fault(
        "api-server-forbidden/not-a-node", "'arn:aws:sts::1:assumed-role/node-role'",
        [{"user": {"username": "arn:aws:sts::1:assumed-role/node-role"}}, RESTART],
        [{"user": None}]),
    "token-expired": Fault(
        "no-client-certificate/token-refused", "the ID stale0",
        [NO_CERTIFICATE, with_token("stale0.0123456789abcdef")],
        [token_secret("stale0.0123456789abcdef")]),
    "certificate-not-approved": Fault(
        "no-client-certificate/not-issued", "client certificate",
        ["systemctl stop kube-controller-manager", NO_CERTIFICATE,
         with_token(examples.BOOTSTRAP_TOKEN)], ["systemctl start kube-controller-manager"]),
    "wrong-node-name": Fault(
        "api-server-forbidden/wrong-node-name",
        f"the name other.example, but its credentials are those of {NODE_NAME}",
        [with_flag("--hostname-override=other.example")], [GOOD]),
    "never-registers": Fault(
        "node-not-registered/unknown", NODE_NAME,
        [with_flag("--register-node=false"), f"kubectl delete node {NODE_NAME}", RESTART], [GOOD]),
    "credential-program-fails": Fault(
        "node-not-ready/no-heartbeat", "the credential program of its kubeconfig fails",
        ["sed s,/usr/bin/nodeboot,/bin/false, /var/lib/kubelet/kubeconfig >/run/broken",
         with_flag("--kubeconfig=/run/broken")], [GOOD]),

    "no-cni": Fault("node-not-ready/cni-missing", "no CNI pod", [NO_CNI], [CNI_BACK]),
    # The pod comes second: a sandbox that the restart cuts short holds it up for a minute.
    "registry-out-of-reach": Fault(
        "node-not-ready/image-pull", "registry.example/cni:1 for the CNI's pod default/cni fails",
        [NO_CNI, cni_pod("registry.example/cni:1")], [CNI_POD_GONE, CNI_BACK]),
    "cni-crashes": Fault(
        "node-not-ready/cni-failing", "the container agent",
        [NO_CNI, cni_pod(container_image.NAME, "sh", "-c", "exit 1")], [CNI_POD_GONE, CNI_BACK],
        False),
    "cni-permission": Fault(
        "node-not-ready/cni-permission", "ec2:DescribeNetworkInterfaces for the role cni-role",
        [ipamd_says("api error UnauthorizedOperation: User: arn:aws:sts::1:assumed-role/cni-role/i "
                    "is not authorized to perform: ec2:DescribeNetworkInterfaces because"), NO_CNI],
        [f"rm {IPAMD}", CNI_BACK]),
    "subnet-full": Fault(
        "node-not-ready/cni-no-addresses", "/28",
        [ipamd_says("failed to allocate a prefix: api error InsufficientCidrBlocks"), NO_CNI],
        [f"rm {IPAMD}", CNI_BACK]),
    "no-cloud-controller": Fault(
        "node-uninitialized", "uninitialized",
        [f"systemctl stop fake-initialize; kubectl delete node {NODE_NAME}; {RESTART}"],
        ["systemctl start fake-initialize"]),
    "no-approver": Fault(
        "serving-certificate-pending", "logs",
        [f"systemctl stop fake-approve; rm /var/lib/kubelet/pki/kubelet-server*; {RESTART}"],
        ["systemctl start fake-approve"]),
}

if not Path("/sys/fs/cgroup/cgroup.controllers").exists():
    FAULTS["cgroup-v1"] = Fault(
        "kubelet-down/cgroups", "cgroup v1",
        [run_kubelet_as("kubelet $NODEADM_KUBELET_ARGS --fail-cgroupv1=true")], [PLAIN_KUBELET])
