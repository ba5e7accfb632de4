"""Running a program and taking its time and memory."""

import os
import statistics
import subprocess
import time


def run_once(command, **options):
    """Seconds, and peak resident KiB. GNU time reports that, since a fork of Python is large."""
    started = time.perf_counter()
    result = subprocess.run(["/usr/bin/time", "--format=%M", *map(os.fspath, command)],
                            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **options)
    seconds = time.perf_counter() - started
    if result.returncode:
        raise RuntimeError(f"{command}: {result.stderr.decode()[-2000:]}")
    return seconds, int(result.stderr.split()[-1])


def peak_kib(command):
    return run_once(command)[1]


def medians(measure, runs):
    return [statistics.median(column) for column in zip(*(measure() for _ in range(runs)))]


def print_table(title, header, rows):
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
