import json

import pytest

from plugins.module_utils.node.installers.arguments import public_flag

FOLDER = "/etc/kubernetes/manifests"
API_SERVER = """\
kind: Pod
metadata: {name: kube-apiserver, annotations: {a: SECRET}}
spec:
  hostNetwork: true
  hostAliases: [{ip: 10.0.0.1, hostnames: [a.example]}]
  containers:
  - name: kube-apiserver
    command:
    - kube-apiserver
    - --oidc-client-secret=SECRET
    - --token
    - SECRET
    - --oidc-issuer-url
    - https://login.example/SECRET
    - --audit-webhook-config-file=/in/hook
    - --authentication-config=/in/auth
    env:
    - {name: PASSWORD, value: SECRET}
    - {name: HTTPS_PROXY, value: "http://u:SECRET@proxy.example:3128"}
    volumeMounts: [{name: v, mountPath: /in}]
  - name: script
    command: [sh, -c, "echo SECRET; etcd --endpoints=https://etcd.example:2379"]
  volumes: [{name: v, hostPath: {path: /etc/out}}]
"""


def test_keeps_hosts_and_nothing_else(read_node):
    files = {
        f"{FOLDER}/kube-apiserver.yaml": API_SERVER,
        "/etc/out/hook": "clusters: [{cluster: {server: 'https://audit.example/SECRET'}}]\nusers: [{token: SECRET}]\n",
        "/etc/out/auth": "jwt:\n- issuer: {url: 'https://id.example'}\n",
    }
    snapshot = read_node(files)
    spec = json.loads(snapshot["static_pods"][0]["text"])["spec"]
    assert spec["containers"][0]["command"] == [
        "kube-apiserver",
        "--oidc-issuer-url=https://login.example",
        "--audit-webhook-config-file-url=https://audit.example",
        "--authentication-config-url=https://id.example",
    ]
    assert spec["containers"][0]["env"] == [{"name": "HTTPS_PROXY", "value": "http://proxy.example:3128"}]
    assert spec["containers"][1]["command"] == ["sh", "--endpoints=https://etcd.example:2379"]
    assert (spec["hostNetwork"], spec["hostAliases"]) == (True, [{"ip": "10.0.0.1", "hostnames": ["a.example"]}])
    assert "SECRET" not in json.dumps(snapshot)


def test_takes_the_files_that_the_kubelet_would(read_node):
    files = {
        "a.yaml.bak": "kind: Pod",
        ".b.yaml": "kind: Pod",
        "README": "a: b: c",
        "sub/c.yaml": "kind: Pod",
        "d": "kind: Pod\n x: 1",
    }
    snapshot = read_node({f"{FOLDER}/{name}": text for name, text in files.items()})
    assert [pod["path"] for pod in snapshot["static_pods"]] == [f"{FOLDER}/a.yaml.bak"]
    assert [problem["path"] for problem in snapshot["problems"]] == [f"{FOLDER}/d"]


@pytest.mark.parametrize(
    ("name", "value", "public"),
    [
        ("etcd-servers", "https://a:2379,https://[fd00::1]:2379", "https://a:2379,https://[fd00::1]:2379"),
        ("etcd-servers", "etcd.example:2379", "etcd.example:2379"),
        ("initial-cluster", "a=https://a:2380,b=https://b:2380", "https://a:2380,https://b:2380"),
        ("etcd-servers-overrides", "/events#https://a:1;https://b:1", "https://a:1,https://b:1"),
        ("service-cluster-ip-range", "10.96.0.0/12,fd00::/108", "10.96.0.0/12,fd00::/108"),
        ("db-url", "mysql://u:p@s,s@db.example/x", "mysql://db.example"),
        ("db-url", "mysql://u:12/34@db.example/x", ""),
        ("db-url", "u:pass.word@db.example", ""),
        ("token-url", "https://a.example", ""),
        ("other", "a.example", ""),
    ],
)
def test_public_flag(name, value, public):
    assert public_flag(name, value) == public
