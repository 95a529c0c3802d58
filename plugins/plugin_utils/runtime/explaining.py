"""The steps of the role explain. They write explain.json, and leave the other outputs as they are."""

import json
from typing import Any

from ansible.errors import AnsibleActionFail

from .. import pipeline
from ..model.errors import InvalidInput
from ..report import explanation, explanation_text
from ..trace.lookups import Lookup, Outcome
from . import controller_files, gathering, inventory, planning, probing, reports
from .adapter import AnsibleTask
from .store import Lifetime, PerHost, Slot

_FILE = "explain.json"
_PREDICTED = Slot[tuple[explanation.Explanation, list[str]]]("explanation", Lifetime.SURVEY)  # with the nodes that ask
_LOOKUP = PerHost[Lookup]("lookup", Lifetime.SURVEY)
_OUTCOME = PerHost[Outcome]("outcome of the lookup", Lifetime.SURVEY)


def check_question(task: AnsibleTask) -> dict[str, Any]:
    """Before any node is read. The answer to an earlier question must not pass for this one's."""
    variables = inventory.read_variables(task).variables
    try:
        if (old := controller_files.output_dir(variables) / _FILE).exists():
            controller_files.replace_files(old.parent, {}, [old])
        explanation.question(variables)
    except (InvalidInput, OSError) as error:
        raise _refusal(error) from None
    return {}


def predict(task: AnsibleTask) -> dict[str, Any]:
    try:
        name, asker = explanation.question(inventory.read_variables(task).variables)
        result = pipeline.run(gathering.gathered(task.variables, may_write=False))
        predicted, lookups = explanation.explain(result, name, asker)
    except InvalidInput as error:
        raise _refusal(error) from None
    for host in result.inputs.hosts:  # a Node that only the API knows may have the controller's name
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
        text = json.dumps(explanation.document(told), indent=2)
        controller_files.replace_files(folder, {_FILE: f"{text}\n"}, private=False)
    except (InvalidInput, OSError) as error:
        raise _refusal(error) from None
    planning.tell(explanation_text.paragraphs(told))
    return {}


def _refusal(error: Exception) -> Exception:
    failure: Exception = AnsibleActionFail(f"invalid-input: {reports.explained(error)}".strip())
    return failure
