"""The manual agrees with the command and with itself, and keeps to its words."""

import re

import pytest

from plugins.plugin_utils.cli.main import main
from tests.docs.manual import PAGES, inline
from tests.lab.ansible import REPOSITORY


def test_each_option_of_the_command_is_described():
    options = {name for command in main.commands.values() for option in command.params for name in option.opts}
    cells = " ".join(re.findall(r"(?m)^\| (`-.*?) \|", (REPOSITORY / "docs/command.md").read_text()))
    assert set(re.findall(r"`(.*?)`", cells)) == {name for name in options if name.startswith("-")}


def test_the_readme_s_figures_stand_on_the_page_with_their_method():
    _, *claims = PAGES[0].read_text().partition("## Figures")[2].partition("\n## ")[0].split("\n- ")
    assert claims
    for claim in claims:
        page = REPOSITORY / re.search(r"\[method\]\(([^#)]+)", claim)[1]
        assert _numbers(claim) <= _numbers(page.read_text()), claim


def _numbers(text):
    return set(re.findall(r"\d+(?:[.,]\d+)*%?", text))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_page_has_a_private_word(page):
    prose = " ".join(token.content for token in inline(page, "text"))
    assert not re.findall(r"(?i)\b(?:cur(?:e[sd]?|ing)|mend(?:s|ed)?|judg\w+|askers?|moments?|we|ours?)\b", prose)
