from unittest.mock import Mock

import pytest

from plugins.module_utils.kube.idle import UNINITIALIZED
from plugins.module_utils.kube.objects import ref
from plugins.module_utils.repair.cluster import idle_pods

WAITS = {"metadata": {"name": "cp1"}, "spec": {"taints": [{"key": UNINITIALIZED}]}}
INITIALISED = {"metadata": {"name": "cp1"}}


@pytest.mark.parametrize(
    ("before", "after", "gone", "notes"),
    [(WAITS, INITIALISED, ["occm-1"], 0), (WAITS, WAITS, ["occm-1"], 1), (INITIALISED, INITIALISED, [], 0)],
)
def test_a_pod_goes_only_while_a_node_waits_and_a_restart_in_vain_is_told(before, after, gone, notes):
    client = Mock()
    client.each = lambda _: [after if client.delete.called else before]
    roll = {"target": ref("apps/v1", "DaemonSet", "kube-system", "occm"), "pods": ["occm-1"]}
    told = idle_pods.recreate(client, roll, [{"metadata": {"name": "occm-1", "uid": "1"}}], {"timeout": 0})
    assert [call.args[0]["name"] for call in client.delete.call_args_list] == roll["pods"] == gone
    assert len(told) == notes
