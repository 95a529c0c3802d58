"""On a running host, a daemon's files under /run outlast the daemon, but not a reboot."""

from dataclasses import replace

from plugins.plugin_utils import pipeline
from plugins.plugin_utils.model.variables import Variables
from plugins.plugin_utils.report.sentences import full_text
from tests.cases.fleet import Fleet


def test_file_of_a_stopped_daemon_is_replaced(tmp_path):
    node = {
        "is": ["ubuntu", "resolved", "plain", "kubeadm"],
        "resolv_conf": "/run/systemd/resolve/resolv.conf",
    }
    inputs = Fleet(tmp_path, {"hosts": {"cp1": node}}).inputs()
    snapshot = inputs.hosts[0].snapshot | {"managers": [], "resolvers": []}
    result = pipeline.run(replace(inputs, hosts=[replace(inputs.hosts[0], snapshot=snapshot, variables=Variables())]))

    assert [(one.code, one.fixed_by_plan) for one in result.errors] == [("resolv-conf-unusable", True)]
    assert "after a reboot" in full_text(result.errors[0])
    assert result.planning.draft.plan.files["cp1"].path == "/etc/resolv.conf"
