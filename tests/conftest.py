import os

import pytest

from tests.support.pki import Authority


@pytest.fixture(scope="session")
def require():
    """require(obstacle) skips a test that cannot run here. In CI it fails the test instead."""
    def check(obstacle):
        if obstacle:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"cannot run: {obstacle}")
    return check


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("pki"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests of a file in tests/node share booted nodes, so one worker takes them all."""
    for item in items:
        if item.path.parent.name == "node" and not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
