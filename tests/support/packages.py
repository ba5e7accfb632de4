"""Debian packages that the tests need as files: our own, and some that are only unpacked."""

import fcntl
import functools
import os
import subprocess
from contextlib import contextmanager

from tests.support.build import BUILD

DIRECTORY = BUILD / "packages"


@contextmanager
def _one_worker_at_a_time():
    DIRECTORY.mkdir(exist_ok=True)
    with open(DIRECTORY / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@functools.cache
def build(generator):
    """Each process packs its own, so that none reads a file that another is writing."""
    directory = DIRECTORY / os.environ.get("PYTEST_XDIST_WORKER", "main")
    with _one_worker_at_a_time():
        subprocess.run(["cpack", "-G", generator, "-B", directory], cwd=BUILD, check=True,
                       stdout=subprocess.DEVNULL)
    return max(directory.glob(f"nodeboot*.{generator.lower()}"),
               key=lambda path: path.stat().st_mtime)


def download(name):
    """Installed, cloud-init and prometheus would run at this host's next boot."""
    with _one_worker_at_a_time():
        if not list(DIRECTORY.glob(f"{name}_*.deb")):
            subprocess.run(["apt-get", "download", "-qq", name], cwd=DIRECTORY, check=True)
    return next(DIRECTORY.glob(f"{name}_*.deb"))


def unpacked(name):
    package = download(name)
    with _one_worker_at_a_time():
        if not (DIRECTORY / name).exists():
            subprocess.run(["dpkg", "--extract", package, DIRECTORY / name], check=True)
    return DIRECTORY / name


def assert_promtool_accepts(metrics):
    result = subprocess.run([unpacked("prometheus") / "usr/bin/promtool", "check", "metrics"],
                            input=metrics, text=True, capture_output=True)
    assert (result.returncode, result.stdout + result.stderr) == (0, "")
