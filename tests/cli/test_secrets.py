"""A marker in every secret field, looked for in all that nodeboot shows."""

import base64
import json

import pytest

from tests.cli.test_reconcile import CONTAINERD, wait_drift

MARKER = "s3cr3tmarker0000"
ENCODED = base64.b64encode(MARKER.encode() * 3).decode()

# Each line holds the marker, as S or in base64 as B.
FIELDS = {
    "bottlerocket-token": """
[settings]
aws.credentials = "{B}"
network.https-proxy = "http://me:{S}@proxy.example:3128"
container-registry.credentials = [{{registry = "r.example", username = "me", password = "{S}"}}]
container-registry.mirrors = [{{registry = "m.example", endpoint = ["https://me:{S}@m.example"]}}]
host-containers.admin.user-data = "{B}"
bootstrap-containers.step = {{mode = "off", user-data = "{B}"}}
[settings.kubernetes]
server-key = "{B}"
static-pods.pod = {{enabled = true, manifest = "{B}"}}
credential-providers.p = {{enabled = true, image-patterns = ["a"], environment.NAME = "{S}"}}
""",
    "nodeadm": """\
      - --manifest-url-header=Authorization:{S}
      - --storage-driver-password={S}
  instance:
    environment:
      default: {{AWS_SECRET_ACCESS_KEY: {S}, HTTPS_PROXY: 'http://me:{S}@proxy.example'}}
      kubelet:
        ANY_NAME: {S}
  containerd:
    baseRuntimeSpec: {{process: {{env: [NAME={S}]}}}}
    config: |
      [plugins."io.containerd.grpc.v1.cri".registry.configs."r.example".auth]
      password = "{S}"
      auth = "{B}"
""",
    "al2": """\
export AWS_SECRET_ACCESS_KEY={S} HTTPS_PROXY=http://me:{S}@proxy.example
export APISERVER_ENDPOINT=https://api.example DNS_CLUSTER_IP=10.0.0.10 B64_CLUSTER_CA={CA}
/etc/eks/bootstrap.sh demo --docker-config-json '{{"auths": {{"r": {{"auth": "{B}"}}}}}}'
k3s agent --token abcdef.{S}
""",
}


def assert_no_marker(text):
    assert MARKER not in text and ENCODED[:20] not in text


@pytest.fixture(params=FIELDS)
def planted(request, example, authority):
    fields = FIELDS[request.param].format(S=MARKER, B=ENCODED, CA=authority.base64)
    text = example(request.param).decode() + fields
    return text.replace("0123456789abcdef", MARKER)


def test_a_running_daemon_shows_no_secret(start, cloud, nodeboot, planted):
    cloud.user_data = planted.encode()
    cloud.credentials |= {"SecretAccessKey": MARKER, "Token": MARKER}
    (start.root / "dev").mkdir()
    (start.root / "dev/console").touch()
    daemon = start()
    daemon.wait_configured()
    shown = [nodeboot(*words, "--socket", daemon.socket).out
             for words in (["status"], ["explain"], ["explain", "--json"])]
    shown.append(json.dumps(daemon.request("/v1/config")))

    cloud.user_data = f"{planted}password = '{MARKER}".encode()
    daemon.reload()
    shown += [json.dumps(daemon.request("/v1/status")), daemon.request("/metrics")[1],
              nodeboot("doctor", "--root", start.root, env=cloud.environment).out]
    daemon.stop()
    assert "user-data-invalid" in daemon.read("dev/console")
    assert_no_marker("".join([*shown, daemon.log, daemon.read("dev/console"),
                              *daemon.read_notifications()]))


@pytest.mark.parametrize("damage", [
    lambda line: line + " \"", lambda line: line + "\n" + line, lambda line: line[:-1],
    lambda line: line.replace(MARKER, MARKER + "\x01").replace(ENCODED, ENCODED + "!"),
    lambda line: "\t" + line, lambda line: line.replace("=", " ", 1).replace(": ", ":", 1),
], ids=["stray-quote", "twice", "cut", "bad-character", "tab", "no-separator"])
def test_a_mistake_on_a_secrets_line_shows_no_secret(nodeboot, planted, damage):
    lines = planted.splitlines()
    for number, line in enumerate(lines):
        if MARKER in line or ENCODED in line:
            data = "\n".join([*lines[:number], damage(line), *lines[number + 1:], ""])
            result = nodeboot("check", "-", stdin=data.encode())
            assert_no_marker(result.out + result.err)


def mode_of(path):
    return path.stat().st_mode & 0o777


@pytest.mark.parametrize("password, encoded", [
    ("a/b", "a%2Fb"), ("a#b?", "a%23b%3F"), ("a b@c", "a%20b%40c"), ("100%", "100%25"),
    ("a%2Fb", "a%2Fb"), ("a$b:c", "a$b:c")])
def test_a_proxys_password_is_encoded_and_kept_out_of_the_units(nodeboot, example, tmp_path,
                                                                password, encoded):
    proxy = f"[settings.network]\nhttps-proxy = 'http://me:{password}@proxy.example:3128'\n"
    result = nodeboot("render", "-", "--root", ".", stdin=example("bottlerocket") + proxy.encode())
    assert ("nodeboot encodes it" in result.err) == (password != encoded)
    for unit in ("kubelet", "containerd"):
        path = tmp_path / f"etc/systemd/system/{unit}.service.d/nodeboot-proxy.env"
        assert f'HTTPS_PROXY="http://me:{encoded}@proxy.example:3128"\n' in path.read_text()
        assert mode_of(path) == 0o600
        drop_in = path.with_suffix(".conf").read_text()
        assert f"EnvironmentFile=/{path.relative_to(tmp_path)}\n" in drop_in and "@" not in drop_in


@pytest.mark.parametrize("line, mode", [("password = 'x'", 0o600), ("username = 'x'", 0o644)])
def test_a_kept_edit_with_a_secret_makes_its_file_private(start, cloud, line, mode):
    daemon = start()
    daemon.wait_configured()
    assert mode_of(start.root / CONTAINERD) == 0o644
    (start.root / CONTAINERD).write_text(f"{daemon.read(CONTAINERD)}\n[plugins.own]\n{line}\n")
    wait_drift(daemon, CONTAINERD, "kept")
    cloud.user_data += b"  containerd:\n    config: 'oom_score = -7'\n"
    daemon.reload()
    assert "oom_score = -7" in daemon.read(CONTAINERD) and "plugins.own" in daemon.read(CONTAINERD)
    assert mode_of(start.root / CONTAINERD) == mode
