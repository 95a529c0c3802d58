"""The steps of a repair, or of an undo, on one node, each under the node's lock.

A node compiles all that a step imports, each time. So code that only some steps need is imported where they use it.
"""

from __future__ import annotations

import contextlib
import os

from ...node.root import FileError, Root
from .. import protocol
from ..protocol import Done, EditError, Stop, Terms
from . import lock

READING_STEPS = ("inspect",)


def run(step: str, request: protocol.NodeRequest) -> protocol.NodeReply:
    try:
        root = Root(request["root"])
        if root.live and os.geteuid() != 0:
            raise Stop("this needs root on the node: run with --become")
        with _guard(step, root, request["terms"]):
            if step == "lock":
                return Done()
            from .work import NodeWork

            reply: protocol.NodeReply = getattr(NodeWork(root, request), step)()
            return reply
    except Stop as stop:
        return stop.reply
    except (FileError, EditError, OSError) as error:
        return {"stopped": str(error)}


def _guard(step: str, root: Root, terms: Terms) -> contextlib.AbstractContextManager[None]:
    """In a folder the whole change is the step "write", which looks at the files anew under the lock."""
    if not root.live:
        return root.held(step not in READING_STEPS, terms["timeout"])
    if step not in READING_STEPS:
        return lock.held(terms, release=step == "close")
    lock.require_free(terms)
    return contextlib.nullcontext()
