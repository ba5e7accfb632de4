"""A jinja template is rendered as cloud-init renders it, or refused."""

import json
import random
import subprocess
import sys

import pytest

from tests.support import fake_ec2, packages
from tests.support.build import BUILD, PROJECT

HEADER = "## template: jinja\n"
FETCHED = {"ami-id": "ami-0abc", "instance-life-cycle": "spot",
           "placement/availability-zone-id": "usw2-az1"}
FACTS = {"cloud": "aws", "instanceId": fake_ec2.INSTANCE_ID, "instanceType": "m5.large",
         "accountId": "111122223333", "region": fake_ec2.REGION, "zone": "us-west-2a",
         "hostname": fake_ec2.NODE_NAME, "mac": fake_ec2.MAC, "ipv4": "192.0.2.10",
         "metadata": FETCHED}
ITEMS = FETCHED | {"instance-id": fake_ec2.INSTANCE_ID, "instance-type": "m5.large",
                   "hostname": fake_ec2.NODE_NAME, "placement/availability-zone": "us-west-2a"}
VARIABLES = [
    *(f"{top}{name}" for top in ("v1.", "") for name in (
        "availability_zone", "cloud_name", "instance_id", "local_hostname", "platform", "region")),
    *(f"ds.meta_data.{name}" for name in (
        "ami_id", "hostname", "instance_id", "instance_life_cycle", "instance_type",
        "local_hostname", "local_ipv4", "mac", "placement.availability_zone",
        "placement.availability_zone_id", "placement.region")),
    *(f"ds.dynamic.instance_identity.document.{name}" for name in (
        "accountId", "availabilityZone", "instanceId", "instanceType", "region")),
    "v1['instance-id']", 'ds["meta-data"].placement["availability_zone"]',
]


def ours(*texts, media_type=None, facts=FACTS):
    request = {"facts": facts, "parts": [{"text": text, "type": media_type} for text in texts]}
    return json.loads(subprocess.run([BUILD / "tests/unit/run_jinja"], input=json.dumps(request),
                                     text=True, stdout=subprocess.PIPE, check=True).stdout)


def made_up_template(rng):
    text = rng.choice(["#!/bin/sh\n", "#cloud-config\n", "\n#!/bin/sh\n"])
    for _ in range(rng.randint(1, 3)):
        space = rng.choice(["", " ", "\t "])
        text += rng.choice(["", "a ", "${b}", "{c}", "}}", "é\n", "%} #}"])
        text += "{{" + space + rng.choice(VARIABLES) + space + "}}"
    text = HEADER + text + rng.choice(["", "\n", "\n\n", "}", "{"])
    at = rng.randrange(len(text))
    return text[:at] + rng.choice(["", *"{}%#-_.'[] \nJ"]) + text[at + rng.randint(0, 1):]


def test_cloud_init_renders_the_same(require):
    isolated = ["unshare", "--net", "--map-root-user"]
    require(subprocess.run([*isolated, "true"]).returncode and "it needs a network namespace")
    rng = random.Random(1)
    plain = [f"{HEADER}#!/bin/sh\necho {{{{ {name} }}}}\n" for name in VARIABLES]
    templates = plain + [made_up_template(rng) for _ in range(1000)]
    followed = {template: result["text"]
                for template, result in zip(templates, ours(*templates)) if "text" in result}
    assert set(plain) <= set(followed) and len(followed) > len(plain) + 100

    path = f"{PROJECT}:{packages.unpacked('cloud-init')}/usr/lib/python3/dist-packages"
    real = subprocess.run([*isolated, sys.executable, "-Bm", "tests.support.ask_cloud_init_jinja"],
                          input=json.dumps({"items": ITEMS, "templates": list(followed)}),
                          text=True, stdout=subprocess.PIPE, check=True,
                          env={"PYTHONPATH": path, "PATH": "/usr/sbin:/usr/bin"}).stdout
    for (template, text), expected in zip(followed.items(), json.loads(real), strict=True):
        assert text == expected, template


def test_lines_keep_their_numbers():
    assert ours(HEADER + "#!/bin/sh\n") == [{"text": "#!/bin/sh\n", "line": 2}]


@pytest.mark.parametrize("line, error", [
    ("a {{ v1.distro }} b", "3:3: '{{ v1.distro }}' is jinja that nodeboot does not follow"),
    ("{{ v1.region | upper }}", "3:1: '{{ v1.region | upper }}' is jinja that"),
    ("{{ v1.instance-id }}", "3:1: '{{ v1.instance-id }}' is jinja that"),
    ("{{ ds.meta_data }}", "3:1: '{{ ds.meta_data }}' is jinja that"),
    ("{% if region %}a{% endif %}", "3:1: '{% if region %}' is jinja that"),
    ("{{ region", "3:1: '{{ region' is jinja that"),
    ("echo ${#LIST[@]}", "3:7: '{#LIST[@]}' starts a comment in a jinja template"),
])
def test_other_jinja_is_refused_at_its_place(line, error):
    assert ours(f"{HEADER}#!/bin/sh\n{line}\n")[0]["error"].startswith(f"user-data:{error}")


def test_a_template_that_cloud_init_would_drop_is_refused():
    late, boothook = ours(f"\n{HEADER}#!/bin/sh\n", f"{HEADER}#cloud-boothook\n")
    assert "only if its very first line" in late["error"]
    assert "has to go on with #cloud-config or #!" in boothook["error"]


def test_a_value_that_is_not_known_is_asked_for():
    text = HEADER + "#!/bin/sh\n{{ ds.meta_data.ami_id }}"
    result, = ours(text, facts=FACTS | {"metadata": {}})
    assert "whose value is not known here" in result["error"] and result["needs"] == "ami-id"


def test_the_type_of_a_part_decides_whether_it_is_rendered():
    text = HEADER + "#cloud-config\n"
    assert ours(text, media_type="text/cloud-config") == [{}]
    assert ours(HEADER + "apiVersion: node.eks.aws/v1alpha1\n") == [{}]
    for media_type in ("text/jinja2", "text/x-shellscript", "text/plain"):
        assert ours(text, media_type=media_type)[0]["text"] == "#cloud-config\n"


@pytest.fixture
def call(authority):
    return ("/etc/eks/bootstrap.sh demo --apiserver-endpoint https://api.example --dns-cluster-ip "
            f"10.0.0.10 --b64-cluster-ca {authority.base64} --kubelet-extra-args --node-labels=a=")


@pytest.mark.parametrize("start", ["#!/bin/bash\n", "#cloud-config\nruncmd:\n- "])
def test_a_variable_reaches_the_node(nodeboot, call, start):
    text = HEADER + start + call + "{{ v1.availability_zone }}\n"
    result = nodeboot("explain", "-", stdin=text.encode())
    assert "node.labels.a = us-west-2a " in result.out, result.err


def test_check_refuses_a_call_among_other_jinja(nodeboot, call):
    result = nodeboot("check", "-", stdin=f"{HEADER}#!/bin/sh\n{call}{{{{ distro }}}}\n".encode())
    assert result.returncode == 1 and "'{{ distro }}' is jinja that" in result.out + result.err


def test_other_jinja_beside_the_settings_is_a_warning(nodeboot, example):
    data = (b"Content-Type: multipart/mixed; boundary=B\n\n--B\n\n" + example("nodeadm")
            + f"\n--B\n\n{HEADER}#cloud-config\nfqdn: {{{{ distro }}}}\n--B--\n".encode())
    assert nodeboot("check", "-", stdin=data).returncode == 0
    assert nodeboot("check", "--strict", "-", stdin=data).returncode == 1


def test_convert_keeps_a_template_and_says_so(nodeboot, call):
    text = f"{HEADER}#!/bin/sh\necho {{{{ region }}}} >/etc/motd\n{call}b\n"
    result = nodeboot("convert", "--to", "nodeadm", "-", stdin=text.encode())
    assert text in result.out and "a jinja template are not converted" in result.err
    strict = nodeboot("convert", "--strict", "--to", "nodeadm", "-", stdin=text.encode())
    assert strict.returncode == 1
