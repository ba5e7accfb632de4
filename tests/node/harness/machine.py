"""A disposable machine: systemd as PID 1 under systemd-nspawn, with no route out."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.node.harness.cgroups import Cgroups
from tests.node.harness.questions import Questions
from tests.node.harness.rootfs import Rootfs
from tests.support.build import BUILD, IS_COUNTED, PROJECT
from tests.support.waiting import until

PROGRAMS = ("systemd-nspawn", "busybox", "containerd", "ctr", "curl", "dbus-daemon", "etcd", "ip",
            "iptables", "openssl", "runc", "/usr/lib/cni/bridge", "/usr/lib/systemd/systemd")

# For tools/coverage: the program writes its counters to the build directory when it ends.
COUNTING = ["GCOV_PREFIX=/harness/counters",
            f"GCOV_PREFIX_STRIP={len(BUILD.parts) - 1}"] if IS_COUNTED else []

# With any of these systemd mounts a new /proc for the unit, without the fakes of init.sh:
# what the unit writes under /proc/sys would then change the host.
NEW_PROC = re.compile(
    "^(MountAPIVFS|PrivatePIDs|ProcSubset|ProtectControlGroups|ProtectProc)=", re.MULTILINE)


def obstacle():
    """Why this host cannot boot a machine, or None."""
    if os.geteuid() != 0:
        return "it needs root"
    for program in PROGRAMS:
        if not shutil.which(program, path="/usr/bin:/usr/sbin"):
            return f"{program} is not installed"
    if not Path("/bin").is_symlink():
        return "it needs a merged /usr"
    if subprocess.run("unshare --mount --net --pid --cgroup --fork true".split()).returncode:
        return "namespaces cannot be created here"
    return None


class Machine(Questions):
    """Fill `disk` and `programs`, then boot(). Leaving the `with` block removes everything."""

    def __init__(self):
        self.scratch = Path(tempfile.mkdtemp(prefix="nodeboot-node-"))
        self.disk = Rootfs(self.scratch / "root")
        # In memory, so that a full disk on the host cannot cause disk pressure on the node.
        self.memory = Path(tempfile.mkdtemp(prefix="nodeboot-node-", dir="/dev/shm"))
        self.usr = self.memory / "usr"  # what is laid over the host's /usr
        self.var_lib = self.memory / "var-lib"
        for directory in (self.usr, self.var_lib):
            directory.mkdir()
        self.programs = []
        self.devices = []
        self.cgroups = Cgroups(self.scratch.name)
        self.nspawn = None
        self.init_pid = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if COUNTING and self.init_pid and self.nspawn.poll() is None:
            self.run("systemctl", "stop", "nodeboot.socket", "nodeboot", check=False)
        self.power_off()
        shutil.rmtree(self.scratch)
        shutil.rmtree(self.memory)

    def power_off(self):
        if self.nspawn:
            self.nspawn.terminate()  # nspawn kills PID 1, which ends every process in the machine.
            self.nspawn.wait()
        self.cgroups.remove()

    def reboot(self):
        """As hard as a power cut."""
        self.power_off()
        self.boot()

    def shut_down(self, verb):
        """In good order, with "poweroff" or "reboot". boot() brings it back."""
        self.run("systemctl", "--no-block", verb, check=False)
        self.wait_until_off()

    def wait_until_off(self):
        self.nspawn.wait(timeout=200)
        self.power_off()

    def console(self):
        return (self.scratch / "console.log").read_text(errors="replace")

    def add_helper(self, name, module, *arguments, **options):
        """A service that runs a module of tests/support."""
        self.disk.add_service(name, "exec", ["env PYTHONPATH=/harness /usr/bin/python3 -m",
                                             f"tests.support.{module}", *arguments], **options)

    def _nspawn(self, *command):
        return [
            # The machine dies with this process. A private /run keeps nspawn's files off the host.
            "setpriv", "--pdeathsig", "TERM", "unshare", "--mount", "--net",
            "sh", "-ec", 'mount -n -t tmpfs tmpfs /run; exec "$@"', "sh",
            "systemd-nspawn", "--quiet", f"--directory={self.disk.directory}", "--machine=node",
            "--register=no", "--keep-unit", "--settings=no", "--private-network",
            "--resolv-conf=off", "--timezone=off", "--link-journal=no", "--console=read-only",
            f"--overlay=/usr:{self.usr}:/usr", f"--bind={self.var_lib}:/var/lib",
            "--tmpfs=/usr/local", *(f"--bind={device}" for device in self.devices),
            *(f"--bind-ro={Path(path).resolve()}:/usr/local/bin/{name}"
              for name, path in self.programs),
            *([f"--bind={BUILD}:/harness/counters"] if COUNTING else []),
            *(f"--setenv={variable}" for variable in COUNTING),
            "--system-call-filter=@keyring bpf", "--kill-signal=SIGKILL", *command,
        ]

    def _start(self, *command):
        self.cgroups.create()
        with open(self.scratch / "console.log", "wb") as console:
            self.nspawn = subprocess.Popen(self._nspawn(*command), stdin=subprocess.DEVNULL,
                                           stdout=console, stderr=console,
                                           preexec_fn=self.cgroups.enter)

    def bake(self, *command):
        """Runs a command on the disk without booting it, as an image build would."""
        self._start(*command)
        if self.nspawn.wait():
            raise RuntimeError(self.console()[-3000:])
        self.power_off()

    def boot(self):
        for unit in (PROJECT / "units").glob("*.service"):
            text = unit.read_text()
            assert "\nProtectKernelTunables=yes\n" in text or not NEW_PROC.search(text), \
                f"{unit} could set the host's sysctls"
        self._start("/harness/init")
        self.init_pid = until("systemd is PID 1", self._find_init)
        # Not is-system-running, which also waits for units that wait for the node.
        until("the machine has booted",
              lambda: self.out("systemctl", "is-active", "multi-user.target", check=False)
              == "active")
        assert self.out("ip", "route", "show", "default") == ""

    def _find_init(self):
        if self.nspawn.poll() is not None:
            raise RuntimeError(self.console())
        pid = self.nspawn.pid
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            try:
                if Path(f"/proc/{child}/comm").read_text() == "systemd\n":
                    return child
            except (FileNotFoundError, ProcessLookupError):  # One of nspawn's short-lived helpers.
                pass
        return None

    def run(self, *command, check=True, stdin="", timeout=300):
        result = subprocess.run(
            ["nsenter", "--target", self.init_pid, "--all", "--root", "--wd", "env", "-i",
             "PATH=/usr/local/bin:/usr/sbin:/usr/bin", "HOME=/root", "SYSTEMD_PAGER=",
             "LANG=C.UTF-8", "KUBECONFIG=/harness/admin.kubeconfig", *COUNTING, *command],
            input=stdin, capture_output=True, text=True, errors="replace", timeout=timeout)
        if check and result.returncode:
            raise RuntimeError(f"{command}: {result.returncode}\n{result.stdout}{result.stderr}")
        return result
