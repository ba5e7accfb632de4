"""Debian's real cloud-init, with its real units. Its seed holds what the fake EC2 serves."""

import subprocess

from tests.support import packages

CONFIG = """\
datasource_list: [NoCloud]
datasource: {NoCloud: {seedfrom: /harness/cloud/}}
network: {config: disabled}
cloud_init_modules: [bootcmd, write-files]
cloud_config_modules: [runcmd]
cloud_final_modules: [scripts-per-boot, scripts-per-instance, scripts-user]
system_info: {distro: debian}
"""


def install(node):
    unpacked = packages.unpacked("cloud-init")
    for name, target in (("usr", node.usr), ("lib", node.usr / "lib"),
                         ("etc", node.disk.path("/etc"))):
        if (unpacked / name).exists():
            target.mkdir(exist_ok=True)
            subprocess.run(["cp", "-a", f"{unpacked / name}/.", target], check=True)
    node.disk.put("/etc/cloud/cloud.cfg", CONFIG)

    # Its generator would not find a seed in this place, so do what that does when it finds one.
    node.disk.enable("cloud-init.target", "multi-user.target")
    for stage in ("init-local", "init", "config", "final"):
        node.disk.enable(f"cloud-{stage}.service", "cloud-init.target")
    node.disk.path("/etc/systemd/system-generators/cloud-init-generator").symlink_to("/dev/null")
