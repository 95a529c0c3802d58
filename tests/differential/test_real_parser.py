"""CoreDNS itself reads what we read, and starts on what we render."""

import re

import pytest

from plugins.module_utils.formats.corefile import parser
from plugins.module_utils.formats.corefile.lexer import CorefileError
from plugins.module_utils.formats.corefile.words import parse_key
from tests.cases.fleet import CASES, Fleet
from tests.differential.stage import StartError

# The lab's CoreDNS is older than these options of the installers' stock Corefiles.
NEWER_SYNTAX = re.compile(r"^ *disable (success|denial) .*\n", re.MULTILINE)
LAYOUTS = [
    "\ufeff.:53 {\r\n\twhoami\r\n}\r\n",
    "a:53,\n  b:53 c:53\n{\n  whoami\n}",
    '"a:53" b:53#comment c:53 { whoami\n}',
    "a:53\nwhoami\nlog",
    "(s) { whoami }\n(t) {\n b:53 {\n import s\n }\n}\nimport t\nimport none/*.server",
    'a:53 {\n log . "two\n} lines \\" # {"\n}\nb:53 {\n}',
    "a:53 {\n whoami # }\n}",
    "a:53 { whoami }",
    "a:53, {\n}",
    "a:53 {\n whoami\n",
    "(s) {\n}\n(s) {\n}\na:53 {\n}",
    "a:53 {\n import s t\n}",
    "import */*\na:53 {\n}",
]


def start(stage, text):
    """Return CoreDNS's log, or None if it refuses the Corefile."""
    try:
        return stage.start_alone(text).daemon.log
    except StartError:
        return None
    finally:
        stage.stop()


@pytest.mark.parametrize("text", LAYOUTS)
def test_we_accept_what_coredns_accepts_and_see_the_same_zones(stage, text):
    try:
        keys = [parse_key(key) for server in parser.parse(text).servers for key in server.keys]
        ours = sorted(f"{key.zones[0].rstrip('.')}.:{key.port}" for key in keys)
    except CorefileError:
        ours = None
    log = start(stage, text)
    assert ours == (log and sorted(re.findall(r"^\S*\.:53$", log, re.MULTILINE)))


def test_every_corefile_that_the_cases_render_starts(stage, tmp_path):
    rendered = {}
    for number, (name, case) in enumerate(CASES.items()):
        if case.get("outcome", "refused") != "refused" and "group_vars" not in case:
            given = [entry["corefile"] for entry in case.get("manifests", []) if "corefile" in entry]
            outputs = Fleet(tmp_path / str(number), case).in_process("audit").outputs
            texts = (text for path, text in outputs.items() if path.startswith("Corefile") and text not in given)
            texts = (re.sub(r"__PILLAR__\w+", "192.0.2.53", text) for text in texts)  # the node cache fills these in
            rendered |= {NEWER_SYNTAX.sub("", text): (name, given) for text in texts}
    assert len(rendered) > 20
    refused = {text: source for text, source in rendered.items() if start(stage, text) is None}
    # An operator's own Corefile may need a newer CoreDNS, or files and variables that only its pod has.
    assert {name: text for text, (name, given) in refused.items() if all(start(stage, one) for one in given)} == {}
    assert len(refused) < len(rendered) / 5
