"""Turn an Edit into a file's new bytes, and show the change without showing the file."""

from __future__ import annotations

import re

from ....formats.yaml import outline
from ....formats.yaml.nodes import YamlError, YamlNode
from ....node.installers.kubelet import FLAGS
from ....node.root import Root
from ...protocol import Edit, EditError
from . import flag, yaml_key

HIDDEN = "<hidden>"
_NEEDS = {"write": ("content",), "flag": ("name", "value"), "yaml": ("keys", "value")}
_HARMLESS_FLAGS = {
    *FLAGS,
    "bootstrap-kubeconfig",
    "cgroup-driver",
    "container-runtime-endpoint",
    "kubeconfig",
    "max-pods",
    "pod-infra-container-image",
    "runtime-cgroups",
    "v",
}


def render_edit(root: Root, edit: Edit, before: bytes | None) -> bytes:
    """The file's content after the edit; `before` is None if it is missing. Raises EditError.

    Nothing is written. The digest is the caller's to check.
    """
    op, path = edit["op"], edit["path"]
    if op not in _NEEDS:
        raise EditError(f"{path}: the edit's op is {op!r}, and not one of {', '.join(_NEEDS)}")
    missing = [key for key in _NEEDS[op] if key not in edit]
    if missing:
        raise EditError(f"{path}: a {op} edit needs {' and '.join(missing)}")
    if op == "write":
        return edit["content"].encode()
    return flag.render(root, edit, before) if op == "flag" else yaml_key.render(edit, before)


def safe_diff(edit: Edit, before: bytes | None, after: bytes | None) -> tuple[str, str]:
    """The two texts for `--diff`. A file of ours is shown whole.

    Of any other, lines that stay are blank, so that line numbers hold. On a line that changes, whatever else it
    holds that could be a secret is hidden.
    """
    old, new = outline.decode(before or b"", "replace"), outline.decode(after or b"", "replace")
    if edit["op"] == "write":
        return old, new
    old_lines, new_lines = old.split("\n"), new.split("\n")
    head = _common_start(old_lines, new_lines)
    tail = _common_start(old_lines[head:][::-1], new_lines[head:][::-1])

    def shown(text: str) -> str:
        lines = (_public_flags(text) if edit["op"] == "flag" else _public_yaml(text, edit["keys"])).split("\n")
        changed = "".join(line.rstrip("\r") + "\n" for line in lines[head : len(lines) - tail])
        return "\n" * head + changed

    return ("", "") if old == new else (shown(old), shown(new))


def _common_start(old: list[str], new: list[str]) -> int:
    return next((index for index, pair in enumerate(zip(old, new)) if pair[0] != pair[1]), min(len(old), len(new)))


def _public_flags(text: str) -> str:
    """Names of variables and flags, the program, and the values of harmless flags."""
    previous = ""

    def public(match: re.Match[str]) -> str:
        nonlocal previous
        word, follows = match.group(), previous
        previous = word
        variable = re.match(r"([A-Z][A-Z_]*_[A-Z_]+|ExecStart)=", word)
        lead = variable.group() if variable and text[match.start() - 1 : match.start()] in ("", "\n") else ""
        word = word[len(lead) :]
        name, equals, _ = word.partition("=")
        if re.fullmatch(r"--[a-z][a-z0-9_-]*", name):
            return lead + (word if name[2:] in _HARMLESS_FLAGS or not equals else f"{name}={HIDDEN}")
        is_value = follows.rpartition("=")[2][2:] in _HARMLESS_FLAGS
        is_syntax = re.fullmatch(r"|\$\{?[A-Z_]+\}?|/[\w/]*/kubelet|\[Service\]", word)
        return lead + (word if is_value or is_syntax else HIDDEN)

    lines = text.startswith(flag.DROP_IN_HEADER) * 2  # our own comments
    *own, text = text.split("\n", lines)
    return "\n".join([*own, re.sub(r"""[^\s"'\\]+""", public, text)])


def _public_yaml(text: str, keys: list[str]) -> str:
    """The edited key with its value and the keys above it; of the rest, only the punctuation."""
    try:
        node = outline.parse(text)
    except YamlError:
        node = YamlNode()
    spans = []
    for index, key in enumerate(keys, start=1):
        name, node = yaml_key.own_pair(node, key) or (YamlNode(), YamlNode())
        spans += [(name.start, node.end if index == len(keys) else name.end)] if name.text else []
    parts, pos = [], 0
    for start, end in [*(span for span in spans if span[0] < span[1]), (len(text), len(text))]:
        start, end = max(start, pos), max(end, pos)
        parts += [re.sub(r"[^\s{}\[\],:#](?:.*[^\s{}\[\],])?", HIDDEN, text[pos:start])]
        parts += [re.sub(r"(?<=\s)#[^\r\n]*", f"# {HIDDEN}", text[start:end])]
        pos = end
    return "".join(parts)
