"""Run short programs in pods on given nodes, and return what they print.

Each pod belongs to a Job. So no ReplicaSet adopts it, and the cluster itself ends and removes it if this run is killed.
"""

import json
import secrets
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ....module_utils.kube.client import ApiError, Client
from ....module_utils.kube.objects import Object, Ref, dig, ref
from .settings import PodSettings

LABEL = "noloop.dns/probe"  # its value is the run
POD_SECONDS = 90  # with the image's pull
KEPT_SECONDS = 60  # after its end, for its log to be read
_FLEET_SECONDS = 180  # no pod starts later
_AT_ONCE = 50
_POLL_SECONDS = 0.5
_CONTAINER = "probe"
_NOBODY = 65534
_HOPELESS = ("ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "CreateContainerConfigError")


class Task(NamedTuple):
    node: str
    dns_policy: str
    arguments: Sequence[str]  # for `python3 -c`. The program prints one line of JSON


class Outcome(NamedTuple):
    value: Any = None
    not_run: str = ""  # a key in report/messages/not_run.yml
    detail: str = ""


def run(client: Client, settings: PodSettings, tasks: Sequence[Task]) -> list[Outcome]:
    """One for each task."""
    return _Run(client, settings, tasks).outcomes() if tasks else []


def pod_template(task: Task, image: str, run_id: str) -> Object:
    """It meets the Pod Security level `restricted`, and has no label that a Service could select."""
    container = {
        "name": _CONTAINER,
        "image": image,
        "command": ["python3", "-I", "-c", *(word.replace("$", "$$") for word in task.arguments)],  # $(X) is expanded
        "resources": {"requests": {"cpu": "1m", "memory": "32Mi"}, "limits": {"cpu": "1", "memory": "128Mi"}},
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "capabilities": {"drop": ["ALL"]},
            "readOnlyRootFilesystem": True,
        },
    }
    spec = {
        "nodeName": task.node,
        "dnsPolicy": task.dns_policy,
        "tolerations": [{"operator": "Exists"}],
        "restartPolicy": "Never",
        "terminationGracePeriodSeconds": 1,
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        "securityContext": {
            "runAsNonRoot": True,
            "runAsUser": _NOBODY,
            "runAsGroup": _NOBODY,
            "seccompProfile": {"type": "RuntimeDefault"},
        },
        "containers": [container],
    }
    no_sidecar = {"sidecar.istio.io/inject": "false", "linkerd.io/inject": "disabled"}
    return {"metadata": {"labels": {LABEL: run_id}, "annotations": no_sidecar}, "spec": spec}


class _Run:
    def __init__(self, client: Client, settings: PodSettings, tasks: Sequence[Task]) -> None:
        self._client, self._settings, self._id = client, settings, secrets.token_hex(4)
        self._tasks = {f"noloop-probe-{self._id}-{number}": task for number, task in enumerate(tasks)}
        self._started: dict[str, float] = {}  # the Jobs that may exist
        self._done: dict[str, Outcome] = {}

    def outcomes(self) -> list[Outcome]:
        rest = Outcome(not_run="deadline")
        try:
            self._work(deque(self._tasks), time.monotonic() + _FLEET_SECONDS)
        except ApiError as error:
            rest = Outcome(not_run="pod-refused", detail=str(error))
        finally:
            with suppress(ApiError):  # their deadline removes them
                for name in self._started:
                    self._client.delete(self._job(name))
        return [self._done.get(name, rest) for name in self._tasks]

    def _work(self, waiting: deque[str], last_start: float) -> None:
        # A Job takes a pod that admission refuses, and would only tell so in an Event.
        trial = pod_template(self._tasks[waiting[0]], self._settings.image, self._id)
        self._client.create(ref("v1", "Pod", self._settings.namespace, waiting[0]), trial, dry_run=True)
        while self._started or (waiting and time.monotonic() < last_start):
            while waiting and len(self._started) < _AT_ONCE and time.monotonic() < last_start:
                self._start(waiting.popleft())
            time.sleep(_POLL_SECONDS)
            pods = self._client.each(ref("v1", "Pod", self._settings.namespace), f"{LABEL}={self._id}")
            by_job = {owner["name"]: pod for pod in pods for owner in pod["metadata"].get("ownerReferences", ())}
            for name, started in list(self._started.items()):
                if outcome := self._outcome(by_job.get(name, {}), time.monotonic() > started + POD_SECONDS):
                    self._done[name] = outcome
                    self._client.delete(self._job(name))
                    del self._started[name]

    def _job(self, name: str) -> Ref:
        return ref("batch/v1", "Job", self._settings.namespace, name)

    def _start(self, name: str) -> None:
        spec = {
            "template": pod_template(self._tasks[name], self._settings.image, self._id),
            "backoffLimit": 0,
            "activeDeadlineSeconds": POD_SECONDS + 10,  # it deletes the pod, whose state tells why it is late
            "ttlSecondsAfterFinished": KEPT_SECONDS,
        }
        self._started[name] = time.monotonic()
        self._client.create(self._job(name), {"metadata": {"labels": {LABEL: self._id}}, "spec": spec})

    def _outcome(self, pod: Object, is_late: bool) -> Outcome | None:
        """None while there is hope."""
        statuses = dig(pod, "status", "containerStatuses") or []
        state = next((status.get("state") for status in statuses if status["name"] == _CONTAINER), None)
        ended, phase = dig(state, "terminated"), dig(pod, "status", "phase")
        if ended and not ended["exitCode"]:
            return self._printed(pod)
        reason = dig(pod, "status", "reason") or dig(ended or dig(state, "waiting"), "reason") or phase or "NotCreated"
        if ended or phase == "Failed" or reason in _HOPELESS:
            return Outcome(not_run="pod-failed", detail=reason)
        return Outcome(not_run="pod-late", detail=reason) if is_late else None

    def _printed(self, pod: Object) -> Outcome:
        target = ref("v1", "Pod", self._settings.namespace, pod["metadata"]["name"])
        try:
            return Outcome(json.loads(self._client.from_kubelet(target, f"log?container={_CONTAINER}", patient=True)))
        except ApiError as error:
            return Outcome(not_run="no-log", detail=str(error))
        except ValueError:
            return Outcome(not_run="bad-log")
