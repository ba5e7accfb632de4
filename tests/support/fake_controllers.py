"""What EKS's control plane does for a new node, as a service in the node harness.

fake_controllers.py ENDPOINT PKI TASK, where TASK is "initialize" or "approve".
"""

import json
import ssl
import sys
import time
import urllib.request

TAINT = "node.cloudprovider.kubernetes.io/uninitialized"
REQUESTS = "/apis/certificates.k8s.io/v1/certificatesigningrequests"


def initialize(call):
    for node in call("/api/v1/nodes")["items"]:
        taints = node["spec"].get("taints", [])
        node["spec"]["taints"] = [taint for taint in taints if taint["key"] != TAINT]
        if node["spec"]["taints"] != taints:
            call(f"/api/v1/nodes/{node['metadata']['name']}", node)


def approve(call):
    for request in call(REQUESTS)["items"]:
        if request["spec"]["signerName"].endswith("/kubelet-serving") and not request["status"]:
            request["status"] = {"conditions": [{"type": "Approved", "status": "True"}]}
            call(f"{REQUESTS}/{request['metadata']['name']}/approval", request)


def main(endpoint, pki, task):
    tls = ssl.create_default_context(cafile=f"{pki}/ca.crt")
    tls.load_cert_chain(f"{pki}/admin.crt", f"{pki}/admin.key")
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}),
                                         urllib.request.HTTPSHandler(context=tls))

    def call(path, body=None):
        return json.load(opener.open(urllib.request.Request(
            endpoint + path, body and json.dumps(body).encode(),
            {"Content-Type": "application/json"}, method="PUT" if body else "GET"), timeout=10))
    while True:
        try:
            {"initialize": initialize, "approve": approve}[task](call)
        except OSError as error:
            print(error, flush=True)
        time.sleep(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
