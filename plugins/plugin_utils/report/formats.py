"""The report's files. Each is made from report.json's content alone."""

import json
from collections.abc import Callable

from . import html, junit, markdown, prometheus, sarif
from .report_json import Json

_RENDERERS: dict[str, Callable[[Json], str]] = {
    "report.html": html.render,
    "report.md": markdown.render,
    "report.junit.xml": junit.render,
    "report.sarif": sarif.render,
    "report.prom": prometheus.render,
    "report.json": lambda report: json.dumps(report, indent=2) + "\n",
}
NAMES = tuple(_RENDERERS)


def files(report: Json) -> dict[str, str]:
    """Text by name, with report.json last."""
    return {name: render(report) for name, render in _RENDERERS.items()}
