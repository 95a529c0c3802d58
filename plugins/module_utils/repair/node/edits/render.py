"""Turn an Edit into a file's new bytes, and show the change without showing the file."""

from __future__ import annotations

from ....formats.yaml import outline
from ....node.root import Root
from ...protocol import Edit, EditError
from . import yaml_key

_NEEDS = {"write": ("content",), "flag": ("name", "value"), "yaml": ("keys", "value")}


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
    if op == "yaml":
        return yaml_key.render(edit, before)
    from . import flag  # with it a node would compile all that reads the kubelet's unit

    return flag.render(root, edit, before)


def safe_diff(edit: Edit, before: bytes | None, after: bytes | None) -> tuple[str, str]:
    """The two texts for `--diff`. A file that noloop.dns writes whole is shown whole.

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
        lines = _public(edit, text).split("\n")
        changed = "".join(line.rstrip("\r") + "\n" for line in lines[head : len(lines) - tail])
        return "\n" * head + changed

    return ("", "") if old == new else (shown(old), shown(new))


def _common_start(old: list[str], new: list[str]) -> int:
    return next((index for index, pair in enumerate(zip(old, new)) if pair[0] != pair[1]), min(len(old), len(new)))


def _public(edit: Edit, text: str) -> str:
    if edit["op"] == "yaml":
        return yaml_key.without_secrets(text, edit["keys"])
    from . import flag

    return flag.without_secrets(text)
