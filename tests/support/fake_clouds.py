"""The metadata services of the clouds other than EC2, each with its real one's rules.

In the node harness this runs as a service: fake_clouds.py DIR NAME serves DIR/user-data.
"""

import base64
import hashlib
import json
import re
import sys
import threading
import time
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from tests.support.fake_server import FakeServer

ADDRESS = "192.0.2.10"
NODE_NAME = "worker-1"


def _digest(name, value):
    return hashlib.sha256(f"{name}={value}".encode()).hexdigest()[:16]


class Gce(FakeServer):
    DMI = {"product_name": "Google Compute Engine"}
    FACTS = {"instanceId": "18446744073709551615", "zone": "us-central1-a", "region": "us-central1",
             "instanceType": "e2-small", "ipv4": ADDRESS,
             "providerId": f"gce://project/us-central1-a/{NODE_NAME}"}
    preempted, maintenance, encodes = "FALSE", "NONE", False
    guest_attributes = None  # a dict, with enable-guest-attributes=TRUE
    wait_factor = 1  # A large one shows whether a client depends on a wait's timing out.

    def attributes(self):
        if self.data is None:
            return {}
        if self.encodes:
            return {"user-data": base64.b64encode(self.data).decode(),
                    "user-data-encoding": "base64"}
        return {"user-data": self.data.decode()}

    def serve(self, method, path, headers, body):
        if headers.get("Metadata-Flavor") != "Google" or "X-Forwarded-For" in headers:
            return 403, "Missing Metadata-Flavor:Google header."
        url = urlsplit(path)
        query, name = parse_qs(url.query), url.path.removeprefix("/computeMetadata/v1/")
        if method == "PUT":
            return self.set_guest_attribute(name, body)
        if "wait_for_change" in query:
            # Any other tag than the item's own ends the wait at once. No tag waits for a change.
            last_etag = query.get("last_etag", [self.etag(name)])[0]
            deadline = time.monotonic() + int(query["timeout_sec"][0]) * self.wait_factor
            while self.etag(name) == last_etag and time.monotonic() < deadline:
                time.sleep(0.02)
        value = self.value(name)
        extra = {"Metadata-Flavor": "Google", "ETag": _digest(name, value)}
        return (404, "", extra) if value is None else (200, value, extra)

    def set_guest_attribute(self, name, value):
        if self.guest_attributes is None:
            return 403, "Guest attributes endpoint access is disabled."
        if not re.fullmatch(r"instance/guest-attributes/[\w-]+/[\w-]{1,128}", name):
            return 400, ""
        self.guest_attributes[name.removeprefix("instance/guest-attributes/")] = value.decode()
        return 200, "", {"Metadata-Flavor": "Google"}

    def etag(self, name):
        return _digest(name, self.value(name))

    def value(self, name):
        return {
            "instance/id": self.FACTS["instanceId"], "instance/name": NODE_NAME,
            "instance/hostname": f"{NODE_NAME}.c.project.internal", "project/project-id": "project",
            "instance/zone": "projects/1/zones/us-central1-a",
            "instance/machine-type": "projects/1/machineTypes/e2-small",
            "instance/network-interfaces/0/ip": ADDRESS, "instance/preempted": self.preempted,
            "instance/maintenance-event": self.maintenance, "project/attributes/": "{}",
            "instance/attributes/": json.dumps(self.attributes()),
            **{f"instance/attributes/{key}": text for key, text in self.attributes().items()},
        }.get(name)


class Azure(FakeServer):
    DMI = {"chassis_asset_tag": "7783-7084-3265-9085-8269-3286-77"}
    RESOURCE = "/subscriptions/S/resourceGroups/{}/providers/Microsoft.Compute/virtualMachines/Vm_1"
    FACTS = {"instanceId": "02aab8a4-74ef-476e-8182-f6d2ba4166a6", "zone": "westus2-3",
             "region": "westus2", "instanceType": "Standard_D2s_v5", "ipv4": ADDRESS,
             "providerId": "azure://" + RESOURCE.format("my-group")}
    events, recent, has_custom_data = (), (), False
    others_per_second = 0  # The limit is the whole VM's, and other agents use some of it.
    throttled, quiet_until, too_early = 0, 0, 0

    def answer(self, method, path, headers, body):
        """The limit counts every request, whatever its answer would be."""
        now = time.monotonic()
        self.recent = [moment for moment in self.recent if moment > now - 1] + [now]
        if now < self.quiet_until:
            self.too_early += 1
        elif len(self.recent) + self.others_per_second > 5:
            self.throttled += 1
            self.quiet_until = now + 1
        else:
            return super().answer(method, path, headers, body)
        return 429, '{"error": "Too many requests"}', {"Retry-After": "1"}

    def serve(self, method, path, headers, body):
        url = urlsplit(path)
        if headers.get("Metadata") != "true" or "api-version" not in parse_qs(url.query):
            return 400, '{"error": "Bad request."}'
        if url.path == "/metadata/scheduledevents":
            return 200, json.dumps({"DocumentIncarnation": 1, "Events": self.events})
        if url.path != "/metadata/instance":
            return 404, '{"error": "Not found"}'
        return 200, json.dumps({
            "compute": {"vmId": self.FACTS["instanceId"], "name": "Vm_1", "location": "westus2",
                        "zone": "3", "vmSize": "Standard_D2s_v5", "customData": "",
                        "osProfile": {"computerName": NODE_NAME.upper()},
                        "resourceId": self.RESOURCE.format("My-Group"),
                        "userData": base64.b64encode(self.data or b"").decode()},
            **({"extended": {"compute": {"hasCustomData": self.has_custom_data}}}
               if parse_qs(url.query).get("extended") == ["true"] else {}),
            "network": {"interface": [{
                "ipv4": {"ipAddress": [{"privateIpAddress": ADDRESS, "publicIpAddress": ""}]},
                "ipv6": {"ipAddress": []}}]}})


class OpenStack(FakeServer):
    DMI = {"product_name": "OpenStack Nova"}
    FACTS = {"instanceId": "d8e02d56-2648-49a3-bf97-6be8f1204f38", "zone": "nova",
             "providerId": None}

    def serve(self, method, path, headers, body):
        value = {
            "/openstack": "latest\n",
            "/openstack/latest/user_data": self.data,
            "/openstack/latest/meta_data.json": json.dumps({
                "uuid": self.FACTS["instanceId"], "name": "Worker 1", "availability_zone": "nova",
                "hostname": f"{NODE_NAME}.novalocal"}),
        }.get(path)
        return (404, "") if value is None else (200, value)


class Hetzner(FakeServer):
    DMI = {"sys_vendor": "Hetzner", "product_serial": "4711"}
    FACTS = {"instanceId": "4711", "zone": "fsn1-dc14", "region": "fsn1", "ipv4": None,
             "providerId": "hcloud://4711"}

    def serve(self, method, path, headers, body):
        if path == "/hetzner/v1/userdata":
            return (204, "") if self.data is None else (200, self.data)
        if path == "/hetzner/v1/metadata":
            return 200, (f"availability-zone: fsn1-dc14\nhostname: {NODE_NAME}\ninstance-id: 4711\n"
                         "local-ipv4: ''\npublic-ipv4: 203.0.113.5\nregion: eu-central\n")
        return 404, ""


class DigitalOcean(FakeServer):
    DMI = {"sys_vendor": "DigitalOcean", "product_serial": "2756294"}
    FACTS = {"instanceId": "2756294", "region": "nyc3", "ipv4": ADDRESS,
             "providerId": "digitalocean://2756294"}

    def serve(self, method, path, headers, body):
        if path != "/metadata/v1.json":
            return 404, ""
        return 200, json.dumps({
            "droplet_id": 2756294, "hostname": NODE_NAME, "region": "nyc3",
            **({} if self.data is None else {"user_data": self.data.decode()}),
            "interfaces": {"private": [{"ipv4": {"ip_address": ADDRESS}}],
                           "public": [{"ipv4": {"ip_address": "203.0.113.5"},
                                       "anchor_ipv4": {"ip_address": "10.17.0.5"}}]}})


CLOUDS = {"gce": Gce, "azure": Azure, "openstack": OpenStack, "hetzner": Hetzner,
          "digitalocean": DigitalOcean}

if __name__ == "__main__":
    cloud = CLOUDS[sys.argv[2]](Path(sys.argv[1], "user-data").read_bytes)
    cloud.start("0.0.0.0", 8000).start("169.254.169.254", 80)
    threading.Event().wait()
