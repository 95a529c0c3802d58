"""The generated pages are current, and leave nothing out."""

import pytest

from plugins.plugin_utils.known_variables import OWN, READ
from plugins.plugin_utils.model.findings import CODES
from plugins.plugin_utils.report import manual
from tests.docs.reference.pages import GENERATED, inventory_variables, render


@pytest.mark.parametrize("page", GENERATED, ids=lambda page: page.name)
def test_the_page_is_current(page):
    assert page.read_text(encoding="utf-8") == render(page), "Run `make docs`."


def test_each_code_has_a_severity_a_symptom_a_cause_and_a_fix():
    assert sorted(manual.codes()) == sorted(CODES)
    for code, entry in manual.codes().items():
        assert entry.keys() - {"cases", "see"} == {"severity", "symptom", "cause", "fix"}, code
        texts = [entry["severity"], entry["symptom"], entry["cause"], entry["fix"], *entry.get("cases", ())]
        assert all(isinstance(text, str) and text.endswith(".") for text in texts), code


def test_each_variable_that_is_read_is_described_once():
    described = [name for rows in inventory_variables().values() for names in rows for name in names.split(", ")]
    assert sorted(described) == sorted(READ.difference(OWN))
