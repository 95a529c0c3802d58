"""On a running host, a kubelet's missing setting is certain, where a folder leaves it open."""

from dataclasses import replace

import pytest

from plugins.plugin_utils import pipeline
from plugins.plugin_utils.model.variables import Variables
from plugins.plugin_utils.report.sentences import full_text
from tests.cases.fleet import CASES, Fleet


@pytest.mark.parametrize(("case", "words"), [("dns", "no clusterDNS"), ("domain", "no clusterDomain")])
def test_a_missing_setting_is_an_error(tmp_path, case, words):
    inputs = Fleet(tmp_path, CASES[f"look-alikes/kubelet-has-no-cluster-{case}"]).inputs()
    machines = [replace(host, variables=Variables()) for host in inputs.hosts]
    (error,) = pipeline.run(replace(inputs, hosts=machines)).errors
    assert error.code == "cluster-dns-mismatch"
    assert words in full_text(error)
