"""What the comparison with real CoreDNS can't show: what isn't known, the steps, and the names that we choose."""

from ipaddress import ip_network
from unittest import mock

import pytest

from plugins.module_utils.formats.corefile.parser import parse
from plugins.module_utils.formats.corefile.routing import Router
from plugins.plugin_utils.report.sentences import render
from plugins.plugin_utils.trace.coredns import chain
from plugins.plugin_utils.trace.coredns.answer import answer, assumed_plugins
from plugins.plugin_utils.trace.coredns.examples import example_names
from plugins.plugin_utils.trace.coredns.facts import ClusterFacts, Service
from plugins.plugin_utils.trace.coredns.no_effect import lines_without_effect
from plugins.plugin_utils.trace.coredns.outcomes import Question

FACTS = ClusterFacts(services=[Service("shop", "db")], nodes={"cp1": ["192.0.2.1"]})
FORWARD = "forward . 192.0.2.53"


def router(text, **files):
    return Router(parse(text.replace(";", "\n"), files), {})


def ask(text, name, *client):
    return answer(router(text), Question(name, client=tuple(map(ip_network, client))), 0, FACTS)


def test_steps_name_their_file_and_line():
    routes = router(". {; kubernetes cluster.local; import more; }", more="\nrewrite name db db.shop.svc.cluster.local")
    (outcome,) = answer(routes, Question("db"), 53, FACTS)
    assert (outcome.end, outcome.name) == ("service", "db.shop.svc.cluster.local")
    steps = [(step.plugin, step.file, step.line) for step in outcome.steps]
    assert steps == [("server", "Corefile", 1), ("rewrite", "more", 2), ("kubernetes", "Corefile", 2)]


@pytest.mark.parametrize(
    ("lines", "name", "end", "assumed"),
    [
        ("kubernetes cluster.local", "web.shop.svc.cluster.local", "nxdomain", ["Service shop/web"]),
        ("kubernetes cluster.local", "wiki.cluster.local", "nxdomain", []),
        ("hosts /etc/coredns/NodeHosts {; fallthrough; }", "cp1", "static", []),
        ("hosts /etc/coredns/NodeHosts {; fallthrough; }", "example.com", "forwarded", []),
        ("hosts /etc/site {; fallthrough; }", "example.com", "forwarded", ["/etc/site"]),
        ("k8s_gateway apps.example", "a.apps.example", "unknown", []),
        ("k8s_gateway apps.example", "example.com", "forwarded", ["k8s_gateway"]),
        ("alternate NXDOMAIN . 192.0.2.9; kubernetes cluster.local", "db.shop.svc.cluster.local", "service", []),
        ("etcd lab.example", "a.lab.example", "unknown", []),
        ("route53 lab.example.:Z1", "example.com", "forwarded", []),
        ('template IN A {; answer "{{ .Name }} IN A {{ .Remote }}"; }', "example.com", "unknown", []),
        ('template IN A {; answer "{{ .Name }} IN CNAME a.example"; }', "a.example", "servfail", []),
        ("view a {; expr metadata('geoip/city/name') == 'Oslo'; }", "example.com", "unknown", []),
        ("view a {; expr proto() == 'tcp' && type() == 'MX'; }", "example.com", "refused", []),
        ("kubernetes {$DOMAIN}", "db.shop.svc.cluster.local", "unknown", []),
        ("log; }; {$DOMAIN} {; log", "db.shop.svc.cluster.local", "unknown", []),
        ("forward . {$UPSTREAM}", "example.com", "forwarded", []),
        ("bind 127.0.0.1", "example.com", "dropped", []),
    ],
)
def test_what_we_cannot_see_is_unknown_or_a_listed_assumption(lines, name, end, assumed):
    (outcome,) = ask(f". {{; {lines}; {FORWARD}; }}", name)
    assert (outcome.end, [step.assumes for step in outcome.assumptions]) == (end, assumed)


def test_a_builds_own_plugins_are_listed():
    assert [step.assumes for step in assumed_plugins(router(". {; log; k8s_gateway a.example; }"))] == ["k8s_gateway"]


def test_both_branches_are_followed_only_where_the_asker_decides():
    text = f". {{; acl {{; allow net 10.244.0.0/17; block; }}; {FORWARD}; }}"
    assert [outcome.end for outcome in ask(text, "a", "10.244.1.0/24")] == ["forwarded"]
    ends = {outcome.end: list(map(str, outcome.client)) for outcome in ask(text, "a", "10.244.0.0/16")}
    assert ends == {"forwarded": ["10.244.0.0/17"], "refused": ["10.244.128.0/17"]}


def test_example_names_reach_every_line_that_decides():
    routes = router(r""". {
        rewrite name a.example b.example; rewrite name suffix .old.example .new.example
        rewrite name regex ^(.*)\.(dev|test)\.example\.$ {1}.example; rewrite name prefix www web
        template IN A t.example {; match ^ip-[0-9]+[.]t[.]example[.]$; fallthrough; }
        hosts {; 192.0.2.1 nas.example; fallthrough; }; acl x.example {; block; }; kubernetes cluster.local
        forward f.example 192.0.2.1; forward . 192.0.2.2 {; except g.example; }; grpc g.example 192.0.2.3
        }; lab.example {; etcd; }""")
    outcomes = [outcome for name in example_names(routes) for outcome in answer(routes, Question(name), 0, FACTS)]
    reached = {step.line for one in outcomes for step in one.steps if "falls through" not in render(step.says)}
    directives = [one for block in routes.blocks for one in block.server.directives]
    assert [one for one in directives if reached.isdisjoint(line.line for line in (one, *one.children))] == []


def test_a_name_is_answered_once_and_by_its_own_block():
    routes = router("".join(f"z{number}.example {{; {FORWARD}; }};" for number in range(500)))
    with mock.patch.object(chain, "_handlers", wraps=chain._handlers) as built:
        first = answer(routes, Question("a.z7.example"), 0, FACTS)
        assert answer(routes, Question("a.z7.example"), 53, FACTS) is first
    assert built.call_count == 1


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (f". {{; {FORWARD}; forward lab.example 192.0.2.1; }}", [("forward-too-late", 3)]),
        (f". {{; {FORWARD} {{; except a.lab.example; }}; forward lab.example 192.0.2.1; }}", []),
        (f". {{; {FORWARD} {{; next NXDOMAIN; }}; forward lab.example 192.0.2.1; }}", []),
        (". {; kubernetes local; forward lab.local 192.0.2.1; }", [("forward-too-late", 3)]),
        (". {; kubernetes local {; fallthrough; }; forward lab.local 192.0.2.1; }", []),
        (f". {{; forward lab.example 192.0.2.1; }}; lab.example {{; {FORWARD}; }}", [("forward-too-late", 2)]),
        (". {; forward 192.0.2.1 192.0.2.2; }", [("forward-without-zone", 2)]),
        ("a.example {; forward b.example 192.0.2.1; }", [("outside-its-block", 2)]),
        ("a.example {; rewrite name suffix a.example b.example; forward b.example 192.0.2.1; }", []),
        (f"*.lab.example {{; {FORWARD}; }}", [("wildcard-zone", 1)]),
        (". {; log; }; . {; view a {; expr true; }; }", [("view-too-late", 4)]),
        (r". {; rewrite name regex ^a\.example$ b.example; }", [("pattern-never-fits", 2)]),
        (r". {; rewrite name regex ^a\.example\.?$ b.example; }", []),
        (". {; rewrite name suffix example test; rewrite name a.example b; }", [("rule-too-late", 3)]),
        (". {; rewrite name a.example b; rewrite name suffix example test; }", []),
        (r". {; template IN A {; match a\.example$; }; }", [("pattern-never-fits", 2)]),
        (". {; template IN ANY example; template IN A a.example; }", [("rule-too-late", 3)]),
        (". {; template IN AAAA; template IN ANY a.example; }", []),
        ("(s) {; rewrite name a.example b; }; a.example {; import s; }; c.example {; import s; }", []),
        ("a.example {; hosts {; 192.0.2.1 b.example; }; }", [("outside-its-block", 3)]),
    ],
)
def test_lines_without_effect(text, found):
    assert [(problem.kind, problem.line) for problem in lines_without_effect(router(text), FACTS)] == found


def test_an_import_may_override_the_stock_forward():
    assert lines_without_effect(router(f". {{; import mine; {FORWARD}; }}", mine="forward . 192.0.2.1"), FACTS) == []


@pytest.mark.parametrize(
    ("lines", "name", "lacks_fallthrough", "hides_namespace"),
    [
        ("hosts {; 192.0.2.1 a.example; }", "b.example", True, False),
        ("hosts {; 192.0.2.1 a.example; }", "a.example", False, False),
        ("hosts {; fallthrough; }", "b.example", False, False),
        ("template IN A {; match ^a; }", "b.example", True, False),
        ("template IN A {; rcode NXDOMAIN; }", "b.example", False, False),
        ("kubernetes cluster.local {; namespaces shop; }", "a.default.svc.cluster.local", False, True),
        ("kubernetes cluster.local {; namespaces shop; fallthrough; }", "a.default.svc.cluster.local", False, True),
        ("kubernetes cluster.local {; namespaces shop; }", "a.shop.svc.cluster.local", False, False),
    ],
)
def test_a_step_tells_why_a_plugin_keeps_a_name(lines, name, lacks_fallthrough, hides_namespace):
    (outcome,) = answer(router(f". {{; {lines}; }}"), Question(name), 0, FACTS)
    assert any(step.lacks_fallthrough for step in outcome.steps) == lacks_fallthrough
    assert any(step.hides_namespace for step in outcome.steps) == hides_namespace
