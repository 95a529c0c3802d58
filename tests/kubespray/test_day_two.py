"""A changed variable reaches the running cluster as Kubespray would render it, so its next run changes nothing."""

import json

import pytest
import yaml

from tests.cases.running import merged
from tests.kubespray import stand_ins
from tests.kubespray.site import Site
from tests.lab.network import HUB_ADDRESS

LAB = {"zones": ["lab.example"], "nameservers": ["198.18.0.7"]}
OLD = {"zones": ["old.example", "older.example"], "nameservers": ["198.18.0.8"]}
CHANGED = {**LAB, "nameservers": ["198.18.0.9"], "cache": 7, "rewrite": ["name a.lab.example b.lab.example"]}
SERVERS = ("coredns", "nodelocaldns", "nodelocaldns-second")


def declared(upstreams, zones, records, **more):
    lists = {"coredns_external_zones": zones, "nodelocaldns_external_zones": zones}
    fixed = {"enable_nodelocaldns_secondary": True, "resolvconf_mode": "none", "noloop_probe": False}
    return {"upstream_dns_servers": upstreams, "dns_etchosts": records, **lists, **fixed, **more}


FEW = declared([HUB_ADDRESS], [OLD, LAB], "")
MORE = declared(["198.18.0.3", "198.18.0.2"], [CHANGED], "192.0.2.7 api.example\n192.0.2.8 nas.example\n")
OPTIONS = {"dns_upstream_forward_extra_opts": {"policy": "sequential", "force_tcp": ""}}
CHANGES = {"more": (FEW, MORE | OPTIONS), "less": (MORE, declared([], [], ""))}


def applied(site):
    """The DNS servers' objects, as Kubespray last applied them."""
    objects = filter(None, yaml.safe_load_all(site.hosts[0].read(stand_ins.APPLIED)))
    named = {(item["kind"], item["metadata"]["name"]): item for item in objects}
    return {
        key: item
        for key, item in named.items()
        if key[0] in ("ConfigMap", "Deployment", "DaemonSet") and key[1] in SERVERS
    }


def served(objects):
    """The Corefiles, and the records that each pod gets. An empty key is as none."""
    files = {
        name: {key: text for key, text in item["data"].items() if text}
        for (kind, name), item in objects.items()
        if kind == "ConfigMap"
    }
    volumes = {
        name: item["spec"]["template"]["spec"]["volumes"]
        for (kind, name), item in objects.items()
        if kind != "ConfigMap"
    }
    return files, volumes if "hosts" in files["coredns"] else {}


@pytest.mark.parametrize("change", CHANGES)
def test_kubesprays_run_after_ours_changes_neither_corefile(lab, change):
    before, after = CHANGES[change]
    site = Site(lab, [lab.host("cp")], before)
    site.install(None)
    objects, manifests = applied(site), site.dir / "running.yml"
    first = served(objects)
    manifests.write_text(yaml.safe_dump_all(objects.values()))
    (site.inventory.parent / "group_vars/k8s_cluster/test.json").write_text(json.dumps(after))

    site.playbook("noloop.dns.cluster", "-e", f"noloop_manifests={manifests}", "-e", "noloop_verify=false")
    for file in (site.ansible.output_dir / "changes").iterdir():
        patch = yaml.safe_load(file.read_text())
        key = patch["kind"], patch["metadata"]["name"]
        objects[key] = merged(objects[key], patch)
    site.install(None)

    assert served(objects) != first
    assert served(objects) == served(applied(site))
