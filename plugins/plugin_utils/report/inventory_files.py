"""Write the exported inventory so that it fits the operator's own, and the last export."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from ..model.documents import load_one
from ..model.exported import HEADER, Own
from ..model.plan import Setting
from ..model.variables import EXPORTED
from ..pipeline import Planning
from ..planner.own_steps import own_steps
from ..reading.paths import inventory_folders
from ..reading.settings import UPSTREAMS
from .output_folder import replace_files
from .sentences import render


def write(folder: Path, planning: Planning, inventories: Sequence[str]) -> list[str]:
    """`folder` lies in the output folder, and may be the operator's own inventory."""
    cluster = planning.draft.cluster
    old = [path for path in (*folder.glob("*_vars/*"), *folder.glob("*_vars/*/*noloop*")) if is_exported_file(path)]
    own_files = [
        str(path.relative_to(source))
        for source in inventory_folders(inventories)
        for path in source.glob("*_vars/*")
        if path.is_file() and not is_exported_file(path)
    ]
    kept = _earlier_upstreams(old) if cluster.absent and not cluster.facts.settings.upstreams else {}
    own = Own(own_files, _stands_in_clear(inventories))
    files = own_steps(planning.found.installer).exported_inventory(planning.draft, own, kept, render)
    outdated = [path for path in old if {path.stem, path.parent.name}.isdisjoint(cluster.absent)]
    return replace_files(folder.parent, {f"{folder.name}/{name}": text for name, text in files.items()}, outdated)


def is_exported_file(path: Path) -> bool:
    return path.is_file() and HEADER.encode() in path.read_bytes()[:200]


def _earlier_upstreams(old: list[Path]) -> dict[str, Setting]:
    """The nodes that this run didn't see still depend on them."""
    for path in old:
        if found := re.search(rf"^{EXPORTED}{UPSTREAMS}:\n(- .*\n)+", path.read_text(), re.MULTILINE):
            servers = load_one(found[0], str(path))[EXPORTED + UPSTREAMS]
            return {UPSTREAMS: Setting(servers, servers)}
    return {}


def _stands_in_clear(inventories: Sequence[str]) -> Callable[[str], bool]:
    """Vaults and lookups arrive already opened. A word that no inventory file shows came from one."""

    @cache
    def contents() -> bytes:
        sources = map(Path, inventories)
        paths = [path for source in sources for path in (source.glob("*") if source.is_dir() else [source])]
        paths += [path for folder in inventory_folders(inventories) for path in folder.glob("*_vars/**/*")]
        return b"\n".join(path.read_bytes() for path in paths if path.is_file())

    return cache(lambda word: word.encode() in contents())
