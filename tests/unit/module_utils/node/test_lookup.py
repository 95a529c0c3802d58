"""The order of a real lookup's queries. The expectations are model-labelled."""

import math

import pytest

from plugins.module_utils.dns.client import Heard
from plugins.module_utils.formats.resolv_conf import ResolvConf
from plugins.module_utils.node import lookup

ONE, TWO = "192.0.2.1", "192.0.2.2"


@pytest.mark.parametrize(
    ("statuses", "sent", "result"),
    [
        ({(ONE, "db.shop"): "answer"}, [(ONE, "db.shop")], ("db.shop", "answer")),
        ({}, [(ONE, "db.shop"), (ONE, "db.corp"), (ONE, "db")], ("db", "nxdomain")),
        (
            {(ONE, "db.corp"): "servfail", (TWO, "db.corp"): "answer"},
            [(ONE, "db.shop"), (ONE, "db.corp"), (TWO, "db.corp")],
            ("db.corp", "answer"),
        ),
        (
            {(ONE, "db.shop"): "unreachable", (TWO, "db.shop"): "timeout"},
            [(ONE, "db.shop"), (TWO, "db.shop")],
            ("db.shop", "timeout"),
        ),
    ],
)
def test_it_asks_no_further_than_the_client_would(monkeypatch, statuses, sent, result):
    def ask(server, asked, *_):
        """Each server says nxdomain, unless it has a status for the name. Only an AAAA record is ever there."""
        status = statuses.get((server.address, asked.name), "nxdomain")
        if (asked.type, status) == ("A", "answer"):
            return Heard("nodata", 1)
        return Heard(status, 1, ("2001:db8::1",) * (status == "answer"))

    monkeypatch.setattr(lookup, "ask", ask)
    transcript = lookup.look_up("db", ("A", "AAAA"), ResolvConf((ONE, TWO), ("shop", "corp")), math.inf)
    assert [(step["server"], step["name"]) for step in transcript["steps"]] == sent
    assert (transcript["result"]["name"], transcript["result"]["status"]) == result
