import base64
import hashlib
from html.parser import HTMLParser

import pytest

from plugins.plugin_utils.report import html, report_json
from tests.bench.fleets import KINDS, LargeFleet
from tests.cases.fleet import CASES, Fleet

APPLIED = {"status": "applied", "files": ["/etc/default/kubelet"], "restarts": ["kubelet"], "messages": []}
APPLY = {"hosts": {"cp1": APPLIED}, "cluster": None, "notes": [], "check_mode": False, "verified": True, "failures": []}


class Page(HTMLParser):
    def __init__(self, content):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(html.render(content))

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.texts.append((self.lasttag, data))

    def all(self, tag):
        return [attributes for name, attributes in self.elements if name == tag]

    def first_text(self, tag):
        return next(text for name, text in self.texts if name == tag)

    @property
    def text(self):
        return " ".join(" ".join(text for name, text in self.texts if name != "style").split())


@pytest.fixture
def looping(tmp_path):
    return Fleet(tmp_path, CASES["cluster/node-resolver-sends-all-back"]).in_process("audit").report


def test_a_cycle_is_drawn_hop_by_hop(looping):
    page = Page(looping)
    assert page.first_text("h1") == "Cluster DNS has errors"
    assert [hop["class"] for hop in page.all("li") if hop] == ["ring entry", "ring", "ring"]
    assert "sends everything to 10.96.0.10" in page.text
    assert "back to CoreDNS" in page.text


def test_a_cycle_that_a_pod_only_feeds_closes_behind_the_pod(tmp_path):
    def host(own, other):
        files = {"/etc/resolv.conf": f"nameserver {own}\n"}
        return {"is": ["debian", "dnsmasq", "kubeadm"], "dns": [other], "files": files}

    hosts = {"cp1": host("192.0.2.11", "192.0.2.12"), "w1": host("192.0.2.12", "192.0.2.11")}
    content = Fleet(tmp_path, {"hosts": hosts}).in_process("audit").report
    page = Page(content)
    assert [hop["class"] for hop in page.all("li") if hop][:3] == ["lead-in", "ring entry", "ring"]
    assert "back to dnsmasq on the node" in page.text


def test_the_page_asks_for_nothing_and_its_policy_allows_its_style(looping):
    page = Page(looping)
    style = page.first_text("style")
    policy = next(meta["content"] for meta in page.all("meta") if "http-equiv" in meta)
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    assert policy.startswith(f"default-src 'none'; style-src 'sha256-{digest}';")
    assert "url(" not in style
    assert not any({"src", "style"} & set(attributes) for _, attributes in page.elements)
    targets = {f"#{attributes.get('id')}" for _, attributes in page.elements}
    assert {link["href"] for link in page.all("a")} <= targets


def test_text_from_nodes_stays_text(looping):
    mark = "<img src=x>\"'{{ 6 * 7 }}\x1b\u202e"
    enumerated = ("verdict", "severity", "status", "kind", "id", "end")

    def marked(value, key=""):
        if isinstance(value, dict):
            return {name + mark * (name == "cp1"): marked(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [marked(item) for item in value]
        return value + mark if isinstance(value, str) and key not in enumerated else value

    page = Page(marked({**looping, "apply": APPLY}))
    assert not page.all("img")
    assert "cp1<img src=x>\"'{{ 6 * 7 }}\\x1b\\u202e" in page.text
    assert not {"\x1b", "\u202e"} & set(page.text)


@pytest.mark.parametrize(
    ("apply", "headline"),
    [
        ({}, "Errors were found, and fixed"),
        ({"check_mode": True}, "Cluster DNS has errors"),
        ({"hosts": {"cp1": {**APPLIED, "status": "pending"}}}, "Cluster DNS has errors"),
        ({"failures": ["cp1: the kubelet did not come back"]}, "The run failed"),
    ],
)
def test_the_headline_follows_what_was_applied(looping, apply, headline):
    page = Page({**looping, "apply": APPLY | {"cured": looping["plan"]["cures"]} | apply})
    assert page.first_text("h1") == headline
    assert ("Failed: cp1: the kubelet did not come back" in page.text) == ("failures" in apply)
    assert {"id": "apply"} in page.all("section")


def test_an_unfinished_run_does_not_look_clean():
    assert Page(report_json.unfinished("2000-01-01T00:00:00Z")).first_text("h1") == "The audit is incomplete"


def test_a_node_that_was_not_read_has_a_row(tmp_path):
    case = {"hosts": dict.fromkeys(["cp1", "w1"], KINDS["healthy"]("")), "vars": {"noloop_exclude": ["w1"]}}
    assert "w1 1 node not-inspected Not inspected" in Page(Fleet(tmp_path, case).in_process("audit").report).text


@pytest.mark.parametrize("kind", ["looping", "own_resolver"])
def test_equal_nodes_share_a_finding_and_a_row(tmp_path, kind):
    page = Page(content := LargeFleet(tmp_path, 40, KINDS[kind]).in_process("audit").report)
    assert len(content["reroutes"]) <= 2
    assert sum(one["class"].startswith("finding") for one in page.all("article")) == 1
    assert sum("scope" in cell for cell in page.all("th")) == 2 + len(content["reroutes"])
    assert "37 nodes" in page.text
    assert "node0040" in page.text
