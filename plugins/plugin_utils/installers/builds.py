"""Corefiles that we assume, cut down to what the cluster's own build of the program has."""

from ..model.cluster import Facts
from ..model.stock import Corefiles
from ..reading.servers import dns_server
from ..reading.workloads import cluster_workloads
from ..resolving.coredns.versions import has
from ..resolving.processes import Process


def fitted(corefiles: Corefiles, facts: Facts) -> Corefiles:
    """An installer of an older day wrote none of the newer lines. Each plugin or option that goes is one line."""
    workloads = list(cluster_workloads(facts.objects))
    result: Corefiles = {}
    for program, text in corefiles.items():
        server = dns_server(program, facts, workloads, text, "the stock set-up")
        build, lacking = Process(server).build, set()
        for plugin in (one for block in server.router.blocks for one in block.server.directives):
            lacking |= {plugin.line} if not has(build, plugin.name) and not plugin.children else set()
            lacking |= {option.line for option in plugin.children if not has(build, plugin.name, option.name)}
        lines = enumerate(text.splitlines(keepends=True), start=1)
        result[program] = "".join(line for number, line in lines if number not in lacking)
    return result
