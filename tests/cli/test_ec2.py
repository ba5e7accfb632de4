"""The daemon against the metadata service and the three API calls."""

import itertools
import shutil
import ssl
import threading

import pytest

from tests.support.fake_ec2 import MAC, NODE_NAME, FakeEc2
from tests.support.quick_ec2 import THROTTLED

NAME_ONLY = b"#!/bin/bash\n/etc/eks/bootstrap.sh demo\n"
ARGUMENTS = "etc/eks/kubelet/environment"


@pytest.fixture
def cluster(cloud, authority):
    cloud.cluster = {"status": "UPDATING", "endpoint": "https://described.example",
                     "certificateAuthority": {"data": authority.base64},
                     "kubernetesNetworkConfig": {"serviceIpv4Cidr": "10.44.0.0/16"}}
    return cloud.cluster


@pytest.fixture
def without_dns(cloud, example):
    cloud.user_data = example("bottlerocket").replace(b"cluster-dns-ip", b"# ")


@pytest.mark.parametrize("dialect", ["nodeadm", "bottlerocket", "al2"])
def test_the_usual_boot_calls_no_api(start, cloud, example, dialect):
    cloud.user_data = example(dialect)
    daemon = start()
    status = daemon.wait_configured()
    assert (status["node"]["name"], status["node"]["dialect"]) == (NODE_NAME, dialect)
    assert daemon.kubelet_config()["providerID"] == f"aws:///us-west-2a/{cloud.instance_id}"
    assert cloud.api_calls == []
    assert cloud.requests.count("PUT /latest/api/token") == 1


def test_requests_run_in_parallel(start, cloud):
    # None of the six gets its answer until all have asked.
    together = threading.Barrier(6, timeout=100)

    def hold(method, path):
        if method == "GET" and "/macs/" not in path:
            together.wait()
    cloud.intercept = hold
    start().wait_configured()
    assert not together.broken


@pytest.mark.parametrize("local_mac, requests", [(MAC, 2), ("02:00:00:00:00:77", 4)])
def test_the_interface_is_only_asked_for_again_if_the_guess_of_it_is_wrong(start, cloud, local_mac,
                                                                           requests):
    (start.root / "sys/class/net/ens5").mkdir(parents=True)
    (start.root / "sys/class/net/ens5/address").write_text(f"{local_mac}\n")
    cloud.items[f"network/interfaces/macs/{MAC}/ipv6s"] = "2001:db8::7"
    daemon = start()
    daemon.wait_configured()
    assert daemon.request("/v1/config")[1]["facts"]["ipv6"] == "2001:db8::7"
    assert sum("/macs/" in request for request in cloud.requests) == requests


def test_an_api_behind_a_corporate_ca_needs_the_bundle(start, cloud, cluster, authority):
    authority.issue("api", "/CN=api", "subjectAltName=IP:127.0.0.1")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(authority.directory / "api.crt", authority.directory / "api.key")
    api = FakeEc2().start(tls=tls)
    api.cluster, api.credentials = cluster, cloud.credentials
    cloud.user_data = NAME_ONLY
    daemon = start(env=cloud.environment | {"AWS_ENDPOINT_URL_EKS": api.url})
    problem, = daemon.wait("it has a problem", lambda status: status["problems"])["problems"]
    assert problem["code"] == "aws-unavailable" and "certificate" in problem["evidence"]

    cloud.user_data = f"""{{apiVersion: node.eks.aws/v1alpha1, kind: NodeConfig, spec: {{
        cluster: {{name: demo}},
        instance: {{environment: {{default: {{AWS_CA_BUNDLE: {authority.certificate}}}}}}}}}}}
        """.encode()
    daemon.request("/v1/reload", "POST")
    status = daemon.wait("it has settings", lambda status: status["node"])
    api.stop()
    assert status["node"]["endpoint"] == cluster["endpoint"]


def test_an_ipv6_only_instance(start, example):
    cloud = FakeEc2(example("nodeadm").replace(b"10.96.0.0/16", b"fd00:1::/108")).start("::1")
    name = f"{cloud.instance_id}.us-west-2.compute.internal"
    del cloud.items["local-ipv4"]
    cloud.items |= {"local-hostname": name,
                    f"network/interfaces/macs/{MAC}/ipv6s": "2001:db8::5\n2001:db8::6"}
    daemon = start(env=cloud.environment)
    daemon.wait_configured()
    cloud.stop()
    assert f" --hostname-override={name} --node-ip=2001:db8::5 " in daemon.read(ARGUMENTS)


@pytest.mark.parametrize("fault", [(429, ""), (503, ""), (401, ""),
                                   (200, "cut", {"Content-Length": 100})])
def test_passing_faults_are_never_taken_for_an_answer(start, cloud, fault):
    seen = set()

    def fail_once(_, path):
        is_first = path not in seen
        seen.add(path)
        return fault if is_first else None
    cloud.intercept = fail_once
    daemon = start()
    assert daemon.wait_configured()["node"]["name"] == NODE_NAME
    assert daemon.kubelet_config()["maxPods"] == 58


def test_a_metadata_service_that_refuses_is_reported_until_it_serves(start, cloud):
    cloud.intercept = lambda *_: (403, "")
    daemon = start()
    assert "HTTP 403" in daemon.wait_for_problem("metadata-unavailable")["evidence"]
    assert daemon.request("/v1/status")[1]["phase"] == "fetching"
    cloud.intercept = lambda *_: None
    assert daemon.wait_configured()["problems"] == []


def test_metadata_is_never_proxied_or_redirected(start, cloud):
    elsewhere = FakeEc2().start()
    redirects = itertools.chain([(307, "", {"Location": f"{elsewhere.url}/latest/api/token"})],
                                itertools.repeat(None))
    cloud.intercept = lambda *_: next(redirects)
    elsewhere.answer = lambda *request: elsewhere.requests.append(request) or (500, "")
    start(env=cloud.environment | {"http_proxy": elsewhere.url}).wait_configured()
    elsewhere.stop()
    assert elsewhere.requests == []


def test_a_name_alone_is_completed_by_describe_cluster(start, cloud, cluster):
    cloud.user_data = NAME_ONLY
    node = start().wait_configured()["node"]
    assert (node["endpoint"], node["clusterDNS"]) == ("https://described.example", ["10.44.0.10"])
    assert cloud.api_calls == ["DescribeCluster"]


def test_a_denied_call_names_its_permission_and_heals(start, cloud, cluster):
    cloud.user_data, cloud.denied = NAME_ONLY, ["DescribeCluster"]
    daemon = start()
    assert "eks:DescribeCluster" in daemon.wait_for_problem("aws-denied")["evidence"]
    assert not (daemon.root / "etc").exists()
    cloud.denied = []
    daemon.wait_configured()


def test_an_unknown_cluster_is_named(start, cloud):
    cloud.user_data = NAME_ONLY
    assert "no cluster demo in us-west-2" in start().wait_for_problem("cluster-unavailable")[
        "evidence"]


def test_a_mistake_is_refused_before_any_call(start, cloud):
    cloud.user_data = NAME_ONLY.replace(b"demo", b"demo --dns-cluster-ip nope")
    start().wait_for_problem("user-data-invalid")
    assert cloud.api_calls == []


def test_a_throttled_call_outlasts_the_usual_four_attempts_with_no_problem(start, cloud):
    cloud.items["local-hostname"] = "ip-192-0-2-10.corp.example"
    throttled = itertools.chain([(503, THROTTLED)] * 4, itertools.repeat(None))
    cloud.intercept = lambda _, what: next(throttled) if what == "DescribeInstances" else None
    daemon = start()
    assert daemon.wait_configured()["node"]["name"] == NODE_NAME
    assert len(cloud.api_calls) == 5 and "aws-unavailable" not in daemon.log


def test_a_custom_dhcp_domain_asks_ec2_for_the_name_once(start, cloud):
    cloud.items["local-hostname"] = "ip-192-0-2-10.corp.example"
    throttled = itertools.chain([(503, "")], itertools.repeat(None))
    cloud.intercept = lambda _, what: next(throttled) if what == "DescribeInstances" else None
    daemon = start()
    assert daemon.wait_configured()["node"]["name"] == NODE_NAME
    assert daemon.reload()["node"]["name"] == NODE_NAME
    assert cloud.api_calls == ["DescribeInstances"] * 2


def test_an_unknown_instance_type_is_described_by_its_default_card(start, cloud, example):
    cloud.instance_type = "zz9.future"
    cloud.user_data = example("bottlerocket").replace(b"max-pods", b"# ")
    daemon = start()
    assert "zz9" not in str(daemon.wait_configured()["findings"])
    assert daemon.kubelet_config()["maxPods"] == 5 * (11 - 1) + 2


def test_eks_is_asked_for_the_dns_address_and_its_answer_outlasts_a_failure(
        start, cloud, cluster, without_dns):
    daemon = start()
    assert daemon.wait_configured()["node"]["clusterDNS"] == ["10.44.0.10"]
    cloud.denied = ["DescribeCluster"]
    assert daemon.reload()["node"]["clusterDNS"] == ["10.44.0.10"]


@pytest.mark.slow
def test_if_eks_is_silent_the_dns_address_is_guessed_aloud_until_it_answers(
        start, cloud, cluster, without_dns):
    released = threading.Event()
    cloud.intercept = lambda _, what: what == "DescribeCluster" and not released.wait(100)
    daemon = start()
    status = daemon.wait_configured()
    released.set()
    assert status["node"]["clusterDNS"] == ["10.100.0.10"]
    assert "10.100.0.10 is a guess" in str(status["findings"])
    daemon.wait("the guess has gone", lambda status: "guess" not in str(status["findings"]))
    assert daemon.kubelet_config()["clusterDNS"] == ["10.44.0.10"]


@pytest.fixture(params=["DescribeCluster", "DescribeInstanceTypes"])
def guessable(request, cloud, cluster, example):
    """A call whose answer can be guessed, and a test of kubelet's config for the true answer."""
    if request.param == "DescribeCluster":
        request.getfixturevalue("without_dns")
        return request.param, lambda config: config["clusterDNS"] == ["10.44.0.10"]
    cloud.instance_type = "zz9.future"
    cloud.user_data = example("bottlerocket").replace(b"max-pods", b"# ")
    return request.param, lambda config: config.get("maxPods") == 52


def test_a_first_boot_outwaits_an_outage_instead_of_guessing(start, cloud, guessable):
    action, is_true = guessable
    cloud.intercept = lambda _, what: what == action and len(cloud.api_calls) <= 4 and (503, "")
    daemon = start()
    daemon.wait_configured()
    assert is_true(daemon.kubelet_config()) and "going on without" not in daemon.log


@pytest.mark.slow
def test_with_eks_10_s_later_than_the_metadata_the_first_files_have_the_dns_address(
        start, cloud, cluster, without_dns):
    eks = FakeEc2().start()
    eks.cluster, eks.credentials = cluster, cloud.credentials
    eks.stop()
    daemon = start(env=cloud.environment | {"AWS_ENDPOINT_URL_EKS": eks.url})
    daemon.wait("it has the metadata", lambda status: status["phase"] != "fetching")
    threading.Timer(10, eks.start, kwargs={"port": eks.server.server_address[1]}).start()
    # kubelet is only started once there are files.
    daemon.wait("there are files", lambda status: status["node"])
    assert daemon.kubelet_config()["clusterDNS"] == ["10.44.0.10"] and "guess" not in daemon.log
    eks.stop()


@pytest.mark.slow
def test_a_denial_is_final_but_after_a_reboot_an_outage_is_asked_about_until_it_ends(
        start, cloud, guessable):
    action, is_true = guessable
    cloud.denied = [action]
    daemon = start()
    daemon.wait_configured()
    daemon.wait("a retry would have come", lambda _: "spot/instance-action" in str(cloud.requests))
    assert cloud.api_calls == [action]
    daemon.stop()

    shutil.rmtree(start.root / "run")
    cloud.denied, cloud.intercept = [], lambda _, what: what == action and (503, "")
    daemon = start()
    daemon.wait_configured()
    calls = len(cloud.api_calls)
    assert calls <= 1 + 4 and not is_true(daemon.kubelet_config())
    daemon.wait("it has asked again", lambda _: len(cloud.api_calls) > calls)
    answered = []
    cloud.intercept = lambda _, what: what == action and answered.append(what)
    daemon.wait("the answer is applied", lambda _: is_true(daemon.kubelet_config()))
    assert answered == [action]


def test_a_scripts_own_look_ups_are_fetched(start, cloud, example):
    cloud.items["tags/instance/team"] = "from-a-tag"
    cloud.user_data = example("al2").replace(
        b"team=search", b"team=$(curl http://169.254.169.254/latest/meta-data/tags/instance/team)")
    daemon = start()
    daemon.wait_configured()
    assert "--node-labels=team=from-a-tag," in daemon.read(ARGUMENTS)

    del cloud.items["tags/instance/team"]
    assert "tags/instance/team" in daemon.reload()["problems"][0]["evidence"]
