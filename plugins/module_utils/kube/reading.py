"""Read the objects that bear on DNS from a live cluster."""

from __future__ import annotations

import re
from contextlib import contextmanager
from typing import Callable, Iterator, TypedDict

from . import scrub
from .client import ApiError, Client
from .config import KubeconfigError
from .objects import HOLDING, JOURNAL, SYSTEM, Object, Ref, describe, dig, ref, resource, selector_of

_CONFIG_MAPS = re.compile(r"coredns-custom|kubelet-config(-[0-9.]+)?|kubeadm-config|kubernetes-services-endpoint")
_DNS_IMAGE = re.compile(r"(^|/)[^/]*(coredns|node-cache)[^/]*$")
_DNS_APPS = ("kube-dns", "coredns", "node-local-dns", "nodelocaldns")
_SYSTEM_NAMESPACE = re.compile(r"kube-.*|(calico|cilium|tigera|openstack)(-.*)?")
_EARLY_TAINTS = ("node.cloudprovider.kubernetes.io/uninitialized", "node.kubernetes.io/not-ready")
_CLOUD_CONTROLLER = re.compile(r"cloud-controller|cloud-provider|\bo?ccm\b")
_RKE2_COREDNS = ref("helm.cattle.io/v1", "HelmChartConfig", SYSTEM, "rke2-coredns")


class ClusterFacts(TypedDict):
    objects: list[Object]
    error: str  # why the cluster could not be read, in whole or in part; `objects` has what was
    forbidden: list[str]  # such as "list services"
    server: str
    version: str
    unfinished: bool


def read(kubeconfig: str) -> ClusterFacts:
    facts = ClusterFacts(objects=[], error="", forbidden=[], server="", version="", unfinished=False)
    try:
        client = Client(kubeconfig, retry_reads=True)
        facts["server"] = client.server
        facts["version"] = client.version()
        reader = _Reader(client)
        unfinished = dig(reader.get(JOURNAL), "data", "unfinished") == "true"
        facts["objects"] = list(reader.objects())
        facts["unfinished"] = unfinished or reader.saw_held_service
        facts["forbidden"] = reader.forbidden
        facts["error"] = "; ".join(f"{why} (at: {', '.join(requests)})" for why, requests in reader.failed.items())
    except (KubeconfigError, ApiError) as error:
        facts["error"] = str(error)
    return facts


class _Reader:
    def __init__(self, client: Client) -> None:
        self._client = client
        self.forbidden: list[str] = []
        self.failed: dict[str, list[str]] = {}  # the requests, by reason
        self.saw_held_service = False
        self._silence: ApiError | None = None  # once the server stops answering, each request would only time out

    def objects(self) -> Iterator[Object]:
        yield from map(scrub.node, self._each(ref("v1", "Node")))
        for service in self._each(ref("v1", "Service")):
            self.saw_held_service |= bool(dig(service, "metadata", "labels", HOLDING))
            yield scrub.service(service)
        workloads = [
            scrub.workload(item)
            for kind in ("Deployment", "DaemonSet")
            for item in self._each(ref("apps/v1", kind))
            if _serves_dns(item) or _may_be_awaited(item)
        ]
        yield from workloads
        servers = list(filter(_serves_dns, workloads))
        yield from self._config_maps(servers, workloads)
        for server in servers:
            pods = self._each(ref("v1", "Pod", server["metadata"]["namespace"]), selector_of(server))
            yield from (scrub.pod(pod) for pod in pods if not pod["metadata"].get("deletionTimestamp"))
        if any("rke2" in server["metadata"]["name"] for server in servers):
            yield from self._scrubbed([_RKE2_COREDNS], scrub.helm_chart_config)
        secrets = {name for item in filter(_controls_cloud, workloads) for name in _mounted(item, "secret")}
        yield from self._scrubbed([ref("v1", "Secret", *name) for name in sorted(secrets)], scrub.secret)

    def get(self, target: Ref) -> Object | None:
        with self._noting(f"get {describe(target)}"):
            return self._answering().get(target)
        return None

    def _each(self, target: Ref, labels: str = "") -> Iterator[Object]:
        place = f" in {target['namespace']}" if target["namespace"] else ""
        with self._noting(f"list {resource(target)}{place}"):
            yield from self._answering().each(target, labels)

    def _answering(self) -> Client:
        if self._silence:
            raise self._silence
        return self._client

    @contextmanager
    def _noting(self, request: str) -> Iterator[None]:
        """A request that fails is noted, and the read goes on."""
        try:
            yield
        except ApiError as error:
            if error.status == 0:
                self._silence = error
            (self.forbidden if error.status == 403 else self.failed.setdefault(str(error), [])).append(request)

    def _scrubbed(self, targets: list[Ref], cut: Callable[[Object], Object]) -> Iterator[Object]:
        return map(cut, filter(None, map(self.get, targets)))

    def _config_maps(self, servers: list[Object], workloads: list[Object]) -> Iterator[Object]:
        wanted = {name for server in servers for name in _mounted(server, "configMap")}
        wanted |= {name for item in workloads for name in _sourced(item) if _CONFIG_MAPS.fullmatch(name[1])}
        for item in self._each(ref("v1", "ConfigMap", SYSTEM)):
            name = item["metadata"]["name"]
            if (SYSTEM, name) in wanted or _CONFIG_MAPS.fullmatch(name) or "Corefile" in (item.get("data") or {}):
                yield scrub.config_map(item)
        elsewhere = [ref("v1", "ConfigMap", *name) for name in sorted(wanted) if name[0] != SYSTEM]
        yield from self._scrubbed(elsewhere, scrub.config_map)


def _pod_spec(workload: Object) -> Object:
    return dict(workload["spec"]["template"]["spec"])


def _serves_dns(workload: Object) -> bool:
    return dig(workload, "spec", "template", "metadata", "labels", "k8s-app") in _DNS_APPS or any(
        _DNS_IMAGE.search(container.get("image", "")) for container in _pod_spec(workload)["containers"]
    )


def _may_be_awaited(workload: Object) -> bool:
    spec = _pod_spec(workload)
    return bool(
        _SYSTEM_NAMESPACE.fullmatch(workload["metadata"]["namespace"])
        or spec.get("hostNetwork")
        or _controls_cloud(workload)
        or any(toleration.get("key") in _EARLY_TAINTS for toleration in spec.get("tolerations") or [])
        or any("/cni" in (dig(volume, "hostPath", "path") or "") for volume in spec.get("volumes") or [])
    )


def _controls_cloud(workload: Object) -> bool:
    images = [container.get("image", "") for container in _pod_spec(workload)["containers"]]
    return any(_CLOUD_CONTROLLER.search(text) for text in (workload["metadata"]["name"], *images))


def _mounted(workload: Object, kind: str) -> list[tuple[str, str]]:
    """The namespace and name of each "secret" or "configMap" in the workload's volumes."""
    volumes = _pod_spec(workload).get("volumes") or []
    sources = [source for volume in volumes for source in dig(volume, "projected", "sources") or [volume]]
    names = [dig(source, kind, "name") or dig(source, kind, "secretName") for source in sources]
    return [(workload["metadata"]["namespace"], name) for name in names if name]


def _sourced(workload: Object) -> list[tuple[str, str]]:
    """The namespace and name of each ConfigMap that gives the workload its environment."""
    sources = [source for container in _pod_spec(workload)["containers"] for source in container.get("envFrom") or []]
    names = [dig(source, "configMapRef", "name") for source in sources]
    return [(workload["metadata"]["namespace"], name) for name in names if name]
