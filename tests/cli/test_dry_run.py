"""`nodeboot reload --dry-run` says what the reload then does, and does none of it."""

import json


def test_it_names_settings_files_and_units(start, cloud, nodeboot):
    daemon = start()
    daemon.wait_configured()
    dry_run = ("reload", "--dry-run", "--socket", daemon.socket)
    assert nodeboot(*dry_run).out == "A reload would change nothing.\n"

    cloud.user_data = cloud.user_data.replace(
        b"maxPods: 58", b"maxPods: 57\n      staticPodURLHeader: {X-Key: [s3cr3tmarker]}")
    before, result = daemon.files(), nodeboot(*dry_run)
    assert result.returncode == 0 and "s3cr3tmarker" not in result.out
    assert "kubelet.config.maxPods: 58 -> 57  (user-data:" in result.out
    assert 'X-Key: not set -> ["(hidden)"]' in result.out
    answer = json.loads(nodeboot(*dry_run, "--json").out)
    assert answer["restart"] == ["kubelet.service"] and answer["ok"]
    assert daemon.files() == before
    assert daemon.request("/v1/status")[1]["reloads"]["requested"] == 0

    daemon.reload()
    changed = {f"/{path.relative_to(start.root)}" for path, mark in daemon.files().items()
               if before.get(path) != mark}
    assert changed == {*answer["write"], "/var/lib/nodeboot/state.json"}


def test_bad_input_exits_1_and_is_no_problem_of_the_node(start, cloud, nodeboot):
    daemon = start()
    daemon.wait_configured()
    cloud.user_data += b"      - --max-pods=many\n"
    result = nodeboot("reload", "--dry-run", "--socket", daemon.socket)
    assert result.returncode == 1 and "max-pods" in result.err and "would fail" in result.out
    assert daemon.request("/v1/status")[1]["problems"] == []
    cloud.is_off = True
    assert nodeboot("reload", "--dry-run", "--socket", daemon.socket).returncode == 3
