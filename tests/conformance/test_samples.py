"""The samples of fragments, and of user data in other documents."""

import base64
import json
import re
import subprocess

import pytest

from tests.support.build import NODEBOOT
from tests.support.documents import encoded

# Each sample, a setting in it, and a misspelling of that.
SAMPLES = {
    "fragment-karpenter-al2.sh": ("registryPullQPS", "registryPulQPS"),
    "fragment-karpenter-bottlerocket.toml": ("kube-api-qps", "kube-api-qsp"),
    "fragment-managed-al2.mime": (
        "yum install -y amazon-ssm-agent",
        "sed -i 's/KUBELET_EXTRA_ARGS=$2/KUBELET_EXTRA_ARGS=\"$2 --max-pod=9\"/' "
        "/etc/eks/bootstrap.sh"),
    "fragment-managed-nodeadm.yaml": ("shutdownGracePeriod", "shutdownGracePerod"),
    "wrapped-ec2nodeclass.yaml": ("registryPullQPS", "registryPulQPS"),
    "wrapped-eksctl.yaml": ("--container-runtime", "--container-runtme"),
    "wrapped-instance-attribute.json": ("--kubelet-extra-args", "--kubelet-extra-arg"),
    "wrapped-launch-template.json": ("--kubelet-extra-args", "--kubelet-extra-arg"),
    "wrapped-query-result.json": ("--kubelet-extra-args", "--kubelet-extra-arg"),
    "wrapped-terraform-plan.json": ("--kubelet-extra-args", "--kubelet-extra-arg"),
}


def check(name, text):
    options = ["--partial"] if name.startswith("fragment") else []
    result = subprocess.run([NODEBOOT, "check", "--json", "-", *options], input=text, text=True,
                            capture_output=True)
    return json.loads(result.stdout)["files"][0]


def line_of(text, word):
    return text[:text.index(word)].count("\n") + 1


def test_none_is_left_out(shared):
    samples = shared / "data/samples"
    assert {path.name for path in (*samples.glob("fragment-*"), *samples.glob("wrapped-*"))} == set(
        SAMPLES)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_passes_and_a_misspelling_in_it_is_found(shared, name):
    text = (shared / "data/samples" / name).read_text()
    assert check(name, text)["ok"]

    right, wrong = SAMPLES[name]
    packed = re.search(r"[\w+/=]{200,}", text) if name.endswith(".json") else None
    inner = base64.b64decode(packed[0]).decode() if packed else text
    planted = inner.replace(right, wrong)
    outer = text.replace(packed[0], encoded(planted)) if packed else planted
    places = [(each["line"], each["location"]["line"]) for each in check(name, outer)["findings"]
              if "did you mean" in (each["help"] or "")]
    assert (line_of(planted, wrong),
            line_of(text, packed[0]) if packed else line_of(planted, wrong)) in places
