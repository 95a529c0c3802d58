"""With every server silent, each node uses its whole deadline."""

import heapq
from types import SimpleNamespace

import pytest

from plugins.module_utils.dns import sampling
from plugins.module_utils.dns.client import Heard
from plugins.module_utils.node import sending
from plugins.plugin_utils.probes import budget


def probe_fleet(hosts, forks, seconds):
    """As Ansible does, with a worker for each fork. Returns when the last node is done, and how many were probed."""
    parallel, busy, now, charged, probed = min(forks, hosts), [], 0.0, 0.0, 0
    for _ in range(hosts):
        if len(busy) == parallel:
            now = heapq.heappop(busy)
            charged += budget.charge(seconds, parallel)
        if not budget.allows_another(charged):
            break
        heapq.heappush(busy, now + seconds)
        probed += 1
    return max([now, *busy]), probed


@pytest.mark.parametrize("forks", [1, 5, 20, 500])
@pytest.mark.parametrize("hosts", [1, 3, 100, 5000])
@pytest.mark.parametrize(
    "seconds", [2 * sampling.WAIT_SECONDS, sending.SECONDS, sending.SECONDS + sampling.ROUND_SECONDS]
)
def test_a_silent_fleet_adds_less_than_30_seconds(hosts, forks, seconds):
    end, probed = probe_fleet(hosts, forks, seconds)
    assert end <= 25  # the rest of the 30 is for Ansible
    assert probed >= min(hosts, (2 if seconds > sending.SECONDS else 3) * forks)


def test_a_healthy_fleet_is_probed_whole():
    assert probe_fleet(5000, 5, 0.3)[1] == 5000


def test_a_node_has_time_to_choose_a_pod_and_to_repeat():
    assert sending.CHOICE_SECONDS + 2 * sampling.ROUND_SECONDS < sending.SECONDS


def test_a_failure_is_repeated_even_if_its_round_has_used_up_the_time(monkeypatch):
    clock = iter([0.0])
    monkeypatch.setattr(sampling, "time", SimpleNamespace(monotonic=lambda: next(clock, 100.0)))
    monkeypatch.setattr(sampling, "_round", lambda _, __, ways: [(way, Heard("timeout", 2000)) for way in ways])
    assert sampling.sample(None, None, "brief", sending.SECONDS)["udp"]["statuses"] == {"timeout": 5}


def test_no_round_begins_that_could_outlast_the_deadline(monkeypatch):
    monkeypatch.setattr(sampling, "_round", lambda *_: pytest.fail("a query was sent"))
    with pytest.raises(sampling.OutOfTime):
        sampling.sample(None, None, "thorough", sampling.time.monotonic() + sampling.WAIT_SECONDS)
