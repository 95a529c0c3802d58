"""The findings that the operator names, to accept them or to have them cured."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from .findings import Finding, listing, merge


@dataclass(frozen=True)
class Selector:
    """Each part that is given narrows it."""

    code: str = ""
    id: str = ""
    subject: str = ""  # an object as NAMESPACE/NAME, a name, an address or a file that the finding is about
    hosts: frozenset[str] = frozenset()
    reason: str = ""

    def __str__(self) -> str:
        parts = [self.id or self.code or "any finding", f"about {self.subject}" if self.subject else ""]
        return " ".join(filter(None, [*parts, f"on {listing(sorted(self.hosts))}" if self.hosts else ""]))

    def fits(self, finding: Finding) -> bool:
        """On one of its hosts at least. An id is that of the finding before it was accepted."""
        plain = finding if finding.accepted is None else replace(finding, accepted=None)
        return (
            self.code in ("", finding.code)
            and (not self.id or self.id == plain.id)
            and (not self.subject or self._is_about(finding))
            and (not self.hosts or not self.hosts.isdisjoint(finding.hosts))
        )

    def _is_about(self, finding: Finding) -> bool:
        """The other hops of a cycle don't count: each deadlock passes the cloud controller."""
        named = re.search(rf"(?<![\w.-]){re.escape(self.subject)}(?![\w/-]|\.\w)", str(finding.summary), re.I)
        return bool(named) or any(self.subject in (blame.subject, blame.detail) for blame in finding.blames)


def selected(finding: Finding, selectors: Sequence[Selector]) -> Selector | None:
    """The first that fits, if together they cover all of the finding's hosts."""
    fitting = [one for one in selectors if one.fits(finding)]
    covered = {host for one in fitting for host in one.hosts}
    return next((one for one in fitting if not one.hosts or covered.issuperset(finding.hosts)), None)


def accept(finding: Finding, acceptances: Sequence[Selector]) -> Finding:
    rule = selected(finding, acceptances) if finding.code != "invalid-input" else None
    return replace(finding, accepted=rule.reason) if rule else finding


def with_same_cause(selectors: Sequence[Selector], findings: Iterable[Finding]) -> list[Selector]:
    """A report shows one finding for one cause, so its id stands for all that it merges."""
    same = {one.id: one.same_as for one in merge(findings)} if any(one.id for one in selectors) else {}
    return [replace(one, id=identity) for one in selectors for identity in (one.id, *same.get(one.id, ()))]
