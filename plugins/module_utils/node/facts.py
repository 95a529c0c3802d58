"""Read a node for a task."""

from __future__ import annotations

import os
from typing import TypedDict

from ..dns.addresses import Upstream
from .collect import collect, real_upstreams
from .root import FileError, Root
from .snapshot import Snapshot


class Facts(TypedDict, total=False):
    snapshot: Snapshot
    upstreams: list[Upstream]
    error: str  # in place of those
    root_is_no_folder: bool


def read(folder: str, files: list[str]) -> Facts:
    """`folder` stands for the node's /, unless it is ""."""
    try:
        root = Root(os.path.expanduser(os.path.expandvars(folder)))
    except FileError as error:
        return Facts(error=str(error), root_is_no_folder=True)
    try:
        with root.held():
            snapshot = collect(root, files)
    except FileError as error:
        return Facts(error=str(error), root_is_no_folder=False)
    return Facts(snapshot=snapshot, upstreams=real_upstreams(snapshot))
