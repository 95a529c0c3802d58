"""cloud-controller-idle: what it explains, and what the plan does about it. The expectations are model-labelled."""

from plugins.module_utils.kube.idle import IDLE_POD, UNINITIALIZED
from plugins.module_utils.kube.objects import note
from plugins.plugin_utils.repair.handover import work
from plugins.plugin_utils.report.plan_id import steps_of
from plugins.plugin_utils.report.sentences import full_text
from tests.cases.test_dns_down import NONE_READY, judged, unschedulable, workload

IDLES = note(IDLE_POD, "occm-1", workload="kube-system/occm", workload_kind="DaemonSet", lookup="neutron.example")


def ordered(result):
    return work(result, result.planning, "", "", "")["idle"], [step.what for step in steps_of(result.planning)]


def test_it_explains_pending_dns_pods_and_the_plan_restarts_it(tmp_path):
    result, down = judged(tmp_path, IDLES, workload(NONE_READY), unschedulable(f"{UNINITIALIZED}: true"))
    (idle,) = (one for one in result.errors if one is not down)
    assert idle.code == "cloud-controller-idle" and "neutron.example" in full_text(idle)
    assert f"The cause is {idle.id}" in full_text(down)
    assert idle.fixed_by_plan and down.fixed_by_plan and not result.refused and result.remaining == []
    assert ordered(result) == (
        [{"kind": "DaemonSet", "namespace": "kube-system", "name": "occm", "pods": ["occm-1"]}],
        ["recreate the idle pods of kube-system/occm"],
    )


def test_an_accepted_one_is_left_running(tmp_path):
    result, _ = judged(tmp_path, IDLES, vars={"noloop_accept": ["cloud-controller-idle"]})
    assert [one.fatal for one in result.findings] == [False]
    assert ordered(result) == ([], [])
