"""User data in Terraform's plans and states, and in the AWS CLI's replies."""

import gzip
import json

import pytest

from tests.support.documents import NODE_CONFIG, encoded, mime, place_of, plan, resource

FRAGMENT = mime(NODE_CONFIG, "application/node.eks.aws")


@pytest.fixture
def whole(example):
    return example("nodeadm").decode()


def verdicts(report):
    return {each["name"]: (each["ok"], each["checked"], each["cluster"])
            for each in report["files"][0]["resources"]}


@pytest.mark.parametrize("key", ["planned_values", "values"])
def test_each_template_and_instance_is_found_in_modules_too(read, whole, key):
    inner = {"resources": [
        resource("module.a.module.b.aws_instance.plain", user_data=whole),
        resource("module.a.module.b.aws_instance.packed", user_data=None,
                 user_data_base64=encoded(gzip.compress(whole.encode())))]}
    root = {"child_modules": [{"child_modules": [inner]}], "resources": [
        resource("aws_launch_template.own", image_id="ami-1", user_data=encoded(whole),
                 instance_type="c7g.4xlarge"),
        resource("aws_launch_template.managed", image_id=None, user_data=encoded(FRAGMENT)),
        resource("aws_launch_template.empty", user_data=""),
        resource("aws_instance.looked_up", user_data="hello") | {"mode": "data"},
        resource("aws_s3_object.other", user_data="hello")]}
    report = read.report(json.dumps({"format_version": "1.0", key: {"root_module": root}}),
                         "--strict")
    assert verdicts(report) == {
        "aws_launch_template.own": (True, True, "demo"),
        "aws_launch_template.managed": (True, True, None),
        "module.a.module.b.aws_instance.plain": (True, True, "demo"),
        "module.a.module.b.aws_instance.packed": (True, True, "demo")}
    assert {(each["instanceType"], each["cpus"]) for each in report["machines"]} == {
        ("c7g.4xlarge", 16), ("m5.large", 2)}


def test_with_an_image_of_its_own_a_template_has_to_name_the_cluster(read):
    text = plan(resource("aws_launch_template.a", image_id="ami-1", user_data=encoded(FRAGMENT)))
    assert read.codes(text) == ["no-cluster"]
    assert read.codes(text, "--partial") == []


def test_a_finding_has_its_line_in_the_decoded_text_and_its_place_in_the_file(read, whole):
    misspelt = whole.replace("kubelet:", "kubelt:")
    text = plan(resource("aws_launch_template.a", user_data=encoded(misspelt)))
    finding, = read.findings(text)
    assert (finding["resource"], finding["source"], finding["line"]) == (
        "aws_launch_template.a", "<stdin> (aws_launch_template.a, decoded)",
        place_of(misspelt, "kubelt")[0])
    assert finding["location"]["line"] == place_of(text, '"user_data"')[0]

    text = plan(resource("aws_instance.a", user_data=misspelt))
    finding, = read.findings(text)
    assert (finding["line"], finding["column"]) == place_of(text, "kubelt")


@pytest.mark.parametrize("address, values, code, ok", [
    ("aws_instance.a", {"user_data": "0a" * 20}, "not-checked", True),
    ("aws_instance.bastion", {"user_data": "#!/bin/sh\nyum update\n"}, "not-checked", False),
    ("aws_launch_template.a", {"user_data": FRAGMENT}, "bad-encoding", False),
    ("aws_launch_template.a", {"user_data": encoded(NODE_CONFIG)}, "refused-at-launch", True),
])
def test_what_cannot_be_launched_or_checked_is_said(read, address, values, code, ok):
    text = plan(resource(address, **values))
    assert (read.codes(text)[0], read.report(text)["ok"]) == (code, ok)


def test_a_value_that_is_unknown_until_apply_is_said_to_be_so(read):
    resources = [resource(f"module.m.{name}") for name in (
        "aws_launch_template.a", "aws_instance.with", "aws_instance.without")]
    changes = [each | {"change": {"after_unknown": {"user_data": True}}} for each in resources]
    configured = {"type": "aws_instance", "name": "with", "expressions": {"user_data": {}}}
    text = plan(*resources, resource_changes=changes, configuration={"root_module": {
        "module_calls": {"m": {"module": {"resources": [configured]}}}}})
    assert [(each["resource"], each["code"]) for each in read.findings(text)] == [
        ("module.m.aws_launch_template.a", "unknown-until-apply"),
        ("module.m.aws_instance.with", "unknown-until-apply")]
    assert read.report(text)["ok"] and not read.report(text, "--strict")["ok"]


def test_sensitive_user_data_is_neither_quoted_nor_shown(nodeboot, whole):
    user_data = whole.replace("team=search", "team=S3CR3T") + "  S3CR3T: 1\n"
    text = plan(resource("aws_launch_template.a", user_data=encoded(user_data))
                | {"sensitive_values": {"user_data": True}})
    for command in ("check", "explain"):
        result = nodeboot(command, "-", stdin=text.encode())
        assert "unknown setting" in result.err and "S3CR3T" not in result.err + result.out


def version(number, data):
    return {"LaunchTemplateId": "lt-1", "VersionNumber": number,
            "LaunchTemplateData": {"ImageId": "ami-1", "UserData": data}}


@pytest.mark.parametrize("reply, names", [
    (lambda data: {"LaunchTemplateVersions": [version(1, data), version(2, data)]},
     ["lt-1:1", "lt-1:2"]),
    (lambda data: {"LaunchTemplateVersion": version(3, data)}, ["lt-1:3"]),
    (lambda data: version(4, data), ["lt-1:4"]),
    (lambda data: {"LaunchTemplateData": {"UserData": data}}, ["UserData"]),
    (lambda data: {"InstanceId": "i-1", "UserData": {"Value": data}}, ["i-1"]),
    (lambda data: {"Value": data}, ["UserData"]),
    (lambda data: data, ["UserData"]),
    (lambda data: [data, data], ["UserData/1", "UserData/2"]),
])
def test_each_reply_of_the_aws_cli(read, whole, reply, names):
    text = json.dumps(reply(encoded(whole)), indent=4) + "\n"
    for saved in (text, "\ufeff" + text.replace("\n", "\r\n"), text.replace("    ", "\t"),
                  f"# Ours.\n// From the CLI.\n{text}"):
        assert verdicts(read.report(saved)) == {name: (True, True, "demo") for name in names}


@pytest.mark.parametrize("text, code", [
    (plan(resource("aws_vpc.main")), "no-user-data"),
    ('{"InstanceId": "i-1", "UserData": {}}', "no-user-data"),
    ("apiVersion: v1\nkind: ConfigMap\n", "no-user-data"),
    (plan(resource("aws_vpc.main"))[:-9], "syntax-error"),
    ('{"format_version": ' + "[" * 100000, "syntax-error"),
    ("apiVersion: v1\nkind: List\n" + "# A comment.\n" * 1300000, "too-large"),
], ids=lambda value: value[:12])
def test_a_file_with_nothing_to_check_is_refused(read, text, code):
    assert read.codes(text) == [code]
