"""`nodeboot bundle` below a root. tests/node/test_reports.py has it with logs."""

import io
import json
import tarfile

import pytest

from tests.cli.test_record import put


def contents(archive):
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        return {member.name.split("/", 1)[1]: files.extractfile(member).read().decode()
                for member in files if member.isfile()}


@pytest.fixture
def bundle(nodeboot, start, cloud):
    return lambda *args, **env: nodeboot("bundle", "--root", start.root, *args,
                                         env=cloud.environment | env)


def test_with_the_daemon_up_and_down(start, cloud, bundle, tmp_path):
    no_api_server = cloud.url.removeprefix("http://").encode()
    cloud.user_data = cloud.user_data.replace(b"api.example", no_api_server).replace(
        b"maxPods: 58", b"maxPods: 58\n      staticPodURLHeader: {X-Key: ['a\"b\\s3cr3t']}")
    daemon = start()
    daemon.wait_configured()
    archive = tmp_path / bundle().out.strip()
    files = contents(archive.read_bytes())
    assert archive.stat().st_mode & 0o777 == 0o600 and "s3cr3t" not in str(files)
    assert json.loads(files["status.json"])["upToDate"]
    assert "api-server-unreachable" in files["doctor.txt"]
    assert "kubelet.config.maxPods = 58" in files["explain.txt"]
    config = json.loads(files["files/etc/kubernetes/kubelet/config.json"])
    assert config == daemon.kubelet_config() | {"staticPodURLHeader": {"X-Key": ["(hidden)"]}}

    daemon.stop()
    cloud.is_off = True
    later = contents(bundle("--output=-").stdout)
    assert set(files) - set(later) == {"status.json"}
    assert "status.json: nodeboot: the daemon is not running" in later["README.txt"]


def test_a_node_with_no_files_and_no_file_is_replaced(start, cloud, bundle, tmp_path):
    cloud.user_data = b"[broken"
    assert "user-data-invalid" in contents(bundle("--output=-").stdout)["doctor.txt"]
    put(tmp_path, "taken", "mine")
    result = bundle("--output", "taken")
    assert result.returncode == 3 and (tmp_path / "taken").read_text() == "mine"


def test_without_tar_nothing_is_left_behind(cloud, bundle, tmp_path):
    cloud.user_data = b"[broken"
    result = bundle(PATH="/nonexistent", TMPDIR=str(tmp_path))
    assert result.returncode == 3 and "cannot run tar" in result.err
    assert not list(tmp_path.iterdir())
