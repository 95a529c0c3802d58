import json

import pytest
import yaml

from plugins.module_utils.formats.yaml.outline import YamlError, excerpt, keys, load, parse, words

DOCUMENTS = [
    "a: 1\nb:\n- x\n- k: v\n  l: [1, two, {c: d}]\n- - n\nc:\n  d: ~\ne:\n",
    "%YAML 1.1\n---\n# c\na: 'it''s' # c\n\"b c\": \"x\\ty\\u00e9\\\n  z\"\n...\n",
    "a: one\n  two\n\n  three\nb: http://x:1/#y\nc: a:b\n",
    "a: |\n  x\n    # y\n\nb: >-\n  p\n  q\n\n  r\nc: |+\n  k\n\nd: |2\n    s\n",
    "base: &b\n  x: 1\n  z: 2\nmore:\n  <<: *b\n  z: 3\nlist: &l\n- 1\nagain: *l\n",
    '{"a":1,\n "b": [true, null, "x"], "c":{"d":"e"}}',
    "a: !!str 12\nb: yes\nc: 'no'\n? long\n: value\nd: [a: b, fd00::1]\n",
    "a: 1\rb: 2",
    "",
]


@pytest.mark.parametrize("text", DOCUMENTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_agrees_with_pyyaml(text, encoding):
    assert load(text.encode(encoding)) == load(text.replace("\n", "\r\n")) == yaml.safe_load(text)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("a: 1\nb: [SECRET\nc: 2\n", 2),
        ('a: 1\nb: "SECRET\nc: 2\n', 2),
        ("a: 1\n  b: SECRET\n", 2),
        ("a:\n\tb: SECRET\n", 2),
        ("a: 1\nSECRET\n", 2),
        ("a: b: SECRET\n", 1),
        ("a: *SECRET\n", 1),
        ('\na: "\\SECRET"\n', 2),
        (b"a: 1\n# SECRET \xe9\n", 2),
    ],
)
def test_errors_name_the_line_and_quote_nothing(text, line):
    with pytest.raises(yaml.YAMLError):
        yaml.safe_load(text)
    with pytest.raises(YamlError) as caught:
        load(text)
    assert caught.value.line == line
    assert "SECRET" not in str(caught.value)


def test_an_excerpt_keeps_lines_and_repeated_keys():
    text = "# c\nx: 1\nb: one\ny:\n  b: inner\nb:\n  - two\n"
    kept = excerpt(text, parse(text), keys({"b": words}))
    assert json.loads(kept, object_pairs_hook=list) == [("b", "one"), ("b", ["two"])]
    assert [key.start_mark.line + 1 for key, _ in yaml.compose(kept).value] == [3, 6]
