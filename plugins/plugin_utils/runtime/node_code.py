"""The code that runs on nodes, packed for the module `call`."""

import base64
import json
import zlib
from pathlib import Path

from .store import Lifetime, Slot

_PLUGINS = Path(__file__).parents[2]
_PACKED = Slot[str]("node code", Lifetime.PROCESS)


def packed() -> str:
    """All of module_utils, which is no larger than an ordinary module. A node compiles only what it imports."""
    if (found := _PACKED.get()) is None:
        files = sorted((_PLUGINS / "module_utils").rglob("*.py"))
        sources = {file.relative_to(_PLUGINS).as_posix(): file.read_text("utf-8") for file in files}
        _PACKED.put(found := base64.b64encode(zlib.compress(json.dumps(sources).encode())).decode())
    return found
