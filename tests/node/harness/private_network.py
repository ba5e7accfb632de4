"""Debian's tinyproxy, and its docker-registry posing as ECR, inside the machine."""

import shutil
import subprocess

from tests.node.harness import container_image
from tests.node.harness.rootfs import NODE_IP
from tests.support.fake_ec2 import ECR_PASSWORD
from tests.support.pki import Authority

PROXY_PASSWORD = "pr0xy-passw0rd"
PROXY = f"http://node:{PROXY_PASSWORD}@{NODE_IP}:8888"
REGISTRY = "111122223333.dkr.ecr.us-west-2.amazonaws.com"
PROGRAMS = ("tinyproxy", "docker-registry", "htpasswd", "update-ca-certificates")


def obstacle():
    return next((f"{name} is not installed" for name in PROGRAMS
                 if not shutil.which(name, path="/usr/bin:/usr/sbin")), None)


def add_proxy(node):
    node.disk.put("/harness/tinyproxy.conf",
                  f"Port 8888\nListen {NODE_IP}\nLogLevel Connect\n"
                  f"BasicAuth node {PROXY_PASSWORD}\n")
    node.disk.add_service("proxy", "exec", ["stdbuf -oL tinyproxy -d -c /harness/tinyproxy.conf"])


def corporate_authority(directory):
    authority = Authority(directory)
    authority.issue("registry", "/CN=registry", f"subjectAltName=DNS:{REGISTRY}")
    return authority


def add_registry(node, authority):
    """It demands the fake ECR's password, and only the corporate authority vouches for it."""
    for name in ("registry.crt", "registry.key", "ca.crt"):
        node.disk.put(f"/harness/registry/{name}", (authority.directory / name).read_bytes())
    node.disk.put("/harness/registry/users",
                  subprocess.check_output(["htpasswd", "-Bbn", "AWS", ECR_PASSWORD]))
    node.disk.put("/harness/registry/config.yml", f"""\
version: 0.1
storage: {{filesystem: {{rootdirectory: /var/lib/registry}}}}
auth: {{htpasswd: {{realm: ecr, path: /harness/registry/users}}}}
http:
  addr: {NODE_IP}:443
  tls: {{certificate: /harness/registry/registry.crt, key: /harness/registry/registry.key}}
""")
    node.disk.put("/etc/ca-certificates.conf", "")
    node.disk.path("/etc/ssl/certs").mkdir(parents=True)
    node.disk.add_service("registry", "exec",
                          ["docker-registry serve /harness/registry/config.yml"])


def push(node, name):
    container_image.store(node.var_lib / "registry", name)
