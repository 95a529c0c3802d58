import pytest

from plugins.module_utils.formats.corefile.forwards import describe_forwards, set_forward
from plugins.module_utils.formats.corefile.lexer import CorefileError
from plugins.module_utils.formats.corefile.parser import parse
from plugins.module_utils.node.corefiles import read_corefile
from plugins.module_utils.node.root import Root

STOCK = ".:53 {\n    bind 169.254.20.10\n    forward . /etc/resolv.conf { # keep\n        prefer_udp\n    }\n}\n"


def test_a_forward_is_described_with_the_zones_that_it_really_serves():
    (forward,) = describe_forwards(parse("a.example org {\n forward example tls://::2 {\n  except x.a.example\n }\n}"))
    assert forward["zones"] == ["a.example"]
    assert forward["targets"] == [{"kind": "address", "host": "::2", "port": 853, "scheme": "tls", "suffix": ""}]
    assert (forward["options"], forward["line"]) == ({"except": ["x.a.example"]}, 2)


def test_setting_a_forward_changes_only_its_upstreams():
    assert set_forward(STOCK, ["::2", "::3"]) == STOCK.replace("/etc/resolv.conf", "::2 ::3")
    assert set_forward(STOCK, ["/etc/resolv.conf"]) == STOCK


def test_a_new_zone_gets_a_block_on_the_same_addresses():
    edited = set_forward(STOCK, ["::2"], "Corp.Example.")
    assert (
        edited == STOCK + "corp.example:53 {\n    errors\n    cache 30\n    bind 169.254.20.10\n    forward . ::2\n}\n"
    )
    assert set_forward(edited, ["::2"], "corp.example") == edited


def test_a_block_without_a_forward_gets_one():
    assert set_forward(". {\n  errors\n}\n", ["::2"]) == ". {\n  errors\n  forward . ::2\n}\n"


def test_a_block_on_another_port_is_left_alone():
    other = ".:54 {\n    forward . ::1\n}\n"
    assert set_forward(other + STOCK, ["::2"]).startswith(other)


@pytest.mark.parametrize(
    ("text", "upstreams", "zone", "reason"),
    [
        (STOCK, [], ".", "1 to 15"),
        (STOCK, ["::2"] * 16, ".", "1 to 15"),
        (STOCK, ["::2\n}"], ".", "plain word"),
        (STOCK, ["::2"], "a {\n}\nb", "not one DNS zone"),
        ("a b {\n forward . ::1\n}", ["::2"], "a", "also serves b"),
        ("(up) {\n forward . ::1\n}\na {\n import up\n}\nb {\n import up\n}", ["::2"], "a", "also serves b"),
        (". {\n forward .\n}", ["::2"], ".", "needs a zone and an upstream"),
    ],
)
def test_refusals(text, upstreams, zone, reason):
    with pytest.raises(ValueError, match=reason):
        set_forward(text, upstreams, zone)


def test_imports_and_forward_files_are_read_under_the_root(tmp_path):
    files = {
        "etc/coredns/a.server": "a {\n forward . ::2 /gone.conf\n route53 a:Z {\n  aws_access_key ID hunter2\n }\n}",
        "etc/coredns/.b.server": "b {\n import more/b\n}",
        "etc/coredns/more/b": "forward . ::2 /etc/resolv.conf",
        "etc/resolv.conf": "nameserver 192.0.2.1\n",
    }
    for path, text in files.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    facts = read_corefile(Root(str(tmp_path)), "import a.server\nimport .b*\nimport *.none\n", "/etc/coredns", {})
    assert facts["upstreams"] == ["::2", "192.0.2.1"]
    assert (facts["unread_files"], facts["unresolved_imports"]) == (["/gone.conf"], ["*.none"])
    assert [server["plugins"] for server in facts["servers"]] == [["forward", "route53"], ["forward"]]
    assert "hunter2" not in str(facts)
    by_glob = read_corefile(Root(str(tmp_path)), "import *.server", "/etc/coredns", {})
    assert [server["keys"] for server in by_glob["servers"]] == [["b"], ["a"]]


def test_a_file_that_imports_itself_is_refused(tmp_path):
    (tmp_path / "Corefile").write_text("import Corefile")
    with pytest.raises(CorefileError, match="import itself"):
        read_corefile(Root(str(tmp_path)), "import Corefile", "/", {})
