"""`nodeboot why`, on blocks that the daemon has written and on ones in release 0.1.0's form."""

import base64
import json
import os
import random
import stat

import pytest

from tests.cli.test_manual import shell
from tests.cli.test_record import put
from tests.support import consoles, manual

BOOT = "[    0.000000] Linux version 6.12\r\n[\033[0;32m  OK  \033[0m] Started it.\r\nnode login: "
READY = "\r\nnodeboot: == worker-1 is Ready (ready, 2026-12-25T20:51:00Z)\r\n"
UNMAPPED = (
    "\r\nnodeboot: == worker-1 is NOT READY (joining, 2026-12-25T20:50:34Z)\r\n"
    "nodeboot: problem:  api-server-unauthorized/role-not-mapped\r\n"
    "nodeboot: evidence: https://[fd00::1]:6443 refuses a token from the IAM role a\r\n"
    "nodeboot: remedy:   give this role an access entry of type EC2_LINUX, and check the cluster's "
    "name\r\n")
LABEL = "api-server-unauthorized/role-not-mapped"


def reply(number, log):
    return json.dumps({"InstanceId": f"i-{number}", "Output": log, "Timestamp": "2026"}, indent=4)


@pytest.fixture
def why(nodeboot):
    def run(*logs):
        replies = "\n".join(reply(number, log) for number, log in enumerate(logs))
        return json.loads(nodeboot("why", "--json", "-", stdin=replies.encode()).out)["instances"]
    return run


def test_it_reads_what_the_daemon_writes(start, cloud, nodeboot):
    console, cloud.user_data = start.root / "dev/console", b"[settings.kubernetes]\nmax-pods = 'x'"
    put(start.root, "dev/console", "")
    daemon = start()
    problem = daemon.wait_for_problem("user-data-invalid")
    daemon.stop()
    result = nodeboot("why", "--json", console)
    verdict = json.loads(result.out)["instances"][0]["verdict"]
    assert result.returncode == 1 and verdict["atShutdown"] and verdict["node"] is None
    assert verdict["problems"] == [{key: problem[key] for key in verdict["problems"][0]}]


@pytest.mark.parametrize("log, status, text", [
    (BOOT + UNMAPPED + READY, 0, "(worker-1): Ready at 2026-12-25T20:51:00Z"),
    (BOOT + READY + UNMAPPED, 1, f"Problem: {LABEL}"),
    (UNMAPPED.replace("NOT READY", "Ready"), 0, f"Problem: {LABEL}"),
    ((READY + BOOT + UNMAPPED).replace("\r\n", "\r"), 1, f"Problem: {LABEL}\n"),
    (BOOT, 3, "no verdict"),
    ("", 3, "no verdict"),
    (READY + "nodeboot: == worker-1 is NOT R", 3, "no verdict"),
    (UNMAPPED.replace("role a", "\033]0;title\a"), 1, "?]0;title?"),
    (UNMAPPED[UNMAPPED.index("refuses"):], 1, f"Problem: {LABEL}"),
    ("\ufeff" + reply(7, BOOT + UNMAPPED).replace("\n", "\r\n"), 1, "i-7 (worker-1): NOT READY"),
    (reply(7, base64.b64encode(UNMAPPED.encode()).decode()), 1, "NOT READY"),
    (json.dumps({"contents": READY, "next": "9"}), 0, "Ready"),
    (f"[{reply(1, READY)}, {reply(2, READY)}]", 0, "2 instances: Ready"),
    ('{"InstanceId": "i-7", "Timestamp": "2026"}', 3, "i-7: no verdict"),
    (reply(1, READY) + reply(2, READY)[:-9], 3, "1 Ready, 0 not Ready, 1 with no verdict"),
])
def test_the_last_block_decides(nodeboot, log, status, text):
    result = nodeboot("why", stdin=log.encode())
    assert result.returncode == status and text in result.out


def test_json_with_text_before_it_is_not_taken_for_a_silent_log(nodeboot):
    result = nodeboot("why", stdin=f"# from the ticket\n{reply(1, READY)}".encode())
    assert result.returncode == 3 and "has other text before it" in result.err


def test_kernel_lines_in_the_block_change_nothing(why):
    chance, plain = random.Random(1), UNMAPPED.replace("[fd00::1]", "api")
    logs = [consoles.cut_by_the_kernel(BOOT + plain, chance) for _ in range(200)]
    whole, *cut = why(plain, *logs)
    assert whole["cause"] == LABEL and all(one["verdict"] == whole["verdict"] for one in cut)


def test_a_log_may_start_anywhere_in_the_heading(why):
    instances = why(*consoles.without_its_start(UNMAPPED))
    assert {(one["cause"], one["verdict"]["ready"]) for one in instances} == {(LABEL, False)}


def test_many_are_grouped_by_cause_and_a_missing_file_hides_none(nodeboot, tmp_path):
    logs = {"a": READY, "b": UNMAPPED, "c": UNMAPPED, "d": UNMAPPED.replace("role a", "role b")}
    for name, log in logs.items():
        (tmp_path / name).write_text(log)
    result = nodeboot("why", *logs)
    assert result.returncode == 1 and result.out.startswith(f"3 instances: {LABEL}\n  b (worker-1)")
    assert [result.out.count(text) for text in ("IAM role a", "IAM role b", "Remedy")] == [1, 1, 1]
    result = nodeboot("why", "--json", "missing", *logs)
    assert result.returncode == 3 and "missing" in result.err
    assert json.loads(result.out)["causes"] == {LABEL: 3, "no-verdict": 1, "none": 1}


@pytest.mark.parametrize("name, tag", [("node-group", "eks:nodegroup-name"),
                                       ("karpenter-pool", "karpenter.sh/nodepool")])
def test_the_manuals_one_liners(tmp_path, name, tag):
    (tmp_path / "reply").write_text(reply(1, READY))
    (tmp_path / "aws").write_text(
        '#!/bin/sh\ncase "$*" in\n'
        f'*describe-instances*Name=tag:{tag},*) printf "i-1\\ti-2\\ni-3\\n";;\n'
        '*get-console-output*"--instance-id i-"?) cat reply;;\nesac\n')
    os.chmod(tmp_path / "aws", stat.S_IRWXU)
    assert "3 Ready" in shell(f"PATH={tmp_path}:$PATH\n{manual.example(name)}", tmp_path).stdout
