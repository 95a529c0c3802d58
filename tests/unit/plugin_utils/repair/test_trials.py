import pytest

from plugins.plugin_utils.model.measurements import Probe, Sender, Server
from plugins.plugin_utils.probes.orders import NotSent
from plugins.plugin_utils.repair import trials

OLD, NEW, ANSWER = "198.51.100.53", "203.0.113.53", "192.0.2.80"


def probes(server, *names):
    return tuple(Probe(Sender("node", "w1"), Server("upstream", server), name, "expect") for name in names)


def servers_that_say(statuses):
    def result(query):
        status = statuses.get((query["server"], query["name"]), "nxdomain")
        tally = {"statuses": {status: 1}, "ms": 1, "answers": [ANSWER] if status == "answer" else []}
        return {"tallies": {"udp": tally}}

    return lambda orders: {"orders": [{"pod": "", "results": list(map(result, own["queries"]))} for own in orders]}


@pytest.mark.parametrize(
    ("statuses", "must_resolve", "addresses", "fault"),
    [
        ({(NEW, "db"): "answer"}, True, (ANSWER,), ""),
        ({(NEW, "db.corp"): "answer"}, True, (), ""),
        ({}, True, (), "does not resolve db (nxdomain)"),
        ({(NEW, "db"): "answer"}, True, ("192.0.2.81",), f"answers db with {ANSWER}"),
        ({(NEW, "db"): "refused"}, False, (), ""),
        ({(NEW, "db"): "refused", (OLD, "db"): "answer"}, False, (), "does not resolve db (refused)"),
        ({(NEW, "db"): "timeout", (NEW, "db.corp"): "timeout"}, False, (), "gives no reply (timeout)"),
    ],
)
def test_a_guessed_name_counts_only_if_the_old_servers_know_it(statuses, must_resolve, addresses, fault):
    trial = trials.Trial(probes(NEW, "db", "db.corp"), probes(OLD, "db"), must_resolve, addresses)
    faults, notes = trials.run([trial], servers_that_say(statuses), "w1")
    assert bool(faults) == bool(fault) != bool(notes) and fault in "".join(faults)


def test_a_query_that_could_not_be_sent_is_no_pass():
    def send(_):
        raise NotSent("no Python")

    faults, _ = trials.run([trials.Trial(probes(NEW, "db"), (), True, ())], send, "w1")
    assert "no query could be sent" in faults[0]
