"""Prints what cloud-init's own code makes of jinja templates, on our fake EC2.

Standard input has a JSON object with the fake's "items" and a list of "templates". cloud-init
could fall back on the real metadata address, so this has to run in a network namespace of its own.
"""

import json
import subprocess
import sys
import tempfile

from cloudinit import handlers, helpers
from cloudinit.handlers.jinja_template import render_jinja_payload_from_file
from cloudinit.sources.DataSourceEc2 import DataSourceEc2

from tests.support.fake_ec2 import FakeEc2


def write_instance_data(items, paths):
    cloud = FakeEc2(b"#!/bin/sh\n")
    cloud.more_items = items
    cloud.start()
    source = DataSourceEc2({"datasource": {"Ec2": {"metadata_urls": [cloud.url]}}}, None, paths)
    source._cloud_name = "aws"  # It would ask the firmware.
    assert source.get_data()


def render(template, paths):
    if handlers.type_from_starts_with(template) != "text/jinja2":
        return None
    return render_jinja_payload_from_file(template, "part",
                                          paths.get_runpath("instance_data_sensitive"))


if __name__ == "__main__":
    assert subprocess.check_output(["ip", "route"]) == b"", "this namespace has a way out"
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    request = json.load(sys.stdin)
    with tempfile.TemporaryDirectory() as directory:
        paths = helpers.Paths({"run_dir": directory, "cloud_dir": directory})
        write_instance_data(request["items"], paths)
        json.dump([render(template, paths) for template in request["templates"]], sys.stdout)
