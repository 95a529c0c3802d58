"""upstreams-disagree, without a probe: a forward that picks at random between a site's resolver and a public one."""

from collections.abc import Iterator

from ...model.addresses import is_local, parse_address
from ...model.findings import Blame, Finding, listing
from ...model.names import ANY
from ...trace.askers import POD
from ...trace.asks import AskGraph
from ...trace.resolve import resolve
from ..common import line_of, moments

# They are well known to see only the public name space. Any other global address may be a site's own.
_PUBLIC = frozenset(
    """8.8.8.8 8.8.4.4 2001:4860:4860::8888 2001:4860:4860::8844 1.1.1.1 1.0.0.1 1.1.1.2 1.0.0.2 1.1.1.3 1.0.0.3
    2606:4700:4700::1111 2606:4700:4700::1001 9.9.9.9 9.9.9.10 9.9.9.11 149.112.112.112 2620:fe::fe 2620:fe::9
    208.67.222.222 208.67.220.220 2620:119:35::35 2620:119:53::53 94.140.14.14 94.140.15.15 4.2.2.1 4.2.2.2
    64.6.64.6 64.6.65.6 77.88.8.8 77.88.8.1 114.114.114.114 223.5.5.5 223.6.6.6 119.29.29.29""".split()  # noqa: SIM905
)


def is_public(address: str) -> bool:
    return address in _PUBLIC


def check_mixed(graph: AskGraph) -> Iterator[Finding]:
    forwards = (forward for server in graph.state.servers for forward in server.router.forwards)
    zoned = [one for one in forwards if not one.is_default and any(is_public(to.host) for to in one.targets.values())]
    names = [ANY, *(graph.names_to(zoned.__contains__) if zoned else ())]
    for path in (path for name in names for path in resolve(graph, POD, f"{name}.")):
        server, outcome = path.cause.server, path.cause.outcome
        public = [one for one in path.servers if is_public(one)]
        private = [one for one in path.servers if (address := parse_address(one)) and not address.is_global]
        if server and outcome and public and private and not any(map(is_local, private)):
            forward = outcome.forwards[0]
            place = "upstream_dns_servers" if forward.is_default else f"the forward on {line_of(server, forward)}"
            yield Finding(
                code="upstreams-disagree",
                summary=(
                    f"The forward of {server.title} picks at random between the site's {listing(private)} and the "
                    f"public {listing(public)}, so names that only the site has fail some of the time."
                ),
                fix=(
                    f"Name only resolvers that agree in {place}. Or put the site's first, and give the "
                    "forward the option `policy sequential`."
                ),
                severity="warning",
                moments=moments(graph.state),
                path=path.steps,
                cause=f"{private} {public}",
                aspect=server.title,
                blames=(Blame("order", server.key, forward=server.router.forwards.index(forward)),),
            )
