"""User data with a marker in one place that may hold a secret, spelt awkwardly and often broken."""

import base64
import json
import random
import shlex

from tests.support import examples, typhoon

MARKER = "s3cr3tmarker0000"
# People encode nothing, so each of these can stand inside a password.
AWKWARD = ["", *"/#@& ,;:=?|*!%$'\"\\<([{}].", ": ", " #", " -", "@x/", "://", "é"]

URL = "https://me:{S}@host.example/path"
CRI = 'plugins."io.containerd.grpc.v1.cri"'
FLAGS = [f"--manifest-url={URL}", f"--manifest-url {URL}", "--storage-driver-password={S}",
         "--storage-driver-password {S}", "--manifest-url-header=Authorization:Bearer {S}",
         "--manifest-url-header=X-Key:{S}", f"--provider-id={URL}", f"--max-pods={URL}",
         f"--no-such-flag={URL}", f"--node-labels=a={URL}", f"--node-ip={URL}",
         "-storage-driver-password={S}"]
# A place is a text with one «value». That is written with its format's quotes, or with none.
KUBELET = [f"staticPodURL: «{URL}»", "staticPodURLHeader: {X-Key: [«{S}»]}",
           "staticPodURL: «https://host.example/pod?signature=x{W}»", f"cpuManagerPolicy: «{URL}»",
           f"podPidsLimit: «{URL}»", "staticPodURLHeader: «{S}»", f"tracing: {{endpoint: «{URL}»}}"]
CONTAINERD = [f'[{CRI}.registry.mirrors."docker.io"]\nendpoint = [«{URL}»]',
              f'[{CRI}.registry.configs."r.example".auth]\npassword = «{{S}}»',
              f'[{CRI}.registry.configs."r.example".auth]\nidentitytoken = «{{S}}»',
              f"[{CRI}.registry.headers]\nX-Key = [«{{S}}»]",
              f"[{CRI}.registry.configs.«{URL}».tls]\ninsecure_skip_verify = true",
              f"[{CRI}]\nsandbox_image = «me:{{S}}@r.example/pause:3»",
              "[stream_processors.a]\nenv = [«NAME={S}»]",
              "[stream_processors.a]\nargs = ['--password', «{S}»]",
              "[stream_processors.a]\nargs = [«--token={S}»]"]
NODEADM = [*(f"kubelet:\n  flags:\n  - «{flag}»" for flag in FLAGS),
           *(f"kubelet:\n  config:\n    {line}" for line in KUBELET),
           f"cluster:\n  apiServerEndpoint: «{URL}»",
           "instance:\n  environment:\n    default:\n      ANY_NAME: «{S}»",
           "instance:\n  environment:\n    kubelet: {ANY_NAME: «{S}», B: c}",
           "instance:\n  environment:\n    default:\n      - «ANY_NAME={S}»",
           "instance:\n  environment:\n    default:\n      «PASSWORD={S}»: 1",
           f"instance:\n  environment:\n    default:\n      HTTPS_PROXY: «{URL}»",
           f"instance:\n  environment:\n    default:\n      AWS_ENDPOINT_URL: «{URL}»",
           "containerd:\n  baseRuntimeSpec:\n    process:\n      env:\n      - «NAME={S}»",
           "hybrid:\n  ssm:\n    activationCode: «{S}»"]
BOTTLEROCKET = ["kubernetes.bootstrap-token = «{S}»", "kubernetes.bootstrap-token = «abcdef.{W}»",
                "kubernetes.server-key = «{S}»", "kubernetes.server-key = «{B}»",
                "kubernetes.static-pods.pod = {enabled = true, manifest = «{B}»}",
                "kubernetes.credential-providers.p = {enabled = true, image-patterns = ['a'], "
                "environment.NAME = «{S}»}",
                f"kubernetes.api-server = «{URL}»", f"network.https-proxy = «{URL}»",
                "kubernetes.pod-infra-container-image = «me:{S}@r.example/pause:3»",
                "network.https-proxy = «me:{S}@proxy.example:3128»", "aws.credentials = «{B}»",
                "aws.config = «{B}»", "host-containers.admin.user-data = «{S}»",
                "bootstrap-containers.step = {mode = 'off', user-data = «{B}»}",
                "container-registry.credentials = [{registry = 'r.example', password = «{S}»}]",
                "container-registry.credentials = [{registry = 'r.example', auth = «{B}»}]",
                f"container-registry.mirrors = [{{registry = 'r.example', endpoint = [«{URL}»]}}]",
                f"container-registry.mirrors = [{{registry = «{URL}», endpoint = ['https://m']}}]",
                f"container-registry.mirrors.'r.example' = [«{URL}»]",
                f"updates.metadata-base-url = «{URL}»", f"ntp.time-servers = [«{URL}»]"]
CALL = "/etc/eks/bootstrap.sh demo --apiserver-endpoint https://api.example --b64-cluster-ca {CA}"
KUBELET_JSON = "/etc/kubernetes/kubelet/kubelet-config.json"
AL2 = [*(f"{CALL} --kubelet-extra-args «{flag}»" for flag in FLAGS),
       *(f"{line}\n{CALL}" for line in [
           f"export HTTPS_PROXY=«{URL}»", "export AWS_SECRET_ACCESS_KEY=«{S}»", "PASSWORD=«{S}»",
           f"export AWS_ENDPOINT_URL_STS=«{URL}»", f"curl -o /tmp/x «{URL}»",
           "docker login --password «{S}»", "curl -H «Authorization: Bearer {S}» https://x",
           f"echo «https_proxy={URL}» >> /etc/environment", f"source «{URL}»",
           f"echo «{URL}» > /etc/eks/eni-max-pods.txt",
           f"sed -i «s|a|{URL}|» /etc/eks/bootstrap.sh",
           f"export KUBELET_EXTRA_ARGS=«--manifest-url={URL}»", f"eval curl «{URL}»",
           f"if curl «{URL}»; then exit; fi", "kubeadm join --token «abcdef.{W}»",
           f"F={KUBELET_JSON}\necho \"$(jq --arg u «{URL}» '.staticPodURL = $u' $F)\" > $F",
           f"F={KUBELET_JSON}\necho \"$(jq «.staticPodURL = \"{URL}\"» $F)\" > $F"]),
       f"{CALL} --docker-config-json «" + '{"auths": {"r": {"auth": "{S}"}}}»',
       f"{CALL} --apiserver-endpoint «{URL}»", f"{CALL} --containerd-config-file «{URL}»",
       f"{CALL} --enable-docker-bridge «{URL}»", f"{CALL} --use-max-pods «{URL}»",
       f"{CALL} --kubelet-extra-args \"--node-labels=a=$(curl «{URL}»)\"",
       f"TOKEN=«{{S}}»\n{CALL} --kubelet-extra-args \"--manifest-url-header=X-Key:$TOKEN\""]
POWERSHELL = [*(f"& Start-EKSBootstrap.ps1 -EKSClusterName demo -KubeletExtraArgs «{flag}»"
                for flag in FLAGS[:5]),
              f"$env:HTTPS_PROXY = «{URL}»\n& Start-EKSBootstrap.ps1 -EKSClusterName demo"]
KUBECONFIG = ["token: «{S}»", "token: «abcdef.{W}»", "password: «{S}»",
              "client-certificate-data: {CA}\n    client-key-data: «{S}»",
              "client-certificate-data: {CA}\n    client-key-data: «{B}»"]
IGNITION = [f'"ignition": {{"version": "3.4.0", "config": {{"merge": [{{"source": «{URL}»}}]}}}}',
            f'"ignition": {{"version": "3.4.0", "proxy": {{"httpsProxy": «{URL}»}}}}',
            '"passwd": {"users": [{"name": "core", "passwordHash": «{S}»}]}']
OWN = [f"cloud: «{URL}»", f"metadataEndpoint: «{URL}»", f"nodeLocalDNS: {{image: «{URL}»}}",
       "report:\n  webhook:\n    url: «https://hooks.example/{S}»",
       "report: {webhook: {url: «https://hooks.example/{W}», unknown: 1}}",
       "report:\n  webhook:\n    url: https://hooks.example\n    header: «X-Key: {S}»",
       f"metrics: {{listen: «{URL}»}}"]


def indented(text, columns):
    return "".join(" " * columns + line + "\n" for line in text.split("\n"))


def as_node_config(spec):
    return "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n" + indented(spec, 2)


def over(example, text):
    """As a later MIME part, so that it can repeat any key of the example."""
    return ("Content-Type: multipart/mixed; boundary=part\n\n--part\n\n"
            f"{examples.template(example).decode()}\n--part\n\n{text}\n--part--\n")


def written_by_script(path, text, command=CALL):
    return f"#!/bin/bash\ncat >> {path} <<'END'\n{text}\nEND\n{command}\n"


def in_ignition(user="\n    token: demo00.0123456789abcdef", flag="", more='"x": 0'):
    config = typhoon.worker(typhoon.kubeconfig(ca="Q0E=", user=user),
                            typhoon.unit(flags=typhoon.FLAGS).rstrip() + f" {flag}\n")
    return f"{json.dumps(config)[:-1]},\n{more}}}"


# The places, how their format quotes a value, and what makes whole user data of one.
FORMATS = [
    (NODEADM, json.dumps, lambda text: over("nodeadm", as_node_config(text))),
    (CONTAINERD, json.dumps, lambda text: over(
        "nodeadm", as_node_config("containerd:\n  config: |\n" + indented(text, 4)))),
    (BOTTLEROCKET, json.dumps, lambda text: over("bottlerocket-token", f"[settings]\n{text}")),
    (AL2, shlex.quote, lambda text: f"#!/bin/bash\n{text}\n"),
    (AL2[len(FLAGS):], shlex.quote,
     lambda text: "#cloud-config\nruncmd:\n- |\n" + indented(text, 2)),
    (CONTAINERD, json.dumps,
     lambda text: written_by_script("/etc/eks/containerd/containerd-config.toml", text)),
    ([f"[host.«{URL}»]", "[host.'https://m'.header]\nX-Key = «{S}»"], json.dumps,
     lambda text: written_by_script("/etc/containerd/certs.d/docker.io/hosts.toml", text)),
    ([*(f"«KUBELET_EXTRA_ARGS={flag}»" for flag in FLAGS[:6]), f"«HTTPS_PROXY={URL}»"], json.dumps,
     lambda text: written_by_script("/etc/systemd/system/kubelet.service.d/40-own.conf",
                                    f"[Service]\nEnvironment={text}")),
    (NODEADM[::4], json.dumps, lambda text: written_by_script(
        "/etc/a.yaml", as_node_config(text), "nodeadm init -c file:///etc/a.yaml")),
    (OWN, json.dumps,
     lambda text: examples.with_own_settings(examples.template("nodeadm"), text).decode()),
    (POWERSHELL, lambda value: "'" + value.replace("'", "''") + "'",
     lambda text: f"<powershell>\n{text}\n</powershell>"),
    (KUBECONFIG, json.dumps, lambda text: in_ignition(user=f"\n    {text}")),
    ([f"«{flag}»" for flag in FLAGS], json.dumps, lambda text: in_ignition(flag=text)),
    (IGNITION, json.dumps, lambda text: in_ignition(more=text)),
]
PLACES = [(place, *rest) for places, *rest in FORMATS for place in places]

# Each takes the line that has the marker.
DAMAGES = [lambda line: line + ' "', lambda line: line + " x", lambda line: f"{line}\n{line}",
           lambda line: line[:-1], lambda line: "\t" + line,
           lambda line: line.replace(MARKER, MARKER + "\x01", 1),
           lambda line: line.replace(" = ", " ", 1).replace(": ", ":", 1)]


def plant(chance, place, write, wrap, ca_base64):
    secret = chance.choice(["", "12", MARKER]) + chance.choice(AWKWARD) + MARKER
    secret += chance.choice(["", chance.choice(AWKWARD) + MARKER])
    before, value, after = place.replace("»", "«").split("«")
    encoded = base64.b64encode(MARKER.encode() * 6).decode()
    value = value.replace("{S}", secret).replace("{W}", MARKER).replace("{B}", encoded)
    text = before + chance.choice([write, write, str])(value) + after
    if chance.random() < 0.3:
        damage = chance.choice(DAMAGES)
        text = "\n".join(damage(line) if MARKER in line or encoded in line else line
                         for line in text.split("\n"))
    user_data = wrap(text.replace("{CA}", ca_base64)).replace("{CA}", ca_base64)
    return text, examples.fill(user_data.encode(), "https://api.example", ca_base64)


def cases(seed, ca_base64):
    """For each place, once: the text with the marker, and the whole user data."""
    chance = random.Random(seed)
    return [plant(chance, *place, ca_base64) for place in PLACES]


def lines_with_marker(text):
    """Also with a part of it, in another letter case, or in base64."""
    spellings = (MARKER[:8], base64.b64encode(MARKER.encode() * 6).decode()[12:28])
    return [line for line in text.split("\n")
            if any(spelling.lower() in line.lower() for spelling in spellings)]
