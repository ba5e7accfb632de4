"""Runs scripts in real bash, with no network, and with an /etc and a /tmp of their own."""

import os
import shutil
import subprocess

UNSHARE = ["unshare", "--map-root-user", "--mount", "--net", "--pid", "--fork", "--kill-child"]

PROGRAMS = {
    "etc/eks/bootstrap.sh": """
        while [ $# -gt 1 ]; do
            [ "$1" != --kubelet-extra-args ] || KUBELET_EXTRA_ARGS=$2
            shift
        done
        printf %s "$KUBELET_EXTRA_ARGS" >/etc/call""",
    "bin/probe": """
        [ "$1" = 0 ] || : >/etc/failed
        [ $# -lt 2 ] || printf '%s\\n' "$2"
        exit "$1" """,
    "bin/sudo": """
        [ "$1" != -E ] || { shift; exec "$@"; }
        exec env -i "PATH=$PATH" "$@" """,
}

# With errexit, no script runs unless its mounts are in place. The working directory stays within
# reach even if it is below /tmp.
DRIVER = """
set -e
mount --bind bin /usr/local/bin
mount --bind etc /etc
for script in *.sh; do
    mount -n -t tmpfs tmpfs /tmp
    cp "$script" /tmp/script
    (cd / && ulimit -f 1024 -v 500000 -t 5 && exec /tmp/script </dev/null >/dev/null 2>&1) || true
    for name in call failed; do [ ! -e etc/$name ] || mv etc/$name "$script.$name"; done
    umount -n --lazy /tmp
done
"""


def obstacle():
    made = subprocess.run([*UNSHARE, "true"], stderr=subprocess.DEVNULL)
    return "user namespaces are not allowed here" if made.returncode else None


def write_program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


def run(scripts, directory):
    """For each script: the --kubelet-extra-args of its last call or None, and whether a probe
    failed."""
    for name, text in PROGRAMS.items():
        write_program(directory / name, f"#!/bin/sh\n{text}\n")
    (directory / "bin/sh").symlink_to(shutil.which("bash"))
    (directory / "bin/awk").symlink_to(os.path.realpath(shutil.which("awk")))
    (directory / "etc/image").write_text("A=image\n")
    for index, text in enumerate(scripts):
        write_program(directory / f"{index}.sh", text)

    subprocess.run([*UNSHARE, "bash", "-c", DRIVER], cwd=directory, check=True, timeout=600,
                   env={"PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"})
    calls = [directory / f"{index}.sh.call" for index in range(len(scripts))]
    return [(call.read_text() if call.exists() else None, call.with_suffix(".failed").exists())
            for call in calls]
