"""The code that runs on nodes, packed for the module `call`."""

import base64
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from .store import Lifetime, Slot

_MODULE_UTILS = Path(__file__).parents[2] / "module_utils"
_RELATIVE_IMPORT = re.compile(r"^ *from (\.+)([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def packed(function: str) -> str:
    """The function's file, and all that it may import."""
    slot = Slot[str](f"code of {function}", Lifetime.PROCESS)
    if (found := slot.get()) is None:
        sources, pending = {}, [_MODULE_UTILS.joinpath(*function.split(".")[:-1]).with_suffix(".py")]
        while pending:
            file = pending.pop()
            if (name := file.relative_to(_MODULE_UTILS.parent).as_posix()) not in sources:
                sources[name] = file.read_text("utf-8")
                pending += _imported(file, sources[name])
        slot.put(found := base64.b64encode(zlib.compress(json.dumps(sources).encode())).decode())
    return found


def _imported(file: Path, text: str) -> Iterator[Path]:
    for dots, module, names in _RELATIVE_IMPORT.findall(text):
        place = file.parents[len(dots) - 1].joinpath(*module.split("."))
        candidates = [place / name for name in re.findall(r"\w+", names)] if place.is_dir() else [place]
        yield from filter(Path.is_file, (candidate.with_suffix(".py") for candidate in candidates))
