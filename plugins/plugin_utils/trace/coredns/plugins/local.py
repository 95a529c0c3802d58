"""The local plugin: localhost, and the reverse zones of loopback and broadcast."""

from collections.abc import Iterator

from .....module_utils.formats.corefile.parser import Directive
from ....model.messages import Decision
from ....model.names import longest_match
from .. import words
from ..outcomes import Handler, Outcome, step_of
from ..plugin import Plugin
from ..versions import Build, releases

_LOCALHOST_SUBDOMAINS = releases(">=1.14.5")
_LOCAL_ZONES = ("localhost", "0.in-addr.arpa", "127.in-addr.arpa", "255.in-addr.arpa")


class LocalDecision(Decision):
    ZONE = "coredns.local-zone"
    NAME = "coredns.local-name"


def _handler(directive: Directive, build: Build) -> Handler:
    prefix = words.values(directive, "localhost_prefix") != ["off"]

    def run(query: Outcome) -> Iterator[Outcome]:
        name, kind = query.name, query.type
        below = name.endswith(".localhost") and build.does(_LOCALHOST_SUBDOMAINS)
        if name == "localhost" or below or (prefix and name.startswith("localhost.")):
            types = ["A", "AAAA", *(["SOA", "NS"] if name == "localhost" else [])]
        elif name in _LOCAL_ZONES or name == "1.0.0.127.in-addr.arpa":
            types = ["SOA", "NS"] if name in _LOCAL_ZONES else ["PTR"]
        else:
            zone = longest_match(name, _LOCAL_ZONES)
            yield query.ends("nxdomain", step_of(directive, LocalDecision.ZONE, zone=zone)) if zone else query
            return
        addresses = words.of_type(["127.0.0.1", "::1"], kind) if kind in types else ()
        yield query.ends("static" if kind in types else "nodata", step_of(directive, LocalDecision.NAME), addresses)

    return run


PLUGIN = Plugin(
    "local",
    releases=">=1.8.1",
    handlers=lambda block, cluster: [_handler(directive, cluster.build) for directive in block.named("local")],
)
