"""State that the tasks of one ansible-playbook process share.

It lives in files, not in facts: Ansible copies a fact for every host, may cache it between runs, and on some
versions evaluates its text as a template. The folder is private, and Ansible removes it when it exits.
"""

from __future__ import annotations

import json
import os
import shutil
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ansible import constants

LASTING = "lasting"  # a first key for what outlasts a new survey


def path_of(*key: str) -> Path:
    return Path(constants.DEFAULT_LOCAL_TMP, "noloop", *(quote(part, safe="") + "_" for part in key))


def save(value: Any, *key: str) -> None:
    write_atomically(path_of(*key), json.dumps(value))


def load(*key: str) -> Any:
    """The value saved under the key, or None."""
    try:
        return json.loads(path_of(*key).read_text(encoding="utf-8"))
    except FileNotFoundError:
        return None


def forget(*key: str) -> None:
    """All that is saved under the key, or under one that starts with it."""
    _remove(path_of(*key))


def clear() -> None:
    for path in set(path_of(LASTING).parent.glob("*")) - {path_of(LASTING)}:
        _remove(path)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def write_atomically(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(text.encode("utf-8", "replace"))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
