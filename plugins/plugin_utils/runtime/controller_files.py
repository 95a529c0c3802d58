"""The output folder on the controller."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from ..outputs import artifacts, html
from ..variables import Variables
from .store import write_atomically


def now() -> str:
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def absolute(path: str) -> Path:
    """A relative path starts where the command was typed."""
    return Path(os.path.abspath(os.path.expanduser(path)))


def output_dir(variables: Variables) -> Path:
    return absolute(variables.text("noloop_output_dir", "noloop-output"))


def write_report(folder: Path, report: dict[str, Any]) -> None:
    write_atomically(folder / "report.html", html.render(report))
    write_atomically(folder / "report.json", json.dumps(report, indent=2) + "\n")


def write_artifacts(folder: Path, files: Mapping[str, str]) -> None:
    """What an earlier plan wrote and this one doesn't is removed."""
    old = [folder / name for name in (*artifacts.COREFILES.values(), artifacts.OCCM_VALUES)]
    old += [path for path in folder.glob("changes/*.yaml") if b"noloop.dns" in path.read_bytes()[:40]]
    replace_files(folder, files, old)


def replace_files(folder: Path, files: Mapping[str, str], old: list[Path]) -> None:
    for name, text in files.items():
        write_atomically(folder / name, text)
    for path in set(old) - {folder / name for name in files}:
        path.unlink(missing_ok=True)
