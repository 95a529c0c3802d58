"""A plan's variables reach later plays as facts, which must not override the operator's own."""

import pytest
import yaml

from tests.cases.fleet import Fleet

THEIRS = {"upstream_dns_servers": ["203.0.113.77"]}
SHOW = {"copy": {"content": "{{ upstream_dns_servers | join(' ') }}", "dest": "{{ playbook_dir }}/seen"}}
OWN = {"import_playbook": "noloop.dns.cluster"}


def play(**keywords):
    return [{"hosts": "cp1", "gather_facts": False, "tasks": [SHOW], **keywords}]


def launch(folder, files, *before):
    files = {path: yaml.safe_dump(content) for path, content in {"site/cluster.yml": play(), **files}.items()}
    fleet = Fleet(folder, {"hosts": {"cp1": {"is": ["debian", "plain"]}}, "files": files})
    return fleet.launch("site/cluster.yml" if before else "site.yml", *before)


@pytest.mark.parametrize(
    ("files", "before", "named"),
    [
        ({"site/group_vars/k8s_cluster.yml": THEIRS}, ["noloop.dns.cluster"], "site"),
        ({"site.yml": [OWN, {"import_playbook": "site/cluster.yml", "vars": THEIRS}]}, [], "site.yml"),
        (
            {"site/cluster.yml": play(vars_files=["{{ playbook_dir }}/dns.yml"]), "site/dns.yml": THEIRS},
            ["noloop.dns.cluster"],
            "site/dns.yml",
        ),
    ],
)
def test_the_run_stops_before_the_plan_overrides_a_value(tmp_path, files, before, named):
    run = launch(tmp_path, files, *before)
    (finding,) = (finding for finding in run.report["findings"] if finding["code"] == "change-blocked")
    assert "upstream_dns_servers" in finding["message"] and str(tmp_path / named) in finding["message"]
    assert not run.passed and not (tmp_path / "site/seen").exists()


def test_other_values_stop_nothing(tmp_path):
    """Those of an earlier play are not overridden. One that Kubespray gets is reported, as it was not predicted."""
    earlier = {"hosts": "cp1", "gather_facts": False, "vars": THEIRS}
    files = {
        "site.yml": [earlier, OWN, {"import_playbook": "site/cluster.yml"}],
        "site/cluster.yml": play(roles=["kubespray_defaults"], vars={"dns_mode": "coredns_dual"}),
        "site/roles/kubespray_defaults/defaults/main.yml": {"upstream_dns_servers": []},
    }
    run = launch(tmp_path, files)
    assert run.passed, run.log[-2000:]
    assert (tmp_path / "site/seen").read_text() == "198.51.100.53"
    (finding,) = (finding for finding in run.report["findings"] if finding["code"] == "not-inspected")
    assert "dns_mode" in finding["message"]
