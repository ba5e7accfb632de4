"""Metadata services on a machine with IPv6 alone. Each test has a network namespace of its own."""

import socket

import pytest

from tests.cli.test_record import put
from tests.support import namespace
from tests.support.fake_clouds import CLOUDS, NODE_NAME
from tests.support.namespace import ip

LINK_LOCAL = "fe80::a9fe:a9fe"


@pytest.fixture
def launch(require, start, example):
    """launch(name) gives that cloud's fake, which serves on whichever IPv6 addresses there are."""
    require(namespace.obstacle())
    fakes = []

    def run(name):
        fakes.append(fake := CLOUDS[name](example("bottlerocket-token")).start("::", 80))
        for key, value in fake.DMI.items():
            put(start.root, f"sys/class/dmi/id/{key}", value + "\n")
        return fake

    with namespace.entered():
        yield run
    for fake in fakes:
        fake.stop()


def add_link(root, name, is_card=True, far_address=None):
    if is_card:
        put(root, f"sys/class/net/{name}/device", "")
    ip(f"link add {name} index {len(socket.if_nameindex()) + 1} type veth "
       f"peer name to-{name} index {len(socket.if_nameindex()) + 2}",
       f"address add fe80::5/64 dev {name} nodad",
       *([f"address add {far_address}/64 dev to-{name} nodad"] if far_address else []),
       f"link set to-{name} up", f"link set {name} up")


@pytest.mark.parametrize("name", ["openstack", "hetzner"])
def test_the_link_local_address_is_asked_on_each_card_even_one_that_comes_late(launch, start, name):
    launch(name)
    add_link(start.root, "ens3")
    daemon = start(env={})
    daemon.wait("it waits", lambda status: "waiting for the network" in status["summary"])
    add_link(start.root, "ens4", far_address=LINK_LOCAL)
    assert daemon.wait_configured()["node"]["name"] == NODE_NAME
    assert "metadata-unavailable" not in daemon.log


@pytest.mark.parametrize("links", [["host0"], ["eth0", "eth1"]])
def test_a_container_asks_on_its_own_interfaces(launch, start, links):
    launch("openstack")
    for name in links:
        add_link(start.root, name, is_card=False, far_address=name == links[-1] and LINK_LOCAL)
    start(env={}).wait_configured()


@pytest.mark.parametrize("has_card", [True, False])
def test_a_pods_link_is_only_asked_if_the_endpoint_names_it(launch, start, has_card):
    cloud = launch("hetzner")
    add_link(start.root, "eth0", is_card=has_card)
    add_link(start.root, "cali0", is_card=False, far_address=LINK_LOCAL)
    put(start.root, "run/nodeboot/configured", "")  # So that it does not wait for the network.
    daemon = start(env={})
    assert "no route to 169.254" in daemon.wait_for_problem("metadata-unavailable")["evidence"]
    assert cloud.requests == []
    put(start.root, "etc/nodeboot/nodeboot.yaml",
        f'metadataEndpoint: "http://[{LINK_LOCAL}%25cali0]"\n')
    assert daemon.reload()["upToDate"]


def test_gce_has_an_ipv6_address_for_the_user_data_and_the_notices(launch, start):
    launch("gce").preempted = "TRUE"
    ip("address add fd20:ce::254 dev lo")
    start(env={}).wait("there is a notice", lambda status: status["notices"])
