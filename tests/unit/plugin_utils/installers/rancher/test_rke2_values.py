import pytest
import yaml

from plugins.module_utils.formats.corefile import edits, parser
from plugins.plugin_utils.installers.rancher.rke2_values import corefile_from_values, values_with_corefile
from tests.refusals import refused

OWN = """\
# Ask the network team first.
replicaCount: 3  # one to a rack
servers:
  # The only server.
  - zones:
      - zone: .  # everything
    port: 53
    servicePort: 5353
    plugins:
      - name: kubernetes
        parameters: in-addr.arpa
        configBlock: |
          pods verified
      - name: import
        parameters: /opt/*.override
      # Outside names.
      - name: forward
        parameters: . 127.0.0.53
      # Short, for failover.
      - {name: cache, parameters: 5}

# Still here.
extraConfig:
  import: {parameters: /opt/*.server}
"""
PIN = "noloop.dns pinned: 192.0.2.1"


def forward(text):
    return next(d for s in parser.parse(text).servers for d in s.directives if d.name == "forward")


def pinned(text):
    text = edits.set_args(text, forward(text), [".", "192.0.2.1"])
    return edits.set_comment_above(text, forward(text), PIN, "noloop.dns")


def test_stock_serves_the_domain_and_forwards_to_the_kubelets_file():
    text = corefile_from_values("", "k.example")
    assert "    kubernetes k.example in-addr.arpa ip6.arpa {\n" in text
    assert forward(text).args == (".", "/etc/resolv.conf")


@pytest.mark.parametrize("values", ["", OWN, "a: 1"])
def test_an_unchanged_corefile_keeps_the_bytes(values):
    assert values_with_corefile(values, corefile_from_values(values, "c.local")) == values


@pytest.mark.parametrize(
    "values",
    [
        "",
        "# only a comment",
        "  a: 1",
        "{a: 1}",
        OWN,
        OWN.replace("\n", "\r\n"),
        "servers: [{port: 53, plugins: [{name: forward, parameters: . 10.43.0.10}]}]\nb: 2\n",
        "x: &s\n- port: 53\n  plugins:\n  - {name: forward, parameters: . 10.43.0.10}\nservers: *s\n",
    ],
)
def test_an_edit_survives_the_round_trip(values):
    wanted = pinned(corefile_from_values(values, "c.local"))
    wanted = edits.append_server(wanted, "corp.example:53 {\n    forward . 192.0.2.9 {\n        force_tcp\n    }\n}")
    new = values_with_corefile(values, wanted)
    assert corefile_from_values(new, "c.local") == wanted
    assert {**yaml.safe_load(new), "servers": 0} == {**(yaml.safe_load(values) or {}), "servers": 0}
    assert values_with_corefile(new, wanted) == new


def test_only_the_changed_plugin_is_written_anew():
    new = values_with_corefile(OWN, pinned(corefile_from_values(OWN, "c.local")))
    marked = OWN.replace("      - name: forward\n", f"      - name: '# {PIN}'\n      - name: forward\n")
    assert new == marked.replace("127.0.0.53", "192.0.2.1")


def test_the_stock_server_keeps_tcp():
    new = values_with_corefile("", pinned(corefile_from_values("", "c.local")))
    assert yaml.safe_load(new)["servers"][0]["zones"] == [{"zone": ".", "use_tcp": True}]


@pytest.mark.parametrize("values", ["servers: 3", "servers: [a]", "servers: [{plugins: [forward]}]", "- a"])
def test_values_of_another_shape_are_refused(values):
    with refused("rke2-coredns"):
        corefile_from_values(values, "c.local")
