"""report.md, for a pull request's comment or a job's summary."""

import re
from collections.abc import Iterator

from . import identity, terminal, wording
from .report_json import Json

_MOST_FINDINGS = 30  # a comment's size is limited
_MARKUP = re.compile(r"[\\`*\[\]<>&~|$#]|(?<![^\W_])_|_(?![^\W_])")
_LINKED = re.compile(r"@|://|www\.|#\d|:\w+:")  # forges make a link, a mention or an emoji of such a word


def render(report: Json) -> str:
    return "\n\n".join(_blocks(report)) + "\n"


def _blocks(report: Json) -> Iterator[str]:
    yield f"<!-- Written by noloop.dns. -->\n## Cluster DNS: {report['verdict']}"
    yield escaped(terminal.verdict(report))
    yield from map(escaped, [*identity.cluster_line(report), *wording.covered(report)])
    if run := report.get("apply"):
        yield escaped(wording.changed(report))
        yield from (f"**Failed:** {escaped(failure)}" for failure in run["failures"])
        yield escaped(f"{wording.count(len(report['remaining']), 'error')} left in force.")
    for finding in report["findings"][:_MOST_FINDINGS]:
        yield from _finding(report, finding)
    if (rest := len(report["findings"]) - _MOST_FINDINGS) > 0:
        yield f"{rest} more findings are in report.html."
    for title, lines in terminal.plan_lines(report, ".").items():
        yield f"### {title}"
        yield "\n".join(f"- {escaped(line)}" for line in lines)
    yield f"noloop.dns, {report['time']}"


def _finding(report: Json, finding: Json) -> Iterator[str]:
    level = "fixed" if wording.is_fixed(report, finding) else wording.level(finding)
    yield f"### {level.capitalize()}: {finding['code']}{escaped(wording.where(finding), ' ')}"
    yield escaped(wording.introduction(finding))
    if finding["cycle"]:
        yield "\n".join(f"1. {escaped(step['who'])} {escaped(step['does'])}" for step in finding["cycle"])
    yield from map(escaped, finding["also"])
    facts = {
        "Where": ", ".join(wording.places(finding)),
        "When": ", ".join(wording.when(finding)),
        "Fix": finding["fix"],
        "Accepted": finding["accepted_because"],
        "Id": finding["id"],
    }
    yield "\n".join(f"- **{title}:** {escaped(value)}" for title, value in facts.items() if value)


def escaped(text: str, lead: str = "") -> str:
    """On one line, with nothing in it that a renderer acts on."""
    line = " ".join(map(_word, wording.visible(text).split()))
    line = re.sub(r"^(\d+(?=[.)] )|(?=[-+=]))", r"\1\\", line)  # it would start a list
    return lead + line if line else ""


def _word(word: str) -> str:
    if not _LINKED.search(word):
        return _MARKUP.sub(r"\\\g<0>", word)
    fence = "`" * (1 + max(map(len, re.findall("`+", word)), default=0))
    return f"{fence} {word} {fence}"
