"""Label selectors, on labels that may be known only in part. Each answer is True, False, or None for "can't tell"."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from ...model.documents import text_at, texts_at
from ...model.messages import Message, message

Maybe = bool | None
Record = Mapping[str, Any]
NAMESPACE_NAME = "kubernetes.io/metadata.name"
PLACEHOLDER = re.compile(r"\$\{|\{\{|\$\(")
_OPERATORS = ("In", "NotIn", "Exists", "DoesNotExist")
# Labels that a pod gets from its controller or its network plugin, so that no template has them.
ADDED_LATER = re.compile(
    r"-hash$|^(batch\.kubernetes\.io/)?(job-name|controller-uid)$|^(statefulset|apps|batch)\.kubernetes\.io/"
    r"|^pod-template-generation$|^io\.cilium\.|^(security|service)\.istio\.io/|^linkerd\.io/"
)


class NotUnderstood(Exception):
    """A part of a policy that the API server would refuse, or that is not evaluated."""

    def __init__(self, field: str, why: Message | None = None) -> None:
        super().__init__(field)
        self.field, self.why = field, why or message("policies.malformed")


def every(answers: Iterable[Maybe]) -> Maybe:
    found = set(answers)
    return False if False in found else None if None in found else True


def some(answers: Iterable[Maybe]) -> Maybe:
    found = set(answers)
    return True if True in found else None if None in found else False


def agreed(answers: Iterable[Maybe]) -> Maybe:
    found = set(answers)
    return found.pop() if len(found) == 1 else None


class Labels(NamedTuple):
    known: Mapping[str, str]
    has_no_others: bool


class Term(NamedTuple):
    key: str
    operator: str
    values: tuple[str, ...] = ()

    def holds(self, labels: Labels) -> Maybe:
        value = labels.known.get(self.key)
        if value is None and (not labels.has_no_others or ADDED_LATER.search(self.key)):
            return None
        if self.operator in ("Exists", "DoesNotExist"):
            return (value is not None) == (self.operator == "Exists")
        if value not in self.values and PLACEHOLDER.search(" ".join((self.key, value or "", *self.values))):
            return None
        return (value in self.values) == (self.operator == "In")


Selector = tuple[Term, ...]


def selects(selector: Selector, labels: Labels) -> Maybe:
    return every(term.holds(labels) for term in selector)


def fields(value: Any, field: str, known: Collection[str]) -> Record:
    """A mapping with only known keys: one that is misspelt would change whom a rule lets through."""
    if not isinstance(value, Mapping | None):
        raise NotUnderstood(field)
    for key in (key for key in value or () if key not in known):
        raise NotUnderstood(field, message("policies.unknown-key", value=str(key)))
    return value or {}


def items(holder: Record, key: str, field: str) -> list[Any]:
    if not isinstance(found := holder.get(key), list | None):
        raise NotUnderstood(field)
    return found or []


def read_selector(value: Any, field: str) -> Selector:
    given = fields(value, field, ("matchLabels", "matchExpressions"))
    if not isinstance(labels := given.get("matchLabels") or {}, Mapping):
        raise NotUnderstood(field)
    if not all(isinstance(text, str | None) for text in labels.values()):
        raise NotUnderstood(field, message("policies.unquoted"))
    terms = [Term(str(key), "In", (text or "",)) for key, text in labels.items()]
    for item in items(given, "matchExpressions", field):
        term = fields(item, field, ("key", "operator", "values"))
        if text_at(term, "operator") not in _OPERATORS:
            raise NotUnderstood(field, message("policies.unknown-value", value=text_at(term, "operator")))
        terms.append(Term(text_at(term, "key"), text_at(term, "operator"), tuple(texts_at(term, "values"))))
    return tuple(terms)


def written(selector: Iterable[Term]) -> dict[str, Any]:
    """As a manifest has it."""
    terms = list(dict.fromkeys(selector))
    labels = {term.key: term.values[0] for term in terms if term.operator == "In" and len(term.values) == 1}
    others = [
        {"key": term.key, "operator": term.operator, **({"values": list(term.values)} if term.values else {})}
        for term in terms
        if term.key not in labels
    ]
    return {key: part for key, part in (("matchLabels", labels), ("matchExpressions", others)) if part}
