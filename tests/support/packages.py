"""Debian packages for the node harness: our own, and the distribution's cloud-init."""

import functools
import subprocess

from tests.support.build import BUILD


@functools.cache
def build(generator):
    folder = BUILD / "packages"
    subprocess.run(["cpack", "-G", generator, "-B", folder], cwd=BUILD, check=True,
                   stdout=subprocess.DEVNULL)
    return max(folder.glob(f"nodeboot*.{generator.lower()}"), key=lambda path: path.stat().st_mtime)


@functools.cache
def cloud_init():
    """Only downloaded: installed, it would run at this host's next boot."""
    folder = BUILD / "packages"
    folder.mkdir(exist_ok=True)
    if not list(folder.glob("cloud-init_*.deb")):
        subprocess.run(["apt-get", "download", "-qq", "cloud-init"], cwd=folder, check=True)
    return next(folder.glob("cloud-init_*.deb"))
