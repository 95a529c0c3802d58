"""How long the proxies are given, on a clock that only sleeping moves."""

import pytest

from plugins.module_utils.kube.client import ApiDown, ApiError
from plugins.module_utils.repair.cluster import api_restart
from plugins.module_utils.repair.protocol import Stop

FOUNDED, NOW = 1767225600, 1767229200  # an hour apart


class Server:
    def __init__(self, monkeypatch):
        self.now, self.started, self.pages, self.error = NOW, FOUNDED - 5, ["/metrics/slis"], ApiError(403, "")
        monkeypatch.setattr(api_restart, "time", self)

    def time(self):
        return self.now

    monotonic = time

    def sleep(self, seconds):
        self.now += seconds

    def get(self, _):
        return {"metadata": {"creationTimestamp": "2026-01-01T00:00:00Z"}}

    def text(self, path):
        if path not in self.pages:
            raise self.error
        return f"# TYPE process_start_time_seconds gauge\nprocess_start_time_seconds {self.started:.9e}\n"

    def waits(self, since=None, renew=lambda: None, reconnect=120):
        proxies = api_restart.Proxies(self, {"reconnect": reconnect, "since_api_restart": since, "timeout": 0}, renew)
        proxies.wait()
        proxies.wait()
        assert bool(proxies.notes) == (self.now > NOW)
        return self.now - NOW


@pytest.fixture
def server(monkeypatch):
    return Server(monkeypatch)


@pytest.mark.parametrize(
    ("age", "since", "expected"),
    [(20, None, 100), (500, None, 0), (500, 30, 90), (20, 100, 100), (40, 10, 110), (-900, None, 120)],
)
def test_the_later_of_our_restart_and_the_servers_own_counts(server, age, since, expected):
    server.started = NOW - age
    assert server.waits(since) == expected


def test_a_first_start_is_no_restart(server):
    assert server.waits(reconnect=10**4) == 0


def test_zero_switches_it_off(server):
    server.started = NOW
    assert server.waits(since=0, reconnect=0) == 0


def test_an_older_server_tells_its_start_among_all_its_metrics(server):
    server.started, server.pages = NOW - 20, ["/metrics"]
    assert server.waits() == 100


@pytest.mark.parametrize("error", [ApiError(403, ""), ApiDown(429, ""), ApiDown(0, "")])
def test_metrics_that_cannot_be_read_leave_our_own_record(server, error):
    server.pages, server.error = [], error
    assert server.waits(since=30) == 90


def test_no_right_on_namespaces_is_needed(server):
    def forbidden(_):
        raise ApiError(403, "")

    server.get, server.started = forbidden, NOW - 20
    assert server.waits() == 100


def test_another_restart_meanwhile_starts_the_time_again(server):
    def renew():
        if server.now == NOW + 50:
            server.started = server.now
            raise ApiDown(0, "")

    assert server.waits(0, renew) == 170


def test_a_server_that_keeps_restarting_stops_the_run(server):
    def renew():
        server.started = server.now

    with pytest.raises(Stop, match="keeps restarting"):
        server.waits(0, renew)
