"""Probe from a node straight after it was read. There is no task for it, so it costs nothing when it is off."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...module_utils.dns.client import Result
from ...module_utils.dns.wire import Question
from ..model.errors import InvalidInput
from ..model.inputs import HostInput
from ..model.probes import Probes
from ..probe_queries import probe
from . import manifest_files

# Runs dns_probe on the node with these arguments. Returns its result, and why it failed or "".
Module = Callable[[dict[str, Any]], tuple[dict[str, Any], str]]


class _ModuleFailed(Exception):
    pass


def probe_node(host: HostInput, module: Module) -> Probes:
    def ask(servers: list[str], questions: list[Question]) -> list[Result]:
        result, failure = module({"servers": servers, "queries": [asked._asdict() for asked in questions]})
        if "results" not in result:
            raise _ModuleFailed(failure or str(result.get("msg", "the node gave no result.")))
        return list(result["results"])

    if host.variables.has("noloop_root"):
        return Probes(error="the node is a folder (noloop_root).")
    try:
        return probe(host, manifest_files.read_manifests(host.variables), ask)
    except (InvalidInput, _ModuleFailed) as error:
        return Probes(error=str(error))
