"""What a test asks of a booted machine, be it a container or a virtual machine."""

import json

from tests.support.waiting import until


class Questions:
    """A subclass has run(*command, check=True)."""
    SOCKET = "/run/nodeboot/status.sock"

    def out(self, *command, **options):
        return self.run(*command, **options).stdout.strip()

    def show(self, unit, name):
        return self.out("systemctl", "show", "--value", f"--property={name}", unit)

    def journal(self, *units):
        self.run("journalctl", "--sync")
        return self.out("journalctl", "--output=short-monotonic", *(f"--unit={u}" for u in units))

    def ask(self, path):
        return json.loads(self.out("curl", "-s", "--unix-socket", self.SOCKET, f"http://n{path}"))

    def problems_logged(self):
        """Every problem since the boot, from the journal's fields."""
        lines = self.out("journalctl", "--output=json",
                         "MESSAGE_ID=5b0d3a7e91c84f62a4e1d7c09f3b6e28").splitlines()
        return [{"label": f"{entry['NODEBOOT_CODE']}/{entry['NODEBOOT_CAUSE']}".rstrip("/"),
                 "evidence": entry["NODEBOOT_EVIDENCE"],
                 "time": int(entry["_SOURCE_REALTIME_TIMESTAMP"]) / 1e6}
                for entry in map(json.loads, lines)]

    def wait_for_problem(self, code):
        def find():
            return [p for p in self.ask("/v1/status")["problems"] if p["code"] == code]
        return until(f"nodeboot reports {code}", find)[0]

    def database_is_on(self, path):
        """Whether the file that containerd has open is on the same device as `path`."""
        descriptor = self.out("find", f"/proc/{self.show('containerd', 'MainPID')}/fd",
                              "-lname", "*/meta.db", check=False)  # Others close meanwhile.
        return len(set(self.out("stat", "-L", "--format=%d", descriptor, path).split())) == 1
