import pytest

COMMANDS = ("run", "status", "wait", "reload", "check", "render", "doctor", "explain", "convert",
            "token")


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_and_is_in_the_overview(nodeboot, command):
    result = nodeboot(command, "--help")
    assert result.returncode == 0 and result.out.startswith(f"Usage: nodeboot {command} ")
    assert f"\n  {command} " in nodeboot("--help").out


def test_version(nodeboot):
    assert nodeboot("--version").out.startswith("nodeboot 0.")


@pytest.mark.parametrize("args, message", [
    ([], "Usage: nodeboot COMMAND"),
    (["stauts"], "did you mean 'status'?"),
    (["check", "--stirct", "-"], "did you mean '--strict'?"),
    (["check"], "needs a FILE"),
    (["render", "-"], "needs --root DIR"),
    (["render", "-", "--root="], "needs --root DIR"),
    (["render", "a", "b", "--root=x"], "unexpected argument 'b'"),
    (["check", "-", "--kubelet-version=new"], "a version such as"),
    (["check", "-", "--containerd-version=2.1,new"], "a version such as"),
    (["explain", "-", "--instance-type=m5.large,c5.large"], "takes one value"),
    (["check", "-", "--ignore=unknown-seting"], "did you mean 'unknown-setting'?"),
    (["check", "-", "--format=xml"], "--format takes"),
    (["check", "-", "--json", "--format=sarif"], "does not go with"),
    (["check", "-", "--merged-by=hand"], "eks or karpenter"),
    (["diff", "a"], "needs two FILEs"),
    (["diff", "a", "b", "--root=x"], "only for a diff of this node"),
    (["wait", "--timeout=soon"], "a time such as"),
    (["token", "--cluster"], "--cluster needs a value"),
    (["token", "--cluster", "a\nb"], "only letters"),
])
def test_wrong_usage_exits_2(nodeboot, args, message):
    result = nodeboot(*args)
    assert (result.returncode, result.out) == (2, "")
    assert message in result.err


@pytest.mark.parametrize("args", [["status"], ["reload"], ["wait", "--timeout=200ms"]])
def test_without_a_daemon_a_command_exits_3(nodeboot, args):
    result = nodeboot(*args, "--socket=none.sock")
    assert result.returncode == 3 and "not running" in result.err


def test_output_that_cannot_be_written_exits_3(nodeboot):
    with open("/dev/full", "w") as full:
        assert nodeboot("--version", stdout=full).returncode == 3
