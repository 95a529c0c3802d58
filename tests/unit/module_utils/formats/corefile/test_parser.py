"""The parser reads a Corefile as CoreDNS does."""

import pytest

from plugins.module_utils.formats.corefile import lexer
from plugins.module_utils.formats.corefile.lexer import CorefileError
from plugins.module_utils.formats.corefile.parser import parse
from plugins.module_utils.formats.corefile.words import Key, Target, parse_key, parse_target, zones_of


def outline(directives):
    return [(d.name, *d.args, *([outline(d.children)] if d.children else [])) for d in directives]


def blocks(text, **options):
    return [(server.keys, outline(server.directives)) for server in parse(text, **options).servers]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('a "b c" d', ["a", "b c", "d"]),
        (r'a "say \"hi\"" "\n" "\\"', ["a", 'say "hi"', r"\n", r"\\"]),
        ('a b"c d"', ["a", 'b"c', 'd"']),
        ('"a"b ""', ["a", "b", ""]),
        ('a "# kept" # gone', ["a", "# kept"]),
        ("a#comment b", ["a", "b"]),
        ("a\rb c\r\n", ["ab", "c"]),
        ("\ufeffa\xa0b\u2003c\x1fd", ["a", "b", "c\x1fd"]),
        ("a{ {$B}", ["a{", "{$B}"]),
    ],
)
def test_words(line, words):
    assert [token.text for token in lexer.tokenize(line)] == words


def test_a_quote_may_span_lines():
    first, second = parse('. {\n a "b\nc" d\n e\n}').servers[0].directives
    assert (first.args, second.name, second.line) == (("b\nc", "d"), "e", 4)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        ("# nothing\n", []),
        (".:53", [((".:53",), [])]),
        (".:53\nerrors\ncache 30", [((".:53",), [("errors",), ("cache", "30")])]),
        ('a,\n  "b" c\n{\n}', [(("a", "b", "c"), [])]),
        ("a { errors\n} b {\n}", [(("a",), [("errors",)]), (("b",), [])]),
        ("a {\n health { lameduck 5s }\n}", [(("a",), [("health", [("lameduck", "5s")])])]),
        ("{\n errors\n}", []),
    ],
)
def test_blocks(text, expected):
    assert blocks(text) == expected


def test_snippets_expand_at_every_level():
    text = "(opt) { prefer_udp }\n(fwd) {\n forward . ::2 {\n  import opt\n }\n}\n(srv) {\n b {\n import fwd\n }\n}\n"
    forward = [("forward", ".", "::2", [("prefer_udp",)])]
    assert blocks(text + "a {\n import fwd\n}\nimport srv\n") == [(("a",), forward), (("b",), forward)]


def test_files_are_imported_in_order_and_relative_to_their_importer():
    imports = {
        "/etc/coredns/custom/b.server": "b {\n import inner/x\n}",
        "custom/a.server": "a {\n}",
        "/etc/coredns/custom/inner/x": "\nerrors",
        "/etc/coredns/custom/inner/c.server": "c {\n}",
    }
    corefile = parse("import custom/*.server\nimport /gone/*.server\nimport typo\n", imports)
    assert [(s.keys, s.origin) for s in corefile.servers] == [
        (("a",), "custom/a.server"),
        (("b",), "/etc/coredns/custom/b.server"),
    ]
    (errors,) = corefile.servers[1].directives
    assert (errors.line, errors.origin) == (2, "/etc/coredns/custom/inner/x")
    assert corefile.unresolved_imports == ("/gone/*.server", "typo")


def test_only_known_placeholders_are_filled_and_each_stays_one_word():
    text = ".:{$PORT} {\n forward . {%UP%} {$OTHER}\n}"
    assert blocks(text, env={"PORT": "54", "UP": "a {$PORT}"}) == [
        ((".:54",), [("forward", ".", "a {$PORT}", "{$OTHER}")])
    ]


def doubling_snippets(count):
    return "(s0) {\n a\n}\n" + "".join(f"(s{n + 1}) {{\n import s{n}\n import s{n}\n}}\n" for n in range(count))


@pytest.mark.parametrize(
    ("text", "line", "reason"),
    [
        (". {\n forward . ::2 {\n cache 30\n}\n", 1, "never closed"),
        (". {\n errors\n}\n}", 4, "closes nothing"),
        (".:53{\n errors\n}", 3, "stand apart"),
        (". { errors }", 1, "must not be on the line"),
        (". {\n a {\n } cache\n}", 3, "must not be on the line"),
        ('. {\n a "b\n}', 2, "quote"),
        ("a, {\n}", 1, "comma"),
        ("(a) {\n}\n(a) {\n}", 3, "twice"),
        ("(a)\nerrors", 1, "braces"),
        (". {\n import a b\n}", 2, "exactly one"),
        (". {\n import\n}", 2, "exactly one"),
        ("import */*", 1, "wildcard"),
        ("(a) {\n import a\n}\n. {\n import a\n}", 2, "import itself"),
        pytest.param(". {\n" + "a {\n" * 5000, 34, "nested", id="nesting"),
        pytest.param(doubling_snippets(30) + ". {\n import s30\n}", None, "more than 10000 imports", id="imports"),
        pytest.param("(a) {\n" + "b " * 9000 + "\n}\n. {\n" + "import a\n" * 99, None, "words", id="expansion"),
        pytest.param(" " * (lexer.MAX_SIZE + 1), 1, "longer", id="size"),
    ],
)
def test_errors_name_the_line_and_the_cause(text, line, reason):
    with pytest.raises(CorefileError, match=rf"^line \d+: .*{reason}") as caught:
        parse(text)
    assert line in (None, caught.value.line)


def test_an_error_in_an_import_names_the_file():
    with pytest.raises(CorefileError, match=r"^line 2: .* \(in extra\)$"):
        parse("import extra", {"extra": "\na {"})


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        (".", Key("dns", (".",), 53)),
        ("dns://Corp.Example.:5353", Key("dns", ("corp.example",), 5353)),
        ("tls://.", Key("tls", (".",), 853)),
        ("10.0.0.0/8", Key("dns", ("10.in-addr.arpa",), 53)),
        ("10.2.0.0/15:54", Key("dns", ("2.10.in-addr.arpa", "3.10.in-addr.arpa"), 54)),
        ("0.0.0.0/0", Key("dns", ("in-addr.arpa",), 53)),
        ("fd00::/8", Key("dns", ("d.f.ip6.arpa",), 53)),
        ("0/25.2.0.192.in-addr.arpa", Key("dns", ("0/25.2.0.192.in-addr.arpa",), 53)),
        ("{$ZONE}:{$PORT}", Key("dns", ("{$ZONE}",), 53)),
    ],
)
def test_keys(key, expected):
    assert parse_key(key) == expected
    assert zones_of(key) == expected.zones


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("192.0.2.1", Target("address", "192.0.2.1", 53, "dns")),
        ("dns://192.0.2.1:54", Target("address", "192.0.2.1", 54, "dns")),
        ("tls://192.0.2.1", Target("address", "192.0.2.1", 853, "tls")),
        ("tls://192.0.2.1%dns.example:99", Target("address", "192.0.2.1", 99, "tls", "dns.example")),
        ("2001:DB8:0::53", Target("address", "2001:db8::53", 53, "dns")),
        ("[::1]:5353", Target("address", "::1", 5353, "dns")),
        ("[fe80::1%eth0]:54", Target("address", "fe80::1", 54, "dns", "eth0")),
        ("/etc/resolv.conf", Target("file", "/etc/resolv.conf", 53, "dns")),
        ("upstreams.conf", Target("file", "upstreams.conf", 53, "dns")),
        ("DNS.example.:54", Target("name", "dns.example", 54, "dns")),
        ("{$UPSTREAM}", Target("placeholder", "{$UPSTREAM}", 53, "dns")),
    ],
)
def test_targets(word, expected):
    assert parse_target(word) == expected
