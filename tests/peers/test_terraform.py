"""A real plan, by OpenTofu and the real provider for AWS. TOFU is the directory that has both."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support import examples, manual, namespace
from tests.support.build import NODEBOOT
from tests.support.documents import NODE_CONFIG, mime

MAIN = """
provider "aws" {
  region                      = "us-west-2"
  access_key                  = "none"
  secret_key                  = "none"
  skip_credentials_validation = true
  skip_requesting_account_id  = true
  skip_metadata_api_check     = "true"
}
module "nodes" { source = "./nodes" }
resource "aws_instance" "bastion" {
  ami           = "ami-1"
  instance_type = "t3.micro"
}
resource "aws_launch_template" "later" {
  user_data = base64encode("#!/bin/bash\\necho ${aws_instance.bastion.id}")
}
"""
MODULE = """
resource "aws_launch_template" "own" {
  for_each      = toset(["a"])
  image_id      = "ami-1"
  instance_type = "c7g.xlarge"
  user_data     = base64gzip(file("whole.yaml"))
}
resource "aws_launch_template" "managed" {
  user_data = sensitive(filebase64("fragment.mime"))
}
"""


@pytest.mark.xdist_group("terraform")
def test_a_real_plan(require, authority, tmp_path):
    require(None if "TOFU" in os.environ else "TOFU is not set")
    require(namespace.obstacle())
    prefix = Path(os.environ["TOFU"])
    whole = examples.fill(examples.template("nodeadm"), "https://api.example", authority.base64)
    fragment = mime(NODE_CONFIG.replace("PullQPS", "S3CR3T"), "application/node.eks.aws")
    for name, text in {"main.tf": MAIN, "nodes/main.tf": MODULE, "whole.yaml": whole.decode(),
                       "fragment.mime": fragment}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "terraform").symlink_to(prefix / "bin/tofu")
    provider, = (prefix / "plugins").glob("*/hashicorp/aws")
    source = provider.relative_to(prefix / "plugins")
    for module in (tmp_path, tmp_path / "nodes"):
        (module / "versions.tf").write_text(
            'terraform {\n  required_providers {\n    aws = { source = "%s" }\n  }\n}\n' % source)
    (tmp_path / "plugins").symlink_to(prefix / "plugins")

    with namespace.entered():
        result = subprocess.run(
            ["sh", "-ec", f"terraform init -plugin-dir=plugins/\n{manual.example('terraform')}"
             "terraform show -json plan.bin | nodeboot check --json - >report.json"],
            cwd=tmp_path, env={"PATH": f"{tmp_path}:{NODEBOOT.parent}:/usr/bin", "HOME": tmp_path},
            text=True, capture_output=True)
    assert result.returncode == 0, result.stderr
    assert "S3CR3T" not in result.stderr
    report = json.loads((tmp_path / "report.json").read_text())
    assert {each["name"]: (each["checked"], each["cluster"])
            for each in report["files"][0]["resources"]} == {
        "aws_launch_template.later": (False, None),
        "module.nodes.aws_launch_template.managed": (True, None),
        'module.nodes.aws_launch_template.own["a"]': (True, "demo")}
    assert [each["code"] for each in report["files"][0]["findings"]] == [
        "unknown-until-apply", "read-as-fragment", "unknown-kubelet-setting"]
    assert "c7g.xlarge" in [each["instanceType"] for each in report["machines"]]
