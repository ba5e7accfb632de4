"""An EC2 instance under QEMU's software emulation, with NVMe drives and a serial console."""

import base64
import re
import shlex
import subprocess
import time

from tests.node.harness.questions import Questions
from tests.support import fake_ec2
from tests.support.waiting import until
from tests.vm.harness import image as images
from tests.vm.harness.cloud import ADDRESS, NODE_NAME

# cloud-init wants a UUID that starts with ec2, and the same as the serial number.
UUID = "ec2a1b7d-9e35-4c2a-8b7d-0fa4e0c2a1b7"
EC2_SIGNS = [
    "-smbios", f"type=1,manufacturer=Amazon EC2,product=m5.large,serial={UUID},uuid={UUID}",
    "-smbios", f"type=2,manufacturer=Amazon EC2,asset={fake_ec2.INSTANCE_ID}"]
PATIENCE_SECONDS = 600
INSTANCE_STORE, DATA_VOLUME = ("AWS1", "AWS2"), ("vol1",)


class VirtualMachine(Questions):
    def __init__(self, cloud, image, directory, drives=(), seed=None, root_url=None):
        """`drives` are the serial numbers of those that it has beside the root disk. With `seed`,
        the image of a volume with user data, it is no EC2 instance. `root_url` is a server of the
        image's disk, which is otherwise read as a file."""
        self.seed = seed
        self.cloud, self.image, self.directory, self.drives = cloud, image, directory, drives
        self.qemu = self.powered_on = None
        self._create_drive("vol0", "-F", "raw", "-b", root_url or image.disk)
        self.blank_the_drives()

    def _create_drive(self, serial, *options):
        subprocess.run(["qemu-img", "create", "-q", "-f", "qcow2", self.directory / serial,
                        *options], check=True)

    def blank_the_drives(self):
        for serial in self.drives:
            self._create_drive(serial, "-o", "size=4G")

    def _command(self, kernel_options, units):
        command = [
            "qemu-system-x86_64", "-accel", "tcg", "-machine", "q35", "-cpu", "Nehalem",
            "-smp", "2", "-m", "3G", "-nodefaults", "-no-reboot", "-display", "none",
            "-serial", f"file:{self.directory}/console", "-kernel", self.image.kernel,
            "-append", f"root={images.ROOT_DEVICE} rootwait ro console=ttyS0 quiet "
                       f"mitigations=off {kernel_options}",
            "-netdev", "tap,id=net,ifname=tap0,script=no,downscript=no",
            "-device", f"virtio-net-pci,netdev=net,mac={fake_ec2.MAC},romfile=",
            "-device", "virtio-rng-pci"]
        # cloud-init looks for a seed before udev runs, and only this driver is built in.
        command += ["-drive", f"if=none,id=seed,format=raw,file={self.seed}",
                    "-device", "nvme,drive=seed,serial=seed"] if self.seed else EC2_SIGNS
        for serial in ("vol0", *self.drives):
            command += ["-drive", f"if=none,id={serial},file={self.directory / serial}",
                        "-device", f"nvme,drive={serial},serial={serial}"]
        for name, text in units.items():
            kind = "unit-dropin" if name.endswith(".d") else "extra-unit"
            command += ["-smbios", f"type=11,value=io.systemd.credential.binary:systemd.{kind}."
                        f"{name.removesuffix('.d')}={base64.b64encode(text.encode()).decode()}"]
        return self.cloud.in_network("setpriv", "--pdeathsig", "KILL", *command)

    def boot(self, kernel_options="", units=None):
        """`units` are for this boot alone. A name that ends in ".d" is a drop-in for that unit."""
        # With two CPUs, QEMU 7.2 now and then crashes a kernel that is patching its own code.
        for _ in range(5):
            self.power_off()
            (self.directory / "console").write_text("")
            self.powered_on = time.monotonic()
            self.qemu = subprocess.Popen(self._command(kernel_options, units or {}),
                                         stdin=subprocess.DEVNULL)
            if self.wait_for_console(f"{images.STARTED}|Oops: int3") == images.STARTED:
                return
        raise RuntimeError("the kernel crashes at each boot")

    def power_off(self):
        """As hard as a power cut."""
        if self.qemu:
            subprocess.run(self._ssh("-O", "exit"), capture_output=True)
            self.qemu.kill()
            self.qemu.wait()

    def shut_down(self):
        self.run("systemctl", "--no-block", "poweroff", check=False)
        self.qemu.wait(timeout=PATIENCE_SECONDS)

    def console(self):
        return (self.directory / "console").read_text(errors="replace")

    def wait_for_console(self, pattern):
        def find():
            text = self.console()
            found = re.search(pattern, text)
            assert found or (self.qemu.poll() is None and "Kernel panic" not in text), text
            return found
        return until(f"the console shows {pattern}", find, PATIENCE_SECONDS)[0]

    def _ssh(self, *options):
        return self.cloud.in_network(
            "ssh", "-F", "/dev/null", "-i", self.image.key, "-oStrictHostKeyChecking=no",
            "-oUserKnownHostsFile=/dev/null", "-oLogLevel=error", "-oBatchMode=yes",
            "-oConnectTimeout=60", "-oControlMaster=auto", "-oControlPersist=10m",
            f"-oControlPath={self.directory}/ssh", *options, f"root@{ADDRESS}")

    def run(self, *command, check=True, stdin=""):
        result = subprocess.run([*self._ssh(), shlex.join(command)], input=stdin, text=True,
                                capture_output=True, errors="replace", timeout=PATIENCE_SECONDS)
        if check and result.returncode:
            raise RuntimeError(f"{command}: {result.returncode}\n{result.stdout}{result.stderr}")
        return result

    def wait_for_login(self):
        until("ssh answers", lambda: self.run("true", check=False).returncode == 0,
              PATIENCE_SECONDS)

    def wait_ready(self):
        self.wait_for_console("nodeboot: == .* is Ready")
        self.wait_for_login()

    def read_in_pod(self, path, **options):
        return self.cloud.read_in_pod(NODE_NAME, path, **options)
