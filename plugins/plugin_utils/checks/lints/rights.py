"""What a live read went without, for want of a right that an audit can spare."""

from collections.abc import Iterator

from ....module_utils.kube.objects import NOT_READ
from ...model.documents import text_at
from ...model.findings import Finding
from ...trace.forecast import Forecast

_LOST = {
    "cloud": "the cloud's address is taken to be a name outside the cluster",
    "values": "the chart's values in it are not known",
    "workloads": "their DNS settings and host ports are not judged",
}


def check_rights(forecast: Forecast) -> Iterator[Finding]:
    notes = [one.body for one in forecast.cluster.facts.objects.of_kind(NOT_READ)]
    for note in notes:
        if lost := _LOST.get(text_at(note, "purpose")):
            summary = f"The kubeconfig may not {text_at(note, 'request')}, so {lost}."
            fix = "Use a kubeconfig with that right, or give the object in noloop_manifests."
            yield Finding("not-inspected", summary, fix, severity="warning", moments=("now",))
    if any(text_at(note, "purpose") == "cloud" for note in notes):
        yield from _blind_cures(forecast)


def _blind_cures(forecast: Forecast) -> Iterator[Finding]:
    """The node's DNS would cut a controller off from a Keystone that only the cluster answers for."""
    for found, planned in zip(forecast.cluster.workloads, forecast.now.state.workloads, strict=True):
        is_known = any(need.source == "auth-url" for need in found.needs)
        if found.openstack and found.dns_policy != planned.dns_policy and not is_known:
            yield Finding(
                code="change-blocked",
                summary=f"{found.source} needs another dnsPolicy, but its auth-url could not be read.",
                fix="Use a kubeconfig that may get its Secret, or set external_openstack_auth_url.",
                moments=("now",),
            )
