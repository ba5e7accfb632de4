"""The example user data in packaging/examples, pointed at a given cluster."""

from tests.support.build import PROJECT

FILES = {
    "nodeadm": "nodeadm.yaml",
    "bottlerocket": "bottlerocket.toml",
    "bottlerocket-token": "bottlerocket-token.toml",
    "al2": "al2.sh",
}
BOOTSTRAP_TOKEN = "demo00.0123456789abcdef"
# kubelet runs by itself, so a test with this needs no cluster.
STANDALONE = b"[settings.kubernetes]\nstandalone-mode = true\n"


def fill(text, endpoint, ca_base64):
    """Fills in the placeholders that Terraform's templatefile() would."""
    for name, value in (("cluster_endpoint", endpoint), ("cluster_ca", ca_base64),
                        ("bootstrap_token", BOOTSTRAP_TOKEN)):
        text = text.replace(f"${{{name}}}".encode(), value.encode())
    return text


def template(dialect):
    return (PROJECT / "packaging/examples" / FILES[dialect]).read_bytes()


def with_own_settings(user_data, settings):
    """As MIME, with a part for nodeboot itself."""
    return (b"Content-Type: multipart/mixed; boundary=part\n\n--part\n\n" + user_data
            + b"\n--part\nContent-Type: application/vnd.nodeboot+yaml\n\n" + settings.encode()
            + b"\n--part--\n")
