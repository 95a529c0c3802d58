"""What the manual names must exist."""

import re

import pytest

from plugins.plugin_utils.known_variables import OWN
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
