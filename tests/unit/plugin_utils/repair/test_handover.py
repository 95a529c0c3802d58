from dataclasses import replace

import pytest

from plugins.module_utils.kube.objects import RUNNING_KUBELET, note
from plugins.module_utils.paths import RESOLVED_STUB_FILE, RESOLVED_UPLINK
from plugins.plugin_utils import pipeline
from plugins.plugin_utils.model.inputs import LiveInput
from plugins.plugin_utils.repair import handover
from tests.cases.fleet import Fleet

HEALTHY, LOOPING = {"is": ["debian", "plain", "kubeadm"]}, {"is": ["ubuntu", "resolved", "kubeadm"]}


def unchecked(folder, case, resolv_conf=None):
    """The cluster has the Nodes cp1 and w1. With `resolv_conf`, the API shows w1's kubelet."""
    objects = [{"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}} for name in ("cp1", "w1")]
    if resolv_conf:
        objects.append(note(RUNNING_KUBELET, "w1", nodes=["w1"], readFrom="w1", config={"resolvConf": resolv_conf}))
    result = pipeline.run(replace(Fleet(folder, case).inputs(), live=LiveInput(objects)))
    return handover.work(result, result.planning, "", "", "")["unchecked_nodes"]


@pytest.mark.parametrize(
    ("resolv_conf", "names"),
    [(None, ["w1"]), ("/etc/resolv.conf", ["w1"]), (RESOLVED_STUB_FILE, ["w1"]), (RESOLVED_UPLINK, [])],
)
def test_a_node_that_only_the_api_shows_is_unchecked_unless_its_path_is_safe(tmp_path, resolv_conf, names):
    assert unchecked(tmp_path, {"hosts": {"cp1": HEALTHY}}, resolv_conf) == names


@pytest.mark.parametrize(
    ("worker", "more", "names"),
    [
        (HEALTHY, {}, []),
        (HEALTHY, {"left_out": ["w1"]}, ["w1"]),
        (LOOPING, {}, ["w1"]),
        (LOOPING, {"vars": {"noloop_exclude": ["w1"]}}, []),
    ],
    ids=["read", "outside --limit", "a folder whose kubelet is not restarted", "known to be down"],
)
def test_so_is_a_host_whose_running_kubelet_is_not_known_to_have_a_safe_file(tmp_path, worker, more, names):
    assert unchecked(tmp_path, {"hosts": {"cp1": HEALTHY, "w1": worker}, **more}) == names
