"""A node that cannot join says why, and heals by itself."""

from tests.support import examples

CNI = "/etc/cni/net.d/10-test.conflist"
REAL_NAME = "i-0fa4e0c2a1b7d9e35.us-west-2.compute.internal"


def test_from_bad_user_data_past_a_wrong_name_and_no_cni_to_ready(boot):
    def without_cni(node):
        node.disk.path(CNI).rename(node.disk.path(CNI + ".off"))

    with boot(b"[settings.kubernetes]\ncluster-name = demo\n", without_cni,
              private_dns_name=REAL_NAME) as node:
        node.wait_for_problem("user-data-invalid")
        assert node.show("nodeboot", "ActiveState") == "active"
        assert not node.disk.path("/etc/kubernetes").exists()
        waited = node.run("nodeboot", "wait", "--timeout=1s", check=False)
        assert waited.returncode == 1 and "user-data:2:16" in waited.stderr

        node.set_user_data(examples.template("bottlerocket"))
        assert "cni plugin not initialized" in node.wait_for_problem("node-not-ready")["evidence"]
        assert node.ask("/v1/status")["node"]["name"] == REAL_NAME

        node.run("mv", CNI + ".off", CNI)
        node.wait_ready()
        node.run("nodeboot", "reload")
        status = node.ask("/v1/status")
        assert (status["ready"], status["problems"]) == (True, [])
        assert status["node"]["name"] == REAL_NAME
        assert node.api_calls() == ["DescribeInstances"]
