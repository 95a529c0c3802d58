"""Plugins that take one line to evaluate, or about which one thing is assumed."""

from .....module_utils.formats.corefile.routing import Block
from ....model.messages import Decision
from .. import arguments
from ..facts import ClusterFacts
from ..outcomes import Handler, step_of
from ..plugin import Plugin


class SmallDecision(Decision):
    ANY = "coredns.small-any"
    WHOAMI = "coredns.small-whoami"
    AUTOPATH = "coredns.small-autopath"
    DNS64 = "coredns.small-dns64"
    TSIG = "coredns.small-tsig"


def _any(block: Block, cluster: ClusterFacts) -> list[Handler]:
    step = step_of(block.named("any")[0], SmallDecision.ANY)
    return [lambda query: [query.ends("static", step) if query.type == "ANY" else query]]


def _whoami(block: Block, cluster: ClusterFacts) -> list[Handler]:
    step = step_of(block.named("whoami")[0], SmallDecision.WHOAMI)
    return [lambda query: [query.ends("nodata", step)]]


ANY = Plugin("any", releases=">=1.5.1", handlers=_any)
WHOAMI = Plugin("whoami", node_cache=">=1.15.10", forms={"": arguments.NOTHING}, handlers=_whoami)
AUTOPATH = Plugin("autopath", forms={"": arguments.SOME}, assumed=SmallDecision.AUTOPATH)
DNS64 = Plugin("dns64", releases=">=1.7.0", node_cache=">=1.21.3", assumed=SmallDecision.DNS64)
TSIG = Plugin("tsig", releases=">=1.9.4", once="", assumed=SmallDecision.TSIG)
