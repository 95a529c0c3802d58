"""`make docs`: write the generated pages of the manual."""

from tests.docs.reference.pages import GENERATED, render

for page in GENERATED:
    page.write_text(render(page), encoding="utf-8")
