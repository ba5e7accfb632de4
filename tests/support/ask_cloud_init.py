"""Prints the user data that cloud-init's own code reads from one of our fakes.

ask_cloud_init.py NAME takes what the fake is to serve on standard input. It puts the fake on the
cloud's real address, so it has to run in a network namespace of its own.
"""

import base64
import subprocess
import sys

from cloudinit import util
from cloudinit.sources import DataSourceAzure, DataSourceGCE, DataSourceOpenStack, URLParams
from cloudinit.sources.helpers import digitalocean, hetzner

from tests.support.fake_clouds import CLOUDS

URL = "http://169.254.169.254"

READERS = {
    "gce": lambda: DataSourceGCE.read_md(f"{URL}/computeMetadata/v1/", URLParams(0, 5, 0, 0),
                                         platform_check=False)["user-data"],
    "azure": lambda: base64.b64decode(DataSourceAzure._userdata_from_imds(
        DataSourceAzure.get_metadata_from_imds(0, api_version="2021-08-01"))),
    "openstack": lambda: DataSourceOpenStack.read_metadata_service(URL, retries=0)["userdata"],
    "hetzner": lambda: hetzner.maybe_b64decode(hetzner.read_userdata(f"{URL}/hetzner/v1/userdata")),
    "digitalocean": lambda: digitalocean.read_metadata(f"{URL}/metadata/v1.json")["user_data"],
}

if __name__ == "__main__":
    assert subprocess.check_output(["ip", "route"]) == b"", "this namespace has a way out"
    subprocess.run("ip link set lo up && ip address add 169.254.169.254/32 dev lo", shell=True,
                   check=True)
    CLOUDS[sys.argv[1]](sys.stdin.buffer.read()).start("169.254.169.254", 80)
    sys.stdout.buffer.write(util.encode_text(READERS[sys.argv[1]]()))
