"""report.json. The terminal's and the browser's forms are made from it."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..checks.common import kubelet_file
from ..model.cluster import Node
from ..model.findings import Finding, listing
from ..model.inputs import Inputs
from ..model.messages import message
from ..pipeline import Planning, Result, collector_paused
from . import measured
from .changes import changes
from .coverage import coverage, lacks_essentials
from .hops import hop_json, link_json
from .locations import Locator
from .plan_id import identity
from .reroutes import reroutes
from .sentences import full_text, render

FORMAT = 1
VERDICTS = ("clean", "incomplete", "errors")  # from the best
GAPS = ("invalid-input", "not-inspected")
_NOT_LIVE = (
    "No live cluster was read: the only workloads checked are static pods, noloop_manifests and the installer's."
)
_UNPROBED = "Resolvers outside the inventory are taken to answer, and not to ask the cluster."
Json = dict[str, Any]


def unfinished(time: str) -> Json:
    """Stands in the place of the report while a run is under way, and stays if the run dies."""
    summary, fix = message("pipeline.unfinished"), message("pipeline.unfinished-fix")
    return build(Result(Inputs([]), [Finding("not-inspected", summary, fix, subject=("unfinished",))]), time)


@collector_paused()
def build(result: Result, time: str) -> Json:
    planning, findings, locator = result.planning, result.reported, Locator(result)
    complete = not any(finding.code in GAPS and finding.accepted is None for finding in findings)
    complete = complete and not lacks_essentials(result)
    has_errors = any(finding.fatal and finding.code not in GAPS for finding in findings)
    remaining = result.remaining + [
        found for found in result.assessment.findings if found.fatal and not found.fixed_by_plan
    ]
    report: Json = {
        "format": FORMAT,
        "time": time,
        "verdict": "errors" if has_errors else "clean" if complete else "incomplete",
        "complete": complete,
        "refused": result.refused,
        "installer": planning.found.installer.name if planning else "",
        "findings": [_finding(finding, locator) for finding in findings],
        "remaining": [finding.id for finding in remaining],
        "remaining_findings": [_finding(finding, locator) for finding in remaining],
        "measured": measured.section(result),
        "coverage": [entry._asdict() for entry in coverage(result)],
        "assumptions": [],
        "nodes": {},
        "plan": {"hosts": {}, "workloads": {}, "kubespray": {}},
        "changes": [],
        "reroutes": [],
    }
    if planning:
        nodes = planning.found.cluster.nodes
        report["assumptions"] = list(map(render, _assumptions(planning, bool(result.assessment.replies))))
        report["nodes"] = {host: _node(planning, node) for host, node in nodes.items()}
        prospects = {
            "cures": [finding.id for finding in result.fixed],
            "leaves": [finding.id for finding in result.remaining],
        }
        report["plan"] = {**_plan(planning), **prospects, **identity(planning)}
        report["changes"] = list(changes(planning))
        report["reroutes"] = reroutes(planning)
    return report


def findings_of(result: Result) -> list[Json]:
    locator = Locator(result)
    return [_finding(finding, locator) for finding in result.reported]


def statistics(report: Json) -> Json:
    """For set_stats."""
    findings = report["findings"]
    return {
        **{key: report[key] for key in ("verdict", "complete", "refused", "time")},
        "errors": _ids(finding for finding in findings if finding["severity"] == "error"),
        "warnings": _ids(
            finding for finding in findings if finding["severity"] == "warning" and not finding["accepted"]
        ),
        "accepted": _ids(finding for finding in findings if finding["accepted"]),
    }


def _ids(findings: Iterable[Json]) -> list[str]:
    return [each for finding in findings for each in (finding["id"], *finding["same_as"])]


def _finding(finding: Finding, locator: Locator) -> Json:
    path = finding.path
    places, summary = locator.of(finding), render(finding.summary)
    unsaid = [str(place) for place in places if place.path not in summary]
    return {
        "id": finding.id,
        "same_as": list(finding.same_as),
        "code": finding.code,
        "severity": "error" if finding.fatal else "warning",  # so that no reader need know about acceptance
        "moments": list(finding.moments),
        "hosts": list(finding.hosts),
        "fixed_by_plan": finding.fixed_by_plan,
        "accepted": finding.accepted is not None,
        "accepted_because": finding.accepted or "",
        "evidence": finding.evidence,
        "summary": summary,
        "example_host": finding.example_host,
        "cycle": list(map(link_json, finding.cycle)),
        "lead_in": finding.lead_in,
        "also": list(map(render, finding.also)),
        "path": list(map(hop_json, path.hops)) if path else [],
        "explain": path and {"name": path.name, "from": path.client, "type": path.type},
        "locations": [place._asdict() for place in places] + [place._asdict() for place in locator.on_nodes(finding)],
        "message": full_text(finding) + (f" See {listing(unsaid)}." if unsaid else ""),
        "fix": render(finding.fix),
        "manual": f"docs/findings.md#{finding.code}",
    }


def _assumptions(planning: Planning, is_probed: bool) -> Iterator[str]:
    cluster = planning.found.cluster
    for server in cluster.servers:
        title = render(server.title)
        if server.config_map is None:
            said = f"The Corefile of {title} was not read. It is taken to be that of {render(server.source)}."
            said += " Give its ConfigMap in noloop_manifests." if cluster.deployed else ""
            restarts = any(change.restart for change in planning.delivery.nodes.values())
            yield said + (
                " The plan's restarts rest on this." if restarts and planning.draft.names_left_to_files else ""
            )
        elif patterns := [path for path in server.router.corefile.unresolved_imports if "/custom/" not in path]:
            yield f"The Corefile of {title} imports {', '.join(patterns)}, taken to be empty."
    if not cluster.facts.objects.live:
        yield _NOT_LIVE
    if not cluster.facts.network.pod_subnets:
        yield "The pod subnet is not known, so no upstream is checked against it. kube_pods_subnet gives it."
    if not is_probed:
        yield _UNPROBED


def _node(planning: Planning, node: Node) -> Json:
    def seen(at: Node) -> Json | None:
        if at.kubelet is None:
            return None
        return {
            "resolv_conf": at.kubelet.path,
            "set_by": render(at.kubelet.source),
            "nameservers": list(at.file(at.kubelet.path).conf.nameservers),
            "host_nameservers": list(at.host_file.conf.nameservers),
        }

    programs = [manager["name"] for manager in node.snapshot["managers"]] + [
        resolver["name"] for resolver in node.resolvers
    ]
    return {
        "control_plane": node.control_plane,
        "addresses": sorted(node.addresses),
        "resolver": list(dict.fromkeys(programs)),
        "upstreams": list(planning.found.upstreams(node.name)),
        "now": seen(node),
        "installed": seen(planning.found.installed.hosts[node.name]),
    }


def planned_file(planning: Planning, host: str) -> tuple[str, list[str]]:
    """The kubelet's resolvConf file under the plan, and its servers."""
    forecast = planning.draft.forecast
    node = forecast.now.state.nodes.get(host) or forecast.installed.state.nodes[host]
    path = kubelet_file(node).path
    return path, list(node.file(path).servers)


def _plan(planning: Planning) -> Json:
    draft, hosts = planning.draft, {}
    for host, change in planning.delivery.nodes.items():
        path, servers = planned_file(planning, host)
        hosts[host] = {
            "resolv_conf": path,
            "nameservers": servers,
            "writes": list(dict.fromkeys(edit["path"] for edit in change.edits + change.static_pod_edits)),
            "restart": change.restart,
            "kubespray": {name: setting.added for name, setting in draft.plan.host_settings.get(host, {}).items()},
        }
    workloads = {
        new.key: {"dns_policy": new.dns_policy, "host_aliases": new.alias_specs}
        for topology in reversed(draft.found.topologies)
        for old in topology.state.workloads
        if (new := draft.plan.applied_to(old)) != old
    }
    return {
        "hosts": hosts,
        "workloads": dict(sorted(workloads.items())),
        "kubespray": {name: setting.added for name, setting in sorted(draft.plan.settings.items())},
    }
