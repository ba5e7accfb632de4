"""The installed bin/nodeboot has the commands of a boot, and starts the whole one for others."""

import shutil
import subprocess

import pytest

from tests.cli.conftest import environment_with
from tests.support.build import BOOT_PROGRAM, IS_SANITIZED, NODEBOOT


def run(*words, stdin=b""):
    result = subprocess.run(words, input=stdin, capture_output=True, env=environment_with(None))
    return result.returncode, result.stdout.decode(), result.stderr.decode()


@pytest.mark.parametrize("words", [
    "", "--version", "--help", "help run", "run --help", "rum", "token", "internal none",
    "check - --json", "check --stricter -", "convert - --to bottlerocket"])
def test_both_programs_answer_alike(example, words):
    answers = [run(program, *words.split(), stdin=example("nodeadm"))
               for program in (BOOT_PROGRAM, NODEBOOT)]
    assert answers[0] == answers[1] and any(answers[0][1:])


def test_a_link_to_it_works(tmp_path):
    (tmp_path / "link").symlink_to(BOOT_PROGRAM)
    assert run(tmp_path / "link", "check", "--help")[0] == 0


@pytest.mark.skipif(IS_SANITIZED, reason="the sanitizers need /proc")
def test_it_works_without_proc(require):
    """As in a chroot in which an image is being built."""
    hide = ["unshare", "--map-root-user", "--mount", "sh", "-ec",
            'mount -t tmpfs none /proc; exec "$@"', "sh"]
    require(run(*hide, "true")[2] or None)
    assert run(*hide, BOOT_PROGRAM, "--version") == (0, run(NODEBOOT, "--version")[1], "")


def test_alone_it_has_a_boots_commands_and_says_what_others_lack(tmp_path):
    alone = shutil.copy(BOOT_PROGRAM, tmp_path)
    for command in ("run", "token", "internal"):
        assert run(alone, command, "--help")[0] == 0
    status, _, message = run(alone, "status")
    assert status == 3 and "libexec/nodeboot/nodeboot, which has this command: No such" in message
