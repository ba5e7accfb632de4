"""Checks AWS signatures with botocore, so that our signer is not judged by its own author."""

import base64
import re
from urllib.parse import parse_qsl, urlsplit

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

TOKEN_PREFIX = "k8s-aws-v1."


def _signature(credentials, service, region, timestamp, request):
    signer = SigV4Auth(Credentials(credentials["AccessKeyId"], credentials["SecretAccessKey"]),
                       service, region)
    request.context["timestamp"] = timestamp
    to_sign = signer.string_to_sign(request, signer.canonical_request(request))
    return signer.signature(to_sign, request)


def request_is_signed(credentials, service, region, method, path, headers, body):
    match = re.fullmatch(r"AWS4-HMAC-SHA256 Credential=(\S+), SignedHeaders=(\S+), Signature=(\w+)",
                         headers.get("Authorization", ""))
    if not match or headers["X-Amz-Security-Token"] != credentials["Token"]:
        return False
    timestamp = headers["X-Amz-Date"]
    scope = f"{credentials['AccessKeyId']}/{timestamp[:8]}/{region}/{service}/aws4_request"
    signed = {name: headers[name] for name in match[2].split(";")}
    request = AWSRequest(method, f"http://{headers['Host']}{path}", signed, body)
    return (match[1] == scope and "host" in signed
            and match[3] == _signature(credentials, service, region, timestamp, request))


def token_url(token):
    encoded = token.removeprefix(TOKEN_PREFIX)
    return base64.urlsafe_b64decode(encoded + "=" * (-len(encoded) % 4)).decode()


def token_is_signed(credentials, region, cluster, token):
    """What EKS and STS check between them, apart from the token's age."""
    if not token.startswith(TOKEN_PREFIX) or "=" in token:
        return False
    url, _, signature = token_url(token).partition("&X-Amz-Signature=")
    query = dict(parse_qsl(urlsplit(url).query))
    request = AWSRequest("GET", url, {"x-k8s-aws-id": cluster})
    return (url.startswith(f"https://sts.{region}.amazonaws.com/?")
            and query["Action"] == "GetCallerIdentity"
            and query["X-Amz-SignedHeaders"] == "host;x-k8s-aws-id"
            and query.get("X-Amz-Security-Token") == credentials["Token"]
            and query["X-Amz-Credential"].startswith(credentials["AccessKeyId"] + "/")
            and signature == _signature(credentials, "sts", region, query["X-Amz-Date"], request))
