"""An edit changes what it is asked to, and nothing else."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.module_utils.formats.corefile import edits
from plugins.module_utils.formats.corefile.lexer import CorefileError
from plugins.module_utils.formats.corefile.parser import parse

TEXT = '# head\n.:53 {\n\terrors\n\tforward  .  127.0.0.1\t"192.0.2.1"  # why\n}\n'


def last(text, **options):
    return parse(text, **options).servers[-1].directives[-1]


def test_kept_arguments_keep_their_spelling():
    edited = edits.set_args(TEXT, last(TEXT), [".", "192.0.2.1", "::2", "::3"])
    assert edited == TEXT.replace('127.0.0.1\t"192.0.2.1"', '"192.0.2.1"\t::2 ::3')


def test_a_placeholder_survives_an_edit_beside_it():
    text = ". {\n forward . {$UP} ::1\n}"
    assert edits.set_args(text, last(text, env={"UP": "::2"}), [".", "::2"]) == ". {\n forward . {$UP}\n}"


def test_editing_an_expanded_directive_edits_its_snippet():
    text = "(up) {\n forward . ::1\n}\n. {\n import up\n}\n"
    assert edits.set_args(text, last(text), [".", "::2"]) == text.replace("::1", "::2")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_new_lines_follow_the_files_style(newline):
    text = TEXT.replace("\n", newline)
    text = edits.add_child(text, last(text), ["policy", "sequential"])
    text = edits.add_child(text, last(text), ["prefer_udp"])
    text = edits.set_comment_above(text, last(text), "ours: a", "ours:")
    text = edits.add_directive(text, parse(text).servers[0], ["hosts {", "    fallthrough", "}"])
    text = edits.append_server(text, "b {\n    errors\n}\n")
    assert text.split(newline) == [
        *("# head", ".:53 {", "\terrors", "\t# ours: a"),
        *('\tforward  .  127.0.0.1\t"192.0.2.1" {  # why', "\t\tpolicy sequential", "\t\tprefer_udp", "\t}"),
        *("\thosts {", "\t\tfallthrough", "\t}", "}"),
        *("b {", "\terrors", "}", ""),
    ]


def test_removing_takes_the_block_and_leaves_a_comment_beside_it():
    text = ". {\n  errors\n  forward . ::1 {\n    prefer_udp\n  }\n}\n"
    assert edits.source_of(text, last(text)) == "forward . ::1 {\n    prefer_udp\n  }"
    assert edits.remove_directive(text, last(text)) == ". {\n  errors\n}\n"
    assert edits.remove_directive(TEXT, last(TEXT)) == "# head\n.:53 {\n\terrors\n\t# why\n}\n"


def test_only_our_own_comment_is_replaced_or_removed():
    theirs = ". {\n  # theirs\n  errors\n}\n"
    assert edits.set_comment_above(theirs, last(theirs), "", "ours:") == theirs
    text = edits.set_comment_above(theirs, last(theirs), "ours: a", "ours:")
    text = edits.set_comment_above(text, last(text), "ours: b", "ours:")
    assert text == ". {\n  # theirs\n  # ours: b\n  errors\n}\n"
    assert edits.comment_above(text, last(text)) == "ours: b"
    assert edits.set_comment_above(text, last(text), "", "ours:") == theirs


def test_the_end_of_a_quote_is_no_comment():
    text = '. {\n a "b\n# c"\n errors\n}'
    assert edits.comment_above(text, last(text)) == ""


@pytest.mark.parametrize("word", ["", "a b", "a\n}", "{", "}", "#", "a#b", '"a', "{$HOME}", "a\rb", "a\u2028b", "\0"])
def test_a_word_cannot_become_syntax(word):
    for edit in (edits.set_args, edits.add_child):
        with pytest.raises(CorefileError, match="plain word"):
            edit(TEXT, last(TEXT), [word])
    with pytest.raises(CorefileError, match="plain word"):
        edits.set_keys(TEXT, parse(TEXT).servers[0], [word])


@pytest.mark.parametrize("lines", [["a\nb"], ["}", "b {", "c"], ["a {"], ['a "b'], [], "errors"])
def test_added_lines_cannot_leave_their_block(lines):
    with pytest.raises(CorefileError):
        edits.add_directive(TEXT, parse(TEXT).servers[0], lines)


def test_a_comment_cannot_become_a_line():
    with pytest.raises(CorefileError, match="one-line"):
        edits.set_comment_above(TEXT, last(TEXT), "a\nerrors", "a")


def test_imported_and_stale_directives_are_refused():
    text = ". {\n import extra\n}"
    with pytest.raises(CorefileError, match=r"imported file.*extra"):
        edits.remove_directive(text, last(text, imports={"extra": "errors"}))
    with pytest.raises(CorefileError, match="changed since"):
        edits.remove_directive("\n" + TEXT, last(TEXT))


# Corefiles in every layout that the grammar allows.
BLANK = st.sampled_from([" ", "  ", "\t", " \r"])
BREAK = st.sampled_from(["\n", "\r\n", "\n\n  ", "\n\t", " # note {\n    ", '\n  # "note\n  '])
WORD = st.sampled_from(["a", "b.c", '"q r"', '"s"t', '"u\nv"', "{$E}", "w#tail", '""'])


@st.composite
def directive_text(draw, depth=0):
    text = "name" + "".join(draw(BLANK) + word for word in draw(st.lists(WORD, max_size=3)))
    if depth < 2 and draw(st.booleans()):
        text += draw(BLANK | BREAK) + "{" + draw(body(depth + 1)) + draw(BLANK | BREAK) + "}"
    return text


@st.composite
def body(draw, depth):
    lines = draw(st.lists(directive_text(depth), min_size=0 if depth else 1, max_size=2))
    return "".join(draw(BREAK if index else BLANK | BREAK) + line for index, line in enumerate(lines))


@st.composite
def corefiles(draw):
    keys = draw(st.sampled_from([".", "a b", '"a" b', "a, # one\n b,\n c", "a#tail b"]))
    if draw(st.integers(0, 5)) == 0:
        return keys + "\n" + draw(body(0))
    return keys + draw(BLANK | BREAK) + "{" + draw(body(0)) + draw(BREAK) + "}" + draw(st.just("") | BREAK)


def tree(directives):
    return [[d.name, list(d.args), tree(d.children)] for d in directives]


def shape(text):
    return [[list(server.keys), tree(server.directives)] for server in parse(text).servers]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(corefiles(), st.data())
def test_any_edit_of_any_layout_has_just_its_effect(text, data):
    server = parse(text).servers[0]
    path = [data.draw(st.integers(0, len(server.directives) - 1))]
    directive = server.directives[path[0]]
    while directive.children and data.draw(st.booleans()):
        path.append(data.draw(st.integers(0, len(directive.children) - 1)))
        directive = directive.children[path[-1]]
    args = data.draw(st.lists(st.sampled_from(["new", *directive.args]), max_size=4))
    keys = data.draw(st.lists(st.sampled_from(["new", *server.keys]), min_size=1, max_size=4))

    def expect(change):
        servers = shape(text)
        siblings = servers[0][1]
        for index in path[:-1]:
            siblings = siblings[index][2]
        change(servers[0], siblings, path[-1])
        return servers

    edited = edits.set_args(text, directive, args)
    assert shape(edited) == expect(lambda _, rows, i: rows[i].__setitem__(1, args))
    assert edited.startswith(text[: directive.span.words[0].end])
    assert edited.endswith(text[directive.span.words[-1].end :])
    assert shape(edits.remove_directive(text, directive)) == expect(lambda _, rows, i: rows.pop(i))
    assert shape(edits.set_keys(text, server, keys)) == expect(lambda block, *_: block.__setitem__(0, keys))
    assert sorted(shape(edits.append_server(text, "z {\n}"))) == [*shape(text), [["z"], []]]

    new = ["x", [], []]
    added = edits.add_child(text, directive, ["x"])
    assert shape(added) == expect(lambda _, rows, i: rows[i][2].append(new))
    assert added.count("note") == text.count("note")
    assert shape(edits.add_directive(text, server, ["x"])) == expect(lambda block, *_: block[1].append(new))
    assert shape(edits.set_comment_above(text, directive, "ours", "ours")) == shape(text)
