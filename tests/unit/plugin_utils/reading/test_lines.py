"""Each object knows its place in its manifest."""

import json

import pytest
import yaml

from plugins.plugin_utils.reading.faulty_files import contents_of

ITEMS = [
    {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"a": '{"items": [{'}}
    for name in ("one", "two")
]
LIST = {"kind": "List", "other": [{"a": 1}], "items": ITEMS}


def read(text):
    return list(contents_of(text, "given.yml").objects)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("# note\n" + yaml.safe_dump_all(ITEMS), [2, 9]),
        (yaml.safe_dump(LIST), [2, 8]),
        (yaml.safe_dump(ITEMS), [1, 7]),
        (json.dumps(LIST, indent=1), [9, 19]),
        (json.dumps(ITEMS, indent=1), [2, 12]),
        ("\n" + "\n\n".join(map(json.dumps, ITEMS)), [2, 4]),
    ],
)
def test_the_line_of_each_object(text, lines):
    assert [(found.path, found.line) for found in read(text)] == [("given.yml", line) for line in lines]


@pytest.mark.parametrize(("text", "line"), [("|\n      .:53 {\n        loop\n      }", 7), ('".:53 {\\nloop\\n}"', 3)])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_the_line_of_a_corefiles_line(text, line, end):
    given = f"kind: ConfigMapList\nitems:\n- metadata: {{name: coredns}}\n  data:\n    Corefile: {text}\n"
    (found,) = read(given.replace("\n", end))
    assert found.line_of("Corefile", 2) == line
