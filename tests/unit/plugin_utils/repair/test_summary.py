import pytest

from plugins.plugin_utils.repair import summary
from tests.unit.plugin_utils.repair.builders import host, repair


@pytest.mark.parametrize(
    ("fields", "progress", "ending"),
    [
        ({}, {}, "Nothing was changed."),
        (
            {},
            {"written": True},
            "run noloop.dns.cluster to finish, or noloop.dns.rollback with noloop_undo=last to undo.",
        ),
        ({"parts": ["rollback"], "undo": "all"}, {"lost": True}, "run the same rollback again to finish."),
        ({"undo": "latest"}, {"written": True, "status": "reverted"}, "the cluster is as it was before it."),
        ({"undo": "latest"}, {"takes_part": False, "status": "applied"}, "The hosts marked applied keep it."),
        ({"undo": "latest"}, {}, "undoing it did not finish: run noloop.dns.rollback with noloop_undo=last."),
    ],
)
def test_the_verdict_says_what_a_failure_has_left(fields, progress, ending):
    assert summary.verdict(repair(**fields), [host("w1", **progress)]).endswith(ending)


def test_check_mode_says_each_step_once_for_all_its_hosts():
    lines = [line for line, _ in summary.statuses(repair(check_mode=True), [host("w1"), host("w2")])]
    assert lines == ["w1 and w2: would write /var/lib/kubelet/config.yaml", "w1 and w2: would restart kubelet"]


def test_the_diff_of_a_corefile_hides_credentials():
    old, new = ({"data": {"Corefile": text}} for text in ("forward . 127.0.0.1", "credentials me hunter2"))
    target = {"api_version": "v1", "kind": "ConfigMap", "namespace": "kube-system", "name": "coredns"}
    patch = {"target": target, "old": old, "fields": new, "delete": False, "fingerprint": "1", "role": "coredns"}
    assert "-forward . 127.0.0.1" in summary.diff_of(patch) and "hunter2" not in summary.diff_of(patch)
