"""Where the program under test is."""

import os
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("NODEBOOT_BUILD", PROJECT / "build")).resolve()
NODEBOOT = BUILD / "nodeboot"
BOOT_PROGRAM = BUILD / "bin/nodeboot"  # What is installed as bin/nodeboot.
IS_SANITIZED = NODEBOOT.exists() and b"__asan_init" in NODEBOOT.read_bytes()
IS_COUNTED = NODEBOOT.exists() and b"GCOV_PREFIX" in NODEBOOT.read_bytes()
