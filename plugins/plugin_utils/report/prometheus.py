"""report.prom, for the node exporter's textfile collector. Of a user's text, it has only the cluster's name."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime

from ..model.findings import CODES
from . import identity, wording
from .coverage import STATES
from .report_json import VERDICTS, Json

_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})


def render(report: Json) -> str:
    lines = ["# Written by noloop.dns."]
    for name, meaning, samples in _gauges(report):
        lines += [f"# HELP noloop_{name} {meaning}", f"# TYPE noloop_{name} gauge"]
        lines += [f"noloop_{name}{labels} {float(value):.15g}" for labels, value in samples.items()]
    return "\n".join(lines) + "\n"


def _gauges(report: Json) -> Iterator[tuple[str, str, Mapping[str, float]]]:
    """A count of 0 is written too, so that a series doesn't come and go."""
    time = datetime.strptime(report["time"], "%Y-%m-%dT%H:%M:%S%z").timestamp()
    yield "last_run_timestamp_seconds", "When the last run made its report.", {"": time}
    name = wording.visible(identity.name_in(report))
    yield "cluster_info", "The cluster that the report is about.", {_labels(name=name): 1}
    verdicts = {_labels(verdict=verdict): verdict == report["verdict"] for verdict in VERDICTS}
    yield "verdict", "1 for the verdict on the cluster as found.", verdicts
    yield "complete", "1 if every node, input and Corefile was read.", {"": report["complete"]}
    yield "refused", "1 if an error would remain under the plan.", {"": report["refused"]}
    yield "remaining_errors", "The errors that still hold now.", {"": len(report["remaining"])}
    yield "apply_failures", "The failures of a repair.", {"": len(report.get("apply", {}).get("failures", []))}
    findings = Counter((finding["code"], wording.level(finding)) for finding in report["findings"])
    levels = ((code, level) for code in CODES for level in ("error", "warning", "accepted"))
    counts = {_labels(code=code, severity=level): findings[code, level] for code, level in levels}
    yield "findings", "The findings on the cluster as found.", counts
    drift = findings["config-drift", "warning"]
    yield "config_drift", "The differences between the variables and what runs, less the accepted ones.", {"": drift}
    subjects = Counter((entry["kind"], entry["state"]) for entry in report.get("coverage", []))
    states = ((kind, state) for kind in wording.NOUNS for state in STATES)
    counts = {_labels(kind=kind, state=state): subjects[kind, state] for kind, state in states}
    yield "coverage", "What was checked, assumed, not evaluated and not read.", counts
    yield from _probes(report.get("measured", {}))


def _probes(measured: Json) -> Iterator[tuple[str, str, Mapping[str, float]]]:
    """Only an upstream has its address in a label: pods come and go, and a series for each node would be many."""
    yield "measured", "1 if pods sent real queries.", {"": measured.get("basis") == "measured"}
    losses: dict[str, float] = {}
    latencies: dict[str, float] = {}
    for hop in measured.get("hops", []):
        labels = _labels(hop=hop["hop"], server=hop["address"] if hop["hop"] == "upstream" else "")
        if sent := sum(hop["sent"].values()):
            losses[labels] = max(losses.get(labels, 0), round(sum(hop["lost"].values()) / sent, 4))
        if hop["ms"]:
            latencies[labels] = max(latencies.get(labels, 0), round(hop["ms"] / 1000, 4))
    if losses:
        yield "probe_loss_ratio", "The share of queries that got no reply, on the worst node.", losses
    if latencies:
        yield "probe_latency_seconds", "The median time to a reply, on the worst node.", latencies


def _labels(**values: str) -> str:
    return "{" + ",".join(f'{name}="{value.translate(_ESCAPES)}"' for name, value in values.items()) + "}"
