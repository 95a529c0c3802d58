"""What the name of a pod tells. Each is NAMESPACE/NAME."""

import re

# What a controller adds to its own name. Kubernetes' random strings have no vowels.
_RANDOM = "[bcdfghjklmnpqrstvwxz2456789]"
_SUFFIX = re.compile(rf"(-{_RANDOM}{{6,10}}|-\d{{8,}})?-{_RANDOM}{{5}}$|-\d+$")


def namespace_of(pod: str) -> str:
    return pod.partition("/")[0]


def workload_of(pod: str) -> str:
    """The Deployment, DaemonSet, StatefulSet, Job or CronJob that would give a pod this name; else the pod."""
    return _SUFFIX.sub("", pod)
