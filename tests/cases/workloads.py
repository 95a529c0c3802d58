"""Objects for the tests of workloads as clients, and an audit of them."""

import textwrap
from dataclasses import replace

import yaml

from plugins.plugin_utils.model.inputs import LiveInput
from tests.cases import product
from tests.cases.fleet import Fleet

NODE = {"is": ["debian", "plain", "kubeadm"]}
COREFILE = ".:53 {\n kubernetes cluster.local\n forward . /etc/resolv.conf\n}\n"


def made(version, kind, key, labels=None, **fields):
    namespace, _, name = key.rpartition("/")
    metadata = {
        "name": name,
        **({"namespace": namespace} if namespace else {}),
        **({"labels": labels} if labels else {}),
    }
    return {"apiVersion": version, "kind": kind, "metadata": metadata, **fields}


def workload(key, labels, container, kind="Deployment", **pod):
    template = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "main", **container}], **pod}}
    return made("apps/v1", kind, key, spec={"selector": {"matchLabels": labels}, "template": template})


def app(key="shop/web", url="https://db:443", image="debian:12", **pod):
    env = [{"name": "BACKEND_URL", "value": url}] if url else []
    return workload(key, {"app": key.rpartition("/")[2]}, {"image": image, "env": env}, **pod)


def service(key, address, **spec):
    return made("v1", "Service", key, spec={"clusterIP": address, "ports": [{"port": 443}], **spec})


def coredns(corefile=COREFILE, port=53):
    ports = [{"name": "dns", "containerPort": port, "protocol": "UDP"}, {"name": "dns-tcp", "containerPort": port}]
    container = {"image": "coredns/coredns:1.11.3", "args": ["-conf", "/etc/coredns/Corefile"], "ports": ports}
    container["volumeMounts"] = [{"name": "config", "mountPath": "/etc/coredns"}]
    volumes = [{"name": "config", "configMap": {"name": "coredns"}}]
    served = [{"name": each.lower(), "port": 53, "targetPort": port, "protocol": each} for each in ("UDP", "TCP")]
    return [
        made("v1", "ConfigMap", "kube-system/coredns", data={"Corefile": corefile.replace(":53 ", f":{port} ")}),
        workload("kube-system/coredns", {"k8s-app": "kube-dns"}, container, dnsPolicy="Default", volumes=volumes),
        service("kube-system/kube-dns", "10.96.0.10", selector={"k8s-app": "kube-dns"}, ports=served),
    ]


def daemon(name, image, *arguments):
    container = {"image": image, "args": list(arguments)}
    return workload(f"kube-system/{name}", {"k8s-app": name}, container, "DaemonSet", hostNetwork=True)


def inputs(folder, objects, nodes=1, live=None, **variables):
    hosts = dict.fromkeys(["cp1", "w1"][:nodes], NODE)
    texts = [textwrap.dedent(item) if isinstance(item, str) else yaml.safe_dump(item) for item in objects]
    found = Fleet(folder, {"hosts": hosts, "manifests": [{"text": text} for text in texts], "vars": variables}).inputs()
    return replace(found, live=None if live is None else LiveInput(live))


def audit(*arguments, **options):
    return product.audit(inputs(*arguments, **options))


def told(run, code):
    """The severity of each such finding, and all that they say."""
    found = [finding for finding in run.report["findings"] if finding["code"] == code]
    return [finding["severity"] for finding in found], " ".join(f"{one['message']} {one['fix']}" for one in found)
