"""PowerShell that calls Start-EKSBootstrap.ps1."""

import json

import pytest

CALL = ('& "$env:ProgramFiles\\Amazon\\EKS\\Start-EKSBootstrap.ps1" -APIServerEndpoint https://a '
        "-Base64ClusterCA Q0E= -DNSClusterIP 10.0.0.10 ")


def wrapped(script):
    return f"<powershell>\n{script}\n</powershell>\n<persist>true</persist>".encode()


@pytest.mark.parametrize("script", [
    CALL + "-EKSClusterName demo -KubeletExtraArgs --node-labels=a=1,b=2 3>&1 *> log.txt",
    CALL + "-eksclus:'demo' `\n  -kubelet \"--node-labels=`\"a=1,b=2`\"\" # -EKSClusterName other",
    "[string]$N = 'de'; $n += \"mo\"\n<# " + CALL + "\n#>\n$L=@'\n--node-labels=a=1,b=2\n'@\n"
    "$map = @{ 'x' = '}' }\ntry {\n" + CALL + "${n} -KubeletExtraArgs $l | Out-Null\n} catch { }",
])
def test_the_ways_to_write_one_call(nodeboot, script):
    result = nodeboot("explain", "-", "--json", stdin=wrapped(script))
    settings = {item["key"]: item["value"] for item in json.loads(result.out)["settings"]}
    assert [settings[key] for key in ("cluster.name", "node.labels.a", "node.labels.b")] == [
        "demo", "1", "2"]


@pytest.mark.parametrize("script, message", [
    (CALL + "-EKSClusterName $(Get-Name)", "depends on an expression"),
    ("$n = Get-Name\n" + CALL + "-EKSClusterName $n", "<stdin>:3:"),
    ("$n = 'a'\nif ($x) { $n = 'b' }\n" + CALL + "-EKSClusterName $n", "depends on $n"),
    ("if ($x) {\n" + CALL + "demo\n}", "depends on a condition"),
    (CALL + "-EKSClusterName demo -KubeletExtraArg5 x", "did you mean '-KubeletExtraArgs'"),
    (CALL + "-E demo", "more than one parameter -E"),
    (CALL + "-EKSClusterName 'demo", "no closing '"),
    (CALL, "set -EKSClusterName"),
])
def test_what_cannot_be_known_is_refused(nodeboot, script, message):
    result = nodeboot("render", "-", "--root=out", stdin=wrapped(script))
    assert result.returncode == 1 and message in result.err


def test_a_node_refuses_it(start, cloud):
    cloud.user_data = wrapped(CALL + "demo")
    assert "Windows user data" in start().wait_for_problem("user-data-invalid")["evidence"]
