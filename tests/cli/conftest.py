import os
import subprocess

import pytest

from tests.cli.daemon import Daemon
from tests.support import examples
from tests.support.build import NODEBOOT
from tests.support.documents import Reader
from tests.support.fake_ec2 import FakeEc2

# A sanitizer's finding must not pass for exit status 1, "refused". No test may find a cloud of the
# machine's own either, so the metadata service is off unless a test gives its fake.
BASE_ENVIRONMENT = {"PATH": os.environ["PATH"], "ASAN_OPTIONS": "exitcode=99",
                    "UBSAN_OPTIONS": "exitcode=99", "AWS_EC2_METADATA_DISABLED": "true"}


def environment_with(variables):
    environment = BASE_ENVIRONMENT | (variables or {})
    if "AWS_EC2_METADATA_SERVICE_ENDPOINT" in environment:
        del environment["AWS_EC2_METADATA_DISABLED"]
    return environment


@pytest.fixture
def nodeboot(tmp_path):
    def run(*args, stdin=b"", env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        result = subprocess.run([NODEBOOT, *map(str, args)], input=stdin, cwd=tmp_path, timeout=120,
                                env=environment_with(env), **options)
        result.out = "" if "--output=-" in args else (result.stdout or b"").decode()
        result.err = (result.stderr or b"").decode()
        assert result.returncode in (0, 1, 2, 3), result.err
        return result
    return run


@pytest.fixture
def read(nodeboot):
    return Reader(nodeboot)


@pytest.fixture
def example(authority):
    return lambda dialect: examples.fill(examples.template(dialect), "https://api.example",
                                         authority.base64)


@pytest.fixture
def cloud(example):
    fake = FakeEc2(example("nodeadm")).start()
    yield fake
    fake.stop()


@pytest.fixture
def start(tmp_path_factory, cloud):
    """start(*args) runs a daemon against the fake cloud. All of a test's daemons share a root."""
    root = tmp_path_factory.mktemp("root")
    daemons = []

    def start_daemon(*args, env=None):
        variables = cloud.environment if env is None else env
        daemons.append(Daemon(root, args, environment_with(variables)))
        return daemons[-1]

    start_daemon.root = root
    yield start_daemon
    for daemon in daemons:
        daemon.stop()
