"""Container images made from programs of the host, since no registry can be reached."""

import hashlib
import io
import json
import platform
import tarfile
from pathlib import Path

NAME = "localhost/busybox:test"


def _tar(members):
    """`members` maps a name to a file's bytes, or to the target of a link."""
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.mode = 0o755
            if isinstance(content, str):
                info.type, info.linkname = tarfile.SYMTYPE, content
                archive.addfile(info)
            else:
                info.size = len(content)
                archive.addfile(info, io.BytesIO(content))
    return out.getvalue()


def _archive(files, command, names):
    """In the format of `docker save`."""
    layer = _tar(files)
    config = {
        "architecture": {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()], "os": "linux",
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]},
        "config": {"Env": ["PATH=/bin"], **command},
    }
    manifest = [{"Config": "config.json", "Layers": ["layer.tar"], "RepoTags": names}]
    return _tar({"layer.tar": layer, "config.json": json.dumps(config).encode(),
                 "manifest.json": json.dumps(manifest).encode()})


def archive(*more_names, salt=""):
    """Its command sleeps, so it also serves as the pause image. `salt` makes its layer differ."""
    return _archive({"bin/busybox": Path("/usr/bin/busybox").read_bytes(), "salt": salt.encode(),
                     **{f"bin/{name}": "busybox" for name in ("sh", "cp", "sleep")}},
                    {"Cmd": ["sleep", "2147483647"]}, [NAME, *more_names])


def of_program(path, name):
    """For a program that is linked statically."""
    return _archive({"bin/program": path.read_bytes()}, {"Entrypoint": ["/bin/program"]}, [name])
