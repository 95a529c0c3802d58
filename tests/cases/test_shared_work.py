"""Work that is done once for many nodes or zones must keep their differences."""

from plugins.plugin_utils import pipeline
from plugins.plugin_utils.model.variables import Variables
from plugins.plugin_utils.runtime import gathering, inventory, store
from plugins.plugin_utils.runtime.run_settings import RunSettings
from plugins.plugin_utils.trace.clients.client import POD
from plugins.plugin_utils.trace.trace import trace
from tests.cases.fleet import Fleet

NODE = {"is": ["debian", "plain", "kubeadm"], "cluster_dns": "10.96.0.10"}
STOCK = ".:53 {\n    kubernetes cluster.local\n    forward . /etc/resolv.conf\n}\n"


def planned(folder, corefile, **variables):
    case = {"hosts": {"cp1": NODE}, "manifests": [{"object": "coredns", "corefile": corefile}], "vars": variables}
    (text,) = pipeline.run(Fleet(folder, case).inputs()).planning.draft.plan.corefiles.values()
    return text


def test_forwards_are_edited_in_the_order_of_the_file_and_a_snippets_only_once(tmp_path):
    corefile = (
        "(site) {\n    forward . 10.96.0.10 203.0.113.1\n}\n"
        "a.example:53 {\n    forward . 10.96.0.10 203.0.113.2\n}\n"
        "b.example:53 {\n    import site\n}\nc.example:53 {\n    import site\n}\n"
    )
    assert planned(tmp_path, corefile + STOCK) == corefile.replace("10.96.0.10 ", "") + STOCK


def test_added_zones_keep_their_order_and_their_own_servers(tmp_path):
    zones = [{"zones": [f"z{number}.example"], "nameservers": [f"203.0.113.{number}"]} for number in (2, 1, 3)]
    blocks = planned(tmp_path, STOCK, coredns_external_zones=zones).removeprefix(STOCK).split("}\n")[:-1]
    assert [(block.split()[0], block.partition("forward . ")[2].split()[0]) for block in blocks] == [
        (zone["zones"][0], zone["nameservers"][0]) for zone in zones
    ]


def test_pods_that_ask_the_same_service_keep_their_nodes_search_lists(tmp_path):
    corefile = STOCK + "lab.example:53 {\n    hosts {\n        192.0.2.9 db.lab.example\n    }\n}\n"
    hosts = {"cp1": NODE, "w1": {**NODE, "search": "lab.example"}, "w2": {**NODE, "dns": ["198.51.100.54"]}}
    case = {"hosts": hosts, "manifests": [{"object": "coredns", "corefile": corefile}]}
    paths = trace(pipeline.run(Fleet(tmp_path, case).inputs()).planning.found.now, POD, "db")
    assert {(path.end, path.hosts) for path in paths} == {("static", ("w1",)), ("nxdomain", ("cp1", "w2"))}


def test_shared_hosts_files_keep_each_nodes_addresses(tmp_path, monkeypatch):
    monkeypatch.setattr(store.constants, "DEFAULT_LOCAL_TMP", str(tmp_path))
    settings = RunSettings(Variables(), [], [])
    gathering.SURVEY.put(gathering.Survey("play", [], False, tmp_path, [], settings))
    addresses = {"cp1": "192.0.2.8", "w1": "192.0.2.9", "w2": "192.0.2.8"}
    hosts = {name: {**NODE, "files": {"/etc/hosts": f"{one} db.example\n"}} for name, one in addresses.items()}
    for host in Fleet(tmp_path, {"hosts": hosts}).inputs().hosts:
        gathering._HOST[host.name].put(gathering.HostReading(host, inventory.HostVariables(host.variables, [], [])))
    play = dict.fromkeys(("ansible_play_hosts_all", "ansible_play_hosts", "ansible_play_batch"), tuple(hosts))
    inputs = gathering.gathered({"groups": {"all": list(hosts)}, **play}, may_write=False)
    assert {host.name: host.snapshot["hosts"]["db.example"][0] for host in inputs.hosts} == addresses
