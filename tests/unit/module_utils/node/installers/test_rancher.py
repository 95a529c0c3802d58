import json

import pytest

CONFIG = "/etc/rancher/rke2/config.yaml"
UNITS = {
    f"/usr/local/lib/systemd/system/rke2-{role}.service": f"[Service]\nExecStart=/bin/rke2 {role}\n"
    for role in ("server", "agent")
}
NEEDED = {"resolv-conf": "/a", "kubelet-arg+": ["resolv-conf=/b"], "server": "https://lb.example:9345"}
BLOCK = """\
# SECRET
token: SECRET
agent-token: |
  SECRET
  resolv-conf: SECRET
etcd-s3-secret-key: "SECRET
  cluster-domain: SECRET"
path: &path /a
resolv-conf: *path # SECRET
kubelet-arg+:
  - resolv-conf=/b
  # SECRET
  - "node-labels=SECRET"
server: https://user:SECRET@lb.example:9345/SECRET?t=SECRET
"""


@pytest.mark.parametrize(
    "content",
    [
        BLOCK,
        BLOCK.replace("\n", "\r\n").encode("utf-8-sig"),
        BLOCK.encode("utf-16"),
        json.dumps({"token": "SECRET", **NEEDED, "z": "SECRET"}),
        "{token: SECRET, resolv-conf: /a, kubelet-arg+: resolv-conf=/b, server: 'https://lb.example:9345'}",
    ],
)
def test_only_needed_keys_leave_the_node(read_node, content):
    snapshot = read_node({CONFIG: content})
    assert json.loads(snapshot["rancher"]["configs"][0]["text"]) == NEEDED
    assert {"/a", "/b"} < set(snapshot["files"])
    assert "SECRET" not in json.dumps(snapshot)


@pytest.mark.parametrize(
    "text",
    [
        "cluster-domain: a\n  token: SECRET\n",
        "cluster-domain: >\n  a\n  token: SECRET\n",
        "cluster-domain: 'a\ntoken: SECRET'\n",
        "tls-san:\n  - a\n    token SECRET\n",
        "tls-san: [a\ntoken: SECRET\n",
    ],
)
def test_a_value_that_swallows_the_next_line_is_a_problem(read_node, text):
    snapshot = read_node({CONFIG: text})
    assert [problem["kind"] for problem in snapshot["problems"]] == ["invalid"]
    assert "SECRET" not in json.dumps(snapshot)


def test_a_mapping_in_place_of_a_name_is_emptied(read_node):
    (config,) = read_node({CONFIG: "tls-san:\n  token: SECRET\n"})["rancher"]["configs"]
    assert json.loads(config["text"]) == {"tls-san": {}}


def test_k3s_as_its_install_script_sets_it_up(read_node):
    unit = "/etc/systemd/system/k3s.service"
    files = {
        unit: f"[Service]\nEnvironmentFile=-{unit}.env\nExecStart=/usr/local/bin/k3s \\\n    server \\\n"
        "\t'--token' \\\n\t'SECRET' \\\n\t'--kubelet-arg' \\\n\t'resolv-conf=/a' \\\n\t'--config=/etc/k.yaml' \\\n\n",
        f"{unit}.env": "K3S_TOKEN='SECRET'\nK3S_RESOLV_CONF='/b'\n",
        **{f"/etc/k.yaml.d/{name}": "" for name in ("b.yaml", "a.YML", "c.bak")},
        "/var/lib/rancher/k3s/agent/etc/kubelet.conf.d/00-k3s-defaults.conf": "resolvConf: /generated\n",
        "/var/lib/rancher/k3s/agent/etc/kubelet.conf.d/50-own.conf": "resolvConf: /c\n",
    }
    snapshot = read_node(files)
    rancher = snapshot["rancher"]
    assert (rancher["product"], rancher["service"], rancher["server"]) == ("k3s", "k3s", True)
    assert rancher["flags"] == [{"name": "kubelet-arg", "value": "resolv-conf=/a", "source": unit}]
    assert rancher["environment"] == [{"name": "resolv-conf", "value": "/b", "source": f"{unit}.env"}]
    assert [each["path"] for each in rancher["configs"]] == ["/etc/k.yaml.d/a.YML", "/etc/k.yaml.d/b.yaml"]
    assert [json.loads(each["text"]) for each in rancher["kubelet_configs"]] == [{"resolvConf": "/c"}]
    assert rancher["drop_in"] == "/etc/k.yaml.d/zz-noloop.yaml"
    assert {"/a", "/b", "/c"} < set(snapshot["files"])
    assert "SECRET" not in json.dumps(snapshot)


@pytest.mark.parametrize(
    ("files", "service"),
    [
        ({CONFIG: ""}, "rke2-server"),
        ({CONFIG: "server: https://a:9345\n"}, "rke2-agent"),
        ({CONFIG: "server: https://a:9345\ntls-san: [a]\n"}, "rke2-server"),
        ({"/etc/systemd/system/multi-user.target.wants/rke2-agent.service": "-> /x"}, "rke2-agent"),
    ],
)
def test_rke2s_role(read_node, files, service):
    rancher = read_node({**UNITS, **files})["rancher"]
    assert (rancher["service"], rancher["server"]) == (service, service == "rke2-server")


def test_leftovers_beside_a_kubelet_do_not_count(read_node, kubeadm_files):
    assert read_node({**kubeadm_files, CONFIG: "token: x\n"})["rancher"] is None


def test_version_and_coredns_values(read_node):
    manifest = (
        "kind: Secret\ndata: {a: SECRET}\n---\nkind: HelmChartConfig\nmetadata: {name: rke2-coredns}\nspec:\n"
        "  valuesContent: |\n    env: [SECRET]\n"
        "    servers:\n    - plugins: [{name: forward, parameters: . 10.0.0.1}]\n"
    )
    files = {
        CONFIG: "data-dir: /d\n",
        "/d/server/manifests/dns.yaml": manifest,
        "/d/bin": "-> /d/data/v1.31.12-rke2r1-0abc/bin",
        "/d/data/v1.31.12-rke2r1-0abc/bin/kubelet": "",
    }
    rancher = read_node(files)["rancher"]
    (excerpt,) = rancher["manifests"]
    values = json.loads(json.loads(excerpt["text"])["spec"]["valuesContent"])
    assert values == {"servers": [{"plugins": [{"name": "forward", "parameters": ". 10.0.0.1"}]}]}
    assert rancher["version"] == "1.31.12"
