from contextlib import contextmanager

import pytest

from tests.node.harness import node as harness

running = []


def print_journals(node):
    for unit in ("containerd", "kubelet", "nodeboot"):
        print(f"--- journal of {unit}\n{node.journal(unit)[-6000:]}")


@pytest.fixture(scope="session")
def boot(require):
    """boot(user_data, customize, ...) is a context manager for a booted node."""
    require(harness.obstacle())

    @contextmanager
    def booted(user_data, customize=lambda node: None, **options):
        with harness.Node() as node:
            node.prepare(user_data, **options)
            customize(node)
            node.boot()
            running.append(node)
            try:
                yield node
            except Exception:
                print_journals(node)
                raise
            finally:
                running.remove(node)
    return booted


def pytest_exception_interact():
    for node in running:
        print_journals(node)
