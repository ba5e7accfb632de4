from tests.node.conftest import boot, pytest_runtest_makereport  # noqa: F401
