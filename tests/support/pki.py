"""A throw-away certificate authority."""

import base64
import subprocess


def openssl(*args, stdin=None):
    command = ["openssl", *map(str, args)]
    return subprocess.run(command, input=stdin, check=True, capture_output=True).stdout


class Authority:
    def __init__(self, directory):
        directory.mkdir(parents=True, exist_ok=True)
        self.directory = directory
        self.certificate = directory / "ca.crt"
        openssl("req", "-x509", "-new", "-days", 2, "-key", self.key("ca"), "-subj", "/CN=test-ca",
                "-out", self.certificate)

    @property
    def base64(self):
        return base64.b64encode(self.certificate.read_bytes()).decode()

    def key(self, name):
        path = self.directory / f"{name}.key"
        openssl("ecparam", "-name", "prime256v1", "-genkey", "-noout", "-out", path)
        return path

    def issue(self, name, subject, *extensions, days=2):
        added = [word for extension in extensions for word in ("-addext", extension)]
        request = openssl("req", "-new", "-key", self.key(name), "-subj", subject, *added)
        openssl("x509", "-req", "-days", days, "-copy_extensions", "copy",
                "-CA", self.certificate, "-CAkey", self.directory / "ca.key",
                "-out", self.directory / f"{name}.crt", stdin=request)
