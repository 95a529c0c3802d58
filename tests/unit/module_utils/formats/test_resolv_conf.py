import pytest

from plugins.module_utils.formats.resolv_conf import ResolvConf, parse, render, significant_lines

CASES = [
    ("nameserver 10.0.0.1 10.0.0.2\n\tnameserver\tjunk # x\r\n", ResolvConf(("10.0.0.1", "junk"))),
    ("#nameserver 10.0.0.1\n; nameserver 10.0.0.1\nNameserver 10.0.0.1\ndomain a.example\n", ResolvConf()),
    ("search a.example\nsearch B.example. . c.example..\n", ResolvConf(search=("B.example", "c.example."))),
    ("search a.example\nsearch .\n", ResolvConf()),
    ("search a.example # b\n", ResolvConf(search=("a.example", "#", "b"))),
    ("options ndots:1 edns0\noptions ndots:5\n", ResolvConf(options=("ndots:5", "edns0"))),
    ("\ufeffnameserver 10.0.0.1\nnameserver 10.0.0.2\n", ResolvConf(("10.0.0.2",))),
    ("nameserver 10.0.0.1\n".encode("utf-16").decode("utf-8", "replace"), ResolvConf()),
    ("nameserver 10.0.0.1\rnameserver 10.0.0.2\r", ResolvConf(("10.0.0.1",))),
    ("nameserver\x1f10.0.0.1\nnameserver\xa010.0.0.2\n", ResolvConf(("10.0.0.2",))),
    ("# x\nnameserver\nnameserver ::1", ResolvConf(("::1",), error="a nameserver line has no address", error_line=2)),
]


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_reads_as_the_kubelet_does_with_or_without_the_other_lines(text, expected):
    assert parse(text) == expected
    assert parse(significant_lines(text)) == expected


def test_render():
    text = render(["10.0.0.1", "::2"], ["a.example"], [], "Ours.\nnameserver 127.0.0.1")
    assert text == "# Ours.\n# nameserver 127.0.0.1\nnameserver 10.0.0.1\nnameserver ::2\nsearch a.example\n"


def test_a_value_never_becomes_a_line():
    with pytest.raises(ValueError, match="not one word"):
        render([], ["a.example\nnameserver 127.0.0.1"])
