"""The regular expressions in rewrite rules, templates and views."""

import re

from ...model import go_regex
from ...model.messages import Message, message
from ...model.names import ANY, zone_name
from . import words


def correction(pattern: str, replacement: str = "") -> Message | None:
    """What CoreDNS needs changed before it starts on the pattern."""
    try:
        groups = go_regex.parse(pattern).groups
    except go_regex.InvalidPattern as error:
        return message("coredns-start.bad-pattern-fix", error=error.reason)
    except go_regex.PatternError:
        return None
    used = set(re.findall(r"\{(0|[1-9]\d?)\}", replacement))
    if len(used) > groups:
        return message("coredns-start.missing-group-fix", pattern=pattern, replacement=replacement)
    return None


def lacks_last_dot(pattern: str) -> bool:
    """Names end in a dot, so a pattern that demands a letter at the end fits none."""
    return bool(re.search(r"(?<!\\)[a-z0-9]\)?\$$", pattern)) and "|" not in pattern


def example(pattern: str, zones: tuple[str, ...]) -> list[str]:
    """A likely match: the first of each choice, and a made-up label for each repeated part."""
    text = re.sub(r"\(\?[a-zA-Z]+\)|(?<=\()\?(P?<\w+>|:)", "", pattern).replace("[.]", r"\.")
    text = re.sub(r"(\[0-9\]|\\d)([*+]|\{[\d,]+\})?", "1", text)
    text = re.sub(r"((?<!\\)\.|\[[^]]*\]|\\[wS])([*+]\??|\{[\d,]+\})", ANY, text)
    text = re.sub(r"\|[^()]*", "", text)
    name = zone_name(re.sub(r"[\\()^$?]", "", text))
    return [name if zones[0] in words.parents(name) else f"{name}.{zones[0]}"]
