"""Seeded shell scripts that end in a call of bootstrap.sh, whose flag shows some of their state.

`probe STATUS [OUTPUT]` is a program that the reader cannot know, and /etc/image a file that no
script has written. The scripts write below /tmp, so run them only through sandbox.py.
"""

import random
import re

CALL = "/etc/eks/bootstrap.sh demo --apiserver-endpoint https://a --b64-cluster-ca Q0E= " \
       "--dns-cluster-ip 10.0.0.10"

# In a template, <name> stands for one of that list.
KNOWN = {
    "name": ["A", "B", "C"],
    "file": ["/tmp/s/f", "/tmp/s/g", "/tmp/s/./f", "../tmp/s/g"],
    "number": ["0", "1", "2", "3", "10"],
    "text": [
        "a", "b1", "a.b.c", "x,y", "m5.large", "'a b'", "' a  b '", "''", '""', "\\d", "a:b::c",
        "'a, b'", "$'p\\tq'", "$'l1\\nl2'", "-n", "1", "'\"'", "k=v", "'a\\b'", "','",
    ],
    "pattern": ["a*", "*.", ".*", "?", "[ab]", "'*'", "*,", "b", "[!a]*", '"$<name>"', "*"],
    "piece": [
        "<text>", "<text>", '"$<name>"', "$<name>", '"$<name>"', '"${<name>}"', "${<name>}",
        "${<name><default><word>}", '"${<name><default><bare>}"', "${<name><trim><pattern>}",
        '"${<name><trim><pattern>}"', '"${<name>/<pattern>/z}"', '"${<name>//[.,]/-}"',
        '"${<name>^^}"', '"${<name>^}"', "${#<name>}", '"${<name>:<number>}"',
        '"${<name>:<number>:<number>}"', '"${<name>: -<number>}"', '"$@"', '"$*"', "$@", "$*", "$#",
        "$1", '"$2"', '"${1:-none}"', "$?", '"${L[@]}"', '"${L[*]}"', "${L[@]}", "${#L[@]}",
        '"${L[<number>]}"', "$L", '${L[@]+"${L[@]}"}', '"${L[@]:-}"', "$((<sum>))",
        "$(<printing>)", '"$(<printing>)"', '"$( <list>)"', "`echo $<name>`", '"$(<<file>)"',
    ],
    "bare": ["a b", "$<name>", "x${<name>}y", "", "$(echo q)"],
    "default": [":-", "-", ":+", "+", ":=", "="],
    "trim": ["#", "##", "%", "%%"],
    "word": ["<piece>", "<piece>", "<piece><piece>"],
    "words": ["<word>", "<word> <word>", "<word> <word> <word>", "p{1..3}", "{a,b}c <word>"],
    "sum": [
        "N", "N+1", "<number>*2-N", "(N+<number>)%3", "N++", "++N", "N+=2", "N<2", "N==0||N>2",
        "-N", "!N", "${#L[@]}-1", "010/2",
    ],
    "printing": [
        "echo <words>", "printf '%s-' <words>", "cat <file>", "f <words>", "g",
        "echo <word> | <filter>", "<filter> <<file>", "<filter> <<< <word>",
    ],
    "filter": [
        "cut -d. -f2", "tr a-z A-Z", "sed s/a/x/", "head -n1", "{ grep b || true; }", "cat",
        "awk '{print $1}'", "tee <file>", "{ read -r A B; echo $B$A; }",
    ],
    "test": [
        "true", "false", "[ -n <word> ]", '[ -z "$<name>" ]', '[ "$<name>" = <text> ]',
        "[ $<name> != a ]", "[[ $<name> == <pattern> ]]", "[[ -n $<name> && ! $<name> = a* ]]",
        "[[ $<name> || $N -gt 1 ]]", '[ "$N" -lt 2 ]', "((<sum>))", "[ $? -ne 0 ]", "[ -f <file> ]",
        "[ -s <file> ]", "[[ $<name> =~ ^[ab]+(1|$) ]]", "{ ! <test>; }", "f <words>", "g",
        'test ! "$<name>"', "<name>=$( <list>)", "( <list>)", "grep -q a <file>", "<test> | <test>",
    ],
    "simple": [
        "<name>=<word>", "<name>=<word>", "<name>=<word>", "<name>+=<word>", "L=(<words>)", "L=()",
        "<name>=<word> <name>=<word>", "L+=(<words>)", "L[0]=<word>", "N=$((<sum>))", "let 'N+=1'",
        "unset <name>", "export <name>", "export <name>=<word>", "export -n <name>", "shift",
        "declare <name>=<word>", "set -- <words>", "set <option>", "IFS=<separators>", "unset IFS",
        "<printing>", "<printing> ><file>", "<printing> >><file>", "<test>", ": <words>",
        "echo <name>=<number> >/tmp/s/e; . /tmp/s/e", "read -r <name> <name> <<< <word>",
        "IFS=<separators> read -r <name> <name> <<< <word>", "read <name> <<file>",
        "read -r -d '' <name> <<file>",
        "IFS=<separators> read -ra L <<< <word>", "eval '<name>=$<name>.e'", "cp <file> <file>",
        "<name>=<word> f <words>", "sed -i s/a/b/ <file>", "echo <word> >&2", "! <test>",
        "<name>=$(bash <option> -c 'echo \"$A.$B.$1\"; A=z' sh <word>)",
        "<name>=$(<launcher> sh -c 'printf %s \"$A.$C\"')",
        "export KUBELET_EXTRA_ARGS=--provider-id=e$N", "KUBELET_EXTRA_ARGS=--provider-id=u$N",
        'T=$(mktemp); <printing> >"$T"; mv "$T" <file>',
    ],
    "launcher": ["env", "env C=e", "sudo", "sudo -E", "A=p", "nohup"],
    "option": ["-e", "+e", "-u", "+u", "-a", "+a", "-o pipefail", "-f", "-x", "-eo pipefail"],
    "separators": [",", ":", "' '", "''", "', '", "$'\\n'", "."],
    "statement": [
        "<simple>", "<simple>", "<simple>", "<simple>", "<simple>", "<simple>",
        "<test> && <simple>", "<test> || <simple>", "<test> && <test> || <simple>",
        "<test> || <test> && <simple>", "if <test>; then <list>; fi",
        "if <test>; then <list>; elif <test>; then <list>; else <list>; fi",
        "for <name> in <words>; do <round>; done", "for ((I=0; I<2; I++)); do <name>+=$I; done",
        "for <name>; do <round>; done", "while read -r <name>; do <name>+=.; done <<file>",
        "W=; while [ \"$W\" != xx ]; do W+=x; <simple>; done",
        "W=; until [ \"$W\" = x ]; do <name>=$?; W=x; done",
        "case <word> in <pattern>) <list>;; <pattern>|b1) <list>;; *) <simple>;; esac",
        "( <list>)", "{ <list>; }", "{ <list>; } ><file>", "{ <list>; } | <filter>",
        "<test> || exit <number>", "{ cat ><file> <<END\nA=\"$B\" \\$C $(echo s)\nEND\n}",
        "{ cat <<-'END' | tee -a <file> >/dev/null\n\tB=$A\n\tEND\n}",
    ],
    "list": ["<statement>", "<statement>", "<statement>; <statement>"],
    "round": ["<list>", "<test> && break; <simple>", "<test> || continue; <simple>"],
    "body": [
        "<name>=$1<text>", "local <name>=<text>; echo $A$B", "local <name>; <name>+=x; echo $A",
        '[ "$1" = a ] && return <number>; <name>=r', '[ -n "$<name>" ]; return', "false; echo $#",
        'local IFS=,; echo "$*"', 'shift; echo "$@"', '[ "$N" = 0 ] && <name>=t', "export <name>=f",
        'declare -a L=(x "$@"); <name>=${L[1]}', "set -e; false; <name>=s",
    ],
    "shown": [
        '"$A"', '"$B"', '"$C"', '"${A-unset}"', '"${L[@]}"', '"$@"', "$A", '"$N"', '"$S"',
        '"$(cat <file>)"', '"$(sh -c \'printf %s "$A.$B"\')"',
    ],
}

# What the reader cannot know, or does not follow.
UNKNOWN = {
    "piece": [
        "$(probe 0 <text>)", '"$(probe <status> <text>)"', '"$(cat /etc/image)"', "$HOSTTYPE",
        '"${!P}"', '"${<name>@Q}"', "/tmp/s/*", "~", "$'\\x41'", '"${@:2}"', "$[N+1]", '"${L[-1]}"',
        '"${!L[@]}"', "${BASH_REMATCH[1]}", "${PIPESTATUS[0]}", "$_", '"${<name>:?}"',
        '"${<name>/#a/&}"', '"$(cat <(<printing>))"', '"$({ <list>; } 2>&1)"', '"${L[@]/a/b}"',
        "$-", "$FUNCNAME", '"$(printf %q <word>)"',
    ],
    "words": ["{a,{b,c}}", "{a..c}", "$<name>{,x}", "{01..03}"],
    "status": ["0", "1"],
    "sum": ["N<<1", "N?1:2", "N**2", "N=1,N+1", "N&&(N=5)", "2#11", "1/N", "A"],
    "pattern": ["[[:alpha:]]*", "$<name>", "[", "\\\\"],
    "filter": ["rev", "wc -c", "dd of=<file> status=none", "sort -o <file>", "cat -n"],
    "test": [
        "probe <status>", "probe <status>", "probe <status>", "[ -e /etc/image ]",
        "[ -e /etc/none ]", "grep -q x /etc/image", '[ a = a -a -n "$<name>" ]', "[[ -v <name> ]]",
        "[[ $<name> < b ]]", "[ <word> <word> <word> ]", "[[ $<name> -eq 1 ]]", "[ -x <file> ]",
    ],
    "simple": [
        "declare -i N; N+=2", "declare -n P=<name>; P=n", "declare -u <name>", "set -C",
        "declare -g <name>=g", "declare -A M=([k]=<text>); <name>=${M[k]}", "readonly <name>",
        "unset 'L[0]'", "L[5]=<word>", "<name>[1]=<word>", "getopts a: <name> -a v",
        "printf -v <name> %s <word>", "mapfile -t L <<file>", "read -d , <name> <<< <word>",
        "trap '<name>=t' ERR", "trap '<name>=d' DEBUG", "trap 'echo A=t ><file>' EXIT",
        "trap - ERR", "shopt -s lastpipe", "shopt -s nocasematch", "shopt -s inherit_errexit",
        "set -o posix", "exec 3><file>", "echo <word> >&3", "exec 2>/dev/null", "exec <<file>",
        "exec ><file>", "rm -f <file>", "rm -f /tmp/s/e*", "ln -sf /tmp/s/f /tmp/s/g",
        "mv /tmp/s/f /tmp/s/g", 'eval "$(probe 0 A=v)"', ". /etc/image", "$(probe 0 unset) <name>",
        "unset -f A", "f() { <body>; }", "export -f g", "builtin unset <name>", "cd /tmp", "return",
        "command unset <name>", "<name>=k eval :", "local <name>=l", "break", "P=<name>", "exit",
        "set <words>", "<printing> >/dev/stdout", "{ <name>=j & wait; }", "echo() { :; }",
        "{ echo A=j ><file> & wait; }", "export $(probe 0 A=x)", "truncate -s0 <file>",
        "time <name>=1", "read <<< <word>; <name>=$REPLY",
    ],
    "statement": [
        "for I in 1 2; do for J in 1 2; do <name>+=$J; break 2; done; done",
        "case <word> in a*) <simple>;& b*) <simple>;;& *) <simple>;; esac",
        "for <name> in $(probe 0 'u v'); do <round>; done", "{ <list>; } 2>&1 | <filter>",
        "until probe 0; do <list>; done", "while probe 1; do <list>; done",
        "while probe 0; do <simple>; break; done", "{ <list>; } </etc/image",
        "{ <list>; } 3>&1 >/dev/null",
    ],
    "body": [
        "probe <status> || return; <name>=p", "probe <status> && local <name>=q; echo $A",
        "unset <name>", "trap '<name>=r' RETURN", "local -r <name>=1", "local -; set -e",
    ],
}

PLACE = re.compile(f"<({'|'.join(KNOWN | UNKNOWN)})>")

START = """mkdir -p /tmp/s; echo a.b >/tmp/s/f; echo B=2 >/tmp/s/g
A=<text> B=<text> C=<text> N=0 S= P=A L=(<text> <text>); set -- <text> <text>
f() { <body>; }; g() { <body>; <body>; }"""

FLAG = "--kubelet-extra-args \"--provider-id=x$(printf '[%s]' <shown> <shown> | base64 -w0)\""


def script(seed, unknown_share):
    """`unknown_share` is how often a choice is one that the reader does not know."""
    chance = random.Random(seed)

    def make(kind, depth):
        is_unknown = kind not in KNOWN or (kind in UNKNOWN and chance.random() < unknown_share)
        choices = (UNKNOWN if is_unknown else KNOWN)[kind]
        # Each list starts with its simplest forms, which end the recursion.
        return fill(chance.choice(choices[:3] if depth > 4 else choices), depth + 1)

    def fill(template, depth=0):
        return PLACE.sub(lambda match: make(match[1], depth), template)

    first = chance.choice(["#!/bin/bash"] * 6 + ["#!/bin/bash -e", "#!/usr/bin/env sh"])
    call = chance.choice([f"{CALL} {FLAG}"] * 8 + [CALL, f"sudo {CALL}",
                                                   f"if <test>; then {CALL} {FLAG}; fi"])
    statements = ["<statement>"] * chance.randint(1, 5)
    return fill("\n".join([first, START, *statements, "S=$?", call, ""]))
