"""Manifests, plans and the AWS CLI's replies around a given user data."""

import base64
import json
import textwrap

import yaml

NODE_CONFIG = """\
apiVersion: node.eks.aws/v1alpha1
kind: NodeConfig
spec:
  kubelet:
    config:
      registryPullQPS: 20
"""
TOML = "[settings.kubernetes]\nregistry-qps = 20\n"
SCRIPT = """\
#!/bin/bash
CONFIG=/etc/kubernetes/kubelet/kubelet-config.json
echo "$(jq '.registryPullQPS=20' $CONFIG)" >$CONFIG
"""
# By the alias of their image family. Each sets the same.
FRAGMENTS = {"al2": SCRIPT, "al2023": NODE_CONFIG, "bottlerocket": TOML}


def indented(text, spaces):
    return textwrap.indent(textwrap.dedent(text), " " * spaces)


def node_class(family, user_data=None, more="", name="default"):
    return (f"apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata:\n  name: {name}\n"
            f"spec:\n  role: nodes\n  amiSelectorTerms:\n    - alias: {family}@latest\n"
            + indented(more, 2)
            + (f"  userData: |\n{indented(user_data, 4)}" if user_data else ""))


def cluster_config(group, key="nodeGroups", metadata=""):
    return ("apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata:\n  name: demo\n"
            f"{indented(metadata, 2)}{key}:\n  - name: workers\n{indented(group, 4)}")


def kubeadm_config(spec, name="workers"):
    return ("apiVersion: bootstrap.cluster.x-k8s.io/v1beta1\nkind: KubeadmConfigTemplate\n"
            f"metadata:\n  name: {name}\nspec:\n  template:\n    spec:\n{indented(spec, 6)}")


def mime(text, media_type):
    return ('MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="B"\n\n'
            f"--B\nContent-Type: {media_type}\n\n{text}\n--B--\n")


def encoded(text):
    return base64.b64encode(text.encode() if isinstance(text, str) else text).decode()


def resource(address, **values):
    kind, name = address.split(".")[-2:]
    return {"address": address, "mode": "managed", "type": kind, "name": name, "values": values}


def plan(*resources, **more):
    return json.dumps({"format_version": "1.2",
                       "planned_values": {"root_module": {"resources": resources}}} | more,
                      indent=2)


def as_json(manifest):
    return json.dumps(yaml.safe_load(manifest), indent=2)


def place_of(text, word):
    """The line and column of the only `word` in a text."""
    before, _ = text.split(word)
    return before.count("\n") + 1, len(before.rsplit("\n", 1)[-1].encode()) + 1


class Reader:
    """Runs the commands on a text."""

    def __init__(self, nodeboot):
        self.nodeboot = nodeboot

    def report(self, text, *options):
        result = self.nodeboot("check", "--json", "-", *options, stdin=text.encode())
        report = json.loads(result.out)
        assert report["ok"] == (result.returncode == 0)
        return report

    def findings(self, text, *options, severities=("error", "warning")):
        report = self.report(text, *options)
        return [finding for holder in (*report["files"], report) for finding in holder["findings"]
                if finding["severity"] in severities]

    def codes(self, text, *options):
        return [finding["code"] for finding in self.findings(text, *options)]

    def only(self, text, word, *options):
        """The one warning or error, which has to be in the line of `word`."""
        finding, = self.findings(text, *options)
        assert (finding["source"], finding["line"]) == ("<stdin>", place_of(text, word)[0])
        return finding

    def settings(self, text, *options):
        result = self.nodeboot("explain", "--json", "-", *options, stdin=text.encode())
        assert result.returncode == 0, result.err
        return {item["key"]: item["value"] for item in json.loads(result.out)["settings"]}
