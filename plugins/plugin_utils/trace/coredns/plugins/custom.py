"""A plugin that only a custom build has. Nothing is known of it but the zones that it names."""

from .....module_utils.formats.corefile.parser import Directive
from .....module_utils.formats.corefile.routing import Block, zones_in
from ....model.messages import Decision
from ....model.names import ROOT, is_name, zone_name
from ..clients import subnet
from ..outcomes import Handler
from ..plugin import Plugin, passing
from .back_ends import unseen_data


class CustomDecision(Decision):
    PASSES_ON = "coredns.custom-passes-on"


def _zones(directive: Directive, block: Block) -> tuple[str, ...]:
    return zones_in(word for word in directive.args if _is_zone(word))


def _is_zone(word: str) -> bool:
    return word == ROOT or ("." in word and is_name(zone_name(word))) or ("/" in word and subnet(word) is not None)


def for_named_zones(directive: Directive, block: Block) -> Handler:
    return unseen_data(directive, tuple(zone for zone in _zones(directive, block) if zone != ROOT))


def for_other_names(directive: Directive, block: Block) -> Handler:
    if ROOT in _zones(directive, block):
        return unseen_data(directive, (ROOT,))
    return passing(directive, CustomDecision.PASSES_ON)


PLUGIN = Plugin("", releases=None, assumed=CustomDecision.PASSES_ON, zones=_zones)
