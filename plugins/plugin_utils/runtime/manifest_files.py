"""The files that noloop_manifests names, on the controller."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from ..model.documents import MAX_BYTES
from ..model.errors import InvalidInput
from ..model.variables import Variables
from .controller_files import absolute, output_dir

_MANIFEST_SUFFIXES = (".yaml", ".yml", ".json")
_MAX_FILES = 10_000


def read_manifests(variables: Variables) -> list[tuple[str, bytes]]:
    outputs, named = output_dir(variables), variables.items("noloop_manifests", ",")
    files = [file for item in named for file in _manifests_in(absolute(str(item)), outputs)]
    if len(files) > _MAX_FILES:
        raise InvalidInput(f"noloop_manifests holds more than {_MAX_FILES:,} files.", "Name the folders that matter.")
    return [(str(file), _read(file)) for file in dict.fromkeys(files)]


def _manifests_in(path: Path, outputs: Path) -> list[Path]:
    if not os.path.isdir(path):
        return [path]
    files = list(_walk(path, {outputs.resolve(), *path.resolve().parents}))
    if not files:
        raise InvalidInput(f"The folder {path} (from noloop_manifests) has no .yaml, .yml or .json file.")
    return files


def _walk(top: Path, passed: set[Path]) -> Iterator[Path]:
    """Follows links, and enters no folder twice, nor one that is in `passed`."""

    def refuse(error: OSError) -> None:
        raise InvalidInput(f"The folder {error.filename} (from noloop_manifests) can't be read: {error.strerror}.")

    passed.discard(top.resolve())
    for folder, subfolders, names in os.walk(top, onerror=refuse, followlinks=True):
        if (real := Path(folder).resolve()) in passed:
            subfolders.clear()
            continue
        passed.add(real)
        subfolders[:] = sorted(name for name in subfolders if name[0] != ".")
        for file in (Path(folder, name) for name in sorted(names) if name[0] != "."):
            may_be_folder = file.suffix in ("", ".d") and not os.path.exists(file)
            if may_be_folder or file.suffix.lower() in _MANIFEST_SUFFIXES:
                yield file


def _read(path: Path) -> bytes:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise InvalidInput(f"{path} (from noloop_manifests) is no plain file.")
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        what = "is a link that leads nowhere" if path.is_symlink() else "does not exist"
        raise InvalidInput(f"{path} (from noloop_manifests) {what}.") from None
    except OSError as error:
        raise InvalidInput(f"{path} (from noloop_manifests) can't be read: {error.strerror}.") from None
