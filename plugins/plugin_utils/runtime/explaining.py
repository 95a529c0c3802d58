"""The steps of the role explain. They write explain.json, and leave the other outputs as they are."""

from typing import Any

from ansible.errors import AnsibleActionFail

from .. import api
from ..model.errors import InvalidInput
from ..report import explanation, explanation_text, revisions
from ..trace.lookups import Lookup, Outcome
from . import gathering, planning, probing, run_settings
from .adapter import AnsibleTask
from .store import Lifetime, PerHost, Slot

_PREDICTED = Slot[tuple[explanation.Explanation, list[str]]]("explanation", Lifetime.SURVEY)  # with the nodes that ask
_LOOKUP = PerHost[Lookup]("lookup", Lifetime.SURVEY)
_OUTCOME = PerHost[Outcome]("outcome of the lookup", Lifetime.SURVEY)


def check_question(task: AnsibleTask) -> dict[str, Any]:
    try:
        api.begin_explanation(run_settings.read(task).variables)
    except (InvalidInput, OSError) as error:
        raise _refusal(error) from None
    return {}


def predict(task: AnsibleTask) -> dict[str, Any]:
    try:
        predicted, lookups = api.follow(inputs := gathering.gathered(task.variables, may_write=False))
    except InvalidInput as error:
        raise _refusal(error) from None
    for host in inputs.hosts:  # a Node that only the API knows may have the controller's name
        if host.snapshot and host.name in lookups:
            _LOOKUP[host.name].put(lookups[host.name])
    _PREDICTED.put((predicted, list(lookups)))
    return {}


def look_up(task: AnsibleTask) -> dict[str, Any]:
    if not (lookup := _LOOKUP[task.host].get()):
        return {"skipped": True}
    _OUTCOME[task.host].put(lookup.send(probing.sender(task)))
    return {}


def explain(_: AnsibleTask) -> dict[str, Any]:
    folder, (predicted, hosts) = gathering.SURVEY.require().output_dir, _PREDICTED.require()
    missing = Outcome(not_sent="this play has no such host to send queries")
    told = explanation.with_outcomes(predicted, {host: _OUTCOME[host].get() or missing for host in hosts})
    try:
        api.write_explanation(folder, told)
    except (InvalidInput, OSError) as error:
        raise _refusal(error) from None
    planning.tell(explanation_text.paragraphs(told))
    return {}


def _refusal(error: Exception) -> Exception:
    failure: Exception = AnsibleActionFail(f"invalid-input: {revisions.explained(error)}".strip())
    return failure
