"""The TOML reader against toml-lang/toml-test."""

import base64
import json
import math
import subprocess
from datetime import date, datetime, time

from tests.support.build import BUILD

DATES = {"datetime": datetime, "datetime-local": datetime, "date-local": date, "time-local": time}


def scalar(kind, text):
    if kind == "float":
        return "nan" if math.isnan(float(text)) else float(text)
    return DATES[kind].fromisoformat(text.upper()) if kind in DATES else text


def same(ours, theirs):
    if isinstance(theirs, list):
        return isinstance(ours, list) and len(ours) == len(theirs) and all(map(same, ours, theirs))
    if "_type" in ours:
        kind = theirs["type"]
        return (ours["_type"] == ("datetime" if kind in DATES else kind)
                and scalar(kind, ours["_value"]) == scalar(kind, theirs["value"]))
    ours = {base64.b64decode(key).decode(): value for key, value in ours.items()}
    return ours.keys() == theirs.keys() and all(same(ours[key], theirs[key]) for key in ours)


def passes(row):
    result = subprocess.run([BUILD / "tests/unit/toml_to_json"], capture_output=True,
                            input=base64.b64decode(row["base64"]))
    if row["name"].startswith("invalid/"):
        return (result.stdout, result.stderr) == (b"invalid\n", b"")
    return result.returncode == 0 and same(json.loads(result.stdout), row["expect"])


def test_every_row_of_toml_1_0(shared):
    rows = [json.loads(line) for line in open(shared / "data/toml-test.jsonl")]
    rows = [row for row in rows if "1.0" in row["versions"]]
    print(f"{len(rows)} rows")
    assert rows and [row["name"] for row in rows if not passes(row)] == []
