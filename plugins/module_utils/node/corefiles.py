"""A Corefile together with the files that it names, read from a node."""

from __future__ import annotations

import posixpath
from typing import Any, Mapping

from ..formats import resolv_conf
from ..formats.corefile.forwards import describe_forwards, describe_servers
from ..formats.corefile.lexer import CorefileError
from ..formats.corefile.parser import MAX_IMPORT_DEPTH, Corefile, matches_import, parse
from .root import FileError, Root


def read_corefile(root: Root, text: str, directory: str, env: Mapping[str, str]) -> dict[str, Any]:
    """Describe a Corefile that lies in `directory`. Raises CorefileError, or FileError for an import."""
    corefile = _parse_with_imports(root, text, directory, env)
    forwards = describe_forwards(corefile)
    paths = {target["host"]: None for forward in forwards for target in forward["targets"] if target["kind"] == "file"}
    files = {path: _nameservers(root, directory, path) for path in paths}
    upstreams: list[str] = []
    for forward in forwards:
        for word, target in zip(forward["to"], forward["targets"]):
            upstreams += (files[target["host"]] or []) if target["kind"] == "file" else [word]
    return {
        "servers": describe_servers(corefile),
        "forwards": forwards,
        "upstreams": list(dict.fromkeys(upstreams)),
        "unread_files": [path for path, servers in files.items() if servers is None],
        "unresolved_imports": list(corefile.unresolved_imports),
    }


def _parse_with_imports(root: Root, text: str, directory: str, env: Mapping[str, str]) -> Corefile:
    """Each round reads the files that the last one asked for."""
    imports: dict[str, str] = {}
    for _ in range(MAX_IMPORT_DEPTH + 1):
        corefile = parse(text, imports, env, directory)
        found = {path for pattern in corefile.import_paths for path in _glob(root, pattern)} - set(imports)
        if not found:
            return corefile
        imports.update((path, root.read_text(path)) for path in sorted(found))
    raise CorefileError(1, f"imports are more than {MAX_IMPORT_DEPTH} deep")


def _glob(root: Root, pattern: str) -> list[str]:
    """Go's `*` also matches a leading dot, which a shell's doesn't."""
    candidates = [*root.glob(pattern), *root.glob(pattern.replace("/*", "/.*"))]
    return [path for path in candidates if matches_import(pattern, path)]


def _nameservers(root: Root, directory: str, path: str) -> list[str] | None:
    try:
        return list(resolv_conf.parse(root.read_text(posixpath.join(directory, path))).nameservers)
    except FileError:
        return None
