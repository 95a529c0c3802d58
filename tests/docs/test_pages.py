"""What the manual names must exist."""

import re

import pytest

from plugins.plugin_utils.known_variables import OWN, READ
from plugins.plugin_utils.model.findings import CODES
from plugins.plugin_utils.model.variables import EXPORTED
from plugins.plugin_utils.report import prometheus, report_json
from tests.docs.manual import PAGES, anchors, inline
from tests.lab.ansible import REPOSITORY

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@each_page
def test_links_lead_somewhere(page):
    targets = [link.attrs["href"] for link in inline(page, "link_open")]
    targets += [image.attrs["src"] for image in inline(page, "image")]
    for target in (target for target in targets if "://" not in target):
        name, _, anchor = target.partition("#")
        path = page.parent / name if name else page
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), target


@each_page
def test_targets_paths_and_variables_exist(page):
    text = page.read_text()
    targets = set(re.findall(r"^([a-z-]+):", (REPOSITORY / "Makefile").read_text(), re.MULTILINE))
    assert set(re.findall(r"(?:^|`)make ([a-z-]+)", text, re.MULTILINE)) <= targets
    for code in inline(page, "code_inline"):
        if re.fullmatch(r"(plugins|roles|playbooks|tests|examples|molecule)/[a-z_/.-]*", code.content):
            assert (REPOSITORY / code.content).exists(), code.content
    names = {name for name in re.findall(r"\bnoloop_\w+", text) if not name.startswith(EXPORTED)}
    gauges = re.findall(r"(?m)^noloop_\w+", prometheus.render(report_json.unfinished("2000-01-01T00:00:00Z")))
    assert names <= {*OWN, *gauges, "noloop_result"}


def test_the_readme_leads_to_every_page():
    linked = {(REPOSITORY / link.attrs["href"].partition("#")[0]) for link in inline(PAGES[0], "link_open")}
    assert set(PAGES[1:]) <= linked


def test_each_finding_has_a_symptom_a_cause_and_a_cure():
    _, *sections = (REPOSITORY / "docs/findings.md").read_text().split("\n## ")
    assert sorted(section.split()[0] for section in sections) == sorted(CODES)
    for section in sections:
        assert re.findall(r"^- \*\*(\w+):", section, re.MULTILINE) == ["Symptom", "Cause", "Fix"], section


def test_the_listed_facts_are_read():
    section = (
        (REPOSITORY / "docs/variables.md").read_text().partition("## Facts about the cluster")[2].partition("##")[0]
    )
    cells = " ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE))
    assert {"dns_domain"} <= set(re.findall(r"\w+", cells)) <= READ
