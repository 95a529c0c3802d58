"""Our Corefiles against those of Kubespray's own templates, rendered by its own Ansible."""

import json

import pytest
import yaml

from plugins.module_utils.formats.corefile import parser
from plugins.plugin_utils.installers.kubespray import corefile
from plugins.plugin_utils.model.variables import Variables
from tests.kubespray.checkout import bytecode_cache, checkout, defaults_role, programs
from tests.lab.network import Lab

ZONES = [
    {"zones": ["a.example", "b.example:1053"], "nameservers": ["192.0.2.1", "192.0.2.2:5353"], "cache": 0},
    {"zones": ["c.example"], "nameservers": ["10.233.0.3"], "rewrite": ["name stop c.example c.svc.cluster.local"]},
]
EACH = {
    "coredns_additional_configs": "whoami\nlocal\n",
    "coredns_additional_error_config": 'consolidate 5m ".* i/o timeout$" warning\n',
    "coredns_default_zone_cache_block": "cache 60 {\n  denial 100 1\n}\n",
    "coredns_external_zones": ZONES,
    "coredns_k8s_external_zone": "lb.example",
    "coredns_kubernetes_extra_domains": "one.local two.local",
    "coredns_kubernetes_extra_opts": ["ttl 10", "noendpoints"],
    "coredns_rewrite_block": "rewrite stop {\n  name regex (.*)\\.my\\.domain {1}.svc.cluster.local\n}\n",
    "dns_etchosts": "192.0.2.7 api.example\n",
    "dns_upstream_forward_extra_opts": {"policy": "sequential", "force_tcp": ""},
    "enable_coredns_k8s_endpoint_pod_names": True,
    "enable_coredns_k8s_external": True,
    "enable_coredns_reverse_dns_lookups": False,
    "nodelocaldns_additional_configs": "whoami\n",
    "nodelocaldns_bind_metrics_host_ip": True,
    "nodelocaldns_external_zones": ZONES,
    "nodelocaldns_health_port": 9000,
    "nodelocaldns_prometheus_port": 9001,
    "nodelocaldns_second_health_port": 9002,
    "nodelocaldns_secondary_prometheus_port": 9003,
    "old_dns_domains": ["old.local", "older.local"],
    "upstream_dns_servers": ["192.0.2.54", "192.0.2.53"],
}
SECOND = {"enable_nodelocaldns_secondary": True}
BYTE_FOR_BYTE = (
    *("defaults", "upstream_dns_servers", "dns_upstream_forward_extra_opts", "dns_etchosts"),
    *("coredns_external_zones", "nodelocaldns_external_zones", "coredns_additional_error_config"),
)
TEMPLATES = ("coredns", "nodelocaldns")


def template(name):
    return checkout() / f"roles/kubernetes-apps/ansible/templates/{name}-config.yml.j2"


def inventories():
    """The defaults, each setting alone, and all at once; without those that this Kubespray doesn't have yet."""
    source = "".join(template(name).read_text() for name in TEMPLATES)
    known = {name: value for name, value in EACH.items() if name in source}
    return {"defaults": {}, "everything": known, **{name: {name: value} for name, value in known.items()}}


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corefiles")
    task_variables = {
        "forwardTarget": "10.233.0.3",
        "upstreamForwardTarget": "{{ upstream_dns_servers | default([]) | join(' ') or '/etc/resolv.conf' }}",
    }
    tasks = [
        {"template": {"src": str(template(name)), "dest": f"{folder}/{{{{ inventory_hostname }}}}.{name}"}}
        for name in TEMPLATES
    ]
    roles = [{"role": role, "when": False} for role in (defaults_role(), "kubernetes-apps/ansible")]  # for the defaults
    play = {"hosts": "all", "gather_facts": False, "roles": roles, "vars": task_variables}
    (folder / "play.yml").write_text(json.dumps([{**play, "tasks": [{"block": tasks, "tags": "render"}]}]))
    local = {"ansible_connection": "local", "ansible_python_interpreter": str(programs() / "python")}
    (folder / "hosts.json").write_text(json.dumps({"all": {"hosts": inventories(), "vars": local | SECOND}}))
    env = {
        "ANSIBLE_ROLES_PATH": str(checkout() / "roles"),
        "ANSIBLE_LIBRARY": str(checkout() / "library"),
        "ANSIBLE_PIPELINING": "1",
        **bytecode_cache(),
    }
    with Lab() as lab:
        lab.hub.run(
            programs() / "ansible-playbook", "-ihosts.json", "-trender", "play.yml", env=env, cwd=folder, timeout=600
        )
    return lambda case, name, key="Corefile": yaml.safe_load((folder / f"{case}.{name}").read_text())["data"][key]


def ours(name, values, secondary=False):
    upstreams, options = values.get("upstream_dns_servers", []), values.get("dns_upstream_forward_extra_opts", {})
    common = (Variables(values), "cluster.local", upstreams, options)
    if name == "coredns":
        return corefile.coredns(*common)
    return corefile.node_cache(*common, "169.254.25.10", ["10.233.0.3"], secondary)


def outline(text):
    def branch(directive):
        return directive.name, directive.args, [branch(child) for child in directive.children]

    return [(server.keys, [branch(item) for item in server.directives]) for server in parser.parse(text).servers]


def test_every_variable_that_we_read_is_tried():
    assert set(corefile.VARIABLES) <= set(EACH)


@pytest.mark.parametrize("name", TEMPLATES)
@pytest.mark.parametrize("case", inventories())
def test_directive_for_directive(theirs, case, name):
    assert outline(ours(name, inventories()[case])) == outline(theirs(case, name))


@pytest.mark.parametrize("name", TEMPLATES)
@pytest.mark.parametrize("case", BYTE_FOR_BYTE)
def test_byte_for_byte(theirs, case, name):
    assert ours(name, inventories()[case]) == theirs(case, name)


@pytest.mark.parametrize("case", inventories())
def test_the_secondary_cache(theirs, case):
    expected = theirs(case, "nodelocaldns", "Corefile-second")
    assert outline(ours("nodelocaldns", inventories()[case], secondary=True)) == outline(expected)
