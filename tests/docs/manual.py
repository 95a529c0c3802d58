"""The manual's pages, parsed."""

import re
from pathlib import Path

from markdown_it import MarkdownIt

from tests.lab.ansible import REPOSITORY

FOR_OPERATORS = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
PAGES = [*FOR_OPERATORS, *sorted(REPOSITORY.glob("docs/contributing/*.md"))]


def tokens(page: Path):
    return MarkdownIt().enable("table").parse(page.read_text())


def inline(page: Path, kind: str):
    return [child for token in tokens(page) for child in token.children or () if child.type == kind]


def anchors(page: Path) -> set[str]:
    found = tokens(page)
    titles = [found[number + 1].content for number, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def blocks(language: str, pages=PAGES) -> list[str]:
    return [
        token.content for page in pages for token in tokens(page) if token.type == "fence" and token.info == language
    ]
