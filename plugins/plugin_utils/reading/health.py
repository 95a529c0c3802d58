"""Whether a DNS server's pods are ready, and why not, from the status of its workloads, their Pods and Events."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...module_utils.kube import symptoms
from ...module_utils.kube.symptoms import Symptom
from ..model.cluster import DnsServer
from ..model.documents import dig, mapping_at, records_at, text_at
from ..model.findings import listing
from ..model.objects import DNS_NAME, KubeObject, Objects
from .servers import names_cache

Record = Mapping[str, Any]
_APPS = {"coredns": ("kube-dns", "coredns"), "node-cache": ("node-local-dns", "nodelocaldns")}
_ROLLING = ("NewReplicaSetCreated", "FoundNewReplicaSet", "ReplicaSetUpdated")
_STARTING = ("", "ContainerCreating", "PodInitializing")


@dataclass(frozen=True)
class Trouble:
    """Why one pod is not ready, or why there is none."""

    kind: str  # a symptom's, or "crash", "memory", "unscheduled", "starting" or "unknown"
    says: str
    pod: str = ""
    node: str = ""
    crashes: bool = False


@dataclass(frozen=True)
class Health:
    ready: bool  # at least one pod is
    troubles: Sequence[Trouble]
    rolling: bool

    @property
    def is_starting(self) -> bool:
        """A rollout is under way, and nothing says that it will fail."""
        return self.rolling and all(one.kind in ("starting", "unknown") for one in self.troubles)

    @property
    def why(self) -> str:
        groups: dict[str, list[Trouble]] = {}
        for one in self.troubles:
            groups.setdefault(one.says, []).append(one)
        return "; ".join(f"{says}{_which(group)}" for says, group in list(groups.items())[:3])


def _which(group: list[Trouble]) -> str:
    pods = [f"{one.pod} on {one.node}" if one.node else one.pod for one in group if one.pod]
    return f" ({listing(pods, 3)})" if pods else ""


def health_of(server: DnsServer, objects: Objects) -> Health | None:
    """None where the objects don't show it, as with manifests that have never been applied."""
    selectors = list(_selectors(server, objects))

    def is_its(found: KubeObject, *labels: str) -> bool:
        marks = mapping_at(found.body, *labels, "metadata", "labels")
        in_place = found.namespace == server.key.partition("/")[0]
        is_selected = any(all(marks.get(key) == value for key, value in one.items()) for one in selectors)
        is_alike = in_place and is_selected and names_cache(found.name) == (server.program == "node-cache")
        return is_alike or found is server.workload.object

    workloads = [one for one in objects.of_kind("Deployment", "DaemonSet") if is_its(one, "spec", "template")]
    workloads = list(filter(_has_status, workloads))
    pods = [one for one in objects.of_kind("Pod") if is_its(one) and _counts(one)]
    present = [pod for pod in pods if text_at(pod.body, "status", "phase") not in ("Failed", "Succeeded")]
    wanted = sum(map(_wanted, workloads))
    if not pods and not wanted and (not workloads or server.program == "node-cache" or _is_scaled_up(objects)):
        return None
    counted = sum(_number(one, "readyReplicas") + _number(one, "numberReady") for one in workloads)
    # A workload's status lags behind its pods, so it counts only for those that we weren't shown.
    ready = any(map(_is_ready, present)) or (counted > 0 and len(present) < wanted)
    events = _warnings(objects)
    unready = [pod for pod in present or pods if not _is_ready(pod)]
    troubles = [_trouble(pod, events.get(pod.key, [])) for pod in unready]
    if not pods and counted < max(wanted, 1):
        troubles = list(map(_without_pods, workloads))
    return Health(ready, troubles, any(map(_is_rolling, workloads)))


def _selectors(server: DnsServer, objects: Objects) -> Iterator[Record]:
    """Whatever else stands behind CoreDNS's Service answers as well."""
    own = server.workload.object
    chosen = mapping_at(own.body, "spec", "selector", "matchLabels") if own else {}
    yield from [chosen] if chosen else ({"k8s-app": app} for app in _APPS[server.program])
    for service in objects.of_kind("Service") if server.program == "coredns" else ():
        if DNS_NAME.search(service.name) and service.namespace == server.key.partition("/")[0]:
            yield from filter(None, [mapping_at(service.body, "spec", "selector")])


def _number(workload: KubeObject, key: str) -> int:
    text = text_at(workload.body, "status", key)
    return int(text) if text.isdecimal() else 0


def _wanted(workload: KubeObject) -> int:
    return max(_number(workload, key) for key in ("replicas", "unavailableReplicas", "desiredNumberScheduled"))


def _has_status(workload: KubeObject) -> bool:
    """Generators write a status that is empty, or all zeros."""
    return bool(_wanted(workload) or _number(workload, "observedGeneration"))


def _is_scaled_up(objects: Objects) -> bool:
    """Whether an autoscaler is about to give CoreDNS its first pods."""
    scalers = (one for one in objects.of_kind("Deployment") if "dns" in one.name and "autoscaler" in one.name)
    return any(_number(one, "readyReplicas") or not _has_status(one) for one in scalers)


def _is_rolling(workload: KubeObject) -> bool:
    generation, seen = text_at(workload.body, "metadata", "generation"), _number(workload, "observedGeneration")
    updated = dig(workload.body, "status", "updatedNumberScheduled")
    return (
        (generation.isdecimal() and 0 < seen < int(generation))
        or text_at(_condition(workload, "Progressing"), "reason") in _ROLLING
        or (updated is not None and _number(workload, "updatedNumberScheduled") < _wanted(workload))
    )


def _condition(found: KubeObject, kind: str) -> Record:
    return next((one for one in records_at(found.body, "status", "conditions") if one.get("type") == kind), {})


def _containers(pod: KubeObject) -> list[Record]:
    return records_at(pod.body, "status", "initContainerStatuses") + records_at(pod.body, "status", "containerStatuses")


def _counts(pod: KubeObject) -> bool:
    status = mapping_at(pod.body, "status")
    shows = status.get("phase") in ("Pending", "Failed") or _condition(pod, "Ready") or _containers(pod)
    return bool(shows) and not dig(pod.body, "metadata", "deletionTimestamp")


def _is_ready(pod: KubeObject) -> bool:
    """YAML reads an unquoted True as a boolean, whose text is the same."""
    if condition := _condition(pod, "Ready"):
        return text_at(condition, "status").lower() == "true"
    containers = records_at(pod.body, "status", "containerStatuses")
    return bool(containers) and all(one.get("ready") is True for one in containers)


def _warnings(objects: Objects) -> dict[str, list[Record]]:
    """By pod, the newest first. Both of the API's forms of an Event are read."""
    found: dict[str, list[Record]] = {}
    for event in objects.of_kind("Event"):
        about = mapping_at(event.body, "involvedObject") or mapping_at(event.body, "regarding")
        if text_at(event.body, "type") != "Normal" and text_at(about, "kind") in ("Pod", ""):
            found.setdefault(f"{event.namespace}/{text_at(about, 'name')}", []).append(event.body)
    for events in found.values():
        events.sort(key=lambda one: text_at(one, "lastTimestamp") or text_at(one, "eventTime"), reverse=True)
    return found


def _without_pods(workload: KubeObject) -> Trouble:
    if failure := _condition(workload, "ReplicaFailure"):
        return _told("other", f"{workload.source} can't create pods", [text_at(failure, "message")])
    if not _wanted(workload):
        return Trouble("other", f"{workload.source} is scaled to no pods")
    ready = _number(workload, "readyReplicas") + _number(workload, "numberReady")
    return Trouble("unknown", f"{workload.source} has {ready} of {_wanted(workload)} pods ready, and no Pod was read")


def _trouble(pod: KubeObject, events: list[Record]) -> Trouble:
    found = _cause(pod, events)
    return Trouble(found.kind, found.says, pod.name, text_at(pod.body, "spec", "nodeName"), found.crashes)


def _cause(pod: KubeObject, events: list[Record]) -> Trouble:
    """An Event outlives its trouble, so it counts only for the stage that the pod is still in."""

    def messages(*reasons: str) -> list[str]:
        return [text_at(one, "message") or text_at(one, "note") for one in events if text_at(one, "reason") in reasons]

    if text_at(pod.body, "status", "phase") in ("Failed", "Succeeded"):
        reason = text_at(pod.body, "status", "reason") or "ended"
        return _told("other", reason, [text_at(pod.body, "status", "message")])
    scheduled, containers = _condition(pod, "PodScheduled"), _containers(pod)
    if not (containers or text_at(pod.body, "spec", "nodeName")):
        refusals = [*filter(None, [text_at(scheduled, "message")]), *messages("FailedScheduling")]
        is_refused = refusals or text_at(scheduled, "status") == "False"
        return _told("unscheduled" if is_refused else "starting", "Pending, as no node takes it", refusals)
    container = next((one for one in containers if one.get("ready") is not True), {})
    if containers and not container:
        return Trouble("other", "not ready though it runs, as when its node doesn't report")
    waiting, own = text_at(container, "state", "waiting", "reason"), text_at(container, "state", "waiting", "message")
    ended = mapping_at(container, "state", "terminated") or mapping_at(container, "lastState", "terminated")
    logged = symptoms.in_log(text_at(pod.body, "metadata", "annotations", symptoms.LOG) or text_at(ended, "message"))
    if "Image" in waiting:
        return _told("other", f"{waiting} for {text_at(container, 'image') or 'its image'}", [own, *messages("Failed")])
    if waiting == "CrashLoopBackOff" or (ended and not waiting):
        return _crash(waiting, ended, logged)
    if "running" in mapping_at(container, "state"):
        found = _told("starting", "running, but not ready", messages("Unhealthy"))
        return Trouble(logged.kind, f"running, but not ready, and it logs `{logged.phrase}`") if logged else found
    earlier = messages("FailedCreatePodSandBox", "FailedMount", "NetworkNotReady", "Failed")
    return _told("starting" if waiting in _STARTING else "other", waiting or "not started", [own, *earlier])


def _crash(waiting: str, ended: Record, logged: Symptom | None) -> Trouble:
    reason, code = text_at(ended, "reason"), text_at(ended, "exitCode")
    says = waiting or "restarting"
    says += f", last ended with {reason or 'an error'}{f' and exit code {code}' if code else ''}" if ended else ""
    says += f", and it logs `{logged.phrase}`" if logged else ""
    kind = "memory" if reason == "OOMKilled" else logged.kind if logged else "crash"
    return Trouble(kind, says, crashes=True)


def _told(kind: str, says: str, messages: list[str]) -> Trouble:
    """With the first message that we know; one that names a cause of ours goes before the rest."""
    known = sorted(filter(None, map(symptoms.in_message, messages)), key=lambda one: one.kind == "other")
    return Trouble(known[0].kind, f"{says}: `{known[0].phrase}`") if known else Trouble(kind, says)
