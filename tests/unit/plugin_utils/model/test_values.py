"""A value is set in text that may be a template, and secrets in that text are hidden."""

import pytest

from plugins.plugin_utils.model.values import masked, with_value

LOOP = "{{- range .Items }}\n  - {{ . }}\n{{- end }}\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "pod:\n  policy: Default\n"),
        ("a: {{ .A }}", "a: {{ .A }}\npod:\n  policy: Default\n"),
        (f"a:\n{LOOP}pod:\n    policy: None\n# b\n", f"a:\n{LOOP}pod:\n    policy: Default\n# b\n"),
        ("pod:\n  a: 1\n", "pod:\n  policy: Default\n  a: 1\n"),
        ("pod: {a: 1, policy: None}\n", None),
        ("pod:\n  policy: {{ .Policy }}\n", None),
    ],
)
def test_no_other_line_changes(text, expected):
    assert with_value(text, ["pod", "policy"], "Default") == expected


@pytest.mark.parametrize(
    "text",
    [
        "password: hunter2\n",
        "a: {token: hunter2}\n",
        "cloudConfigContents: |\n  [Global]\n\n  pw=hunter2\n",
        "extraEnv:\n- name: PW\n  value: hunter2\n",
        "extraEnv:\n- value: hunter2\n  name: PW\n",
        "url: https://me:hunter2@keystone.example\n",
        "auth:\n  name: hunter2\n  pin: hunter2\n",
    ],
)
def test_a_secret_is_hidden(text):
    assert "hunter2" not in masked(f"{text}kept: 1\n")
    assert masked(f"{text}kept: 1\n").endswith("\nkept: 1\n")


def test_text_with_no_secret_is_whole():
    text = "secret:\n  create: false\n  name: a\npassword: {{ .Password }}\ntolerations:\n- key: a.io/b\n"
    assert masked(text) == text
