"""Set the model's word beside what CoreDNS did."""

from dataclasses import dataclass, field
from ipaddress import ip_address, ip_network

from plugins.module_utils.formats.corefile.lexer import CorefileError
from plugins.module_utils.formats.corefile.parser import parse
from plugins.module_utils.formats.corefile.routing import Router
from plugins.plugin_utils.report.sentences import render
from plugins.plugin_utils.trace.coredns.answer import answer
from plugins.plugin_utils.trace.coredns.no_effect import lines_without_effect
from plugins.plugin_utils.trace.coredns.outcomes import Question
from plugins.plugin_utils.trace.coredns.start import start_errors
from tests.differential.answers import world

_CODES = {"nxdomain": "NXDOMAIN", "servfail": "SERVFAIL", "refused": "REFUSED", "dropped": "SILENCE"}


@dataclass
class Tally:
    corefiles: int = 0
    started: int = 0
    ends: dict[str, int] = field(default_factory=dict)
    disagreements: list[str] = field(default_factory=list)

    @property
    def unknown_share(self):
        return self.ends.get("unknown", 0) / max(1, sum(self.ends.values()))

    def __str__(self):
        ends = ", ".join(f"{count} {end}" for end, count in sorted(self.ends.items()))
        return (
            f"{self.corefiles} Corefiles, of which {self.started} started. Ends: {ends}.\n"
            f"{len(self.disagreements)} with a disagreement; {self.unknown_share:.2%} of the ends are unknown."
        )

    def add(self, case, replies, version):
        self.corefiles += 1
        self.started += replies is not None
        if faults := list(self._faults(case, replies, world.facts(version))):
            self.disagreements.append("\n".join([case.corefile, *faults[:5]]))

    def _faults(self, case, replies, facts):
        try:
            router = Router(parse(case.corefile, world.FILES), {})
            errors = [render(error.says) for error in start_errors(router, facts.build)]
        except CorefileError as error:
            errors = [str(error)]
        if bool(errors) != (replies is None):
            yield f"It started, though we say: {errors[0]}" if errors else "It didn't start, and we see no reason."
        if errors or replies is None:
            return
        idle = [problem.source for problem in lines_without_effect(router, facts)]
        for ask, reply in zip(case.questions, replies, strict=True):
            (known,) = answer(
                router, Question(ask.name, ask.type, (ip_network(ask.client),), ask.server), ask.port, facts
            )
            # Without the asker's address, exactly one of the outcomes must be this asker's.
            (chosen,) = (
                outcome
                for outcome in answer(router, Question(ask.name, ask.type, server=ask.server), ask.port, facts)
                if any(ip_address(ask.client) in subnet for subnet in outcome.client)
            )
            self.ends[known.end] = self.ends.get(known.end, 0) + 1
            for outcome in (known, chosen):
                if not agrees(outcome, reply):
                    yield f"{' '.join(map(str, ask))}: {reply}, but we say {outcome.end}: {_story(outcome)}"
                    break
            acted = [step.source for step in known.steps if step.plugin == "rewrite"]
            acted += [forward.directive for forward in known.forwards]
            acted += [known.steps[-1].source] if known.end in ("static", "alias") else []
            yield from (f"We say that line {one.line} has no effect: {_story(known)}" for one in acted if one in idle)


def _story(outcome):
    return " ".join(render(step.says) for step in outcome.steps) + (
        f" Then: {_story(outcome.then)}" if outcome.then else ""
    )


def agrees(outcome, reply):
    code, *records = reply.split()
    if outcome.end == "forwarded":
        return any(agrees(way, reply) if isinstance(way, type(outcome)) else way == reply for way in _ways(outcome))
    if outcome.end == "alias":
        found = " ".join(record for record in records if not record.startswith("CNAME:"))
        if not records and outcome.then.end == "dropped":
            return code in ("NOERROR", "SERVFAIL")  # by the plugin and the release; no address either way
        return code == "NOERROR" and len(found) < len(" ".join(records)) and _is_found_again(outcome.then, found)
    if outcome.end == "unknown":
        return True
    if outcome.end in _CODES:
        return reply == _CODES[outcome.end]
    if code != "NOERROR" or any(record.startswith("from:") for record in records):
        return False
    typed = [record.partition(":")[2] for record in records if outcome.type in (record.partition(":")[0], "ANY")]
    if outcome.end == "nodata":
        return not typed
    return bool(typed) and (outcome.type not in ("A", "AAAA") or set(typed) == set(outcome.addresses))


def _is_found_again(then, found):
    """A second lookup hands on its answer's records, and not its code."""
    if found:
        return agrees(then, f"NOERROR {found}") or agrees(then, f"NOERROR CNAME:? {found}")
    if then.end == "forwarded":
        return any(_is_negative(way) if isinstance(way, str) else _is_found_again(way, "") for way in _ways(then))
    return then.end not in ("service", "static")


def _is_negative(reply):
    return not any(f"from:{address}," in reply for address, kind in world.UPSTREAMS.items() if kind == "NOERROR")


def _ways(outcome):
    """Each reply that the upstreams may bring about, and the outcome behind them if all may pass the question on."""
    for attempt in outcome.attempts:
        hosts = [world.NAMED_UPSTREAMS.get(target.host, target.host) for target in attempt.forward.targets.values()]
        final = [host for host in hosts if world.UPSTREAMS[host] not in attempt.fails_over]
        if attempt.forward.directive.name == "grpc" or (attempt.goes_round and not final):  # no upstream speaks gRPC
            yield "SERVFAIL"
            return
        hosts = (final[:1] if attempt.policy == "sequential" else final) or hosts
        kinds = {host: world.UPSTREAMS[host] for host in hosts}
        for host, kind in kinds.items():
            if kind not in attempt.passes_on:
                yield f"{kind.replace('NODATA', 'NOERROR')} from:{host},{outcome.name},{outcome.type}"
        if attempt.passes_on.isdisjoint(kinds.values()):
            return
    yield outcome.then
