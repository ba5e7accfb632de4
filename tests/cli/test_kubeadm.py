"""The kubeadm dialect, off a node. tests/node/test_kubeadm.py compares it with the real kubeadm."""

import json
import shlex
import textwrap

import pytest
import yaml

from tests.cli.test_render import FORMS, tree
from tests.support import kubeadm
from tests.support.kubeadm import SECRET, TOKEN, script

ENDPOINT, SERVER = "api.example:6443", "https://192.0.2.10:6443"
CLUSTER_CONFIG = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration",
    "clusterDNS": ["10.96.0.10"], "cgroupDriver": "systemd", "containerRuntimeEndpoint": "",
    "kubeReserved": {"cpu": "100m", "memory": "100Mi"}, "syncFrequency": "0s", "memorySwap": {}}
SOCKET = "unix:///var/run/containerd/containerd.sock"
PAUSE = "--pod-infra-container-image=mirror.example/pause:3.10.1"
TAINT_FLAG = "--register-with-taints=node.cluster.x-k8s.io/uninitialized:NoSchedule"


@pytest.fixture(scope="module")
def pin(authority):
    return kubeadm.pin_of(authority.certificate.read_bytes())


@pytest.fixture
def join(pin):
    return kubeadm.command(ENDPOINT, pin)


@pytest.fixture
def configuration(pin):
    return lambda **options: kubeadm.join_configuration(ENDPOINT, pin, **options)


@pytest.fixture
def render(nodeboot, tmp_path, authority):
    def run(user_data, root="root", **facts):
        (tmp_path / "facts.json").write_text(json.dumps({
            "cloud": "nocloud", "instanceId": "id-7", "hostname": "pear-07",
            "cluster": {"endpoint": SERVER, "certificateAuthority": authority.base64,
                        "kubeletConfig": CLUSTER_CONFIG, "imageRepository": "mirror.example"},
            **facts}))
        result = nodeboot("render", "-", "--facts=facts.json", f"--root={root}", stdin=user_data)
        assert SECRET not in result.out + result.err
        result.files = tree(tmp_path / root)
        if result.returncode == 0:
            line = result.files["var/lib/kubelet/kubeadm-flags.env"].decode()
            result.flags = shlex.split(shlex.split(line)[0].removeprefix("KUBELET_KUBEADM_ARGS="))
            result.config = yaml.safe_load(result.files["var/lib/kubelet/config.yaml"])
        return result
    return run


def test_a_join_has_kubeadms_files_and_the_clusters_config(render, join, authority, tmp_path):
    result = render(script(join))
    assert (result.returncode, result.err) == (0, "")
    assert set(result.files) == {
        "etc/kubernetes/bootstrap-kubelet.conf", "etc/kubernetes/pki/ca.crt",
        *(f"var/lib/kubelet/{name}"
          for name in ("config.yaml", "instance-config.yaml", "kubeadm-flags.env"))}
    assert result.config == CLUSTER_CONFIG | {"containerRuntimeEndpoint": SOCKET}
    assert result.flags == [PAUSE]
    kubeconfig = yaml.safe_load(result.files["etc/kubernetes/bootstrap-kubelet.conf"])
    assert kubeconfig["clusters"][0]["cluster"] == {
        "server": SERVER, "certificate-authority-data": authority.base64}
    assert kubeconfig["users"][0]["user"] == {"token": TOKEN}
    assert (tmp_path / "root/etc/kubernetes/bootstrap-kubelet.conf").stat().st_mode & 0o77 == 0


def test_before_1_34_the_socket_is_a_flag(render, join):
    result = render(script(f"{join} --cri-socket /run/c.sock"), kubeletVersion="1.30.3")
    assert result.config == CLUSTER_CONFIG
    assert result.flags == ["--container-runtime-endpoint=unix:///run/c.sock",
                            "--pod-infra-container-image=mirror.example/pause:3.9"]
    assert "var/lib/kubelet/instance-config.yaml" not in result.files


@pytest.mark.parametrize("text", [
    "sudo /usr/bin/kubeadm join --token={token} {endpoint} --discovery-token-ca-cert-hash={pin}",
    "/opt/bin/kubeadm --v 5 join {endpoint} --token {token} -v5 --skip-phases=preflight "
    "--discovery-token-ca-cert-hash sha256:{other},{upper}",
    "kubeadm reset -f; kubeadm config images pull\n"
    "until {join}; do kubeadm reset -f; sleep 5; done",
    "for i in 1 2 3; do {join} && break; sleep 1; done",
    "kubeadm join {endpoint} --discovery-token {token} --tls-bootstrap-token {token} "
    "--discovery-token-ca-cert-hash {pin} --node-name pear-07 --ignore-preflight-errors=all",
    "COMMAND='{line}'\n$COMMAND 2>&1 | tee /var/log/join.log",
    "COMMAND='{line}'\neval \"$COMMAND\"",
])
def test_each_way_to_type_the_command(render, join, pin, text):
    result = render(script(text.format(
        join=join, line=join.replace("\\\n\t", ""), token=TOKEN, endpoint=ENDPOINT, pin=pin,
        upper=pin.upper(), other="0" * 64)))
    assert "warning" not in result.err
    assert result.files == render(script(join), "plain").files != {}


@pytest.mark.parametrize("form", FORMS)
def test_each_way_to_save_a_script(render, join, form):
    assert render(FORMS[form](script(join))).files == render(script(join), "plain").files != {}


@pytest.mark.parametrize("form", [
    kubeadm.cloud_config, kubeadm.ignition, str.encode,
    lambda text: kubeadm.cloud_config(text).replace(b"\n", b"\r\n"),
    lambda text: script("cd /root", f"cat >join.yaml <<'EOF'\n{text}EOF",
                        "kubeadm config images pull --config join.yaml",
                        "kubeadm join --config ./join.yaml"),
])
@pytest.mark.parametrize("version, arguments", [
    ("v1beta3", {"cloud-provider": "external", "node-labels": "a=b,c=d"}),
    ("v1beta4", [{"name": "node-labels", "value": "a=b"}, {"name": "node-labels", "value": "c=d"},
                 {"name": "cloud-provider", "value": "external"}])])
def test_each_place_of_a_join_configuration(render, configuration, form, version, arguments):
    result = render(form(configuration(version=version, name="Other", kubeletExtraArgs=arguments)))
    assert "warning" not in result.err
    assert result.flags == ["--hostname-override=Other", "--node-labels=a=b,c=d", TAINT_FLAG, PAUSE,
                            "--cloud-provider=external"]


@pytest.mark.parametrize("variable, metadata, value", [
    ("local_hostname", {"local-hostname": "a.example"}, "a"),
    ("v1.local_hostname", {"hostname": "b.example"}, "b"),
    ("ds.meta_data.local_hostname", {"local-hostname": "a.example"}, "a.example"),
    ('ds.meta_data["local_hostname"]', {}, "pear-07"),
    ("instance_id", {}, "id-7"),
    ("ds.meta_data.name", {"name": "metal-1"}, "metal-1"),
    ("ds.meta_data.provider_id", {"provider-id": "proxmox://7"}, "proxmox://7"),
    ("ds.meta_data.meta.rack", {"meta/rack": "r7"}, "r7"),
])
def test_jinja_off_ec2(render, configuration, variable, metadata, value):
    text = configuration(kubeletExtraArgs=[{"name": "provider-id", "value": "x:///'VARIABLE'"}])
    result = render(kubeadm.cloud_config(text.replace("VARIABLE", f"{{{{ {variable} }}}}")),
                    metadata=metadata)
    assert f"--provider-id=x:///{value}" in result.flags


def test_commands_before_the_join_that_cannot_be_followed_do_no_harm(render, configuration):
    before = ['hostnamectl set-hostname "{{ ds.meta_data.hostname }}"', "mkdir -p /etc/before",
              "for each in $(find /etc/before/ -name '*.sh' | sort); do "
              'echo $each; "$each"; done']
    result = render(kubeadm.cloud_config(configuration(), before=before),
                    metadata={"hostname": "pear-07"})
    assert result.flags == [TAINT_FLAG, PAUSE]


def test_ignitions_variables(render, configuration):
    user_data = kubeadm.ignition(configuration(name="${COREOS_OPENSTACK_HOSTNAME}"), [
        "export COREOS_OPENSTACK_HOSTNAME=${COREOS_OPENSTACK_HOSTNAME%.*}",
        "envsubst </etc/kubeadm.yml >/etc/new; mv /etc/new /etc/kubeadm.yml"])
    assert "--hostname-override=fig" in render(user_data, metadata={"hostname": "fig.nova"}).flags
    result = render(user_data.replace(b"OPENSTACK_HOSTNAME%7D", b"PACKET_IPV4%7D"), "other")
    assert result.returncode == 1 and "'COREOS_PACKET_IPV4'" in result.err


def with_patches(configuration, patches):
    return kubeadm.cloud_config(configuration(more={"patches": {"directory": "/etc/patches"}}),
                                {f"/etc/patches/{name}": text for name, text in patches.items()})


@pytest.mark.parametrize("patches, changed", [
    ({"2.yaml": "maxPods: 2", "10.yaml": "maxPods: 10"}, {"maxPods": 2}),
    ({"+merge.json": '{"kubeReserved": {"cpu": null}}'}, {"kubeReserved": {"memory": "100Mi"}}),
    ({".yaml": "kubeReserved: {$patch: replace, pid: '9'}"}, {"kubeReserved": {"pid": "9"}}),
    ({".yaml": "maxPods: 3\n---\n---\nclusterDNS: [10.0.0.2]"},
     {"maxPods": 3, "clusterDNS": ["10.0.0.2"]}),
    ({"+json.yaml": "- {op: add, path: /clusterDNS/0, value: 10.0.0.1}\n"
                    "- {op: copy, from: /clusterDNS/1, path: /address}\n"
                    "- {op: replace, path: /clusterDNS/1, value: 10.0.0.2}\n"
                    "- {op: test, path: /kubeReserved/cpu, value: 100m}\n"
                    "- {op: move, from: /kubeReserved/cpu, path: /kubeReserved/memory}\n"
                    "- {op: replace, path: /maxPods, value: 4}"},
     {"clusterDNS": ["10.0.0.1", "10.0.0.2"], "address": "10.96.0.10", "maxPods": 4,
      "kubeReserved": {"memory": "100m"}}),
    ({".yaml": "containerRuntimeEndpoint: unix:///other"}, {}),
])
def test_patches(render, configuration, patches, changed):
    result = render(with_patches(configuration, {
        "etcd.yaml": "maxPods: 1",
        **{f"kubeletconfiguration{name}": text for name, text in patches.items()}}))
    assert result.config == CLUSTER_CONFIG | {"containerRuntimeEndpoint": SOCKET} | changed


@pytest.mark.parametrize("name, text, words", [
    ("+json.json", '[{"op": "remove", "path": "/none"}]', "nothing is at its path"),
    ("+json.json", '[{"op": "test", "path": "/kind", "value": "x"}]', "is another"),
    ("+json.json", '{"maxPods": 1}', "a list"),
    ("+other.yaml", "maxPods: 1", "not strategic, merge or json"),
    (".yaml", "maxPods: many", "maxPods"),
    (".yaml", "imageGCHighThresholdPercent: 10\nimageGCLowThresholdPercent: 20", "must be above"),
])
def test_a_patch_that_is_refused(render, configuration, name, text, words):
    result = render(with_patches(configuration, {f"kubeletconfiguration{name}": text}))
    assert (result.returncode, result.files) == (1, {}) and words in result.err


def test_kubelet_extra_args_stay_in_their_own_file(render, join):
    line = 'KUBELET_EXTRA_ARGS="--node-labels=a=b --max-pods 7"'
    result = render(script(f"echo '{line}' >/etc/default/kubelet", join))
    assert result.flags == [PAUSE] and result.files["etc/default/kubelet"] == f"{line}\n".encode()


def test_a_value_stays_one_word(render, configuration):
    arguments = [{"name": "provider-id", "value": "a $b `c` %d"}]
    result = render(configuration(kubeletExtraArgs=arguments).encode())
    assert "--provider-id=a $b `c` %d" in result.flags and "a space" in result.err


def discovery_file(user):
    return yaml.safe_dump({
        "current-context": "c",
        "contexts": [{"name": "c", "context": {"cluster": "a", "user": "b"}}],
        "clusters": [{"name": "a", "cluster": {"server": "https://file.example",
                                               "certificate-authority": "ca.pem"}}],
        "users": [{"name": "b", "user": user}]})


@pytest.mark.parametrize("user, expected", [
    ({}, {"token": "given0.0123456789abcdef"}), ({"token": TOKEN}, {"token": TOKEN}),
    ({"client-certificate-data": "YQ==", "client-key-data": "Yg=="},) * 2])
def test_a_discovery_file(render, authority, user, expected):
    files = {"/etc/join/ca.pem": authority.certificate.read_text(),
             "/etc/join/file": discovery_file(user)}
    result = render(script(
        "mkdir /etc/join", *(f"cat >{path} <<EOF\n{text}EOF" for path, text in files.items()),
        "kubeadm join --discovery-file /etc/join/file --token given0.0123456789abcdef"),
        cluster={"kubeletConfig": CLUSTER_CONFIG})
    kubeconfig = yaml.safe_load(result.files["etc/kubernetes/bootstrap-kubelet.conf"])
    assert kubeconfig["users"][0]["user"] == expected
    assert kubeconfig["clusters"][0]["cluster"] == {
        "server": "https://file.example", "certificate-authority-data": authority.base64}


@pytest.mark.parametrize("change, status, words", [
    (lambda join: join.replace(":6443", ""), 1, "is not HOST:PORT"),
    (lambda join: join.replace("join ", "join https://"), 0, "kubeadm refuses an endpoint"),
    (lambda join: join.replace("sha256:", ""), 0, "no sha256:"),
    (lambda join: join[:-1], 1, "64 hex digits"),
    (lambda join: join[:-8] + "0" * 8, 1, "not the hash of the cluster's CA, which is sha256:"),
    (lambda join: join.replace("j01n00", "J01N00"), 1, "not 6 and 16"),
    (lambda join: join.replace("--token ", ""), 1, "a second word"),
    (lambda join: join.replace("--token", "--tokn"), 1, "did you mean '--token'?"),
    (lambda join: join.replace("--token", "\u2014token"), 1, "an em dash"),
    (lambda join: join.replace("\\\n", "\n"), 1, "never reaches kubeadm"),
    (lambda join: join.replace("\\\n", "\\ \n"), 1, "nothing may follow"),
    (lambda join: join.split("\\")[0], 1, "--discovery-token-ca-cert-hash"),
    (lambda join: join.split("\\")[0] + "--discovery-token-unsafe-skip-ca-verification", 0,
     "can pose as the cluster"),
    (lambda join: f"{join} --discovery-file https://a.example", 1, "has both"),
    (lambda join: join.replace("join", "join --skip-phases addon/kube-proxy"), 1,
     "no phase 'addon/kube-proxy'"),
    (lambda join: f"{join} --skip-phases kubelet-start", 1, "the real kubeadm's work"),
    (lambda join: f"{join} --control-plane", 1, "the real kubeadm's work"),
    (lambda join: f"{join} --certificate-key {SECRET}", 0, "no --control-plane"),
    (lambda join: f"{join} --node-name a_b", 1, "not a valid node name"),
    (lambda join: f"{join} --patches /etc/patches", 0, "no script writes a patch"),
    (lambda join: f"NAME=$(hostname -f); {join} --node-name $NAME", 1, "the output of 'hostname'"),
    (lambda join: f"{join} --config /etc/join.yaml", 1, "together with --config"),
    (lambda join: "kubeadm join --config /etc/join.yaml", 1, "no script writes '/etc/join.yaml'"),
    (lambda join: "kubeadm init", 1, "kubeadm init"),
    (lambda join: f"[ -f /etc/joined ] || {join}", 1, "whether this call of kubeadm is made"),
    (lambda join: f"echo KUBELET_EXTRA_ARGS=--bogus >/etc/default/kubelet; {join}", 1,
     "would exit over '--bogus'"),
    (lambda join: f"echo export KUBELET_EXTRA_ARGS=-v2 >/etc/default/kubelet; {join}", 0,
     "'export'"),
    (lambda join: f"/etc/eks/bootstrap.sh demo; {join}", 1, "a node joins one cluster"),
])
def test_a_mistake_in_the_command(render, join, change, status, words):
    result = render(script(change(join)))
    assert result.returncode == status and words in result.err, result.err
    assert bool(result.files) == (status == 0)


@pytest.mark.parametrize("options, addition, status, words", [
    ({"version": "v1beta2"}, "", 1, "not 'kubeadm.k8s.io/v1beta2'"),
    ({"kubeletExtraArgs": {"v": "2"}}, "", 0, "that of v1beta3"),
    ({"kubeletExtraArgs": [{"name": "max-pods", "value": 50}]}, "", 0, "a value in"),
    ({"kubeletExtraArgs": [{"name": "--v", "value": "2"}]}, "", 0, "no dashes"),
    ({"kubeletExtraArgs": [{"name": "node-labels", "value": "node-role.kubernetes.io/a="}]}, "", 1,
     "may not give itself"),
    ({"kubeletExtraArgs": [{"name": "register-with-taints", "value": "a:NoExecute"}]}, "", 0,
     "wipes out the taint 'node.cluster.x-k8s.io/uninitialized:NoSchedule'"),
    ({"Name": "a"}, "", 0, "did you mean 'name'?"),
    ({"name": "{{ ds.meta_data.nme }}"}, "", 1, "CI_MISSING_JINJA_VAR"),
    ({}, "controlPlane: {}\n", 1, "the real kubeadm's work"),
    ({}, "timeouts: {discovery: 5}\n", 1, "a duration"),
    ({}, "---\nkind: KubeletConfiguration\nmaxPods: 1\n", 0, "only patches.directory"),
])
def test_a_mistake_in_the_configuration(render, configuration, options, addition, status, words):
    result = render(kubeadm.cloud_config(configuration(**options) + addition))
    assert result.returncode == status and words in result.err, result.err


@pytest.mark.parametrize("form, change, words", [
    (kubeadm.cloud_config, lambda data: b"---\n" + data, "cloud-config without its header"),
    (kubeadm.ignition, lambda data: data.replace(b"448", b'"448"'), "mode is a whole number")])
def test_a_mistake_around_the_configuration(render, configuration, form, change, words):
    result = render(change(form(configuration())))
    assert result.returncode == 1 and words in result.err, result.err


def test_a_finding_has_its_line_in_the_users_file(nodeboot, configuration):
    user_data = kubeadm.cloud_config(configuration(criSockett="x"))
    finding, = (finding for finding in json.loads(nodeboot(
        "check", "-", "--json", stdin=user_data).out)["files"][0]["findings"]
        if finding["severity"] == "warning")
    assert b"criSockett" in user_data.splitlines()[finding["line"] - 1]


def test_check_and_explain_need_no_cluster_and_render_says_what_it_lacks(nodeboot, configuration):
    user_data = with_patches(configuration, {"kubeletconfiguration.yaml": "clusterDomain: a.b"})
    assert "ok: no warnings (kubeadm)" in nodeboot("check", "-", stdin=user_data).out
    explained = nodeboot("explain", "-", stdin=user_data).out
    assert "overrode cluster.local" in explained and SECRET not in explained
    assert "give 'cluster' in" in nodeboot("render", "-", "--root=r", stdin=user_data).err
    assert "cannot be converted" in nodeboot("convert", "-", "--to=nodeadm", stdin=user_data).err


def test_other_settings_beside_a_join_are_reported(render, join):
    settings = ("apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n"
                "spec: {kubelet: {flags: [-v2]}}")
    result = render(textwrap.dedent("""\
        Content-Type: multipart/mixed; boundary=B

        --B

        {}
        --B

        {}
        --B--""").format(settings, script(join).decode()).encode())
    assert result.flags == [PAUSE] and "not applied: kubelet.flags" in result.err
