"""name-unresolved, as a warning: an init container starts before the sidecar that answers its pod's queries."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import takewhile
from typing import Any, NamedTuple

from ....module_utils.dns.interceptors import MESH
from ....module_utils.kube.clients import NATIVE_SIDECARS, TEMPLATES
from ...model.addresses import is_local
from ...model.cluster import Workload
from ...model.documents import mapping_at, records_at, text_at
from ...model.findings import Finding
from ...model.messages import Location, Message, message, names_in
from ...model.objects import KubeObject, Objects
from ...trace.clients.workloads import client_workloads
from ...trace.forecast import Forecast
from ...trace.policies.catalog import in_table

Container = Mapping[str, Any]


class Mesh(NamedTuple):
    product: str
    proxy: str  # its sidecar's name
    helpers: str  # a pattern for its own init containers
    user: str  # whose traffic it doesn't capture
    switches: tuple[str, ...]  # the labels and annotations that inject it, the strongest first


_MESHES = (
    Mesh("Istio", "istio-proxy", "istio-.*", "1337", ("sidecar.istio.io/inject", "istio-injection", "istio.io/rev")),
    Mesh("Kuma", "kuma-sidecar", "kuma-.*", "5678", ("kuma.io/sidecar-injection",)),
    Mesh("Consul", "consul-dataplane", "consul-.*", "5995", ("consul.hashicorp.com/connect-inject",)),
)
_ISTIO_STARTS_FIRST = (1, 27)  # from this release on, it injects a native sidecar


def check_sidecars(forecast: Forecast) -> Iterator[Finding]:
    state = forecast.now.state
    objects = state.facts.objects
    capturing: dict[str, set[str]] = {}  # for each product: the workloads that ask for it, or "" for all
    for shown, row in in_table(objects):
        if row.effect == MESH:
            is_own = row.groups == ("apps",) and not row.name
            capturing.setdefault(row.product, set()).add(shown.key if is_own else "")
    istio_is_native = "Istio" in capturing and _injects_native_sidecars(objects)
    for workload in client_workloads(state):
        found = workload.object
        if not (found and records_at(found.pod_spec, "initContainers")) or workload.host_network:
            continue
        servers = workload.dns_config.nameservers if workload.dns_config and workload.dns_policy == "None" else ()
        if servers and all(map(is_local, servers)):
            early = _before(found, lambda container: container.get("restartPolicy") == "Always")
            yield from _finding(
                workload, early, message("sidecars.own", address=servers[0]), message("sidecars.own-fix")
            )
        for mesh in (mesh for mesh in _MESHES if capturing.get(mesh.product, set()) & {"", workload.key}):
            early = _before_proxy(found, mesh, objects, istio_is_native and mesh.product == "Istio")
            fix = message("sidecars.mesh-fix", product=mesh.product, user=mesh.user)
            yield from _finding(workload, early, message("sidecars.mesh", product=mesh.product), fix)


def _finding(workload: Workload, early: list[Container], sidecar: Message, fix: Message) -> Iterator[Finding]:
    if names := [text_at(container, "name") for container in early]:
        where = Location(workload.source, field="initContainers")
        yield Finding(
            code="name-unresolved",
            summary=message("sidecars.summary", names=names, where=where, sidecar=sidecar),
            fix=fix,
            subject=("init-container", *names_in(workload.source)),
            severity="warning",
            moments=("now", "cold-start"),
            cause="init-container",
            aspect=Location(workload.source),
        )


def _before(found: KubeObject, is_sidecar: Callable[[Container], bool]) -> list[Container]:
    return list(takewhile(lambda container: not is_sidecar(container), records_at(found.pod_spec, "initContainers")))


def _before_proxy(found: KubeObject, mesh: Mesh, objects: Objects, is_native: bool) -> list[Container]:
    """In a pod that has its sidecar already, the order shows: queries are captured once the mesh's own has run."""
    template = mapping_at(found.body, *TEMPLATES.get(found.kind, ("spec", "template")))
    namespace = objects.get("Namespace", found.namespace)
    marks = {
        **mapping_at(namespace.body if namespace else {}, "metadata", "labels"),
        **mapping_at(template, "metadata", "annotations"),
        **mapping_at(template, "metadata", "labels"),
    }
    early = _before(found, lambda container: container.get("name") == mesh.proxy)
    own = [number for number, container in enumerate(early) if re.fullmatch(mesh.helpers, text_at(container, "name"))]
    if own:
        early = early[own[0] :]
    elif len(early) == len(records_at(found.pod_spec, "initContainers")):
        switch = next((text_at(marks, key) for key in mesh.switches if key in marks), "false")
        has_proxy = any(each.get("name") == mesh.proxy for each in records_at(found.pod_spec, "containers"))
        native = text_at(marks, "sidecar.istio.io/nativeSidecar").lower() or str(is_native).lower()
        if not has_proxy and (switch.lower() in ("false", "disabled") or native == "true"):
            return []
    return [
        container
        for container in early
        if not re.fullmatch(mesh.helpers, text_at(container, "name")) and container.get("restartPolicy") != "Always"
        if text_at(container, "securityContext", "runAsUser") != mesh.user
    ]


def _injects_native_sidecars(objects: Objects) -> bool:
    planes = (found for found in objects.of_kind("Deployment") if found.name.startswith("istiod"))
    for container in (container for found in planes for container in records_at(found.pod_spec, "containers")):
        env = {text_at(variable, "name"): text_at(variable, "value") for variable in records_at(container, "env")}
        release = re.search(r":v?(\d+)\.(\d+)", text_at(container, "image").rpartition("/")[2])
        by_default = bool(release and (int(release[1]), int(release[2])) >= _ISTIO_STARTS_FIRST)
        return {"true": True, "false": False}.get(env.get(NATIVE_SIDECARS, "").lower(), by_default)
    return False
