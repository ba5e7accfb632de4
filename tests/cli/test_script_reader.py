"""The script reader against bash itself: it has to see the same call, or refuse.

SCRIPT_COUNT=10000 compares that many generated scripts.
"""

import os
import re
import shutil

import pytest

from tests.support import sandbox, scripts

BATCH = 100
BATCHES = range(int(os.environ.get("SCRIPT_COUNT", 300)) // BATCH)
REFUSED = "refused"

SCRIPTS = [
    "X=a'b'\"c\"\\d$'e'",
    "A=1; X=${A:+b}${B:-c}${B+d}${A-e}${C:=f}$C",
    "V=a.b.c; X=${V%.*}-${V%%.*}-${V#*.}-${V##*.}-${V^^}",
    "A=(1 '2 3'); A+=(4); f() { X=$#-$1-$3; }; f \"${A[@]}\"",
    "A='1  2'; f() { X=$#; }; f $A \"$A\" $B \"$B\" ''",
    "f() { local X=in; Y=$X; }; X=out; f; X=$X$Y",
    "X=out; (X=in); echo | X=piped; X=$X$(X=sub; echo $X)`echo tick`",
    "for i in a b c d; do [ $i = b ] && continue; [[ $i == d* ]] && break; X+=$i; done",
    "if [ -n '' ]; then X=1; elif ! test 2 -gt 3; then X=2; else X=3; fi",
    "case m5.large in c*|r*) X=1;; \"m*\") X=2;; m*) X=3;; *) X=4;; esac",
    "false && X=1 || X=2; true || X=3; true && X=${X}4",
    "A=1; X=$(cat <<E\nb$A\nE\n)$(cat <<-'E'\n\tc\n\tE\n)",
    "printf 'A=%s\\n' 1 2 >/tmp/v; echo B=3 | tee -a /tmp/v >/dev/null; . /tmp/v; X=$A$B",
    "A=1; export B=2; X=$(C=3 bash -c 'echo $A$B$C$1' sh 4)",
    "set -a; A=1; set +a; B=2; X=$(env C=3 sh -c 'echo $A$B$C')",
    "A=1 # X=2\nX=$A\\\n3; eval \"X=\\${X}4\"; unset A; X=$X$A",
    "f() { return 1; X=1; }; f || X=2",
    "X=$(echo a:b:c | cut -d : -f 2)$(echo ' d  e' | awk '{ print $2 }')",
]


@pytest.fixture
def both(nodeboot, require, tmp_path):
    """both(texts) gives, for each script, the reader's flag, bash's, and whether a probe failed."""
    require(sandbox.obstacle())

    def read(text):
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        if nodeboot("render", "-", "--root=out", stdin=text.encode()).returncode:
            return REFUSED
        flags = (tmp_path / "out/etc/eks/kubelet/environment").read_text()
        return "".join(re.findall(r"--provider-id=[xeu][\w+/=-]*", flags))

    return lambda texts: [(read(text), *ran)
                          for text, ran in zip(texts, sandbox.run(texts, tmp_path))]


def test_the_reader_follows_what_is_in_its_list(both):
    flag = '--kubelet-extra-args "--provider-id=x$(printf %s "$X" | base64 -w0)"'
    results = both([f"#!/bin/bash\n{text}\n{scripts.CALL} {flag}\n" for text in SCRIPTS])
    assert [text for text, (read, ran, _) in zip(SCRIPTS, results) if read != ran] == []


@pytest.mark.parametrize("batch", BATCHES)
def test_the_reader_agrees_with_bash_or_refuses(both, record_property, batch):
    unknown_share = [0, 0.05, 0.2][batch % 3]
    texts = [scripts.script(batch * BATCH + index, unknown_share) for index in range(BATCH)]
    results = both(texts)
    # The manual says that a program is taken to succeed where its failure would end the script.
    wrong = [f"{text}The reader: {read}\nbash: {ran}"
             for text, (read, ran, failed) in zip(texts, results)
             if read not in (REFUSED, ran) and not (ran is None and failed)]
    if wrong:
        pytest.fail("\n\n".join(wrong), pytrace=False)

    agreed = [read == ran for read, ran, _ in results if ran is not None]
    assumed = sum(ran is None and read != REFUSED for read, ran, _ in results)
    record_property("share, calls, agreed, assumed",
                    [unknown_share, len(agreed), sum(agreed), assumed])
    assert sum(agreed) > len(agreed) * (0.25 if unknown_share else 0.6)
