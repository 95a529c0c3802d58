"""The lines that a repair prints. They stand beside the modules' replies, which arrive as text."""

from __future__ import annotations

from collections.abc import Iterable

from ..model.messages import Value, message
from ..report.sentences import render


def line(key: str, /, **values: Value | Iterable[Value]) -> str:
    return render(message(key, **values))
