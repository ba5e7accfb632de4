"""Likely mistakes around the settings and scripts, each of which `check --strict` has to fail."""

import json

import pytest
import yaml

from tests.support import examples

NODE_CONFIG = "---\napiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {kubelet: {%s}}\n"
MORE = NODE_CONFIG % "config: {podsPerCore: 7}"
SCRIPT = "text/x-shellscript"
WINDOWS = ("<powershell>\n%s\n& 'C:\\Start-EKSBootstrap.ps1' -APIServerEndpoint https://a "
           "-DNSClusterIP 10.0.0.10 -EKSClusterName demo -Base64ClusterCA ${cluster_ca} %s\n"
           "</powershell>\n")


def mime(*parts, end="--B--"):
    """After a first part that names the cluster, which ends at line 6."""
    first = ("application/node.eks.aws",
             "{apiVersion: node.eks.aws/v1alpha1, kind: NodeConfig, spec: {cluster: {name: a}}}\n")
    return "Content-Type: multipart/mixed; boundary=B\n\n" + "".join(
        f"--B\nContent-Type: {kind}\n\n{text}" for kind, text in (first, *parts)) + end + "\n"


@pytest.fixture
def warnings(nodeboot, authority):
    def check(text):
        data = examples.fill(text.encode(), "https://api.example", authority.base64)
        report = json.loads(nodeboot("check", "-", "--json", stdin=data).out)["files"][0]
        return [f"{item['line']}: {item['message']}; {item['help']}" for item in report["findings"]
                if item["severity"] == "warning"]
    return check


@pytest.mark.parametrize("text, line, words", [
    ("set -e\n/etc/eks/bootstrap.sh demo --dns-cluster-ip 10.0.0.10\n", 1, "does not run it"),
    (mime((SCRIPT, "#/bin/bash\ntrue\n")), 10, "does not start with '#!'"),
    (mime((SCRIPT, "\n#!/bin/bash\ntrue\n")), 11, "white space before this '#!'"),
    (mime((SCRIPT, "  #!/bin/bash\n  true\n")), 10, "white space before this '#!'"),
    (mime((SCRIPT, "# Fewer pods.\n" + MORE)), 12, "Content-Type application/node.eks.aws"),
    (mime(("text/cloud-config", "#cloud-config\n" + MORE)), 12, "never read as settings"),
    (mime((SCRIPT, "[settings.kubernetes]\nmax-pods = 7\n")), 10, "Bottlerocket's TOML"),
    (mime((SCRIPT, "#!/bin/bash\n# It's next.\napiVersion: node.eks.aws/v1alpha1\n")), 12,
     "among a script's commands"),
    (mime((SCRIPT, "#!/bin/bash\ncat <<END\nIt's\nEND\napiVersion: node.eks.aws/v1alpha1\n")), 14,
     "among a script's commands"),
    (mime(("text/cloud-config", "runcmd: []\napiVersion: node.eks.aws/v1alpha1\n")), 11,
     "among cloud-config's keys"),
    (mime((SCRIPT, json.dumps(yaml.safe_load(MORE)) + "\n")), 10, "never read as settings"),
    (mime(end="--B--\\"), 7, "a stray '\\'"),
    (mime(end='--B--";'), 7, "a stray ';'"),
    (mime((SCRIPT, "#!/bin/sh\nexit\n--//\nContent-Type: text/plain\n")), 12, "is not '--B'"),
    (mime(("text/plain", NODE_CONFIG % "flags: ['--provider-id=${id}']")), 13, "Terraform"),
    ("[settings.kubernetes]\nstandalone-mode = true\n%{~ if big }\nmax-pods = 7\n%{~ endif }\n", 3,
     "Terraform template"),
    (mime(("text/cloud-config", "runcmd:\n%{ for c in all ~}\n- ${c}\n%{ endfor ~}\n")), 11,
     "Terraform template"),
    ("${user_data}\n", 1, "'${' looks like part of a Terraform template"),
    (mime(("text/plain\nContent-Transfer-Encoding: base64", "${base64encode(a)}\n")), 11,
     "Terraform template"),
    (WINDOWS % ("$a = 'x'; $b = \"${a}${env:TEMP}\"", "-KubeletExtraArgs \"${more}\""), 3,
     "Terraform template"),
    (WINDOWS % ("", "--kubelet-extra-args '--max-pods=7'"), 3, "write -KubeletExtraArgs"),
    (WINDOWS % ("", "--service-ipv4-cidr=10.0.0.0/16"), 3, "write -ServiceCIDR"),
    (WINDOWS % ("", "--node-labels a=b"), 3, "one quoted value of -KubeletExtraArgs"),
    (WINDOWS % ("", "\\\n  -ServiceCIDR 10.0.0.0/16"), 3, "backtick"),
])
def test_a_mistake_has_one_warning_at_its_line(warnings, text, line, words):
    [warning] = warnings(text)
    assert warning.startswith(f"{line}: ") and words in warning


@pytest.mark.parametrize("text", [
    mime((SCRIPT, f"#!/bin/bash\ncat >/tmp/more.yaml <<'END'\n{MORE}END\n")),
    mime((SCRIPT, f"#!/bin/bash\necho '{MORE}' >/tmp/more.yaml\n")),
    mime((SCRIPT, "#!/bin/bash\ncat >/tmp/a <<END\n--C\nContent-Type: text/plain\nEND\n")),
    mime(("text/cloud-config", json.dumps({"write_files": [
        {"path": "/tmp/more.json", "content": json.dumps(yaml.safe_load(MORE))}]}) + "\n")),
    mime(("text/cloud-boothook", "true\n")),
    mime(("text/cloud-config", "runcmd: ['cd ${HOME}']\n")),
    mime(("text/plain", "# Made from ${path}.\n" + MORE)),
    WINDOWS % ("dir ${PSScriptRoot} | %{ if ($_) { $_ } }", ""),
])
def test_what_only_looks_like_one_has_none(warnings, text):
    assert warnings(text) == []


def test_misplaced_settings_stay_without_effect_as_under_nodeadm(nodeboot):
    def has_setting(kind):
        return "podsPerCore" in nodeboot("explain", "-", stdin=mime((kind, MORE)).encode()).out
    assert has_setting("application/node.eks.aws") and not has_setting(SCRIPT)


def test_a_linux_option_with_one_dash_is_refused_by_its_whole_name(nodeboot):
    result = nodeboot("check", "-", stdin=(WINDOWS % ("", "-kubelet-extra-args x")).encode())
    assert "no parameter -kubelet-extra-args" in result.err
    assert "write -KubeletExtraArgs" in result.err
