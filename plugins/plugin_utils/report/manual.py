"""The manual's entry for each code, which the reports carry: their readers may not have the collection."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml


@cache
def codes() -> dict[str, dict[str, Any]]:
    """The entries as they are written, with Markdown's backticks around code."""
    text = Path(__file__).with_name("codes.yml").read_text(encoding="utf-8")
    return dict(yaml.load(text, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader)))


def entry(code: str) -> dict[str, str]:
    """Symptom, Cause and Fix, as plain text. Empty for an unknown code, which a stored report may hold."""
    if not (written := codes().get(code)):
        return {}
    cause = " ".join([written["cause"], *written.get("cases", ())])
    parts = {"Symptom": written["symptom"], "Cause": cause, "Fix": written["fix"]}
    return {title: text.replace("`", "") for title, text in parts.items()}
