import base64
import json

import pytest

from plugins.module_utils.kube import scrub


def scrubbed(**container):
    spec = {"containers": [{"name": "c", **container}], "volumes": [{"name": "v", "csi": {"password": "SECRET-"}}]}
    metadata = {"name": "w", "annotations": {"meta.helm.sh/release-name": "r", "last-applied": "SECRET-"}}
    workload = scrub.workload({"kind": "DaemonSet", "metadata": metadata, "spec": {"template": {"spec": spec}}})
    assert "SECRET" not in json.dumps(workload)
    assert workload["metadata"]["annotations"] == {"meta.helm.sh/release-name": "r"}
    return workload["spec"]["template"]["spec"]["containers"][0]


@pytest.mark.parametrize(
    ("arguments", "kept"),
    [
        (["-conf", "/etc/coredns/Corefile", "-dns.port=1053"], None),
        (["/bin/ccm", "--cloud-config=/etc/cloud.conf", "--k8s-api-server=api.example:6443"], None),
        (["-localip", "169.254.20.10,10.96.0.10"], None),
        (["--etcd=https://a.example:2379,https://b.example:2379"], None),
        (
            ["--token=SECRET-", "--password", "SECRET-", "SECRET-", "--host-key=SECRET-", "--server-token", "SECRET-"],
            [],
        ),
        (["--hook=https://u:SECRET-,x@hooks.example/SECRET-?a=b@SECRET-"], ["--hook=https://hooks.example"]),
        (["--db=postgres://user:SECRET-/x@db.example"], []),
        (["sh", "-c", "exec ccm --pass 'SECRET- SECRET-' \\\n --cloud-provider=aws"], ["--cloud-provider=aws"]),
    ],
)
def test_arguments_keep_only_hosts_and_dns_flags(arguments, kept):
    assert scrubbed(args=arguments)["args"] == (arguments if kept is None else kept)


def test_the_environment_keeps_only_hosts_and_references():
    kept = [
        {"name": "KUBERNETES_SERVICE_HOST", "value": "api.example"},
        {"name": "FORWARD_TO", "value": "192.0.2.1 192.0.2.2:5353"},
        {"name": "PASSWORD", "valueFrom": {"secretKeyRef": {"name": "s", "key": "k"}}},
    ]
    dropped = [{"name": name, "value": "SECRET-"} for name in ("OS_PASSWORD", "DNS_API_KEY", "SERVER_AUTH", "X")]
    assert scrubbed(env=kept + dropped)["env"] == kept


@pytest.mark.parametrize(
    "text",
    [
        '[Global]\nauth-url = "https://id.example:5000/v3"\npassword=SECRET-\n',
        "auth:\n  auth_url: https://id.example:5000\n",
    ],
)
def test_a_secret_gives_only_keystones_host(text):
    data = {"cloud.conf": base64.b64encode(text.encode()).decode(), "key": base64.b64encode(b"SECRET-\xff").decode()}
    stand_in = scrub.secret({"metadata": {"name": "s", "annotations": {"a": "SECRET-"}}, "data": data})
    assert stand_in["stringData"] == {"cloud.conf": "[Global]\nauth-url=https://id.example:5000\n"}
    assert "SECRET" not in json.dumps(stand_in)


@pytest.mark.parametrize(
    "arguments",
    ["{oidc-issuer-url: 'https://id.example/x', a-secret: SECRET-}",
     "[{name: oidc-issuer-url, value: 'https://id.example/x'}, {name: a-secret, value: SECRET-}]"],
)  # fmt: skip
def test_kubeadms_configuration_keeps_its_names(arguments):
    text = f"networking: {{dnsDomain: k8s.test}}\napiServer:\n  extraEnvs: [SECRET-]\n  extraArgs: {arguments}\n"
    item = scrub.config_map({"metadata": {"name": "kubeadm-config"}, "data": {"ClusterConfiguration": text}})
    kept = item["data"]["ClusterConfiguration"]
    assert "k8s.test" in kept and "https://id.example" in kept and "SECRET" not in kept
