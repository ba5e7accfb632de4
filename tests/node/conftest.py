from contextlib import contextmanager

import pytest

from tests.node.harness import node as harness

running = []


def journals(node):
    if node.nspawn.poll() is not None:
        return node.console()[-6000:]
    return "\n".join(f"--- journal of {unit}\n{node.journal(unit)[-6000:]}"
                     for unit in ("containerd", "kubelet", "nodeboot"))


@pytest.fixture(scope="session")
def boot(require):
    """boot(user_data, customize, ...) is a context manager for a booted node."""
    require(harness.obstacle())

    @contextmanager
    def booted(user_data, customize=lambda node: None, kind=harness.Node, **options):
        with kind() as node:
            node.prepare(user_data, **options)
            customize(node)
            node.boot()
            running.append(node)
            try:
                yield node
                if node.nspawn.poll() is None:
                    node.assert_no_crash()
            except Exception:
                print(journals(node))
                raise
            finally:
                running.remove(node)
    return booted


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    if report.failed:
        report.sections += [("journals", journals(node)) for node in running]
