"""These tests need public data that the project does not carry. SHARED names its directory."""

import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    return Path(os.environ["SHARED"])
