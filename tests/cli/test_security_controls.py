"""A security control of Bottlerocket's that nodeboot cannot enforce is refused, not skipped."""

import pytest


@pytest.mark.parametrize("setting, boots, refused", [
    ("[settings.image-verifier-plugins]\nnotation.trustpolicy = 'e30='\nenabled", "false", "true"),
    ("[settings.kernel]\nlockdown", "'integrity'", "'confidentiality'"),
    ("[settings.pki.a]\ndata = '$CA'\ntrusted", "true", "false"),
])
def test_it_is_refused(nodeboot, example, authority, setting, boots, refused):
    def check(value):
        more = f"\n{setting} = {value}\n".replace("$CA", authority.base64)
        return nodeboot("check", "-", stdin=example("bottlerocket") + more.encode())

    assert check(boots).returncode == 0
    result = check(refused)
    assert result.returncode == 1 and "nodeboot cannot enforce" in result.out + result.err
