"""A network namespace of a test's own. It has no way out, so its fakes can take real addresses."""

import ctypes
import os
import subprocess
from contextlib import contextmanager

CLONE_NEWNET = 0x40000000
libc = ctypes.CDLL(None, use_errno=True)


def obstacle():
    made = subprocess.run(["unshare", "--net", "true"], stderr=subprocess.DEVNULL)
    return made.returncode and "it needs root, for a network namespace"


def _check(result):
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


@contextmanager
def entered():
    """Moves this thread, and so the sockets, threads and programs that it starts, into one."""
    with open("/proc/thread-self/ns/net") as outer:
        _check(libc.unshare(CLONE_NEWNET))
        try:
            ip("link set lo up")
            yield
        finally:
            _check(libc.setns(outer.fileno(), CLONE_NEWNET))


def ip(*commands):
    for command in commands:
        subprocess.run(["ip", *command.split()], check=True)
