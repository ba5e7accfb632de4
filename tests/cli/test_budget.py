"""Costly input gets a result or a refusal in each command and in the daemon, within 256 MiB.

No test here measures time. tests/unit/test_budget.c checks the counted steps that stand for it."""

import gzip
import json
import re
import resource
from pathlib import Path

import pytest

from tests.support import typhoon
from tests.support.build import IS_SANITIZED

MIB = 1 << 20
MEMORY = "more than 64 MiB of memory"
STEPS = "more than 50 million steps"
TOO_LARGE_TO_LIST = "too many or too long to list"

pytestmark = pytest.mark.skipif(IS_SANITIZED, reason="the sanitizers take memory of their own")


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (256 * MIB, 256 * MIB))


def repeated(text, count):
    """Each copy has its own number in the place of #."""
    return "".join(text.replace("#", str(number)) for number in range(count))


def with_runtime_spec(base, value):
    return base + f"  containerd:\n    baseRuntimeSpec: {value}\n".encode()


def as_mime(parts):
    return b"".join([b"Content-Type: multipart/mixed; boundary=b\n\n",
                     *(b"--b\n\n" + part + b"\n" for part in parts), b"--b--\n"])


def aliases_in_each_part(example):
    """Each part is within the limit on nodes."""
    levels = "".join(f"k{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}], " for n in range(1, 5))
    part = with_runtime_spec(example("nodeadm"), f"{{k0: &a0 [1, 1, 1], {levels}}}")
    return as_mime([part] * 200)


def long_key_over_many(example):
    """It is small as a file, but each setting that is listed repeats the key."""
    return with_runtime_spec(example("nodeadm"),
                             f"{{? {'k' * 100000}: {{{repeated('k#: 1, ', 2000)}}}}}")


def long_boundary(example):
    boundary = "b" * 1000000
    return (f"Content-Type: multipart/mixed; boundary={boundary}\n\n--{boundary}\n\n".encode()
            + example("nodeadm") + b"--a\n" * 100000)


def unclosed_variables(_):
    return typhoon.encode(typhoon.worker(None, typhoon.unit(flags="${" * 400000)))


def many_mirrors(example):
    return example("bottlerocket") + ("[settings.container-registry.mirrors]\n"
                                      + repeated('r# = ["https://m.example"]\n', 1500)).encode()


def many_yaml_directives(example):
    return repeated("%TAG !a#! b\n", 40000).encode() + b"---\n" + example("nodeadm")


def wide_json(_):
    return typhoon.encode(typhoon.worker(typhoon.kubeconfig(), files=[{}] * 200000))


@pytest.mark.parametrize("make, refusal", [
    (long_boundary, STEPS), (unclosed_variables, STEPS), (many_yaml_directives, STEPS),
    (many_mirrors, "the limits are 1000 files"), (wide_json, "more than 100000 nodes")])
def test_a_costly_input_is_refused_with_the_reason(nodeboot, example, make, refusal):
    result = nodeboot("check", "-", stdin=gzip.compress(make(example), 1), preexec_fn=cap)
    assert result.returncode == 1 and refusal in result.err


@pytest.mark.parametrize("command", ["explain", "render --root root", "convert --to al2"])
def test_each_command_has_the_budget(nodeboot, example, command):
    result = nodeboot(*command.split(), "-", stdin=aliases_in_each_part(example), preexec_fn=cap)
    assert result.returncode == 1 and MEMORY in result.err and not result.out


def test_nearly_8_mib_of_packed_text_is_read(nodeboot, example):
    text = example("nodeadm") + b"# A line of a long comment.\n" * 280000
    assert nodeboot("check", "-", stdin=gzip.compress(text, 1), preexec_fn=cap).returncode == 0


def test_settings_that_are_too_large_to_list_still_boot(nodeboot, start, cloud, example):
    cloud.user_data = long_key_over_many(example)
    result = nodeboot("explain", "-", stdin=cloud.user_data, preexec_fn=cap)
    assert result.returncode == 1 and TOO_LARGE_TO_LIST in result.err and not result.out

    daemon = start()
    daemon.wait_configured()
    status, body = daemon.request("/v1/config")
    assert status == 507 and TOO_LARGE_TO_LIST in body["error"]
    assert memory_of(daemon, "VmHWM") < 256 * MIB


def test_a_flood_of_findings_on_one_line_is_printed_without_the_line(nodeboot, example):
    flood = with_runtime_spec(example("nodeadm"), f"{{{'a: 1, ' * 10000}}}")
    result = nodeboot("check", "-", stdin=flood, preexec_fn=cap)
    assert result.returncode == 0 and result.err.count("is given twice") == 500
    assert "too large to show the line of each finding" in result.err


def test_each_file_of_a_check_has_its_own_budget(nodeboot, example, tmp_path):
    (tmp_path / "costly").write_bytes(aliases_in_each_part(example))
    (tmp_path / "plain").write_bytes(example("nodeadm"))
    result = nodeboot("check", "--json", *["costly"] * 5, "plain", preexec_fn=cap)
    assert [file["ok"] for file in json.loads(result.out)["files"]] == [False] * 5 + [True]


def memory_of(daemon, field):
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s+(\d+) kB", status)[1]) * 1024


def test_the_daemon_falls_back_from_costly_user_data_and_gives_the_memory_back(
        start, cloud, example):
    daemon = start()
    daemon.wait_configured()
    at_rest = memory_of(daemon, "RssAnon")
    cloud.user_data = aliases_in_each_part(example)
    assert MEMORY in daemon.reload()["problems"][0]["evidence"]
    assert daemon.request("/v1/config")[0] == 200
    daemon.wait("the memory is back", lambda _: memory_of(daemon, "RssAnon") < at_rest + 4 * MIB)
    assert memory_of(daemon, "VmHWM") < 256 * MIB

    daemon.stop()
    daemon = start()
    assert MEMORY in daemon.wait_for_problem("user-data-invalid")["evidence"]
    assert daemon.request("/v1/status")[1]["node"]["cluster"] == "demo"
