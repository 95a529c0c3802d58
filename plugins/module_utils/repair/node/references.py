"""Who would still need noloop-resolv.conf after an undo. An installer or a person may have copied the setting."""

from __future__ import annotations

import json

from ...node.installers import kubelet
from ...node.installers.registry import read_bundles
from ...node.reader import NodeReader
from ...node.root import MAX_FILE_BYTES, Missing, NotAFile, Root
from ...node.snapshot import Excerpt, Flag
from ...paths import ETC_RESOLV_CONF, KUBEADM_PATCHES, OWN_RESOLV_CONF


class _Undone(Root):
    """The node as the undo will leave it, by whichever link a file is reached."""

    def __init__(self, root: Root, restored: dict[str, bytes | None]) -> None:
        self.live, self.prefix = root.live, root.prefix
        self._restored = {root.resolve(path): content for path, content in restored.items()}

    def read_bytes(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        target = self.resolve(path)
        content = self._restored[target] if target in self._restored else super().read_bytes(path, limit)
        if content is None:
            raise Missing(path, "does not exist")
        return content


def to_own_file(root: Root, restored: dict[str, bytes | None], kept: list[str], restarts: bool) -> list[str]:
    """The places that name it. One that another setting overrides counts too: it is one edit away from use."""
    reader = NodeReader(_Undone(root, restored))
    flags: list[Flag] = []
    configs: list[Excerpt] = []
    alone = kubelet.read(reader).kubelet
    if alone:
        flags += alone["flags"] + ([] if restarts else alone["running_flags"])
        configs += alone["configs"]
    for bundle in filter(None, read_bundles(reader, has_kubelet=False).values()):
        flags += bundle.flags
        configs += bundle.configs
    settings = [(flag["source"], json.dumps(flag["value"])) for flag in flags]
    settings += [(config["path"], config["text"]) for config in configs]

    written = root.resolve(OWN_RESOLV_CONF)
    names = [name for name, file in reader.files.items() if file["target"] == written]
    users = {place for place, text in settings for name in names if f'"{name}"' in text or f'={name}"' in text}
    reader.resolv_file(ETC_RESOLV_CONF)  # the kubelet's default
    users |= {ETC_RESOLV_CONF} if reader.files[ETC_RESOLV_CONF]["target"] == written else set()
    # What the readers could not parse, and what no kubelet may read yet, is searched as text.
    unparsed = [problem["path"] for problem in reader.problems] + kept + reader.glob(f"{KUBEADM_PATCHES}/*")
    return sorted(users | {path for path in unparsed if _mentions(reader.root, path)})


def _mentions(root: Root, path: str) -> bool:
    try:
        lines = root.read_text(path).splitlines()
    except (Missing, NotAFile):
        return False
    return any(OWN_RESOLV_CONF in line and not line.lstrip().startswith("#") for line in lines)
