"""A plugin of nbdkit's that serves a disk image as EBS serves a volume fresh from a snapshot.

docs/performance.md says where the figures come from.
"""

import concurrent.futures
import os
import threading
import time

import nbdkit

API_VERSION = 2
BLOCK_BYTES, SECONDS_PER_BLOCK, BLOCKS_AT_ONCE = 512 << 10, 0.1, 8

fetcher = concurrent.futures.ThreadPoolExecutor(BLOCKS_AT_ONCE)
fetches, lock, settings = {}, threading.Lock(), {}
config = settings.__setitem__


def thread_model():
    return nbdkit.THREAD_MODEL_PARALLEL


def open(readonly):
    return os.open(settings["file"], os.O_RDONLY)


def get_size(disk):
    return os.fstat(disk).st_size


def is_in_snapshot(disk, block):
    """A block that was never written is not, and costs nothing."""
    try:
        return os.lseek(disk, block * BLOCK_BYTES, os.SEEK_DATA) < (block + 1) * BLOCK_BYTES
    except OSError:
        return False


def pread(disk, buffer, offset, flags):
    blocks = range(offset // BLOCK_BYTES, (offset + len(buffer) - 1) // BLOCK_BYTES + 1)
    with lock:
        for block in blocks:
            if block not in fetches and is_in_snapshot(disk, block):
                fetches[block] = fetcher.submit(time.sleep, SECONDS_PER_BLOCK)
    concurrent.futures.wait([fetches[block] for block in blocks if block in fetches])
    os.preadv(disk, [buffer], offset)
