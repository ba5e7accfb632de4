"""What `convert` makes of a script's commands: a setting, the same command, or a named loss."""

import json
import os
import random
import subprocess
import tomllib

import pytest
import yaml

from tests.support import target_rules
from tests.support.conversions import CALL, converter, parts_of

KUBELET_CONFIG = "/etc/kubernetes/kubelet/kubelet-config.json"
TEMPLATE = "/etc/eks/containerd/containerd-config.toml"
HOSTS_TOML = "/etc/containerd/certs.d/a.example/hosts.toml"
CRI = 'plugins."io.containerd.grpc.v1.cri"'


@pytest.fixture
def convert(nodeboot, authority):
    return converter(nodeboot, authority)


def script(before="", after="", options=""):
    return f"#!/bin/bash\n{before}\n{CALL} {options}\n{after}\n"


def write(path, text, how=">"):
    return f"cat <<'END' {how} {path}\n{text}\nEND"


def drop_in(unit, lines):
    return write(f"/etc/systemd/system/{unit}.service.d/50-mine.conf", f"[Service]\n{lines}")


def spec_of(result):
    """Of a conversion that has no loss and leaves no script."""
    assert result.losses == [] and "#!/bin/bash" not in result.out
    return target_rules.node_config_of(result.out)["spec"]


def settings_of(result):
    assert result.losses == []
    return tomllib.loads(result.out)["settings"]


def output_of(*scripts):
    return "".join(subprocess.check_output(["bash", "-c", each], text=True) for each in scripts)


def test_other_lines_stay_in_order_with_what_they_need(convert):
    result = convert(f"""#!/bin/bash
set -eu
greet() {{ echo "$1 $WHO"; }}
WHO=world
ONLY_FOR_THE_CALL=--max-pods=9
# The first step.
greet hello
# Join.
{CALL} \\
    --kubelet-extra-args $ONLY_FOR_THE_CALL 2>&1 | tee /var/log/join
greet goodbye
""")
    before, settings, after = parts_of(result.out)
    assert "maxPods: 9" in settings and "# The first step." in before and "CALL" not in before
    assert (result.losses, output_of(before, after)) == ([], "hello world\ngoodbye world\n")


def test_a_script_stays_whole_if_its_second_half_needs_the_firsts_work(convert):
    whole, _ = parts_of(convert(script("for n in 1 2; do echo $n; done", "echo last $n")).out)
    assert output_of(whole) == "1\n2\nlast 2\n"


def test_commands_within_a_function_leave_the_function_whole(convert, tmp_path):
    edit = write(TEMPLATE, f"[{CRI}.registry.configs.'a.example'.tls]\nca_file = '/opt/a'", ">>")
    result = convert(f"#!/bin/bash\nset -e\nmain() {{\n  echo a\n{edit}\n  {CALL} \\\n >/dev/null\n"
                     "  while ! curl -s localhost:10248/healthz; do sleep 1; done\n"
                     "  echo b\n}\nmain\n")
    whole, settings = parts_of(result.out)
    assert "/etc/eks" not in whole and "ca_file" in settings and len(result.losses) == 1
    assert output_of(whole) == "a\nb\n"


def generate_statement(r, depth=0):
    """Its only effects are on variables, /opt/out and containerd's template."""
    name, other = r.choices("ABC", k=2)
    simple = [f"{name}={r.randint(0, 3)}", f"{name}=x${other}", f"{name}+=y", f"export {name}=1",
              f"{name}=$(echo ${other} | tr x z)", f"read -r {name} <<<$A$B", f"(({name} = 2))",
              f": ${{{name}:=9}}", f"printf -v {name} %s. ${other}", f"set -- ${name} w",
              "shift", "IFS=x", f": $(({name}++))", f"unset {name}", f"eval {name}=7",
              f"echo ${name} $1 >>/opt/out", f"cat <<END >>/opt/out\n${name}\nEND\n:",
              f"echo '# '${name} >>{TEMPLATE}", write(TEMPLATE, "# A note.", ">>") + "\n:",
              *([] if depth else ["step"])]
    if depth > 1 or r.random() < 0.7:
        return r.choice(simple)
    one, two = generate_statement(r, depth + 1), generate_statement(r, depth + 1)
    return r.choice([f'if [ "${name}" = 1 ]; then {one}; else {two}; fi', f"{one}; {two}",
                     f"for {name} in 1 2; do {one}; {two}; done", f"( {one}; {two} )",
                     f"{{ {one}; }} && {{ {two}; }}", *([] if depth else [f"step() {{ {one}; }}"])])


def test_what_is_kept_of_generated_scripts_does_the_same_in_bash(convert, tmp_path):
    def effect(*scripts):
        out = tmp_path / "out"
        out.write_text("")
        for text in scripts:
            text = text.replace(CALL, "true").replace(TEMPLATE, "/dev/null")
            subprocess.run(["bash", "-c", text.replace("/opt/out", str(out))], env={},
                           capture_output=True)
        return out.read_text()

    r, passed = random.Random(13), 0
    for _ in range(int(os.environ.get("CONVERTED_SCRIPTS", 60))):
        before, after = ("\n".join(generate_statement(r) for _ in range(n)) for n in (6, 3))
        text = script(f"A=\nB=\nC=\nstep() {{ :; }}\n{before}",
                      after.replace(TEMPLATE, "/opt/out"))
        result = convert(text, "--strict")
        if result.returncode == 0:
            kept = [part for part in parts_of(result.out) if part.startswith("#!")]
            assert effect(*kept) == effect(text), text
            passed += 1
    assert passed >= 30


def test_a_call_that_is_never_made_is_no_loss(convert):
    result = convert(f"#!/bin/bash\nKIND=a\nunused() {{ docker info; }}\n"
                     f"if [ $KIND = a ]; then {CALL}\nelse {CALL} --use-max-pods false; fi\n")
    assert "kubelet" not in spec_of(result)


def test_what_the_call_had_cut_off_is_named(convert):
    assert "now runs" in convert(f"#!/bin/bash\nexec {CALL}\necho 1 >/opt/a\n").losses[0]


def test_a_command_that_cannot_be_cut_out_is_named(convert):
    assert "(line 2) may be lost" in convert(script("A=`echo \\`docker info\\``")).losses[0]


def test_a_script_for_al2_is_its_own_conversion(convert):
    text = script("amazon-linux-extras install -y epel", "systemctl is-active kubelet")
    assert convert(text, "--strict", to="al2").out == text


PORTABLE = [
    "yum install -y amazon-ssm-agent jq", "systemctl enable --now amazon-ssm-agent",
    "exec > >(tee /var/log/mine | logger -t mine -s 2>/dev/console) 2>&1",
    "until [ -f /opt/ready ]; do sleep 1; done",
    "sysctl -w vm.max_map_count=262144", "mkdir -p /data/cache", "modprobe ip_vs",
    "echo '10.0.0.9 depot.example' | sudo tee -a /etc/hosts",
    "mkdir -p /etc/containerd/certs.d/docker.io /etc/systemd/system/containerd.service.d",
    write("/etc/containerd/certs.d/docker.io/hosts.toml", "[host.'https://m.example']"),
    drop_in("containerd", "LimitMEMLOCK=infinity") + "\nsystemctl daemon-reload",
]


def test_what_is_known_to_do_the_same_is_kept(convert):
    result = convert(script("\n".join(PORTABLE)), "--strict")
    assert parts_of(result.out)[0] == "\n".join(["#!/bin/bash", *PORTABLE])


# Each stands in line 4 and on, after the call: the command, what its loss says, and if it stays.
LOSSES = [
    ("amazon-linux-extras install -y epel", "'amazon-linux-extras install epel' (line 4)", False),
    ("systemctl restart docker", "AL2023 does not have it", False),
    ("docker pull busybox", "'docker pull busybox'", False),
    (write("/etc/docker/daemon.json", "{}"), "/etc/docker/daemon.json (lines 4-6)", False),
    ("echo 'version = 2' >/etc/containerd/config.toml", "/etc/containerd/config.toml", False),
    ("until curl -sf http://127.0.0.1:10248/healthz; do\n  sleep 2\ndone",
     "the loop that waits with the command 'curl' (lines 4-6)", False),
    ("while ! systemctl is-active --quiet kubelet; do sleep 1; done", "needs kubelet", False),
    ("for i in 1 2 3; do pgrep kubelet && break; sleep 5; done", "needs kubelet", False),
    ("while [ ! -S /run/containerd/containerd.sock ]; do sleep 1; done", "needs kubelet", False),
    ("until [[ -f /etc/cni/net.d/10-aws.conflist ]]; do sleep 1; done", "needs kubelet", False),
    ("until (echo >/dev/tcp/127.0.0.1/10250); do sleep 1; done", "needs kubelet", False),
    ("while true; do echo 1 >/proc/sys/vm/drop_caches; sleep 60; done", "wait in vain", True),
    ("kubectl label node a b=c", "needs kubelet", False),
    ("ctr -n k8s.io images pull a.example/b:1", "needs kubelet or containerd", False),
    ("yum install -y jq iptables-services", "installing iptables-services (line 4)", True),
    ("yum update -y", "not known to do the same on AL2023", True),
    ("/opt/mine/setup", "'setup'", True),
    ("/opt/mine/sysctl -w a=1", "'sysctl'", True),
    ("echo '@daily root true' >/etc/cron.d/mine", "/etc/cron.d/mine", True),
    ("if [ -f /etc/system-release ]; then echo yes; fi", "/etc/system-release", True),
    ("trap 'shutdown now' ERR; echo a", "'trap'", True),
    ("echo a > >(/opt/mine/ship)", "'ship'", True),
    ("/opt/aws/bin/cfn-signal --stack a", "signals before kubelet starts", True),
    (drop_in("containerd", "LimitMEMLOCK=infinity"), "50-mine.conf (lines 4-7)", True),
    (drop_in("kubelet", "ExecStartPre=/opt/mine/setup"), "50-mine.conf", True),
]


@pytest.mark.parametrize("command, named, stays", LOSSES)
def test_a_command_outside_the_list_is_a_loss_that_says_whether_it_stays(convert, command, named,
                                                                         stays):
    result = convert(script(after=command))
    loss = result.losses[-1]
    assert named in loss and "<stdin>:4:" in result.err
    assert (command in result.out, "is kept" in loss, "left out" in result.err) == (
        stays, stays, not stays)

    if "trap" not in command and "if [" not in command:
        result = convert(script(after=command), "--strict", to="bottlerocket")
        assert (result.returncode, result.out) == (1, "") and "kept" not in result.err


def test_a_loss_does_not_show_the_commands_secret(convert):
    result = convert(script("docker login -p S3CR3T\n/opt/mine/join S3CR3T\necho S3CR3T >/etc/x"))
    assert len(result.losses) == 3 and "S3CR3T" not in result.err


def test_a_command_that_needs_what_was_left_out_is_a_loss(convert):
    result = convert(script(f"QPS=$(jq .registryPullQPS {KUBELET_CONFIG})\necho $QPS >/opt/qps"))
    assert KUBELET_CONFIG in result.losses[0]
    # AL2023 answers no request that has no token.
    look_up = "ID=$(curl -s http://169.254.169.254/latest/meta-data/instance-id)"
    assert "no token" in convert(script(f"{look_up}\necho $ID >/opt/id")).losses[0]
    assert spec_of(convert(script(look_up)))


def test_a_script_in_another_language_is_kept_as_a_loss(convert):
    parts = ["#!/usr/bin/python\nprint 'a'", script()]
    data = "Content-Type: multipart/mixed; boundary=b\n\n" + "".join(
        f"--b\nContent-Type: text/x-shellscript\n\n{part}\n" for part in parts) + "--b--\n"
    result = convert(data)
    assert "(lines 6-7) is kept" in result.losses[0] and parts_of(result.out)[0] == parts[0]


def item(name):
    return f"$(imds /latest/meta-data/{name})"


TAINT = "ARGS=--register-with-taints=special=yes:NoSchedule"


@pytest.mark.parametrize("choice, named", [
    (f"case {item('instance-type')} in\n  inf2.*|trn*) {TAINT};;\nesac", "node.taints.special"),
    (f"T={item('instance-type')}\n[ \"${{T%%.*}}\" != g6 ] || {TAINT}", "node.taints.special"),
    (f"if [[ {item('instance-type')} == *.metal ]]; then {TAINT}; fi", "node.taints.special"),
    (f"if [ {item('placement/availability-zone')} = us-west-2d ]; then {TAINT}; fi",
     "node.taints.special"),
    (f"if [ {item('instance-life-cycle')} = spot ]; then {TAINT}; fi", "node.taints.special"),
    # No other instance that is tried gets this one.
    (f"if [ {item('instance-id')} = i-0123 ]; then {TAINT}; fi",
     "instance-id, looked up in line 3"),
])
@pytest.mark.parametrize("target", ["nodeadm", "bottlerocket"])
def test_what_only_other_instances_get_is_a_loss(convert, tmp_path, choice, named, target):
    (tmp_path / "facts").write_text(json.dumps({"metadata": {"instance-life-cycle": "on-demand"}}))
    result = convert(script(f"ARGS=\n{choice}", options='--kubelet-extra-args "$ARGS"'),
                     "--strict", "--facts", "facts", to=target)
    assert result.returncode == 1 and named in result.losses[0]
    assert "depend on the instance" in result.losses[-1]


def with_labels(before, labels):
    return script(before, options=f'--kubelet-extra-args "--node-labels={labels}"')


def test_a_label_that_copies_metadata_needs_no_script(convert, nodeboot, authority, tmp_path):
    result = convert(with_labels(
        f"TYPE={item('instance-type')}\nCYCLE={item('instance-life-cycle')}",
        f"type=$TYPE,cycle=$CYCLE,team={item('tags/instance/Team')},plain=m5.large"))
    assert yaml.safe_load(parts_of(result.out)[-1]) == {"labels": {"fromMetadata": {
        "type": "instanceType", "cycle": "meta-data/instance-life-cycle", "team": "tag:Team"}}}
    assert "#!/bin/bash" not in result.out and "not carried over" not in result.err
    (tmp_path / "facts").write_text(json.dumps({"instanceType": "c5.xlarge", "metadata": {
        "instance-life-cycle": "spot", "tags/instance/Team": "search"}}))
    shown = nodeboot("explain", "--json", "--facts=facts", "-", "node.labels",
                     stdin=result.out.replace("$CA", authority.base64).encode())
    assert {each["key"]: each["value"] for each in json.loads(shown.out)["settings"]} == {
        "node.labels.type": "c5.xlarge", "node.labels.cycle": "spot", "node.labels.team": "search",
        "node.labels.plain": "m5.large"}


@pytest.mark.parametrize("before, target", [
    (f"T={item('instance-type')}; L=${{T%%.*}}", "nodeadm"),
    (f"L={item('instance-type')}; case $L in g5.*) L=gpu;; esac", "nodeadm"),
    (f"L={item('instance-life-cycle')}; [ $L != spot ] || L=cheap", "nodeadm"),
    (f"L={item('instance-type')}", "bottlerocket"),
])
def test_any_other_label_from_metadata_is_a_loss(convert, before, target):
    result = convert(with_labels(before, "mine=$L"), to=target)
    assert "node.labels.mine is not carried over" in result.err
    assert "fromMetadata" not in result.out


def test_an_unknown_item_that_is_no_plain_copy_has_to_be_given(convert, tmp_path):
    text = with_labels(f"L=$(echo {item('tags/instance/Team')} | tr A-Z a-z)", "mine=$L")
    assert "give it under 'metadata' in --facts" in convert(text).err
    (tmp_path / "facts").write_text(json.dumps({"metadata": {"tags/instance/Team": "search"}}))
    result = convert(text, "--facts=facts")
    assert "node.labels.mine is not carried over" in result.err and "search" not in result.out


def test_a_kernel_setting_for_some_instances_stays_a_command(convert):
    text = script(f"case {item('instance-type')} in m5.*) sysctl -w vm.swappiness=1;; esac")
    assert "sysctl" in parts_of(convert(text, "--strict").out)[0]
    result = convert(text, to="bottlerocket")
    assert "'sysctl' (line 2)" in result.losses[0] and "swappiness" not in result.out


@pytest.mark.parametrize("edit", [
    f"echo \"$(jq '.registryPullQPS=20' {KUBELET_CONFIG})\" >{KUBELET_CONFIG}",
    f"F={KUBELET_CONFIG}\ncp $F $F.bak\njq '.registryPullQPS=20' $F >/tmp/new && mv /tmp/new $F",
    f"sed -i '/\"apiVersion/a \"registryPullQPS\": 20,' {KUBELET_CONFIG}",
    "mkdir -p /etc/systemd/system/kubelet.service.d\n"
    + drop_in("kubelet", "Environment='KUBELET_EXTRA_ARGS=--registry-qps=20'")
    + "\nsystemctl daemon-reload",
])
def test_an_edit_of_kubelets_settings_becomes_one(convert, edit):
    text = script(edit, "systemctl restart kubelet")
    assert spec_of(convert(text))["kubelet"] == {"config": {"registryPullQPS": 20}}
    assert settings_of(convert(text, to="bottlerocket"))["kubernetes"]["registry-qps"] == 20


def test_a_drop_ins_other_lines_become_settings_or_are_named(convert):
    result = convert(script(drop_in("containerd", "Environment=HTTPS_PROXY=http://p.example")))
    assert spec_of(result)["instance"] == {
        "environment": {"containerd": {"HTTPS_PROXY": "http://p.example"}}}
    result = convert(script(drop_in("kubelet", "Environment=KUBELET_EXTRA_ARGS=--v=4\nNice=-5")))
    assert "its Nice lines" in result.losses[0] and "verbosity: 4" in result.out


@pytest.mark.parametrize("path, how", [(TEMPLATE, ">>"), ("/etc/containerd/config.d/a.toml", ">")])
def test_containerds_toml_becomes_settings(convert, path, how):
    added = f"[{CRI}.registry.configs.'depot.example'.auth]\nusername = 'a'\npassword = 'b'"
    text = script(write(path, added, how))
    assert tomllib.loads(spec_of(convert(text))["containerd"]["config"]) == tomllib.loads(added)
    assert settings_of(convert(text, to="bottlerocket"))["container-registry"] == {
        "credentials": [{"registry": "depot.example", "username": "a", "password": "b"}]}

    text = script(write(path, f"[{CRI}.registry.configs.'a.example'.tls]\nca_file = '/a'", how))
    assert "a.example.tls.ca_file is not carried" in convert(text, to="bottlerocket").losses[0]


def test_an_edit_of_the_table_of_max_pods_is_a_loss(convert):
    text = script("sed -i 's/^t3.micro .*/t3.micro 9/' /etc/eks/eni-max-pods.txt")
    assert "t3.micro is not carried over" in convert(text).losses[0]


def test_the_machines_settings_become_bottlerockets(convert):
    settings = settings_of(convert(script("\n".join([
        write("/etc/sysctl.d/90-mine.conf", "# Ports.\nnet.ipv4.ip_local_port_range = 1024 65000"),
        "sysctl --system", "sudo sysctl -w fs.file-max=9000", "echo 1 >/proc/sys/vm/swappiness",
        "modprobe ip_vs", "echo '10.0.0.9 a.example b.example' >>/etc/hosts",
        "mkdir -p /etc/containerd/certs.d/_default",
        write("/etc/containerd/certs.d/_default/hosts.toml",
              "[host.'https://m.example/v2/all']\noverride_path = true"),
        "echo done"])), to="bottlerocket"))
    del settings["kubernetes"]
    assert settings == {
        "kernel": {"sysctl": {"net.ipv4.ip_local_port_range": "1024 65000", "fs.file-max": "9000",
                              "vm.swappiness": "1"},
                   "modules": {"ip_vs": {"allowed": True, "autoload": True}}},
        "network": {"hosts": [["10.0.0.9", ["a.example", "b.example"]]]},
        "container-registry": {"mirrors": [{"registry": "*",
                                            "endpoint": ["https://m.example/v2/all"]}]}}


@pytest.mark.parametrize("text", [
    write(HOSTS_TOML, "[host.'https://m']\nskip_verify = true"),
    write(HOSTS_TOML, "[host.'https://m/prefix']"),
    write(HOSTS_TOML, "server = 'https://b'\n[host.'https://m']"),
    write("/etc/sysctl.d/90-only-after-a-reboot.conf", "vm.swappiness = 1"),
    "sysctl -w vm.swappiness=1\nsysctl -w vm.swappiness=2", "modprobe ip_vs conn_tab_bits=14",
])
def test_what_bottlerocket_cannot_say_exactly_is_a_loss(convert, text):
    text = f"mkdir -p /etc/containerd/certs.d/a.example\n{text}"
    assert len(convert(script(text), to="bottlerocket").losses) == 1


def test_cloud_config_is_judged_item_by_item(convert):
    result = convert(f"""#cloud-config
packages: [jq]
yum_repos: {{mine: {{baseurl: 'https://a.example'}}}}
write_files:
- path: /etc/docker/daemon.json
  content: |
    {{}}
- {{path: /etc/profile.d/mine.sh, content: export A=1}}
runcmd:
- DIR=/data/cache
- [amazon-linux-extras, install, epel]
- {CALL}
- |
  mkdir -p $DIR
  docker info
""")
    assert [loss.split(" is ")[0] for loss in result.losses[-4:]] == [
        "cloud-config's 'yum_repos' (line 3)", "the change of /etc/docker/daemon.json (lines 5-7)",
        "the command 'amazon-linux-extras install epel' (line 11)",
        "the command 'docker info' (line 15)"]
    assert yaml.safe_load(parts_of(result.out)[0]) == {
        "packages": ["jq"], "yum_repos": {"mine": {"baseurl": "https://a.example"}},
        "write_files": [{"path": "/etc/profile.d/mine.sh", "content": "export A=1"}],
        "runcmd": ["DIR=/data/cache", "mkdir -p $DIR"]}


@pytest.mark.parametrize("target", ["nodeadm", "bottlerocket"])
def test_long_scripts_are_converted_within_the_budget(convert, target):
    appends = [f"echo 10.0.{n // 250}.{n % 250} h{n}.example >>/etc/hosts" for n in range(3000)]
    assert "h2999.example" in convert(script("\n".join(appends)), "--strict", to=target).out
    substitutions = "\n".join(f"N{n}=$(echo {n})" for n in range(3000))
    assert "2999" in convert(script(substitutions, options="--kubelet-extra-args "
                                    "--node-labels=n=$N2999"), "--strict", to=target).out


def test_a_script_beside_a_node_config_is_only_judged_for_another_system(convert):
    config = convert(script()).out
    data = ("Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/x-shellscript\n\n"
            "#!/bin/bash\ndnf install -y mine\nsystemctl start containerd\n"
            f"--b\nContent-Type: application/node.eks.aws\n\n{config}--b--\n")
    assert "mine\nsystemctl start containerd" in convert(data, "--strict").out
    assert "AL2 does not have it" in convert(data, to="al2").losses[0]
