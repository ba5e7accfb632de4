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
