"""A running cluster whose Corefile can't be read."""

from dataclasses import replace

import pytest

from plugins.plugin_utils import pipeline
from plugins.plugin_utils.model.inputs import LiveInput
from plugins.plugin_utils.model.variables import Variables
from tests.cases.fleet import Fleet


@pytest.mark.parametrize("live", [LiveInput(error="connection refused"), None])
def test_kubesprays_cure_moves_to_the_nodes(tmp_path, live):
    case = {"hosts": {"cp1": {"is": ["debian", "plain", "kubespray"], "dns": ["169.254.25.10", "198.51.100.53"]}}}
    inputs = Fleet(tmp_path, case).inputs()
    machines = [replace(host, variables=Variables()) for host in inputs.hosts]  # not folders that stand for them
    result = pipeline.run(replace(inputs, hosts=machines, live=live))
    assert not result.refused
    assert result.planning.draft.plan.settings["upstream_dns_servers"].value == ["198.51.100.53"]
    assert result.planning.delivery.nodes["cp1"].restart
    assert result.remaining == []
