"""Waiting for a static pod, with a kubelet that behaves as the real one does in tests/cluster."""

import itertools

import pytest

from plugins.module_utils.repair.node import health
from plugins.module_utils.repair.protocol import Stop

TERMS = {"timeout": 0.3, "settle": 0}


def kubelet(monkeypatch, stuck):
    """Returns the calls to systemctl. A stuck kubelet starts the new pod only after a restart."""
    calls = []
    monkeypatch.setattr(health, "systemctl", lambda *words: calls.append(words))
    monkeypatch.setattr(health, "_processes", lambda _: {} if stuck and not calls else {"9:9": []})
    monkeypatch.setattr(health, "api_server_is_ready", lambda: True)
    monkeypatch.setattr("time.monotonic", itertools.count(1, 0.1).__next__)
    return calls


def await_pod(program, was_healthy):
    return health.await_pod({"program": program, "processes": [], "was_healthy": was_healthy}, "kubelet", TERMS)


@pytest.mark.parametrize("program", ["kube-apiserver", "etcd"])
def test_a_kubelet_that_booted_without_an_api_server_is_restarted(monkeypatch, program):
    calls = kubelet(monkeypatch, stuck=True)
    assert await_pod(program, False) == [
        f"kubelet was restarted, since it did not bring up {program} from the new manifest"
    ]
    assert calls == [("restart", "--no-block", "--", "kubelet")]


def test_a_kubelet_that_takes_the_manifest_is_left_alone(monkeypatch):
    calls = kubelet(monkeypatch, stuck=False)
    assert (await_pod("kube-apiserver", False), calls) == ([], [])


def test_a_healthy_api_server_that_does_not_come_back_fails_the_gate_instead(monkeypatch):
    calls = kubelet(monkeypatch, stuck=True)
    with pytest.raises(Stop, match="does not stay up"):
        await_pod("kube-apiserver", True)
    assert calls == []
