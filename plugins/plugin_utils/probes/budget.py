"""The time that a whole fleet may spend waiting for replies. Probes that get theirs at once use none of it."""

_FLEET_SECONDS = 15.0
_PROMPT_SECONDS = 0.5  # a node that is done by then has waited for nothing


def charge(seconds: float, parallel: int) -> float:
    """What one node's probes add to the run, where Ansible works on `parallel` nodes at a time."""
    return max(0, seconds - _PROMPT_SECONDS) / parallel


def allows_another(charged: float) -> bool:
    """Those that have begun still get their whole deadline."""
    return charged < _FLEET_SECONDS
