"""One EC2 instance's view of AWS: IMDSv2, the API calls that a node makes, and EKS's token webhook.

In the node harness this runs as a service: fake_ec2.py DIR ADDRESS serves DIR/user-data, and
takes attributes of FakeEc2 from DIR/instance.json.
"""

import base64
import json
import re
import secrets
import sys
import threading
import time
from pathlib import Path
from urllib.parse import parse_qsl

from tests.support import aws_signatures
from tests.support.fake_server import FakeServer

INSTANCE_ID = "i-0fa4e0c2a1b7d9e35"
INTERFACE_ID = "eni-0c2a1b7d9e350fa4e"
REGION = "us-west-2"
NODE_NAME = "ip-192-0-2-10.us-west-2.compute.internal"
MAC = "02:00:00:00:00:0a"
ECR_PASSWORD = "ecr-passw0rd"
SERVICES = {"DescribeCluster": "eks", "GetAuthorizationToken": "ecr",
            "SignalResource": "cloudformation", "GetSecretValue": "secretsmanager",
            "DeleteSecret": "secretsmanager"}
TOKEN_TTL = "X-aws-ec2-metadata-token-ttl-seconds"
XMLNS = 'xmlns="http://ec2.amazonaws.com/doc/2016-11-15/"'


class FakeEc2(FakeServer):
    def __init__(self, user_data=None):
        super().__init__(user_data)
        self.instance_id = INSTANCE_ID
        self.instance_type = "m5.large"
        self.pending_time = "2024-01-01T00:00:00Z"
        self.private_dns_name = NODE_NAME
        self.cluster_name = "demo"
        self.cluster = None  # DescribeCluster's reply
        self.user = None  # whom the cluster maps the role to, if not the node; {} for nobody
        self.is_off = False
        self.denied = []  # API actions
        self.tags = {}  # by resource
        self.may_tag = "eni-"  # as AmazonEKS_CNI_Policy has it
        self.secrets = {}  # in base64, by name
        self.credentials = {
            "Code": "Success", "AccessKeyId": "ASIAFAKE",
            "SecretAccessKey": secrets.token_urlsafe() + "/+",
            "Token": secrets.token_hex() + "/+==",
            "Expiration": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 21600)),
        }
        self.items = {
            "mac": MAC,
            "local-ipv4": "192.0.2.10",
            "local-hostname": NODE_NAME,
            "instance-life-cycle": "spot",
            "placement/region": REGION,
            f"network/interfaces/macs/{MAC}/vpc-ipv4-cidr-blocks": "192.0.2.0/24",
            f"network/interfaces/macs/{MAC}/interface-id": INTERFACE_ID,
            "iam/security-credentials/": "node-role",
        }
        self.more_items = {}
        self.tokens = set()

    @property
    def environment(self):
        return {"AWS_EC2_METADATA_SERVICE_ENDPOINT": self.url, "AWS_ENDPOINT_URL": self.url}

    @property
    def api_calls(self):
        return [request for request in self.requests if "/" not in request]

    def answer(self, method, path, headers, body):
        path = re.sub(r"^/\d{4}-\d\d-\d\d/", "/latest/", path)  # cloud-init names a version.
        if path.startswith("/latest/"):
            self.requests.append(f"{method} {path}")
            return self.intercept(method, path) or self._metadata(method, path, headers)
        if path.startswith("/authenticate"):
            return self._review_token(json.loads(body))
        if path == "/api-calls":
            return 200, json.dumps(self.api_calls)
        if path == "/requests":
            return 200, json.dumps(self.requests)
        form = json.loads(body) if "X-Amz-Target" in headers else dict(parse_qsl(body.decode()))
        action = form.get("Action", headers.get("X-Amz-Target", "DescribeCluster").split(".")[-1])
        service = SERVICES.get(action, "ec2")
        self.requests.append(action + (f":{form['Status']}" if "Status" in form else ""))
        if not aws_signatures.request_is_signed(self.credentials, service, REGION, method, path,
                                                headers, body):
            return _error(service, 401, "AuthFailure")
        if action in self.denied:
            code = "AccessDeniedException" if service == "eks" else "UnauthorizedOperation"
            return _error(service, 403, code)
        return self.intercept(method, action) or getattr(self, f"_{action}")(path, form)

    def _metadata(self, method, path, headers):
        if self.is_off:
            return 403, ""
        if (method, path) == ("PUT", "/latest/api/token"):
            if not 1 <= int(headers.get(TOKEN_TTL, 0)) <= 21600:
                return 400, ""
            self.tokens.add(token := secrets.token_urlsafe())
            return 200, token, {TOKEN_TTL: headers[TOKEN_TTL]}
        if headers.get("X-aws-ec2-metadata-token") not in self.tokens:
            return 401, ""
        values = {
            "user-data": self.data,
            "dynamic/instance-identity/document": json.dumps({
                "accountId": "111122223333", "availabilityZone": f"{REGION}a", "region": REGION,
                "instanceId": self.instance_id, "instanceType": self.instance_type,
                "billingProducts": None, "pendingTime": self.pending_time}),
            "meta-data/iam/security-credentials/node-role":
                self.items.get("iam/security-credentials/") and json.dumps(self.credentials),
            **{f"meta-data/{name}": value
               for name, value in (self.items | self.more_items).items()},
        }
        name = path.removeprefix("/latest/")
        value = values[name] if name in values else _list_directory(values, name)
        return (404, "<h1>404 - Not Found</h1>") if value is None else (200, value)

    def _review_token(self, review):
        valid = aws_signatures.token_is_signed(self.credentials, REGION, self.cluster_name,
                                               review["spec"]["token"])
        user = {"username": f"system:node:{self.private_dns_name}",
                "groups": ["system:bootstrappers", "system:nodes"]}
        user = user if self.user is None else self.user
        status = {"authenticated": True, "user": user} if valid and user else {}
        return 200, json.dumps({"apiVersion": review["apiVersion"], "kind": review["kind"],
                                "status": status})

    def _DescribeCluster(self, path, _):
        if not self.cluster or path != f"/clusters/{self.cluster_name}":
            return _error("eks", 404, "ResourceNotFoundException")
        return 200, json.dumps({"cluster": self.cluster})

    def _GetAuthorizationToken(self, *_):
        token = base64.b64encode(f"AWS:{ECR_PASSWORD}".encode()).decode()
        return 200, json.dumps({"authorizationData": [{"authorizationToken": token,
                                                       "expiresAt": time.time() + 43200}]})

    def _GetSecretValue(self, _, form):
        if form["SecretId"] not in self.secrets:
            return 400, '{"__type": "ResourceNotFoundException"}'
        return 200, json.dumps({"SecretBinary": self.secrets[form["SecretId"]]})

    def _DeleteSecret(self, _, form):
        if form.get("ForceDeleteWithoutRecovery") and self.secrets.pop(form["SecretId"], None):
            return 200, "{}"
        return 400, '{"__type": "ResourceNotFoundException"}'

    def _SignalResource(self, _, form):
        if form["UniqueId"] != self.instance_id or form["StackName"] != "stack":
            return 500, ""
        return 200, "<SignalResourceResponse/>"

    def _CreateTags(self, _, form):
        resource, key, value = form["ResourceId.1"], form["Tag.1.Key"], form["Tag.1.Value"]
        if resource not in (self.instance_id, INTERFACE_ID):
            return _error("ec2", 400, "InvalidID")
        if not resource.startswith(self.may_tag):
            return _error("ec2", 403, "UnauthorizedOperation")
        if len(key) > 127 or len(value) > 256 or key.startswith("aws:"):
            return _error("ec2", 400, "InvalidParameterValue")
        self.tags.setdefault(resource, {})[key] = value
        return 200, f"<CreateTagsResponse {XMLNS}><return>true</return></CreateTagsResponse>"

    def _DescribeInstances(self, _, form):
        if form["InstanceId.1"] != self.instance_id:
            return _error("ec2", 400, "InvalidInstanceID.NotFound")
        return 200, f"""<?xml version="1.0"?><DescribeInstancesResponse {XMLNS}>
            <reservationSet><item><instancesSet><item>
              <networkInterfaceSet><item><privateDnsName>decoy</privateDnsName></item>
              </networkInterfaceSet>
              <privateDnsName>{self.private_dns_name}</privateDnsName>
            </item></instancesSet></item></reservationSet></DescribeInstancesResponse>"""

    def _DescribeInstanceTypes(self, _, form):
        if form["InstanceType.1"] != self.instance_type:
            return _error("ec2", 400, "InvalidInstanceType")
        cards = "".join(f"<item><networkCardIndex>{index}</networkCardIndex>"
                        f"<maximumNetworkInterfaces>{count}</maximumNetworkInterfaces></item>"
                        for index, count in ((0, 2), (1, 5), (2, 9)))
        return 200, f"""<DescribeInstanceTypesResponse {XMLNS}><instanceTypeSet><item>
            <hypervisor>nitro</hypervisor><vCpuInfo><defaultVCpus>2</defaultVCpus></vCpuInfo>
            <networkInfo>
            <maximumNetworkInterfaces>16</maximumNetworkInterfaces>
            <networkCards>{cards}</networkCards>
            <defaultNetworkCardIndex>1</defaultNetworkCardIndex>
            <ipv4AddressesPerInterface>11</ipv4AddressesPerInterface>
            </networkInfo></item></instanceTypeSet></DescribeInstanceTypesResponse>"""


def _list_directory(values, name):
    """As IMDS does it: a name on each line, with a slash after each directory. None if empty."""
    directory = name.rstrip("/") + "/"
    below = {re.match("[^/]*/?", path.removeprefix(directory))[0]
             for path, value in values.items() if path.startswith(directory) and value is not None}
    return "\n".join(sorted(below - {""})) or None


def _error(service, status, code):
    if service == "eks":
        return status, '{"message": "refused"}', {"x-amzn-ErrorType": f"{code}:internal"}
    return status, f"<Response><Errors><Error><Code>{code}</Code></Error></Errors></Response>"


if __name__ == "__main__":
    directory = Path(sys.argv[1])
    cloud = FakeEc2((directory / "user-data").read_bytes)
    vars(cloud).update(json.loads((directory / "instance.json").read_text()))
    # The same after a restart, as a role's are.
    cloud.credentials |= {"SecretAccessKey": "fake/secret+key", "Token": "fake/token+=="}
    cloud.start("0.0.0.0", 8000).start(sys.argv[2], 80)
    threading.Event().wait()
