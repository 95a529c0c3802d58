"""Sockets of the test process itself, inside a lab.

with inside(lab.hub):
    server = socket.create_server((HUB_ADDRESS, 443))   # it stays in the hub after the block
"""

import contextlib
from collections.abc import Iterator

from tests.lab import netns
from tests.lab.process import Place
from tests.lab.tools import LabError


@contextlib.contextmanager
def inside(place: Place) -> Iterator[None]:
    """Put this thread, and the threads that it starts meanwhile, on a place's network."""
    if not place.running:
        raise LabError(f"{place.name} is not running")
    with open(f"/proc/{place.pid}/ns/net", "rb") as there, netns.visiting(there.fileno()):
        yield
