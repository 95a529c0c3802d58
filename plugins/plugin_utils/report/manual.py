"""The manual's entry for each code, which the reports carry: their readers may not have the collection."""

import re
from functools import cache
from pathlib import Path

_FINDINGS = Path(__file__).resolve().parents[3] / "docs/findings.md"
_ITEM = re.compile(r"^- \*\*(\w+):\*\* (.*(?:\n  .*)*)", re.MULTILINE)
_LINK = re.compile(r"\[([^]]*)\]\([^)]*\)")


@cache
def entry(code: str) -> dict[str, str]:
    """Symptom, Cause and Fix, as plain text. Empty where a packager has left the manual out."""
    text = _FINDINGS.read_text(encoding="utf-8") if _FINDINGS.is_file() else ""
    section = text.partition(f"\n## {code}\n")[2].partition("\n## ")[0]
    return {title: " ".join(_LINK.sub(r"\1", body).replace("`", "").split()) for title, body in _ITEM.findall(section)}
