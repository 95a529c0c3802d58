"""Go's regular expressions. The expected matches are model-labelled, from Go's regexp/syntax documentation."""

import random
import re

import pytest

from plugins.plugin_utils.model import go_regex


@pytest.mark.parametrize(
    ("pattern", "text", "wanted"),
    [
        (r"^([[:alpha:]]+)[[:^alpha:]]", "ab1", ("ab1", "ab")),
        (r"(?P<one>a)(?<two>b)?", "xa", ("a", "a", "")),
        (r"a(?i)B|C", "c", ("c",)),
        (r"(?i:A)B", "ab", None),
        (r"(?i)[^A]", "a", None),
        (r"a\z", "a\n", None),
        (r"a$", "a\n", None),
        (r"(?m)^b$", "a\nb\n", ("b",)),
        (r"a|ab", "ab", ("a",)),
        (r"(?U)a+(a+?)", "aaa", ("aaa", "aa")),
        (r"\Qa.\E+", "a..", ("a..",)),
        (r"a{,2}", "aa{,2}", ("a{,2}",)),
        (r"[]a-]+", "x]-a", ("]-a",)),
        (r"[\w-.]+", "a-b.", ("a-b.",)),
        (r"\pL\p{Nd}\PL\x2e\x{2E}\056", "a1-...", ("a1-...",)),
        (r"\d|\bé", "٣é", None),
        (r"(|a)*", "aa", ("", "")),
        (r"(a*)+", "b", ("", "")),
        (r"^([a-z0-9-]+\.?)+\.internal\.$", "a" * 253, None),
        (r"(a?){200}a{200}b", "a" * 200, None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_matches(pattern, text, wanted):
    assert go_regex.parse(pattern).search(text) == wanted


def test_named_groups_have_their_numbers():
    assert go_regex.parse("(a)(?P<zone>b)").names == {"zone": 2}


@pytest.mark.parametrize(
    "pattern", ["(a", "a)", "[a", "*a", "a**", "a{2,1}", "a{1001}", "(?=a)", r"(a)\1", r"\Z", "[z-a]", "[[:no:]]", "\\"]
)
def test_what_go_refuses(pattern):
    with pytest.raises(go_regex.InvalidPattern):
        go_regex.parse(pattern)


@pytest.mark.parametrize("pattern", [r"\p{Ogham}", "(" * 200 + ")" * 200, "a{1000}" * 30], ids=range(3))
def test_what_we_cannot_evaluate_is_never_no_match(pattern):
    with pytest.raises(go_regex.UnsupportedPattern):
        go_regex.parse(pattern)


def test_agrees_with_python_where_the_two_read_a_pattern_alike():
    """That is, where nothing that may be empty is repeated."""
    choose = random.Random(1).choice

    def piece(depth):
        atom = choose(["a", "b", ".", "[^a]"])
        if depth and choose([0, 1]):
            atom = f"({atom}{piece(depth - 1)}|{piece(depth - 1)}b)"
        return atom + choose(["", "", "*", "+", "?", "*?", "+?", "{2}", "{1,3}", "{0,2}?", "{2,}"])

    for _ in range(500):
        pattern = choose(["", "^"]) + piece(2) + piece(1) + choose(["", "$"])
        text = "".join(choose("abc") for _ in range(7))
        match = re.search(pattern, text)
        assert go_regex.parse(pattern).search(text) == (match and (match[0], *match.groups(""))), (pattern, text)


def test_a_script_matches_its_part_of_ascii():
    assert go_regex.parse(r"^(\p{Latin}+)(\p{Common}+)(\p{Greek}*)\P{Han}").search("db-1.x") == (
        "db-1.x",
        "db",
        "-1.",
        "",
    )
