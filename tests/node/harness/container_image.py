"""Container images made from programs of the host, since no registry can be reached."""

import gzip
import hashlib
import io
import json
import platform
import tarfile
from pathlib import Path

NAME = "localhost/busybox:test"
SLEEP = {"Cmd": ["sleep", "2147483647"]}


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


def _config(layers, command):
    return json.dumps({
        "architecture": {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()], "os": "linux",
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"
                                                  for layer in layers]},
        "config": {"Env": ["PATH=/bin"], **command},
    }).encode()


def _archive(files, command, names):
    """In the format of `docker save`."""
    layer = _tar(files)
    manifest = [{"Config": "config.json", "Layers": ["layer.tar"], "RepoTags": names}]
    return _tar({"layer.tar": layer, "config.json": _config([layer], command),
                 "manifest.json": json.dumps(manifest).encode()})


def _busybox(salt):
    return {"bin/busybox": Path("/usr/bin/busybox").read_bytes(), "salt": salt.encode(),
            **{f"bin/{name}": "busybox" for name in ("sh", "cp", "sleep")}}


def archive(*more_names, salt=""):
    """Its command sleeps, so it also serves as the pause image. `salt` makes its layer differ."""
    return _archive(_busybox(salt), SLEEP, [NAME, *more_names])


def blobs(salt, ballast=()):
    """The same image as a registry holds it: its layers, its config and its manifest. Each item of
    `ballast` is the content of one more layer."""
    def describe(kind, blob):
        return {"mediaType": f"application/vnd.oci.image.{kind}", "size": len(blob),
                "digest": f"sha256:{hashlib.sha256(blob).hexdigest()}"}

    layers = [_tar(_busybox(salt)), *(_tar({f"ballast-{index}": content})
                                      for index, content in enumerate(ballast))]
    config = _config(layers, SLEEP)
    packed = [gzip.compress(layer, compresslevel=6, mtime=0) for layer in layers]
    return *packed, config, json.dumps({
        "schemaVersion": 2, "mediaType": "application/vnd.oci.image.manifest.v1+json",
        "config": describe("config.v1+json", config),
        "layers": [describe("layer.v1.tar+gzip", layer) for layer in packed]}).encode()


def store(directory, name, ballast=()):
    """Writes that image into the directory of a docker-registry, which need not run."""
    def put(path, content):
        file = directory / "docker/registry/v2" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)

    repository, tag = name.split(":")
    *parts, manifest = blobs(name, ballast)
    for blob in (*parts, manifest):
        digest = hashlib.sha256(blob).hexdigest()
        link = f"sha256:{digest}".encode()
        place = "_manifests/revisions" if blob is manifest else "_layers"
        put(f"blobs/sha256/{digest[:2]}/{digest}/data", blob)
        put(f"repositories/{repository}/{place}/sha256/{digest}/link", link)
    put(f"repositories/{repository}/_manifests/tags/{tag}/current/link", link)


def of_program(path, name):
    """For a program that is linked statically."""
    return _archive({"bin/program": path.read_bytes()}, {"Entrypoint": ["/bin/program"]}, [name])
