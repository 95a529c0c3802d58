from types import SimpleNamespace

import pytest

from plugins.plugin_utils.model.inputs import HostInput
from plugins.plugin_utils.model.variables import Variables
from plugins.plugin_utils.runtime import choices, gathering, store
from plugins.plugin_utils.runtime.inventory import HostVariables
from plugins.plugin_utils.runtime.run_settings import RunSettings

ADMIN = "/etc/kubernetes/admin.conf"


def node(name, kubeconfig="", product="", **variables):
    snapshot = {"kubeconfig": kubeconfig, "rancher": {"product": product} if product else None}
    return HostInput(name, snapshot, Variables(variables))


def test_three_nodes_ask_the_api_server_and_no_further_reading_is_loaded():
    read = iter([HostInput("down"), node("w1"), *(node(f"cp{n}", ADMIN) for n in range(1, 5))])
    assert choices.api_hosts(lambda: read, ["cp9"]) == dict.fromkeys(["cp1", "cp2", "cp3"], ADMIN)
    assert next(read).name == "cp4"


def test_a_folder_asks_no_api_server():
    assert choices.api_hosts(lambda: [node("cp1", ADMIN, noloop_root="/image")], ["cp2"]) == {}


@pytest.mark.parametrize(
    ("product", "path"), [("", ADMIN), ("k3s", "/etc/rancher/k3s/k3s.yaml"), ("rke2", "/etc/rancher/rke2/rke2.yaml")]
)
def test_one_node_outside_the_limit_asks_with_the_kubeconfig_of_the_workers_installer(product, path):
    assert choices.api_hosts(lambda: [node("w1"), node("w2", product=product)], ["cp1", "cp2"]) == {"cp1": path}


def test_excluding_cp10_leaves_cp1_to_ask_the_api_server_from(tmp_path, monkeypatch):
    monkeypatch.setattr(store.constants, "DEFAULT_LOCAL_TMP", str(tmp_path))
    settings = RunSettings(Variables(), [], [])
    gathering.SURVEY.put(gathering.Survey("play", [], False, tmp_path, [], settings))
    worker = node("w1", noloop_exclude=["cp10"])
    gathering._HOST["w1"].put(gathering.HostReading(worker, HostVariables(worker.variables, [], [])))
    groups = {"kube_control_plane": ["cp10", "cp1"], "kube_node": ["w1"], "all": ["cp10", "cp1", "w1"]}
    located = gathering.locate_api(SimpleNamespace(variables={"groups": groups}))
    assert located == {"api_hosts": ["cp1"], "probes": False}


@pytest.mark.parametrize(
    ("served", "role", "reused"),
    [
        ([], "plan", True),
        (["kubelet"], "plan", False),
        (["plan", "kubelet"], "coredns", True),
        (["plan", "kubelet"], "kubelet", False),
        ([], "detect", False),
        ([], "verify", False),
    ],
)
def test_which_role_takes_up_a_survey(served, role, reused):
    assert choices.may_reuse(served, role) == reused


def test_an_earlier_value_replaces_only_a_roles_default():
    earlier = Variables({"noloop_installer": "k3s", "noloop_probe": True, "ipv6_stack": True, "ip": "192.0.2.1"})
    now = Variables({"noloop_installer": "auto", "ipv6_stack": False}, broken={"ip": "x is undefined"})
    assert choices.inherited(now, earlier).values == {
        "noloop_installer": "k3s",
        "noloop_probe": True,
        "ipv6_stack": False,
    }
    assert choices.inherited(now, None) == now
