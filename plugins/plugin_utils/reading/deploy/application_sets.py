"""The Applications that an ApplicationSet generates, where the repository itself decides that."""

import glob
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from ...model.documents import dig, load_all, mapping_at, records_at, text_at, texts_at
from ...model.errors import InvalidInput
from ...model.objects import KubeObject
from ...model.values import merged
from .clusters import SHARED
from .tree import Tree

Parameters = dict[str, Any]
_PLACEHOLDER = re.compile(r"\{\{-?\s*\.?([\w.\[\]-]+|index \.path\.segments \d+)\s*(?:\|\s*(s?quote|lower)\s*)?-?\}\}")
_PIPED = {None: "{}", "quote": '"{}"', "squote": "'{}'"}
_MOST = 2000
_CLUSTER = " cluster"  # among the parameters of a cluster that only Argo CD knows: its name here, or ""


def applications_of(found: KubeObject, tree: Tree) -> list[KubeObject]:
    """Empty if a generator asks a service, or if a template decides where the sources are."""
    generated = [_generated(entry, {}, found.path, tree) for entry in records_at(found.body, "spec", "generators")]
    template, made = mapping_at(found.body, "spec", "template"), []
    given = [entry for group in generated for entry in group or ()]
    for parameters in (each for entry in given for each in _by_values_file(template, entry, found.path, tree)):
        body = _filled(template, parameters)
        spec = dict(mapping_at(body, "spec"))
        if not (spec.get("source") or spec.get("sources")) and ".path.path" in text_at(
            found.body, "spec", "templatePatch"
        ):
            spec["source"] = {"path": text_at(parameters, "path", "path")}  # that patch is a Go template
        if "{{" in text_at(spec, "destination", "namespace"):
            usual = text_at(parameters, "namespace") or text_at(parameters, "name")
            namespace = usual or text_at(parameters, "path", "basename")
            spec["destination"] = {**mapping_at(spec, "destination"), "namespace": namespace}
        if parameters.get(_CLUSTER):
            spec["destination"] = {**mapping_at(spec, "destination"), "name": parameters[_CLUSTER]}
        name = text_at(body, "metadata", "name")
        if "{{" in name or not name:
            name = text_at(parameters, "path", "basename") or text_at(parameters, "name") or found.name
        head = {"apiVersion": found.body.get("apiVersion"), "kind": "Application"}
        metadata = {"name": name, "namespace": found.given_namespace}
        made.append(replace(found, body={**head, "metadata": metadata, "spec": spec}))
    sources = [source for app in made for source in sources_of(app)]
    is_open = any("{{" in text_at(source, key) for source in sources for key in ("path", "chart"))
    if any(_CLUSTER in parameters for parameters in given):  # else the set itself is read as one release
        names_files = any(text_at(source, "path") or texts_at(source, "helm", "valueFiles") for source in sources)
        is_open |= "{{" in str(sources) or not names_files
    return [] if None in generated or is_open or not sources else made[:_MOST]


def sources_of(application: KubeObject) -> list[Mapping[str, Any]]:
    spec = mapping_at(application.body, "spec")
    return records_at(spec, "sources") or list(filter(None, [mapping_at(spec, "source")]))


def _generated(generator: Mapping[str, Any], outer: Parameters, near: str, tree: Tree) -> list[Parameters] | None:
    generator, found = _filled(generator, outer), None
    if records_at(generator, "list", "elements"):
        found = list(map(dict, records_at(generator, "list", "elements")))
    elif "git" in generator:
        found = list(_from_git(mapping_at(generator, "git"), near, tree)) or None
    elif "clusters" in generator:
        found = [{_CLUSTER: "", "values": mapping_at(generator, "clusters", "values")}]
    elif "merge" in generator:
        found = _merged(mapping_at(generator, "merge"), outer, near, tree)
    elif len(pair := records_at(generator, "matrix", "generators")) == 2:
        found = []
        for first in _generated(pair[0], outer, near, tree) or ():
            found += [first | second for second in _generated(pair[1], first, near, tree) or ()][:_MOST]
        found = found[:_MOST] or None
    return found and [parameters for parameters in found if _is_selected(mapping_at(generator, "selector"), parameters)]


def _merged(settings: Mapping[str, Any], outer: Parameters, near: str, tree: Tree) -> list[Parameters] | None:
    groups = [_generated(inner, outer, near, tree) for inner in records_at(settings, "generators")]
    if not groups or any(group is None or any(_CLUSTER in parameters for parameters in group) for group in groups):
        return None
    keys, found = texts_at(settings, "mergeKeys"), groups[0] or []
    for group in groups[1:]:
        over = {tuple(_parameter(key, other) for key in keys): other for other in group or ()}
        found = [merged(own, over.get(tuple(_parameter(key, own) for key in keys), {})) for own in found]
    return found


def _by_values_file(template: Mapping[str, Any], parameters: Parameters, near: str, tree: Tree) -> list[Parameters]:
    """Argo CD's clusters are not in the repository, but files such as `values-{{name}}.yaml` show them."""
    spec = _filled(mapping_at(template, "spec"), parameters) if _CLUSTER in parameters else {}
    names = [
        os.path.normpath(name.partition("/")[2] if name[:1] == "$" else os.path.join(text_at(source, "path"), name))
        for source in records_at(spec, "sources") or [mapping_at(spec, "source")]
        for name in texts_at(source, "helm", "valueFiles")
    ]
    uses = [use for name in names for use in _PLACEHOLDER.finditer(name)]
    if len({use[1] for use in uses}) != 1:
        return [parameters]
    values: set[str] = set()
    for use in uses:
        before, after = use.string[: use.start()], use.string[use.end() :]
        pattern = re.compile(rf"{re.escape(before)}([\w.-]+){re.escape(after)}")
        files = (os.path.relpath(path, top) for top in tree.tops(near) for path in tree.given if path.endswith(after))
        values |= {match[1] for file in files if file not in names and (match := pattern.fullmatch(file))}
    return [{**parameters, uses[0][1]: value, _CLUSTER: value} for value in sorted(values - set(SHARED))] or [
        parameters
    ]


def _from_git(settings: Mapping[str, Any], near: str, tree: Tree) -> Iterator[Parameters]:
    by_file = "files" in settings
    rules = records_at(settings, "files" if by_file else "directories")
    patterns = [text_at(rule, "path").strip("/") for rule in rules if rule.get("exclude") is not True]
    excluded = [text_at(rule, "path").strip("/") for rule in rules if rule.get("exclude") is True]
    for top in tree.tops(near):
        names = {
            os.path.normpath(name)
            for pattern in patterns
            if ".." not in pattern and (top == tree.tops(near)[0] or pattern[:1] != "*")
            for name in glob.glob(pattern, root_dir=top, recursive=by_file)
        }
        for name in sorted(names):
            path = os.path.join(top, name)
            if any(fnmatchcase(name, pattern) for pattern in excluded) or os.path.isdir(path) == by_file:
                continue
            folder = os.path.dirname(name) if by_file else name
            base = os.path.basename(folder)
            about = {
                "path": folder,
                "basename": base,
                "segments": folder.split("/"),
                "filename": os.path.basename(name),
            }
            about["basenameNormalized"] = re.sub(r"[^a-z0-9.-]", "-", base.lower())
            for record in _records_in(path, tree) if by_file else [{}]:
                parameters = {**record, "path": about}
                yield {**parameters, "values": _filled(mapping_at(settings, "values"), parameters)}
        if names:
            return


def _records_in(path: str, tree: Tree) -> list[Mapping[str, Any]]:
    with suppress(InvalidInput):  # it is reported with the other files
        document: Any = next(iter(load_all(tree.text(path), path)), {})
        return records_at({"": document if isinstance(document, list) else [document]}, "")
    return []


def _is_selected(selector: Mapping[str, Any], parameters: Parameters) -> bool:
    labels = mapping_at(selector, "matchLabels")
    terms = [(str(key), "In", texts_at(labels, key)) for key in labels] + [
        (text_at(term, "key"), text_at(term, "operator"), texts_at(term, "values"))
        for term in records_at(selector, "matchExpressions")
    ]
    for key, operator, values in terms:
        value = _parameter(key, parameters)
        holds = value in values if operator in ("In", "NotIn") else value is not None
        if holds != (operator in ("In", "Exists")):
            return False
    return True


def _filled(value: Any, parameters: Parameters) -> Any:
    """Only plain placeholders. Any other action stays, and counts as open."""

    def one(found: re.Match[str]) -> str:
        text = _parameter(found[1], parameters)
        if text is None:
            return found[0]
        return text.lower() if found[2] == "lower" else _PIPED[found[2]].format(text)

    if isinstance(value, Mapping):
        return {key: _filled(inner, parameters) for key, inner in value.items()}
    if isinstance(value, list):
        return [_filled(inner, parameters) for inner in value]
    return _PLACEHOLDER.sub(one, value) if isinstance(value, str) else value


def _parameter(name: str, parameters: Parameters) -> str | None:
    if segment := re.fullmatch(r"path\[(\d+)\]|index \.path\.segments (\d+)", name):
        return next(iter(texts_at(parameters, "path", "segments")[int(segment[1] or segment[2]) :]), None)
    value = parameters.get(name, dig(parameters, *name.split(".")))
    value = value.get("path") if name == "path" and isinstance(value, Mapping) else value
    if value is None or isinstance(value, (list, Mapping)):
        return None
    return str(value).lower() if isinstance(value, bool) else str(value)
