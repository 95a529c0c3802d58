"""A manifest that can't be read as it stands. Only a fault in what bears on DNS stops the run."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..model.documents import PastLimit, load_all, text_at
from ..model.errors import InvalidInput
from ..model.messages import message
from ..model.objects import KubeObject
from .kinds import objects_in
from .other_files import RENDER, Gap, bears_on_dns
from .talos_files import machine_configs

_DOCUMENT_START = re.compile(r"^(?=---(?:\s|$))", re.MULTILINE)
_TEMPLATE = re.compile(r"^[ \t]*(- |[\w./-]+: +)?\{[{%]", re.MULTILINE)
_LINE_OF_ANOTHER_TOOL = re.compile(r"^[ \t]*(\{[{%]|[%$]\{|<%|//).*", re.MULTILINE)
_VALUE_OF_ANOTHER_TOOL = re.compile(
    r"\{[{%].{0,500}[%}]\}|\$\{[^}\n]{0,200}\}"  # a template's
    r"|(?<=[:-] )(?:\*\w*\*|[@%]|\[(?i:redacted)\]).*"  # redacted, or left to sed
    r"|(?<![^\s\[{,])![\w!/:.-]+"  # a tag, such as CloudFormation's !Ref
)


class Contents(NamedTuple):
    documents: list[Any]
    objects: list[KubeObject]


class Salvage(NamedTuple):
    objects: list[KubeObject]
    gaps: list[Gap]


def contents_of(text: str, path: str) -> Contents:
    documents = load_all(text, path, refuse_joined=True)
    if talos := machine_configs(documents, text, path):
        others = (document for document in documents if text_at(document, "metadata", "name"))
        return Contents(documents, [*talos, *(found for document in others for found in objects_in(document, path))])
    return Contents(documents, [found for document in documents for found in objects_in(document, path)])


def salvage(text: str, path: str, error: InvalidInput) -> Salvage:
    """What is left of a file that raised `error`. Raises InvalidInput for a broken document that bears on DNS."""
    if isinstance(error, PastLimit):
        if bears_on_dns(text):
            raise error
        return Salvage([], [Gap(message("manifests.past-limit"), message("manifests.broken-fix"), warns=True)])
    if _TEMPLATE.search(text) and _is_for_another_tool(text):  # a template may leave any of its documents out
        return Salvage([], [Gap(message("manifests.template"), RENDER, bears_on_dns(text))])
    kept, gaps = [], []
    for line, document in _documents(text):
        try:
            contents_of(document, path)
        except PastLimit:
            raise error from None
        except InvalidInput as fault:
            gaps.append(_gap(document, path, line, fault))
            kept.append("\n" * document.count("\n"))  # the others keep their line numbers
        else:
            kept.append(document)
    if not gaps:
        raise error
    return Salvage(contents_of("".join(kept), path).objects, gaps)


def _documents(text: str) -> Iterator[tuple[int, str]]:
    """Each with its first line."""
    line = 1
    for document in _DOCUMENT_START.split(text):
        yield line, document
        line += document.count("\n")


def _gap(document: str, path: str, line: int, fault: InvalidInput) -> Gap:
    if _is_for_another_tool(document):
        return Gap(message("manifests.another-tool", line=line), RENDER, bears_on_dns(document))
    if bears_on_dns(document):
        contents_of("\n" * (line - 1) + document, path)  # raises the fault again, with its line in the file
    may_be_export = bool(re.search(r"\b(kind|apiVersion)\b|\A\s*(?i:error|fatal|unable to)", document))
    if not may_be_export and _is_yaml(document):
        return Gap(message("manifests.no-object"), message("manifests.leave-it-out"))
    # What is missing from a broken manifest can't be seen, so it may have been about DNS.
    may_be_manifest = may_be_export or not path.endswith(".json")  # an export in JSON starts with its apiVersion
    line += fault.location.line - 1 if fault.location and fault.location.line else 0
    return Gap(message("manifests.broken", line=line), message("manifests.broken-fix"), warns=may_be_manifest)


def _is_for_another_tool(text: str) -> bool:
    """Whether it becomes YAML without that tool's marks. A broken manifest may hold such marks too."""
    plain = _VALUE_OF_ANOTHER_TOOL.sub("x", _LINE_OF_ANOTHER_TOOL.sub("", text))
    return plain != text and not _is_yaml(text) and _is_yaml(plain)


def _is_yaml(text: str) -> bool:
    try:
        load_all(text, "", refuse_joined=True)
    except InvalidInput:
        return False
    return True
