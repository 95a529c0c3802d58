"""The readers of installers that bring their own kubelet, by their key in a snapshot."""

from __future__ import annotations

from typing import Callable

from ..reader import NodeReader
from ..snapshot import Bundle
from . import rancher

READERS: dict[str, Callable[[NodeReader, bool], Bundle | None]] = {rancher.KEY: rancher.read}


def read_bundles(reader: NodeReader, has_kubelet: bool) -> dict[str, Bundle | None]:
    return {key: read(reader, has_kubelet) for key, read in READERS.items()}
