"""The names whose route changes between two states, and the findings that come and go."""

import json

import pytest
import yaml

from plugins.plugin_utils import api
from plugins.plugin_utils.model.inputs import LiveInput
from plugins.plugin_utils.model.variables import Variables
from plugins.plugin_utils.report import wording
from tests.cases.fleet import Fleet
from tests.refusals import refused

PLAIN = ".:53 {\n    kubernetes cluster.local\n    forward . 198.51.100.53\n}\n"
ZONE = PLAIN + "lab.example:53 {\n    forward . 203.0.113.53\n}\n"


def with_hosts(*lines):
    return PLAIN.replace("    forward", "\n".join(["    hosts {", *lines, "fallthrough", "}", "    forward"]))


def coredns(corefile):
    metadata = {"name": "coredns", "namespace": "kube-system"}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"Corefile": corefile}}


def service(**spec):
    return {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "db", "namespace": "shop"}, "spec": spec}


def diff(folder, base, head):
    for name, objects in (("base", base), ("head", head)):
        (folder / f"{name}.yaml").write_text(yaml.safe_dump_all(objects))
    return api.diff({"noloop_base": [str(folder / "base.yaml")], "noloop_manifests": [str(folder / "head.yaml")]})


def routes(document):
    def ends(ways):
        return [word for way in ways for word in way["servers"] or way["addresses"] or [way["end"]]]

    return {
        name: (ends(entry["before"]), ends(entry["after"])) for entry in document["reroutes"] for name in entry["names"]
    }


@pytest.mark.parametrize(
    ("base", "head", "changes"),
    [
        (PLAIN, f"# a comment\n\n{PLAIN}", {}),
        (PLAIN, ZONE, {"a name in lab.example": (["198.51.100.53"], ["203.0.113.53"])}),
        (ZONE, PLAIN, {"a name in lab.example": (["203.0.113.53"], ["198.51.100.53"])}),
        (
            with_hosts("192.0.2.1 a.example", "192.0.2.2 b.example c.example"),
            with_hosts("192.0.2.1 a.example", "192.0.2.3 b.example"),
            {"b.example": (["192.0.2.2"], ["192.0.2.3"]), "c.example": (["192.0.2.2"], ["198.51.100.53"])},
        ),
    ],
)
def test_only_the_names_that_change_are_listed(tmp_path, base, head, changes):
    found = diff(tmp_path, [coredns(base)], [coredns(head)])
    assert routes(found) == changes and found["new_findings"] == found["gone_findings"] == []


def test_a_name_that_is_rewritten_to_another_is_listed(tmp_path):
    base, head = (
        PLAIN.replace("    forward", f"    rewrite name a.example {to}\n    forward") for to in ("b.test", "c.test")
    )
    assert wording.rerouted(diff(tmp_path, [coredns(base)], [coredns(head)])) == [
        "a.example, from pods: 198.51.100.53 (as b.test) -> 198.51.100.53 (as c.test)"
    ]


def test_a_service_that_changes_its_address_is_listed(tmp_path):
    base, head = ([coredns(PLAIN), service(clusterIP=address)] for address in ("10.96.0.20", "10.96.0.21"))
    assert routes(diff(tmp_path, base, head)) == {"db.shop.svc.cluster.local": (["10.96.0.20"], ["10.96.0.21"])}


def app(name, **pod):
    container = {"name": name, "image": "shop.example/app", "env": [{"name": "URL", "value": "https://db.lab.example"}]}
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [container], **pod}}
    metadata = {"name": name, "namespace": "shop"}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": {"template": template}}


def policy(name, **rules):
    spec = {"podSelector": {"matchLabels": {"app": name}}, "policyTypes": ["Egress"], **rules}
    metadata = {"name": name, "namespace": "shop"}
    return {"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": metadata, "spec": spec}


@pytest.mark.parametrize(
    ("head", "clients", "after"),
    [
        ([app("web"), policy("web")], {"shop/web"}, ["timeout"]),
        ([app("web"), policy("web", egress=[{}])], set(), None),
        ([app("web", dnsPolicy="None", dnsConfig={"nameservers": ["203.0.113.9"]})], {"shop/web"}, ["203.0.113.9"]),
    ],
)
def test_a_workloads_own_change_is_listed_for_it_alone(tmp_path, head, clients, after):
    found = diff(tmp_path, [coredns(PLAIN), app("web"), app("cart")], [coredns(PLAIN), *head, app("cart")])
    assert {entry["from"] for entry in found["reroutes"]} == clients
    assert routes(found).get("db.lab.example") == (after and (["198.51.100.53"], after))


def test_findings_come_and_go(tmp_path):
    loop, broken = PLAIN.replace("198.51.100.53", "127.0.0.1"), PLAIN.replace("forward", "froward")
    found = diff(tmp_path, [coredns(loop)], [coredns(broken)])
    codes = [{finding["code"] for finding in found[key]} for key in ("gone_findings", "new_findings")]
    assert codes == [{"forward-loop"}, {"corefile-broken"}]


def test_with_no_base_the_manifests_take_the_live_objects_place(tmp_path):
    (tmp_path / "head.yaml").write_text(yaml.safe_dump(coredns(ZONE)))
    inputs = api.gather(Variables({"noloop_manifests": [str(tmp_path)]}), live=LiveInput([coredns(PLAIN)]))
    assert routes(api.compare(inputs, None)) == {"a name in lab.example": (["198.51.100.53"], ["203.0.113.53"])}


def test_a_state_that_is_missing_is_not_taken_for_an_empty_one(tmp_path):
    (tmp_path / "head.yaml").write_text(yaml.safe_dump(coredns(ZONE)))
    with refused("noloop_base"):
        api.diff({"noloop_manifests": [str(tmp_path)]})
    with refused("noloop_manifests"):
        api.diff({"noloop_base": [str(tmp_path)]})


def test_the_playbook_writes_the_same_and_no_report(tmp_path):
    case = {"vars": {"noloop_base": ["old"]}, "files": {"old/dns.yaml": yaml.safe_dump(coredns(PLAIN))}}
    run = Fleet(tmp_path, case | {"manifests": [{"text": yaml.safe_dump(coredns(ZONE))}]}).launch("diff")
    assert run.passed and "198.51.100.53 -> 203.0.113.53" in run.log and not run.report
    assert json.loads(run.outputs["diff.json"]) == diff(tmp_path, [coredns(PLAIN)], [coredns(ZONE)])
    assert "lab.example" in run.outputs["diff.md"]


def test_with_no_node_read_a_forward_to_its_file_is_said_to_go_to_the_node_s_upstreams(tmp_path):
    document = diff(tmp_path, [coredns(PLAIN.replace("198.51.100.53", "/etc/resolv.conf"))], [coredns(PLAIN)])
    (change,) = wording.route_changes({"nodes": [], **document})
    assert (change["before"], change["after"]) == ("the node's own resolvers", "198.51.100.53")
