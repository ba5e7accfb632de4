"""The script reader against bash itself: both get the same script, and must see the same call."""

import json
import random
import subprocess

import pytest

CALL = '/etc/eks/bootstrap.sh demo --apiserver-endpoint https://a --b64-cluster-ca Q0E= ' \
       '--dns-cluster-ip 10.0.0.10 --kubelet-extra-args "--node-labels=x=a${X}z"\n'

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
    "printf 'A=%s\\n' 1 2 >vars; echo B=3 | tee -a vars >/dev/null; . ./vars; X=$A$B",
    "A=1; export B=2; X=$(C=3 bash -c 'echo $A$B$C$1' sh 4)",
    "set -a; A=1; set +a; B=2; X=$(env C=3 sh -c 'echo $A$B$C')",
    "A=1 # X=2\nX=$A\\\n3; eval \"X=\\${X}4\"; unset A; X=$X$A",
    "f() { return 1; X=1; }; f || X=2",
    "X=$(echo a:b:c | cut -d : -f 2)$(echo ' d  e' | awk '{ print $2 }')",
]


def random_script(seed):
    choose = random.Random(seed).choice

    def word(depth=0):
        name = choose("ABX")
        pieces = ["a", "b1", "'c'", "\\d", '""', f"${name}\\\n", f'"${{{name}}}"']
        if depth < 2:
            pieces += [f"${{{name}{choose([':-', ':+', '-', '+'])}{word(depth + 1)}}}",
                       f"$(echo {word(depth + 1)})"]
        return choose(pieces) + choose(["", "''" + choose(pieces)])

    def statement():
        assignment = f"{choose('ABX')}{choose(['=', '+='])}{word()}"
        test = f"[[ {word(2)}'' {choose(['==', '!='])} {word(2)}'' ]]"
        return choose([assignment, f"({assignment})", f"{test} && {assignment}",
                       f"if {test}; then {assignment}; else unset {choose('AB')}; fi"])

    return "\n".join(statement() for _ in range(6)) + "\nX=$X$A$B; X=$(echo $X | cut -d b -f 1)"


@pytest.mark.parametrize("script", SCRIPTS + [random_script(seed) for seed in range(40)],
                         ids=lambda script: None if script in SCRIPTS else "random")
def test_the_reader_sees_what_bash_passes(nodeboot, tmp_path, script):
    stand_in = 'bootstrap() { echo "${@: -1}"; }\n'
    passed = subprocess.run(
        ["bash", "-c", f"{stand_in}{script}\n{CALL.replace('/etc/eks/bootstrap.sh', 'bootstrap')}"],
        cwd=tmp_path, env={"PATH": "/usr/bin:/bin"}, capture_output=True, text=True, check=True)

    result = nodeboot("render", "-", "--root=out", "--json",
                      stdin=f"#!/bin/bash\n{script}\n{CALL}".encode())
    assert json.loads(result.out)["ok"], result.out
    arguments = (tmp_path / "out/etc/eks/kubelet/environment").read_text().split()
    assert passed.stdout.strip() in arguments
