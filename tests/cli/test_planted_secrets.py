"""A marker in each place that may hold a secret, one at a time, looked for in all that is shown.

SECRET_SEEDS=100 tries a hundred spellings of each place, not one."""

import json
import os

import pytest

from tests.cli.test_bundle import contents
from tests.support import namespace, planted
from tests.support.build import IS_SANITIZED
from tests.support.fake_ec2 import FakeEc2

NOBODY = 65534
TARGETS = ("nodeadm", "bottlerocket", "al2")


@pytest.fixture(params=range(int(os.environ.get("SECRET_SEEDS", 1))))
def cases(request, authority):
    return planted.cases(request.param, authority.base64)[::5 if IS_SANITIZED else 1]


@pytest.fixture
def cloud(require, example):
    """The daemon tries the proxies and endpoints that it is given, so it gets no way out."""
    require(namespace.obstacle())
    with namespace.entered():
        fake = FakeEc2(example("nodeadm")).start()
        yield fake
        fake.stop()


def open_to_others(root):
    """The names of all files, and what is in those that another user can read."""
    texts = []
    for path in root.rglob("*"):
        texts.append(str(path))
        if path.is_file() and path.stat().st_mode & 0o077:
            texts.append(f"{path.name}: " + path.read_text(errors="replace").replace("\n", " "))
    return "\n".join(texts)


def leaks(place, shown):
    return [f"{place!r} shows in {where}: {line}"
            for where, text in shown.items() for line in planted.lines_with_marker(text)[:1]]


def test_no_command_shows_a_secret(nodeboot, cases, tmp_path):
    found, secret_files = [], 0
    for number, (place, user_data) in enumerate(cases):
        root = tmp_path / str(number)
        check = nodeboot("check", "-", stdin=user_data)
        render = nodeboot("render", "-", "--json", "--root", root, stdin=user_data)
        shown = {"check": check.out + check.err, "render": render.out + render.err,
                 "a file": open_to_others(root)}
        if check.returncode == 0:
            explain = nodeboot("explain", "-", "--json", stdin=user_data)
            # The result on standard output is user data, which has to keep its secrets.
            convert = nodeboot("convert", "-", "--to", TARGETS[number % 3], stdin=user_data)
            shown |= {"explain": explain.out + explain.err, "convert": convert.err}
        found += leaks(place, shown)
        secret_files += any(path.is_file() and planted.MARKER.encode() in path.read_bytes()
                            for path in root.rglob("*"))
    assert not found, "\n".join(found)
    assert secret_files > len(cases) / 8, "too few markers have reached a file"


@pytest.mark.slow
def test_the_daemon_shows_no_secret(start, cloud, cases, nodeboot):
    console = start.root / "dev/console"
    console.parent.mkdir()
    console.touch(0o600)
    daemon = start("--debug")
    daemon.wait_configured()
    found, outcomes, read = [], set(), {"log": 0, "console": 0, "systemd": 0}
    for place, cloud.user_data in cases:
        shown = {"a dry run": json.dumps(daemon.request("/v1/dry-run", "POST"), indent=0)}
        outcomes.add(daemon.reload()["upToDate"])
        shown |= {f"{route} for {user}": json.dumps(daemon.request(route, user=user), indent=0)
                  for route in ("/v1/status", "/v1/config", "/readyz", "/metrics")
                  for user in (0, NOBODY)}
        shown |= contents(nodeboot("bundle", "--root", start.root, "--output=-",
                                   env=cloud.environment).stdout)
        streams = {"log": daemon.log, "console": console.read_text(),
                   "systemd": "\n".join(daemon.read_notifications())}
        for name, text in streams.items():
            shown[name], read[name] = text[read[name]:], len(text)
        found += leaks(place, shown | {"a file": open_to_others(start.root)})
    assert not found, "\n".join(found)
    assert outcomes == {True, False} and all(read.values())


@pytest.mark.slow
def test_another_user_gets_the_place_of_a_mistake_but_not_its_text(start, cloud):
    cloud.user_data = cloud.user_data.replace(b"team=search", b"team=our%plans")
    daemon = start()
    assert "our%plans" in daemon.wait_for_problem("user-data-invalid")["evidence"]
    for_root, for_nobody = (daemon.request("/v1/status", user=user)[1] for user in (0, NOBODY))
    assert "our%plans" in for_root["findings"][0]["message"] and "our%plans" in daemon.log
    assert "cannot have the value '(hidden)'" in for_nobody["problems"][0]["evidence"]
    assert for_nobody["findings"][0]["line"] == for_root["findings"][0]["line"]
    assert "our%plans" not in json.dumps([for_nobody, daemon.request("/readyz", user=NOBODY),
                                          daemon.read_notifications()])


@pytest.mark.slow
@pytest.mark.parametrize("variable, opening", [
    ("http_proxy", "a/"), ("HTTP_PROXY", "12#"), ("http_proxy", "a b"), ("HTTP_PROXY", "a@b?")])
def test_a_proxy_that_is_down_is_named_without_its_password(start, cloud, variable, opening):
    """Nothing listens on port 9 in this namespace."""
    url = f"http://me:{opening}{planted.MARKER}@127.0.0.1:9"
    cloud.user_data = b"[settings.kubernetes]\ncluster-name = 'demo'\n"
    variables = {"AWS_ENDPOINT_URL": "http://127.0.0.2:9", variable: url}
    daemon = start(env=cloud.environment | variables)
    status = daemon.wait("the call has failed", lambda status: status["problems"])
    assert "127.0.0.1 port 9" in status["problems"][0]["evidence"]
    assert not planted.lines_with_marker(json.dumps(status) + daemon.log)
