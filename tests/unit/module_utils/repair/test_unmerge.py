import pytest

from plugins.module_utils.repair.unmerge import Conflict, without_change


def block(zone, server="192.0.2.1"):
    return f"{zone}:53 {{\n    errors\n    forward . {server}\n}}\n"


ROOT, ZONE, THEIRS = block("."), block("corp.test"), block("theirs.test")
MOVED = block(".", "192.0.2.2")
ALIASES = "spec:\n  hostAliases:\n  - ip: 192.0.2.1\n"


@pytest.mark.parametrize(
    ("before", "after", "current", "result"),
    [
        (ROOT, ROOT + ZONE, f"# why\n{ROOT}{ZONE}# end", f"# why\n{ROOT}# end"),
        (ROOT, ROOT + ZONE, ROOT + ZONE + THEIRS, ROOT + THEIRS),
        (ROOT, ROOT + ZONE, ROOT + THEIRS + ZONE, ROOT + THEIRS),
        (ROOT, ROOT + ZONE, MOVED + ZONE, MOVED),
        (ROOT, ROOT + ZONE, ROOT + ZONE.replace("    forward", "# why\n    forward"), f"{ROOT}# why\n"),
        (ROOT + ZONE, ROOT, f"{ROOT}# why", f"{ROOT}# why\n{ZONE}"),
        (ROOT, MOVED, MOVED.replace("errors", "log") + THEIRS, ROOT.replace("errors", "log") + THEIRS),
        ("a: 1\r\nb: 1\r\n", "a: 2\r\nb: 1\r\n", "a: 2\r\nb: 2\r\n", "a: 1\r\nb: 2\r\n"),
        (None, ZONE, f"# why\n{ZONE}", None),
    ],
)
def test_an_edit_apart_from_the_change_stays(before, after, current, result):
    assert without_change(before, after, current) == result


@pytest.mark.parametrize(
    ("before", "after", "current"),
    [
        (ROOT, MOVED, block(".", "192.0.2.3")),
        (ROOT, ROOT + ZONE, ROOT + ZONE.replace("errors", "errors\n    log")),
        (ROOT + ZONE, ROOT, block("corp.test", "192.0.2.3") + ROOT),
        ("spec:\n", ALIASES, f"{ALIASES}  - ip: 192.0.2.2\n"),
        ("spec:\n", ALIASES, f"{ALIASES}# why\n    hostnames: [a]\n"),
        (None, "[Service]\nA=1\n", "[Service]\nA=1\nB=2\n"),
    ],
)
def test_an_edit_that_touches_the_change_or_rests_on_it_is_a_conflict(before, after, current):
    with pytest.raises(Conflict):
        without_change(before, after, current)
