"""Wording and line numbers decide nothing: no verdict, no plan and no id."""

import copy
import re
from fnmatch import fnmatch
from functools import cache
from hashlib import sha256

import pytest

from plugins.plugin_utils.report import sentences
from tests.cases import product
from tests.cases.fleet import CASES, Fleet
from tests.cases.trial import needs_ansible

IN_PROCESS = [name for name, case in CASES.items() if not needs_ansible(case)]
REAL_TEXTS = sentences.texts()
FINDING_KEYS = ("id", "same_as", "code", "severity", "hosts", "moments", "accepted", "fixed_by_plan")
WORDED = ("steps", "checksum")  # of the plan: its steps are also said in words, and the checksum is of the file
NOTE = "# A note.\n\n"


@cache
def scrambled_texts(file_name="*"):
    """Each keeps its fields, in reverse order, and none of its words."""
    return {
        key: " ".join([sha256(key.encode()).hexdigest()[:6], *reversed(re.findall(r"(?<!{){\w[^{}]*}", text))])
        for key, text in REAL_TEXTS.items()
        if fnmatch(key, f"{file_name}.*")
    }


def outcome(run):
    findings = [[finding[key] for key in FINDING_KEYS] for finding in run.report["findings"]]
    return findings, [run.report[key] for key in ("verdict", "complete", "refused", "remaining")]


def plan_of(run):
    return {key: value for key, value in run.report["plan"].items() if key not in WORDED}, run.corefiles


def with_notes(entry):
    """A manifest of a case, with a comment and a blank line above it and above its Corefile."""
    if "ENC[" in str(entry):  # sops's ciphertext has no place for a comment
        return entry
    entry = copy.deepcopy(entry)
    if entry.get("corefile"):
        entry["corefile"] = NOTE + entry["corefile"]
    elif isinstance(entry.get("data"), dict) and isinstance(entry["data"].get("Corefile"), str):
        entry["data"]["Corefile"] = NOTE + entry["data"]["Corefile"]
    elif entry.get("text", "").strip() and not entry["text"].startswith(("\ufeff", "{", "[")):
        entry["text"] = NOTE + re.sub(r"(Corefile: \|-?\n)( +)", rf"\1\2{NOTE}\2", entry["text"])
    return entry


@pytest.mark.parametrize("name", IN_PROCESS)
def test_wording_and_comments_decide_nothing(name, tmp_path, monkeypatch):
    """One test for both, so that they share the audit that they are compared with."""
    fleet = Fleet(tmp_path, CASES[name])
    inputs = fleet.inputs()
    plain = product.audit(inputs)
    assert not re.search(r"\b(Message\(key|Location\(source)=", f"{plain.report} {plain.outputs} {plain.log}")

    with monkeypatch.context() as patch:
        patch.setattr(sentences, "texts", scrambled_texts)
        reworded = product.audit(inputs)
    assert (outcome(reworded), plan_of(reworded)) == (outcome(plain), plan_of(plain))
    for before, after in zip(plain.report["findings"], reworded.report["findings"], strict=True):
        assert before["locations"] == after["locations"]
        assert before["summary"] != after["summary"] and before["fix"] != after["fix"]

    manifests = CASES[name].get("manifests", [])
    if plain.report["findings"] and (commented := list(map(with_notes, manifests))) != manifests:
        fleet.use_manifests(commented)
        assert outcome(product.audit(fleet.inputs())) == outcome(plain)
