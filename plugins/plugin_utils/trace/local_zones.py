"""What a node's resolver replies in a zone that it keeps to itself."""

from dataclasses import replace

from ...module_utils.node.snapshot import Resolver
from ..model.names import ROOT, longest_match, specificity
from .coredns.words import of_type
from .paths import Cause, End, Path, ends

_KEPT = Cause("kept")
_WITHOUT_RECORD: dict[str, tuple[End, str]] = {
    "nxdomain": ("nxdomain", "has no such record"),
    "servfail": ("servfail", "refuses the query"),
    "timeout": ("timeout", "drops the query"),
}


def local_answer(resolver: Resolver, zone: str, name: str, record_type: str) -> Path:
    who, title = resolver["name"], "every name" if zone == ROOT else zone
    data = resolver.get("local_data", {}).get(zone)  # facts that a release cached have none
    unknown = ends("unknown", who, f"It answers for {title} itself, from data that we don't read.")
    if data is None or (data["ptr_only"] and record_type != "PTR"):
        return unknown
    own = [record for record in data["records"] if record["name"] == (zone if data["catch_all"] else name)]
    if fitting := [record["address"] for record in own if record["type"] == record_type]:
        path = ends("static", who, f"It answers for {title} itself, and has a record for the name.", data["source"])
        return replace(path, addresses=of_type(fitting, record_type), causes=(_KEPT,))
    if data["otherwise"] not in _WITHOUT_RECORD or any(record["type"] == "CNAME" for record in own):
        return unknown
    end, does = _WITHOUT_RECORD[data["otherwise"]]
    return ends(end, who, f"It keeps {title} to itself, and {does}.", data["source"], _KEPT)


def answer_before_forwarding(resolver: Resolver, forwarded_zone: str, name: str, record_type: str) -> Path | None:
    """dnsmasq's `address` beats a server for the same zone."""
    zone = longest_match(name, resolver.get("local_data", {}))
    if zone is None or specificity(zone) < specificity(forwarded_zone):
        return None
    path = local_answer(resolver, zone, name, record_type)
    return path if path.end == "static" else None
