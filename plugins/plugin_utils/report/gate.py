"""Whether an audit passes."""

from ..model.variables import Variables
from .report_json import Json

LEVELS = ("error", "incomplete", "warning")


def level(variables: Variables) -> str:
    return variables.choice("noloop_fail_on", LEVELS)


def fails(report: Json, fail_on: str) -> bool:
    """Each level includes those before it. An accepted finding fails at none."""
    severities = {finding["severity"] for finding in report["findings"] if not finding["accepted"]}
    found = ("error" in severities, not report["complete"], "warning" in severities)
    return any(found[: LEVELS.index(fail_on) + 1])
