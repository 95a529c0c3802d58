"""The settings of probe pods."""

import re
from typing import NamedTuple

from ...model.errors import InvalidInput
from ...model.findings import Finding
from ...model.messages import Location, message
from ...model.variables import Variables

_IMAGE = "python:3.13-alpine"
_NAMESPACE = re.compile(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?")
IGNORED = Finding(
    "setting-ignored",
    message("probe_pods.ignored", where=Location("noloop_probe_pods")),
    message("probe_pods.ignored-fix"),
    severity="warning",
    moments=("now",),
    subject=("noloop_probe_pods",),
)


class PodSettings(NamedTuple):
    image: str
    namespace: str


def pod_settings(variables: Variables) -> PodSettings | None:
    """None unless probe pods are wanted. Raises InvalidInput."""
    if not variables.boolean("noloop_probe_pods"):
        return None
    image, namespace = variables.line("noloop_probe_image", _IMAGE), variables.line("noloop_probe_namespace", "default")
    if not re.fullmatch(r"[\w][\w./:@-]*", image) or "://" in image:
        raise InvalidInput(message("probe_pods.bad-image", where=Location("noloop_probe_image"), value=image))
    if not _NAMESPACE.fullmatch(namespace):
        where = Location("noloop_probe_namespace")
        raise InvalidInput(message("probe_pods.bad-namespace", where=where, value=namespace))
    return PodSettings(image, namespace)
