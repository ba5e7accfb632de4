import json
import time
from datetime import datetime

import pytest

from tests.support import aws_signatures
from tests.support.fake_ec2 import REGION


def seconds_left(credential):
    expiry = datetime.strptime(credential["status"]["expirationTimestamp"], "%Y-%m-%dT%H:%M:%S%z")
    return expiry.timestamp() - time.time()


def test_botocore_accepts_the_token_for_this_cluster_only(nodeboot, cloud):
    credential = json.loads(nodeboot("token", "--cluster=demo", env=cloud.environment).out)
    token = credential["status"]["token"]
    assert aws_signatures.token_is_signed(cloud.credentials, REGION, "demo", token)
    assert not aws_signatures.token_is_signed(cloud.credentials, REGION, "other", token)
    assert credential["apiVersion"] == "client.authentication.k8s.io/v1beta1"
    assert 600 < seconds_left(credential) <= 840
    assert cloud.api_calls == []


def test_the_token_expires_with_its_credentials(nodeboot, cloud):
    cloud.credentials["Expiration"] = time.strftime("%Y-%m-%dT%H:%M:%SZ",
                                                    time.gmtime(time.time() + 300))
    assert seconds_left(json.loads(nodeboot("token", "--cluster=demo",
                                            env=cloud.environment).out)) <= 300


@pytest.mark.parametrize("region, variables, host", [
    ("cn-north-1", {}, "sts.cn-north-1.amazonaws.com.cn"),
    ("us-east-2", {"AWS_USE_FIPS_ENDPOINT": "true"}, "sts-fips.us-east-2.amazonaws.com"),
    ("us-gov-west-1", {"AWS_USE_FIPS_ENDPOINT": "true"}, "sts.us-gov-west-1.amazonaws.com"),
    ("eu-west-1", {"AWS_USE_DUALSTACK_ENDPOINT": "true"}, "sts.eu-west-1.api.aws"),
    ("eu-west-1", {"AWS_ENDPOINT_URL": "http://127.0.0.1:1"}, "sts.eu-west-1.amazonaws.com"),
])
def test_credentials_from_the_environment_need_no_request(nodeboot, region, variables, host):
    result = nodeboot("token", "--cluster=demo", f"--region={region}", env=variables | {
        "AWS_ACCESS_KEY_ID": "AKID", "AWS_SECRET_ACCESS_KEY": "secret",
        "KUBERNETES_EXEC_INFO": '{"apiVersion": "client.authentication.k8s.io/v1"}'})
    credential = json.loads(result.out)
    assert aws_signatures.token_url(credential["status"]["token"]).startswith(f"https://{host}/?")
    assert credential["apiVersion"] == "client.authentication.k8s.io/v1"


def test_without_a_role_it_says_so(nodeboot, cloud):
    del cloud.items["iam/security-credentials/"]
    result = nodeboot("token", "--cluster=demo", env=cloud.environment)
    assert (result.returncode, result.out) == (3, "")
    assert "no IAM role" in result.err


def test_outside_ec2_it_asks_no_metadata_service(nodeboot, cloud, tmp_path):
    (tmp_path / "settings.yaml").write_text(f"cloud: none\nmetadataEndpoint: {cloud.url}\n")
    result = nodeboot("token", "--cluster=demo", "--config=settings.yaml", env=cloud.environment)
    assert result.returncode == 3 and "not known to be on EC2" in result.err
    assert cloud.requests == []
