"""Wait for a fault to pass."""

from __future__ import annotations

import time
from typing import Callable


def wait_until(fault: Callable[[], str], timeout: float, settle: float = 0) -> str:
    """Poll until `fault` has given "" for `settle` seconds on end. Returns "", or the fault when time is up."""
    deadline = time.monotonic() + timeout
    well_since = None
    pause = 0.1
    while True:
        found, now = fault(), time.monotonic()
        well_since = None if found else well_since or now
        if well_since and now - well_since >= settle:
            return ""
        if found and now >= deadline:
            return found
        time.sleep(pause)
        pause = min(pause * 1.5, 1)
