"""Which replies the comparison lets a loop have."""

import pytest

from plugins.plugin_utils import pipeline
from plugins.plugin_utils.trace.clients.client import POD
from plugins.plugin_utils.trace.trace import trace
from tests.cases.fleet import Fleet
from tests.differential.ends.judge import agrees


@pytest.mark.parametrize(
    ("option", "may_be_answered"),
    [("", False), ("next NXDOMAIN", False), ("next servfail", True), ("failover REFUSED", True)],
)
def test_a_loop_is_answered_only_if_its_forward_goes_on_after_a_failure(tmp_path, option, may_be_answered):
    lines = f"kubernetes cluster.local\nforward . 127.0.0.1 {{\n{option}\n}}\nforward . 198.51.100.53"
    manifests = [{"object": "coredns", "corefile": f".:53 {{\n{lines}\n}}\n"}]
    case = {"hosts": {"cp1": {"is": ["debian", "plain", "kubeadm"]}}, "manifests": manifests}
    topology = pipeline.run(Fleet(tmp_path, case).inputs()).planning.found.now
    loop = next(path for path in trace(topology, POD, "example.com.") if path.end == "loop")
    assert agrees(loop, "REFUSED", [])
    assert agrees(loop, "NOERROR", []) == may_be_answered
