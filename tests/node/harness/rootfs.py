"""The node's disk: a tiny /etc of its own, to go with the host's /usr."""

import secrets
import shutil
from pathlib import Path

NODE_IP = "192.0.2.10"
HOST_UNITS = Path("/usr/lib/systemd/system")
KEPT_AT_BOOT = ("dbus.", "systemd-journald.", "systemd-journald-dev-log.")


class Rootfs:
    def __init__(self, directory):
        self.directory = directory
        for name in ("usr", "root", "var/lib", "var/log", "var/tmp", "etc/systemd/system",
                     "etc/systemd/system-generators"):
            (directory / name).mkdir(parents=True)
        for name in ("bin", "sbin", "lib", "lib64"):
            (directory / name).symlink_to(f"usr/{name}")
        (directory / "var/run").symlink_to("../run")
        shutil.copytree("/etc/alternatives", directory / "etc/alternatives", symlinks=True)
        shutil.copy("/etc/os-release", directory / "etc")
        self.put("/etc/passwd", "root:x:0:0::/root:/bin/bash\nmessagebus:x:100:100::/:/bin/false\n"
                                "nobody:x:65534:65534::/:/bin/false\n")
        self.put("/etc/group", "root:x:0:\nmessagebus:x:100:\nnogroup:x:65534:\n")
        self.put("/etc/hosts", f"127.0.0.1 localhost\n{NODE_IP} node\n")
        self.put("/etc/resolv.conf", "nameserver 192.0.2.53\n")
        self.put("/etc/machine-id", secrets.token_hex(16) + "\n")
        self.put("/etc/systemd/journald.conf",
                 "[Journal]\nReadKMsg=no\nAudit=no\nRateLimitBurst=0\n")
        self.put("/harness/init", Path(__file__).with_name("init.sh").read_text(), 0o755)
        # nspawn looks for this name, before it mounts /usr, to learn that systemd can use cgroup2.
        self.put("/usr/lib/systemd/libsystemd-shared-252.so", "")
        self._mask_what_the_host_starts()

    def _mask_what_the_host_starts(self):
        for target in ("sysinit", "basic", "sockets", "timers", "multi-user"):
            for unit in HOST_UNITS.glob(f"{target}.target.wants/*"):
                mask = self.path(f"/etc/systemd/system/{unit.name}")
                if not unit.name.startswith(KEPT_AT_BOOT) and not mask.is_symlink():
                    mask.symlink_to("/dev/null")
        for generator in HOST_UNITS.parent.glob("system-generators/*"):
            self.path(f"/etc/systemd/system-generators/{generator.name}").symlink_to("/dev/null")

    def path(self, name):
        return self.directory / name.lstrip("/")

    def put(self, name, content, mode=0o644):
        """Also works on a running node, except under /var/lib, /run and /tmp."""
        path = self.path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        path.chmod(mode)

    def enable(self, unit, target, directory="/usr/lib/systemd/system"):
        wants = self.path(f"/etc/systemd/system/{target}.wants")
        wants.mkdir(exist_ok=True)
        (wants / unit).symlink_to(f"{directory}/{unit}")

    def add_service(self, name, kind, command, after="", is_early=False):
        """Writes a service that starts at boot."""
        self.put(f"/etc/systemd/system/{name}.service",
                 f"[Unit]\nAfter={after}\nDefaultDependencies={'no' if is_early else 'yes'}\n"
                 f"[Service]\nType={kind}\nKillSignal=SIGKILL\nExecStart={' '.join(command)}\n")
        self.enable(f"{name}.service", "multi-user.target", "/etc/systemd/system")
