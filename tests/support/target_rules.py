"""What nodeadm and Bottlerocket themselves refuse, written down apart from nodeboot's own code.

With NODEADM set to the real program, that also checks each NodeConfig."""

import base64
import binascii
import email
import ipaddress
import json
import os
import re
import subprocess
import tempfile
import tomllib

import yaml

NODEADM = os.environ.get("NODEADM")

# The types of nodeadm's api/v1alpha1. It ignores any other key.
NODE_CONFIG = {
    "cluster": {"name": str, "apiServerEndpoint": str, "certificateAuthority": str, "cidr": str,
                "enableOutpost": bool, "id": str},
    "containerd": {"config": str, "baseRuntimeSpec": dict},
    "kubelet": {"config": dict, "flags": [str], "maxPodsExpression": str},
    "instance": {"localStorage": {"strategy": str, "mountPath": str, "disabledMounts": [str]},
                 "environment": {".*": {".*": str}},
                 "network": {"nameservers": [str], "domains": [str]}},
    "featureGates": {"InstanceIdNodeName": bool, "FastImagePull": bool},
}


def _parses(parse):
    def check(text):
        try:
            return isinstance(text, str) and parse(text) is not None
        except (ValueError, binascii.Error):
            return False
    return check


BASE64 = _parses(lambda text: base64.b64decode(text, validate=True))
IP = _parses(ipaddress.ip_address)
LINE = r"[^\n\r]*"
NAME = r"[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?"
LABEL_KEY = rf"([A-Za-z0-9.-]{{1,253}}/)?{NAME}"
IDENTIFIER = r"[A-Za-z0-9-]{1,76}"
HOST = r"[0-9a-z][0-9a-z-]{0,62}(\.[0-9a-z][0-9a-z-]{0,62})*"
QUANTITY = r"[+-]?[0-9.]+(e\d*|[EPTGMK]i?|[numk])?"
DURATION = "(?=.)" + "".join(rf"(\d+(\.\d+)?{unit})?" for unit in ("h", "m", "s", "ms"))
SIGNAL = r"(memory|pid|nodefs|imagefs)\.available|(nodefs|imagefs)\.inodesFree"
THRESHOLDS = {SIGNAL: rf"{QUANTITY}|\d\d?(\.\d+)?%"}
RESERVED = {"cpu|memory|ephemeral-storage|pid": QUANTITY}

# Bottlerocket's settings model, for the keys that our tests produce. It refuses any other key.
BOTTLEROCKET = {
    "kubernetes": {
        "api-server": r"https?://\S+", "cluster-certificate": BASE64, "cluster-name": NAME,
        "authentication-mode": "aws|tls", "bootstrap-token": r"[a-z0-9]{6}\.[a-z0-9]{16}",
        "cluster-dns-ip": lambda value: all(map(IP, value if type(value) is list else [value])),
        "cluster-domain": HOST, "hostname-override": HOST, "node-ip": IP,
        "hostname-override-source": "private-dns-name|instance-id",
        "cloud-provider": "aws|external|", "provider-id": r"\S+",
        "node-labels": {LABEL_KEY: f"({NAME})?"},
        "node-taints": {LABEL_KEY: [f"({NAME})?:[A-Za-z0-9]+"]},
        "kube-reserved|system-reserved": RESERVED, "eviction-(hard|soft)": THRESHOLDS,
        "eviction-soft-grace-period": {SIGNAL: DURATION},
        "reserved-cpus": r"\d+(-\d+)?(,\d+(-\d+)?)*", "cpu-manager-policy": "none|static",
        "container-log-max-size": QUANTITY, "allowed-unsafe-sysctls": [LINE],
        "shutdown-grace-period(-for-critical-pods)?|image-m(ax|in)imum-gc-age": DURATION,
        "max-pods|pod-pids-limit|(registry|event|kube-api)-(qps|burst)": int,
        "container-log-max-files|eviction-max-pod-grace-period": int,
        "image-gc-(high|low)-threshold-percent": lambda value: 0 <= int(value) <= 100,
        "log-level": lambda value: type(value) is int and 0 <= value < 256,
        "cpu-cfs-quota-enforced|server-tls-bootstrap|standalone-mode|seccomp-default": bool,
        "static-pods": {IDENTIFIER: {"enabled": bool, "manifest": BASE64}},
    },
    "kernel": {"sysctl": {r"[\w-][\w./-]{0,127}": str},
               "modules": {r"[\w-]{1,56}": {"allowed|autoload": bool}}},
    "container-registry": {
        "mirrors": [{"registry": LINE, "endpoint": [r"\S+"],
                     "capabilities": ["pull|resolve|push"]}],
        "credentials": [{"registry|username|password|identitytoken": LINE, "auth": BASE64}]},
    "container-runtime": {"max-concurrent-downloads|max-container-log-line-size": int,
                          "enable-unprivileged-(ports|icmp)": bool,
                          "snapshotter": "overlayfs|soci"},
    "network": {"https-proxy": r"\S+", "no-proxy": [LINE], "hostname": HOST,
                "hosts": [lambda pair: IP(pair[0]) and not _misfits(pair[1], [HOST], "")]},
    "dns": {"name-servers": [IP], "search-list": [HOST]},
    "ntp": {"time-servers": [r"\S+"], "options": [LINE]},
    "aws": {"region": LINE},
    "bootstrap-commands": {IDENTIFIER: {"commands": [[str]], "essential": bool,
                                        "mode": "off|once|always"}},
    "motd": str,
}


def _misfits(value, shape, path):
    """A shape is a type, a pattern, a check, a list of one shape, or key patterns with shapes."""
    if isinstance(shape, dict) and isinstance(value, dict):
        return [fault for key, item in value.items() for fault in _misfits(
            item, next((s for p, s in shape.items() if re.fullmatch(p, key)), None),
            f"{path}.{key}")]
    if isinstance(shape, list) and isinstance(value, list):
        return [fault for item in value for fault in _misfits(item, shape[0], path)]
    if isinstance(shape, str):
        fits = isinstance(value, str) and re.fullmatch(shape, value)
    else:
        fits = type(value) is shape if isinstance(shape, type) else callable(shape) and shape(value)
    return [] if fits else [path]


def node_config_of(user_data):
    message = email.message_from_string(user_data)
    if not message.is_multipart():
        return yaml.safe_load(user_data)
    config, = (part.get_payload() for part in message.get_payload()
               if part.get_content_type() == "application/node.eks.aws")
    return yaml.safe_load(config)


def _without_empties(value):
    if not isinstance(value, dict):
        return value
    entries = {key: _without_empties(item) for key, item in value.items()}
    return {key: item for key, item in entries.items() if item != {}}


def _ask_nodeadm(user_data, spec):
    """It has no network, and only reads the file. Its dump shows whether it has read every key."""
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(user_data)
        file.flush()
        check, dump = (subprocess.run(["unshare", "--map-root-user", "--net", NODEADM, "config",
                                       verb, "-c", f"file://{file.name}"],
                                      capture_output=True, text=True)
                       for verb in ("check", "dump"))
    if check.returncode or dump.returncode:
        return [check.stderr + dump.stderr]
    read = _without_empties(json.loads(dump.stdout)["spec"])
    return [] if read == _without_empties(spec) else [f"nodeadm reads {read}"]


def nodeadm_faults(user_data):
    spec = node_config_of(user_data)["spec"]
    cluster = spec["cluster"]
    needed = ["name", "apiServerEndpoint", "certificateAuthority", "cidr"]
    needed += ["id"] if cluster.get("enableOutpost") else []
    faults = _misfits(spec, NODE_CONFIG, "spec") + [key for key in needed if not cluster.get(key)]
    faults += [] if BASE64(cluster.get("certificateAuthority", "")) else ["certificateAuthority"]
    return faults + (_ask_nodeadm(user_data, spec) if NODEADM else [])


def bottlerocket_faults(user_data):
    settings = tomllib.loads(user_data)["settings"]
    kubernetes = settings["kubernetes"]
    needed = [] if kubernetes.get("standalone-mode") else ["api-server", "cluster-certificate"]
    return _misfits(settings, BOTTLEROCKET, "settings") + [
        key for key in needed if key not in kubernetes]


def faults(user_data, target):
    """Why the target's own tool would refuse or ignore something in it."""
    judge = {"nodeadm": nodeadm_faults, "bottlerocket": bottlerocket_faults}.get(target)
    return judge(user_data) if judge else []
