"""The kubeconfig that the operator gives on the controller."""

import os
from contextlib import suppress
from pathlib import Path

import yaml

from ..model.documents import text_at
from ..model.errors import InvalidInput
from ..model.messages import Location, message
from ..model.variables import Variables
from .paths import absolute


def chosen(variables: Variables) -> tuple[str, str]:
    """Its path and context, or two empty strings. Raises InvalidInput.

    The current context is named here, so that `kubectl config use-context` can't move a running repair elsewhere.
    """
    given, context = variables.path("noloop_kubeconfig"), variables.line("noloop_kube_context")
    if not given:
        if context:
            raise InvalidInput(
                message("input.context-alone", where=Location("noloop_kube_context")),
                message("input.context-alone-fix"),
            )
        return "", ""
    if not context and "noloop_kube_context" in variables.values:  # a pipeline has lost it
        summary = message("settings.empty-context", where=Location("noloop_kube_context"))
        raise InvalidInput(summary, message("settings.empty-context-fix"))
    if not os.path.isfile(path := absolute(given)):
        raise InvalidInput(
            message("input.no-kubeconfig", where=Location("noloop_kubeconfig"), value=str(path)),
            message("input.no-kubeconfig-fix"),
        )
    return str(path), context or _current_context(path)


def _current_context(path: Path) -> str:
    with suppress(OSError, yaml.YAMLError):  # the client says what is wrong with the file
        return text_at(yaml.load(path.read_bytes(), yaml.BaseLoader), "current-context")
    return ""
