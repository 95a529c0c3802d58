import json

import pytest

from plugins.module_utils.kube import reading


def kubeconfig(user, server="https://192.0.2.1:6443"):
    return json.dumps(
        {
            "current-context": "c",
            "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
            "clusters": [{"name": "c", "cluster": {"server": server}}],
            "users": [{"name": "u", "user": user}],
        }
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("users: [{token: SECRET-", "not valid YAML"),
        ("- SECRET-", "not laid out as one"),
        ("token: SECRET-", "no current-context"),
        ("current-context: c", "lacks the context"),
        (kubeconfig({"token": "SECRET-"}, "http://192.0.2.1"), "not an https URL"),
        (kubeconfig({"token": "SECRET-\nX: y"}), "characters that no token has"),
        (kubeconfig({"client-certificate-data": "U0VDUkVULQ=="}), "certificate or key that is not valid"),
        (kubeconfig({"client-certificate": "gone.crt"}), "gone.crt can't be read"),
        (kubeconfig({"exec": {"command": "sh", "args": ["-c", "echo SECRET- >&2; exit 3"]}}), "ended with status 3"),
        (kubeconfig({"exec": {"command": "echo", "args": ["SECRET-"]}}), "printed no ExecCredential"),
    ],
)
def test_a_bad_kubeconfig_is_named_and_not_quoted(tmp_path, text, cause):
    (tmp_path / "config").write_text(text)
    error = reading.read(str(tmp_path / "config"))["error"]
    assert str(tmp_path / "config") in error and cause in error and "SECRET" not in error
