"""The keys in the source and the texts in report/messages/ fit each other."""

import ast
import re
from functools import cache
from pathlib import Path
from string import Formatter

import pytest

from plugins import plugin_utils
from plugins.plugin_utils.model.findings import Finding, merge
from plugins.plugin_utils.model.messages import Location, message
from plugins.plugin_utils.model.selectors import Selector, accept
from plugins.plugin_utils.report.sentences import full_text, render, texts

SOURCE = Path(next(iter(plugin_utils.__path__)))


@cache
def nodes():
    return [node for path in sorted(SOURCE.rglob("*.py")) for node in ast.walk(ast.parse(path.read_bytes()))]


@cache
def decisions():
    """The key of each member of each subclass of Decision, by its name in the source."""
    classes = (node for node in nodes() if isinstance(node, ast.ClassDef))
    return {
        f"{found.name}.{member.targets[0].id}": member.value.value
        for found in classes
        if any(ast.unparse(base).rpartition(".")[2] == "Decision" for base in found.bases)
        for member in found.body
        if isinstance(member, ast.Assign)
    }


def keys_of(expression):
    if isinstance(expression, ast.IfExp):
        return keys_of(expression.body) + keys_of(expression.orelse)
    if isinstance(expression, ast.Constant):
        return [expression.value]
    return [decisions()[name]] if (name := ast.unparse(expression)) in decisions() else []


def fields_of(key):
    return {field.partition(".")[0] for _, field, _, _ in Formatter().parse(texts()[key]) if field}


def calls():
    """Of `message`, and of the repair's `line`, whose keys tell it from other functions of that name."""
    found = (node for node in nodes() if isinstance(node, ast.Call) and isinstance(node.func, ast.Name))
    return [call for call in found if re.match(r"message\(|line\('repair\.", ast.unparse(call))]


def test_each_key_and_decision_has_a_text():
    keys = {key for call in calls() for key in keys_of(call.args[0])} | set(decisions().values())
    assert len(keys) > 100 and keys - texts().keys() == set()


def test_each_call_supplies_the_fields_of_its_text():
    lacking = {}
    for call in calls():
        given = {keyword.arg for keyword in call.keywords}
        for key in keys_of(call.args[0]) if None not in given else ():  # None stands for **values
            if key in texts() and (missing := fields_of(key) - given):
                lacking[key] = missing
    assert lacking == {}


def test_no_text_is_unused():
    """A key may stand in a table, or be made by an f-string that starts with its file's name."""
    written = {node.value for node in nodes() if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    patterns = [
        "".join(re.escape(part.value) if isinstance(part, ast.Constant) else r"[\w-]+" for part in node.values)
        for node in nodes()
        if isinstance(node, ast.JoinedStr) and re.match(r"f.([\w-]+\.|{\w+}-fix.$)", ast.unparse(node))
    ]
    made = re.compile("|".join(patterns).replace(r"[\w-]+\-fix", r"[\w.-]+\-fix"))
    assert [key for key in texts() if key not in written and not made.fullmatch(key)] == []


def drift(address, host, line=3, **others):
    where = Location("ConfigMap kube-system/coredns", "Corefile", line)
    summary = message("drift.summary", gone=[address], where=where, upstreams=["192.0.2.1"])
    fix = message("drift.follow-fix")
    return Finding("upstream-drift", summary, fix, (host,), moments=("now",), subject=(address,), **others)


def test_an_id_is_made_of_code_and_subject_alone():
    same = [drift("192.0.2.9", "w1"), drift("192.0.2.9", "w2", line=8, severity="warning", accepted="known")]
    assert same[0].id == same[1].id != drift("192.0.2.8", "w1").id


def test_neither_an_acceptance_nor_a_severity_spreads_to_another_host():
    parts = [drift("192.0.2.9", "w1"), drift("192.0.2.9", "w2"), drift("192.0.2.9", "w3", severity="warning")]
    merged = merge(accept(part, [Selector(id=parts[0].id, hosts=frozenset({"w2"}))]) for part in parts)
    shown = [(finding.hosts, finding.severity, finding.accepted) for finding in merged]
    assert shown == [(("w1",), "error", None), (("w2",), "error", ""), (("w3",), "warning", None)]


def test_merging_keeps_what_differs():
    [merged] = merge([drift("192.0.2.9", "w1"), drift("192.0.2.9", "w2", line=8)])
    assert [location.line for location in merged.locations] == [3, 8]
    assert "On w2: Line 8 of the Corefile" in full_text(merged)


@pytest.mark.parametrize(
    ("subject", "fits"),
    [("192.0.2.9", True), ("kube-system/coredns", True), ("CoreDNS", True), ("192.0.2", False), ("upstreams", False)],
)
def test_a_selector_matches_values_and_no_wording(subject, fits):
    finding = drift("192.0.2.9", "w1")
    assert "upstreams" in render(finding.summary) and Selector(subject=subject).fits(finding) == fits
