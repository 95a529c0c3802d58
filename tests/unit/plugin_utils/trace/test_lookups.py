"""The order of a real lookup's queries, and when none is sent. The expectations are model-labelled."""

from dataclasses import replace

import pytest

from plugins.plugin_utils import pipeline
from plugins.plugin_utils.model.variables import Variables
from plugins.plugin_utils.repair.expected import expectations
from plugins.plugin_utils.trace.clients.client import NODE, POD
from plugins.plugin_utils.trace.lookups import Lookup, NotSent, lookup_for
from tests.cases.fleet import Fleet

ONE, TWO = "192.0.2.1", "192.0.2.2"
LOOKUP = Lookup("db", (ONE, TWO), ("db.shop", "db", "db.corp"), ("A", "AAAA"))


def servers(statuses):
    """Each says nxdomain, unless it has a status for the name. Only an AAAA record is ever there."""

    def ask(asked, questions):
        found = [(one, statuses.get((asked[0], one.name), "nxdomain")) for one in questions]
        return [
            {"status": "nodata", "answers": []}
            if (one.type, status) == ("A", "answer")
            else {"status": status, "answers": ["2001:db8::1"] * (status == "answer")}
            for one, status in found
        ]

    return ask


@pytest.mark.parametrize(
    ("statuses", "sent", "result"),
    [
        ({(ONE, "db.shop"): "answer"}, [(ONE, "db.shop")], ("db.shop", "answer")),
        ({}, [(ONE, "db.shop"), (ONE, "db"), (ONE, "db.corp")], ("db", "nxdomain")),
        (
            {(ONE, "db"): "servfail", (TWO, "db"): "answer"},
            [(ONE, "db.shop"), (ONE, "db"), (TWO, "db")],
            ("db", "answer"),
        ),
        (
            {(ONE, "db.shop"): "unreachable", (TWO, "db.shop"): "timeout"},
            [(ONE, "db.shop"), (TWO, "db.shop")],
            ("db.shop", "timeout"),
        ),
    ],
)
def test_it_asks_no_further_than_the_asker_would(statuses, sent, result):
    outcome = LOOKUP.send(servers(statuses))
    assert [(reply.server, reply.name) for reply in outcome.replies] == sent
    assert (outcome.result.name, outcome.result.status) == result


def test_a_node_that_cannot_send_is_no_failed_name():
    def ask(*_):
        raise NotSent("it is down")

    outcome = LOOKUP.send(ask)
    assert (outcome.result, outcome.not_sent) == (None, "it is down")


def as_machines(folder, **variables):
    host = {"is": ["debian", "plain", "kubeadm"], "files": {"/etc/hosts": "192.0.2.9 nas\n"}}
    inputs = Fleet(folder, {"hosts": {"cp1": host, "w1": host}, "vars": variables}).inputs()
    hosts = [replace(one, variables=Variables({**one.variables.values, "noloop_root": None})) for one in inputs.hosts]
    return pipeline.run(replace(inputs, hosts=hosts))


def test_a_hosts_file_answers_the_node_and_not_its_pods(tmp_path):
    state = as_machines(tmp_path).planning.found.now.state
    node, pod = (lookup_for(state, asker, state.nodes["w1"], "nas") for asker in (NODE, POD))
    assert "hosts file" in node.send(None).not_sent
    assert (pod.obstacle, pod.servers, pod.candidates[0]) == ("", ("10.96.0.10",), "nas.default.svc.cluster.local")


def test_the_verification_asks_where_the_asker_runs_and_spares_an_accepted_name(tmp_path):
    names = ["example.com", {"name": "example.com", "from": "node/w1"}, "wiki.cluster.local."]
    result = as_machines(tmp_path, noloop_expect=names, noloop_accept=["name-unresolved"])
    found = [(one.host, one.after.obstacle) for one in expectations(result, result.planning, "cp1")]
    assert found == [("cp1", ""), ("w1", ""), ("cp1", "its finding is accepted")]
